// Structs. Making one and reading a field of it cancel at once, and the planner splits the rest.
#include <jitform/lists.hpp>

#include "graph/attributes.hpp"
#include "graph/bind.hpp"
#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/list_rules.hpp"
#include "graph/ops/rules.hpp"
#include "graph/promotion.hpp"
#include "types/names.hpp"

#include <array>
#include <set>
#include <string>
#include <vector>

namespace jitform {
namespace ops {
namespace {

std::optional<typed_call> struct_rule(operand_list operands, attribute_map const& attributes) {
  auto const& names = get_attribute<std::vector<scalar>>(attributes, "names");
  if (names.size() != operands.size()) return std::nullopt;
  typed_call typed;
  std::vector<field> fields;
  std::set<std::string> seen;
  for (std::size_t i = 0; i < names.size(); ++i) {
    std::string name{names[i].text()};
    if (!name.empty() && !seen.insert(folded(name)).second)
      fail(error_code::type, "a struct cannot have two fields named {}", to_string(scalar{name}));
    fields.push_back({std::move(name), logical_type(operands[i].type())});
    typed.operands.push_back(logical_type(operands[i]));
  }
  typed.results = {within_limits(structure(std::move(fields)))};
  return typed;
}

std::optional<typed_call> member_rule(operand_list operands, attribute_map const& attributes) {
  data_type const type = logical_type(operands[0]);
  auto const place = get_attribute<std::int64_t>(attributes, "place");
  if (!is_struct(type) || place < 0 || place >= std::ssize(type.fields())) return std::nullopt;
  return typed_call{.operands = {type},
                    .results = {type.fields()[static_cast<std::size_t>(place)].type}};
}

data_type struct_type(expr const& record) {
  if (is_struct(record.type())) return record.type();
  data_type type = logical_type(record);
  if (!is_struct(type))
    fail(error_code::type, "expected a struct, and `{}` is {}", to_string(record),
         to_string(record.type()));
  return type;
}

// The names of the last operands, which the parser and the builders pass beside them.
std::vector<std::string> names_of(operand_list values, attribute_map const& attributes) {
  auto const* const given = find_attribute<std::vector<scalar>>(attributes, "names");
  if (given == nullptr || given->size() != values.size())
    fail(error_code::type, "each field of a struct needs a name, like `name := value`");
  std::vector<std::string> names;
  for (scalar const& name : *given) names.emplace_back(name.text());
  return names;
}

std::optional<expr> pack(operand_list x, attribute_map const& attributes) {
  return make_struct(names_of(x, attributes), x);
}

template <bool Replaces>
std::optional<expr> with_fields(operand_list x, attribute_map const& attributes) {
  data_type const type = struct_type(x[0]);
  std::vector<std::string> names = field_names(type);
  std::vector<expr> values = fields_of(x[0]);
  for (std::size_t i = 1; std::string const& name : names_of(x.subspan(1), attributes)) {
    if (auto const place = Replaces ? find_field(type, name) : std::nullopt) {
      names[*place] = name;
      values[*place] = x[i++];
    } else {
      names.push_back(name);
      values.push_back(x[i++]);
    }
  }
  return make_struct(names, values);
}

expr row(operand_list x) { return make_struct(std::vector<std::string>(x.size()), x); }

expr extract_at(operand_list x) {
  int128 const place = literal_count(x[1], "the place of a field");
  data_type const type = struct_type(x[0]);
  if (place < 1 || place > std::ssize(type.fields()))
    fail(error_code::type, "{} has no field {}: they count from 1", to_string(type), place);
  return field_at(x[0], static_cast<std::size_t>(place - 1));
}

std::optional<expr> extract(operand_list x, attribute_map const&) {
  if (!is_struct(x[0].type()) && !is_struct(logical_type(x[0]))) return std::nullopt;
  if (is_integer(x[1].type())) return extract_at(x);
  auto const name = constant_text(x[1]);
  if (!name) return std::nullopt;
  return field_at(x[0], field_place(struct_type(x[0]), *name));
}

expr concatenate(operand_list x) {
  std::vector<std::string> names;
  std::vector<expr> values;
  for (expr const& record : x) {
    for (std::string& name : field_names(struct_type(record))) names.push_back(std::move(name));
    for (expr& value : fields_of(record)) values.push_back(std::move(value));
  }
  return make_struct(names, values);
}

expr keys(operand_list x) {
  std::vector<expr> names;
  for (std::string const& name : field_names(struct_type(x[0]))) names.emplace_back(scalar{name});
  return only_with(presence(x[0]), make_list(names));
}

expr values(operand_list x) {
  struct_type(x[0]);
  return only_with(presence(x[0]), row(fields_of(x[0])));
}

// Fields that cannot be compared with the value do not equal it.
expr position(operand_list x) {
  std::vector<expr> branches;
  std::vector<expr> const fields = fields_of(x[0]);
  for (std::size_t i = struct_type(x[0]).fields().size(); i-- > 0;) {
    if (!common_type(std::array{fields[i], x[1]})) continue;
    branches.push_back(call("is not distinct from", {fields[i], x[1]}));
    branches.emplace_back(scalar{static_cast<std::int32_t>(i + 1)});
  }
  return branches.empty() ? null_of(int32) : only_with(presence(x[0]), call("case", branches));
}

expr contains(operand_list x) {
  return only_with(presence(x[0]), only_with(presence(x[1]), !is_absent(position(x))));
}

constexpr operation rows[] = {
    {.name = "struct_pack",
     .spellings = "struct_pack",
     .signature = "(value: any...) -> struct where each is written `name := value`, or is a column",
     .expand = pack,
     .doc = "A struct of these. Also `{'name': value}`.",
     .example = "struct_pack(a := 1, b := 'x') = {'a': 1, 'b': 'x'}"},
    sugar<row>("row", "(value: any...) -> struct",
               "A struct whose fields have no names. Also `(a, b)`.", "row(1, 'x')[2] = 'x'"),
    {.name = "struct_extract",
     .spellings = "struct_extract,array_extract",
     .signature = "(value: struct, name: constant string|integer) -> any",
     .expand = extract,
     .doc = "A field, also written `a.b` and `a['b']`. It is null where the struct is.",
     .example = "struct_extract({'a': 1}, 'a') = 1"},
    sugar<extract_at>("struct_extract_at", "(value: struct, place: constant integer) -> any",
                      "The field at that place, from 1.",
                      "struct_extract_at({'a': 4, 'b': 5}, 2) = 5"),
    {.name = "struct_insert",
     .spellings = "struct_insert",
     .signature = "(record: struct, value: any...) -> struct where each is written `name := value`",
     .expand = with_fields<false>,
     .doc = "With more fields. A null struct counts as one of nulls.",
     .example = "struct_insert({'a': 1}, b := 2) = {'a': 1, 'b': 2}"},
    {.name = "struct_update",
     .spellings = "struct_update",
     .signature = "(record: struct, value: any...) -> struct where each is written `name := value`",
     .expand = with_fields<true>,
     .doc = "With those fields replaced, or added if it lacks them.",
     .example = "struct_update({'a': 1, 'b': 2}, a := 'x') = {'a': 'x', 'b': 2}"},
    sugar<concatenate>("struct_concat", "(record: struct...) -> struct", "The fields of all.",
                       "struct_concat({'a': 1}, {'b': 2}).b = 2"),
    sugar<keys>("struct_keys", "(record: struct) -> list", "The names of its fields.",
                "struct_keys({'a': 1}) = ['a']"),
    sugar<values>("struct_values", "(record: struct) -> struct", "Its fields without their names.",
                  "struct_values({'a': 1}) = row(1)"),
    sugar<contains>("struct_contains,struct_has", "(record: struct, value: any) -> boolean",
                    "Whether a field equals the value.", "struct_contains(row(1, 2), 2)"),
    sugar<position>("struct_position,struct_indexof", "(record: struct, value: any) -> int32",
                    "The place of the last field that equals the value, or null.",
                    "struct_position(row(4, 5), 5) = 2"),
    {.name = "make_struct",
     .kind = operation_kind::structure,
     .signature = "(value: any{0,}) -> struct where each has a name",
     .attributes = "names:scalars",
     .rule = struct_rule,
     .nulls = null_rule::never,
     .sees_cells = true,
     .since = 4},
    {.name = "member",
     .kind = operation_kind::member,
     .signature = "(record: struct) -> any",
     .attributes = "place:integer",
     .rule = member_rule,
     .since = 4},
};

}  // namespace

constinit operation_group const structs{.title = "Structs", .rows = rows};

}  // namespace ops

expr struct_pack(std::vector<std::pair<std::string, expr>> const& fields) {
  std::vector<std::string> names;
  std::vector<expr> values;
  for (auto const& [name, value] : fields) {
    names.push_back(name);
    values.push_back(value);
  }
  return make_struct(names, values);
}

}  // namespace jitform

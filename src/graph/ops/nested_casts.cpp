#include "graph/ops/nested_casts.hpp"

#include <jitform/cells.hpp>

#include "graph/attributes.hpp"
#include "graph/bind.hpp"
#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/json.hpp"
#include "graph/ops/list_rules.hpp"
#include "graph/ops/rules.hpp"
#include "graph/promotion.hpp"
#include "types/type_detail.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace jitform::ops {
namespace {

expr joined_text(list_view<expr> parts) { return call("concat", parts); }

expr as_text(expr const& given);

// How a value is written inside another.
expr item_text(expr const& value) {
  data_type const type = logical_type(value.type());
  bool const is_plain = !is_flat(type) || is_number(type) || is_boolean(type);
  expr const text = is_flat(type) ? cast(value, string) : as_text(value);
  return call("coalesce", {is_plain ? text : primitive("quoted_item", {text}), "NULL"});
}

std::string field_label(std::string_view name) {
  std::string text = "'";
  for (char const c : name) text.append(c == '\'' || c == '\\' ? "\\" : "").push_back(c);
  return text + "': ";
}

expr as_text(expr const& given) {
  expr const value = is_tensor(given.type()) ? as_list(given) : given;
  data_type const type = logical_type(value);
  if (!is_nested(type))
    fail(error_code::type, "there is no cast from {} to string", to_string(type));
  if (is_struct(type)) {
    bool const is_named = has_field_names(type);
    std::vector<expr> parts{is_named ? "{" : "("};
    for (std::size_t i = 0; i < type.fields().size(); ++i) {
      std::string const label =
          (i == 0 ? "" : ", ") + (is_named ? field_label(type.fields()[i].name) : "");
      parts.insert(parts.end(), {std::string_view{label}, item_text(field_at(value, i))});
    }
    parts.emplace_back(is_named ? "}" : ")");
    return only_with(presence(value), joined_text(parts));
  }
  expr const items = mapped(as_list(value), [&](expr const& item) {
    // As in DuckDB, JSON is quoted everywhere but in a list.
    if (is_json(item)) return call("coalesce", {unmarked(item), "NULL"});
    if (is_list(type)) return item_text(item);
    return joined_text({item_text(field_at(item, 0)), "=", item_text(field_at(item, 1))});
  });
  expr const inside = primitive("list_joined", {items, ", "});
  return only_with(presence(value),
                   joined_text({is_list(type) ? "[" : "{", inside, is_list(type) ? "]" : "}"}));
}

std::optional<std::int64_t> fixed_size_of(data_type const& type) {
  if (!is_list(type) || type.detail() == nullptr || !type.detail()->format.starts_with("+w:"))
    return std::nullopt;
  return std::stoll(type.detail()->format.substr(3));
}

bool has_fixed_list(data_type const& type) {
  return fixed_size_of(type) ||
         (is_nested(type) && std::ranges::any_of(type.fields(), has_fixed_list, &field::type));
}

class caster {
 public:
  explicit caster(attribute_map const& attributes)
      : attributes_{attributes}, tries_{has_flag(attributes, "try")} {}

  std::optional<expr> operator()(expr const& value, data_type const& to) const {
    data_type const from = logical_type(value.type());
    if (is_tensor(to))
      return is_list(from) || is_text(from) ? std::optional{to_tensor(value, to)} : std::nullopt;
    if (is_text(to)) return as_text(value);
    if (is_null(from))
      return primitive("null_cast", {value}, {{"to", logical_type(to)}, {"implicit", true}});
    if (is_tensor(from))
      return is_list(to) ? std::optional{part(as_list(value), to)} : std::nullopt;
    if (is_text(from)) return from_text(value, to);
    if (is_struct(from) && is_map(to) && has_field_names(from)) return to_map(value, to);
    if (from.id() != to.id()) return std::nullopt;
    if (is_struct(to)) return to_struct(value, from, to);
    if (auto const size = fixed_size_of(to))
      return part(sized(value, *size), list_of(item_type(to)));
    if (is_list(to)) return to_list(value, item_type(to));
    expr const entries = to_list(as_list(value), item_type(to));
    bool const keeps_keys = item_type(from).fields()[0].type == item_type(to).fields()[0].type;
    return keeps_keys ? primitive("entries_as_map", {entries})
                      : caught(call("map_from_entries", {entries}));
  }

 private:
  expr part(expr const& value, data_type const& to) const {
    if (tries_) return try_cast(value, to);
    return has_flag(attributes_, "implicit") ? convert(value, to) : cast(value, to);
  }

  expr caught(expr const& value) const { return tries_ ? call("try", {value}) : value; }

  expr checked(expr const& condition, std::string_view reason, expr const& value) const {
    return tries_ ? call("if", {condition, value, std::nullopt})
                  : provided(condition, reason, value);
  }

  expr sized(expr const& list, std::int64_t size) const {
    return checked(size_of_list(list) == size,
                   fmt::format("the length of the list is not {}", size), list);
  }

  expr to_list(expr const& list, data_type const& item) const {
    if (std::vector<scalar> const* const known = constant_items(list);
        known != nullptr && is_flat(item)) {
      if (auto const constants = constant_list_as(*known, item)) return *constants;
    }
    return mapped(list, [&](expr const& each) { return part(each, item); });
  }

  // A field that the value lacks is null, and one that the type lacks is dropped.
  std::optional<expr> to_struct(expr const& value, data_type const& from,
                                data_type const& to) const {
    bool const by_place = !has_field_names(from) || !has_field_names(to);
    if (by_place && from.fields().size() != to.fields().size()) return std::nullopt;
    std::vector<expr> values;
    bool shares_a_field = to.fields().empty();
    for (field const& wanted : to.fields()) {
      auto const place = by_place ? std::optional{values.size()} : find_field(from, wanted.name);
      values.push_back(place ? part(field_at(value, *place), wanted.type) : null_of(wanted.type));
      shares_a_field |= place.has_value();
    }
    if (!shares_a_field) return std::nullopt;
    expr const made = make_struct(field_names(to), values);
    return maker_of(value).is(operation_kind::structure) ? made : only_with(presence(value), made);
  }

  expr to_map(expr const& record, data_type const& to) const {
    std::vector<expr> values;
    for (expr const& value : fields_of(record))
      values.push_back(part(value, item_type(to).fields()[1].type));
    return part(call("map", {call("struct_keys", {record}), make_list(values)}), to);
  }

  // The items of all levels, each of which is checked for its length.
  expr elements_of(expr const& list, std::span<std::int64_t const> shape) const {
    expr const all = sized(list, shape.front());
    expr whole = checked(valid_count(all) == shape.front(), "a tensor cannot hold a null", all);
    if (shape.size() == 1) return whole;
    expr const inner = mapped(
        whole, [&](expr const& item) { return elements_of(as_list(item), shape.subspan(1)); });
    return checked(valid_count(inner) == shape.front(), "a tensor cannot hold a null",
                   call("flatten", {inner}));
  }

  expr to_tensor(expr const& list, data_type const& to) const {
    data_type nested = to.element_type();
    for (std::size_t axis = 0; axis < to.shape().size(); ++axis) nested = list_of(nested);
    expr const elements = elements_of(part(list, nested), to.shape());
    expr const places = plus(primitive("iota", {}, {{"size", size_of(to.shape())}}), 1);
    return reshape(item_at(elements, places), {to.shape().begin(), to.shape().end()});
  }

  expr written_items(expr const& text, char open, char link = 0) const {
    return caught(primitive("written_items", {text},
                            {{"open", std::int64_t{open}}, {"link", std::int64_t{link}}}));
  }

  static expr every_second(expr const& items, int first) {
    return call("list_slice", {items, first, -1, 2});
  }

  expr from_text(expr const& text, data_type const& to) const {
    if (is_list(to)) return part(written_items(text, '['), to);
    if (is_map(to)) {
      expr const items = written_items(text, '{', '=');
      return part(caught(call("map", {every_second(items, 1), every_second(items, 2)})), to);
    }
    expr const pairs = written_items(text, '{', ':');
    expr const keys = every_second(pairs, 1);
    expr const unnamed = written_items(text, '(');
    expr const is_unnamed = call("starts_with", {call("ltrim", {text}), "("});
    std::vector<expr> names;
    std::vector<expr> values;
    for (field const& wanted : to.fields()) {
      expr const place = call("list_position", {keys, names.emplace_back(scalar{wanted.name})});
      values.push_back(part(call("if", {is_unnamed, item_at(unnamed, std::ssize(names)),
                                        item_at(every_second(pairs, 2), place)}),
                            wanted.type));
    }
    expr const fits =
        call("if", {is_unnamed, size_of_list(unnamed) <= std::ssize(names),
                    call("list_has_all", {with_items(make_list(names), string), keys})});
    return checked(fits, "the text has a field that the struct lacks",
                   only_with(presence(text), make_struct(field_names(to), values)));
  }

  attribute_map const& attributes_;
  bool tries_;
};

void read_marks(operand_list, attribute_map const& attributes, typed_call& typed) {
  typed.results = {list_of(string)};
  typed.numbers = {get_attribute<std::int64_t>(attributes, "open"),
                   get_attribute<std::int64_t>(attributes, "link")};
  for (std::int64_t& mark : typed.numbers) mark &= 0x7F;
}

constexpr operation rows[] = {
    {.name = "quoted_item",
     .form = "{}",
     .signature = "(text: string) -> string",
     .is_costly = true,
     .uses_scratch = true,
     .cost = 10,
     .since = 4},
    {.name = "written_items",
     .form = "CAST({} AS a nested type)",
     .signature = "(text: string) -> list or error",
     .attributes = "open:integer,link:integer",
     .refine = read_marks,
     .is_costly = true,
     .uses_scratch = true,
     .cost = 100,
     .since = 4,
     .invalid = "the text is not written like [1, 2], {'field': 1} or {key=1}"},
};

}  // namespace

std::optional<expr> nested_cast(expr const& value, data_type const& type,
                                attribute_map const& attributes) {
  if (is_flat(value.type()) && is_flat(type)) return std::nullopt;
  if (value.type() == type && is_nested(type)) return value;
  data_type const from = logical_type(value.type());
  data_type const to = has_fixed_list(type) ? type : logical_type(type);
  bool const prints_vector = from.shape().size() == 1 && is_text(to);
  bool const reads_tensor = is_text(from) && is_tensor(to);
  if (!is_nested(from) && !is_nested(to) && !prints_vector && !reads_tensor) return std::nullopt;
  if (from == to) return value;
  if (without_json(from) == to) return unmarked(value);
  if (auto made = caster{attributes}(value, to)) return made;
  fail(error_code::type, "there is no cast from {} to {}", to_string(value.type()),
       to_string(type));
}

constinit operation_group const nested_text{
    .title = "Casts", .runtime_file = "ops/nested_text.hpp", .rows = rows};

}  // namespace jitform::ops

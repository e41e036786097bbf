// JSON read as a value of some type: `from_json`, and casts. The type decides at the build how the
// parsed document is taken apart, and its leaves are converted by ordinary casts.
#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/json.hpp"
#include "graph/ops/rules.hpp"
#include "host/json_constants.hpp"
#include "host/json_keys.hpp"
#include "host/json_value.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <vector>

namespace jitform::ops {
namespace {

using rt::json_form;
using rt::json_part;
using rt::json_strictness;

constexpr std::array<std::string_view, 3> part_names{"elements", "keys", "values"};

void type_parts(operand_list, attribute_map const& attributes, typed_call& typed) {
  auto const& name = get_attribute<std::string>(attributes, "of");
  auto const* const found = std::ranges::find(part_names, name);
  if (found == part_names.end()) fail(error_code::type, "JSON has no parts called `{}`", name);
  typed.results = {list_of(name == "keys" ? string : binary)};
  typed.numbers = {found - part_names.begin(), has_flag(attributes, "strict")};
  typed.fails = raised_if(has_flag(attributes, "strict"));
}

void type_fields(operand_list, attribute_map const& attributes, typed_call& typed) {
  for (scalar const& key : get_attribute<std::vector<scalar>>(attributes, "keys"))
    graph::current().count_constant_bytes(std::ssize(key.text()));
  auto const strictness = get_attribute<std::int64_t>(attributes, "strictness");
  if (strictness < 0 || strictness > static_cast<std::int64_t>(json_strictness::exact))
    fail(error_code::type, "{} is no strictness of reading JSON", strictness);
  typed.results = {list_of(binary)};
  typed.numbers = {strictness};
  typed.fails = raised_if(strictness != 0);
}

prepared_data prepare_keys(attribute_map const& attributes) {
  std::vector<std::string> names;
  for (scalar const& key : get_attribute<std::vector<scalar>>(attributes, "keys"))
    names.emplace_back(key.text());
  return {.address = std::make_shared<host::json_keys const>(std::move(names))};
}

// Null where it does not convert. As in DuckDB, a number with a fraction rounds as a float does.
expr as_flat(expr const& parsed, data_type const& type) {
  if (is_narrow_float(type)) return try_cast(as_flat(parsed, float64), type);
  if (is_null(type)) return null_of(type);
  if (!is_number(type) && !is_boolean(type)) {
    expr const text = written_json(parsed, json_form::text);
    return type == binary ? call("encode", {text}) : try_cast(text, type);
  }
  expr const number = primitive("json_to_float", {parsed});
  expr const text = written_json(parsed, is_decimal(type) ? json_form::number : json_form::integer);
  bool const prefers_text = is_integer(type) || is_decimal(type);
  expr const& first = prefers_text ? text : number;
  return call("if", {is_absent(first), try_cast(prefers_text ? number : text, type),
                     try_cast(first, type)});
}

class typed_reader {
 public:
  explicit typed_reader(json_strictness strictness)
      : strictness_{strictness}, is_strict_{strictness != json_strictness::lenient} {}

  // Inside a document, the primitives have already made JSON's null a null.
  expr read_document(expr const& parsed, data_type const& type) const {
    if (is_nested(type) || is_tensor(type) || !(is_strict_ || is_json(type)))
      return only_with(presence(parsed), read(parsed, type, false));
    expr const is_blank = written_json(parsed, json_form::type) == "NULL";
    return read(call("if", {is_blank, std::nullopt, parsed}), type, false);
  }

 private:
  expr read(expr const& parsed, data_type const& type, bool is_item) const {
    if (is_json(type)) return written_json(parsed, json_form::json);
    if (is_tensor(type)) return as_tensor(parsed, type, is_item);
    if (is_struct(type)) return as_struct(parsed, type, is_item);
    if (is_list(type)) return each(parsed, json_part::elements, item_type(type));
    if (is_map(type)) return as_map(parsed, item_type(type).fields());
    data_type const flat = logical_type(type);
    if (!is_flat(flat)) fail(error_code::type, "JSON cannot be read as {}", to_string(type));
    expr value = as_flat(parsed, flat);
    if (!is_strict_ || is_bytes(flat) || is_null(flat)) return value;
    return provided(!is_absent(value) || is_absent(parsed),
                    fmt::format("a JSON value does not convert to {}", to_string(flat)), value);
  }

  expr each(expr const& parsed, json_part part, data_type const& type) const {
    return mapped(json_parts(parsed, part, is_strict_),
                  [&](expr const& item) { return read(item, type, true); });
  }

  expr as_struct(expr const& parsed, data_type const& type, bool is_item) const {
    std::vector const names = field_names(type);
    std::vector<scalar> keys;
    keys.reserve(names.size());
    for (std::string const& name : names) keys.emplace_back(name);
    expr const members =
        primitive("json_fields", {parsed},
                  {{"keys", keys}, {"strictness", static_cast<std::int64_t>(strictness_)}});
    std::vector<expr> values;
    for (field const& part : type.fields())
      values.push_back(read(item_at(members, std::ssize(values) + 1), part.type, is_item));
    return only_with(presence(members), make_struct(names, values));
  }

  // An object may repeat a key, and a map may not.
  expr as_map(expr const& parsed, std::span<field const> entry) const {
    expr const names = json_parts(parsed, json_part::keys, is_strict_);
    data_type const key_list = list_of(entry[0].type);
    expr const keys = is_strict_ ? cast(names, key_list) : try_cast(names, key_list);
    expr const map = call("map", {keys, each(parsed, json_part::values, entry[1].type)});
    return is_strict_ ? map : only_with(presence(names), call("try", {map}));
  }

  // Inside a list, a tensor is a list too.
  expr as_tensor(expr const& parsed, data_type const& type, bool is_item) const {
    std::span const shape = type.shape();
    expr const list = each(parsed, json_part::elements,
                           tensor(type.element_type(), {shape.begin() + 1, shape.end()}));
    if (!is_item) return is_strict_ ? cast(list, type) : try_cast(list, type);
    expr const fits = size_of_list(list) == shape.front();
    if (!is_strict_) return call("if", {fits, list, std::nullopt});
    return provided(fits, fmt::format("the array does not have {} elements", shape.front()), list);
  }

  json_strictness strictness_;
  bool is_strict_;
};

data_type type_described(host::json_value const& structure, std::size_t depth) {
  using host::json_kind;
  if (depth > most_nested_levels)
    fail(error_code::limit, "a type may nest at most {} deep", most_nested_levels);
  if (structure.kind() == json_kind::string) {
    type_reader const read = graph::current().read_type;
    if (read == nullptr) fail(error_code::unsupported, "the names of types cannot be read here");
    return read(structure.contents());
  }
  std::vector<field> fields;
  structure.each_part([&](std::string_view key, host::json_value const& part) {
    fields.push_back({std::string{key}, type_described(part, depth + 1)});
    return true;
  });
  if (structure.kind() == json_kind::array && fields.size() == 1) return list_of(fields[0].type);
  if (structure.kind() == json_kind::object && !fields.empty())
    return jitform::structure(std::move(fields));
  fail(error_code::type,
       "each part of a structure is a type's name in quotes, an array of one part, or an object "
       R"(with some, as in '{{"a": ["INTEGER"]}}')");
}

template <json_strictness Strictness>
std::optional<expr> from_json(operand_list x, attribute_map const&) {
  auto const text = constant_text(x[1]);
  std::string const parsed = text ? host::parsed_json(*text) : "";
  if (parsed.empty()) {
    fail(error_code::type,
         R"(the structure must be constant JSON like '{{"a": ["INTEGER"]}}', got `{}`)",
         to_string(x[1]));
  }
  data_type const type = within_limits(type_described(host::json_value{parsed}, 0));
  return typed_reader{Strictness}.read_document(checked_json(x[0]), type);
}

expr is_sound(expr const& text) { return call("json_valid", {text}); }

// A string is only checked.
expr cast_to_json(expr const& value, bool tries) {
  if (!is_text(logical_type(value))) return to_json(value);
  if (auto const known = constant_text(value)) {
    graph::current().count_constant_bytes(std::ssize(*known));
    if (!host::parsed_json(*known).empty()) return marked_as_given(scalar{*known});
  }
  constexpr std::string_view reason =
      "the text is not JSON, or nests more than 256 deep. Beside a plain string, use `->>` for "
      "`->`";
  expr const is_valid = is_sound(value);
  return marked_as_given(
      call("if", {tries ? is_valid : provided(is_valid, reason, is_valid), value, std::nullopt}));
}

constexpr signature with_structure =
    "(json: string|nested, structure: constant string) -> any or error";

constexpr operation rows[] = {
    json_primitive({.name = "json_parts",
                    .form = "from_json({})",
                    .signature = "(parsed: binary) -> list or null",
                    .attributes = "of:text,strict:flag",
                    .sample_texts = "keys",
                    .refine = type_parts,
                    .uses_scratch = true,
                    .cost = 30,
                    .invalid = "a list needs a JSON array, and a map a JSON object"}),
    json_primitive({.name = "json_fields",
                    .form = "from_json({}, {keys})",
                    .signature = "(parsed: binary) -> list or null",
                    .attributes = "keys:scalars,strictness:integer",
                    .refine = type_fields,
                    .prepare = prepare_keys,
                    .uses_scratch = true,
                    .cost = 30,
                    .invalid = "a struct needs a JSON object with each of its keys once, and in a "
                               "cast with no others. `from_json` and TRY_CAST take any"}),
    json_primitive({.name = "json_to_float",
                    .form = "{}",
                    .signature = "(parsed: binary) -> float64 or null",
                    .cost = 15}),
    json_function(
        "from_json,json_transform", with_structure, from_json<json_strictness::lenient>,
        "The document as a value of the type that the structure describes. In that, a string "
        "names any type, an array of one part is a list, and an object is a struct. What is "
        "missing or does not convert is null, as is a map whose keys repeat. Other members are "
        "left out. Keys are matched in their exact case.",
        R"(from_json('{"a": [1, "x"]}', '{"a": ["INTEGER"]}') = {'a': [1, NULL]})"),
    json_function("from_json_strict,json_transform_strict", with_structure,
                  from_json<json_strictness::strict>,
                  "`from_json`, but it fails for a value that does not convert, and for a key that "
                  "is missing or repeated.",
                  R"(from_json_strict('[1, null]', '["DOUBLE"]') = [1, NULL])"),
};

}  // namespace

expr json_parts(expr const& parsed, json_part part, bool is_strict) {
  attribute_map attributes{{"of", std::string{part_names.at(static_cast<std::size_t>(part))}}};
  if (is_strict) attributes.emplace("strict", true);
  return primitive("json_parts", {parsed}, attributes);
}

std::optional<expr> json_cast(expr const& value, data_type const& type,
                              attribute_map const& attributes) {
  bool const tries = has_flag(attributes, "try");
  bool const gives_json = !is_nested(type) && is_json(logical_type(type));
  if (is_json(value) == gives_json || is_null(value.type())) return std::nullopt;
  if (gives_json) return cast_to_json(value, tries);
  if (is_text(logical_type(type))) return unmarked(value);
  if (!tries) return typed_reader{json_strictness::exact}.read_document(checked_json(value), type);
  return typed_reader{json_strictness::lenient}.read_document(
      call("if", {is_sound(value), parsed_json(value), std::nullopt}), type);
}

constinit operation_group const json_reading{
    .title = json_title, .runtime_file = json_runtime, .rows = rows};

}  // namespace jitform::ops

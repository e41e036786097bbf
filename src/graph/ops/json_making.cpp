// JSON made of other values.
#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/json.hpp"
#include "graph/ops/list_rules.hpp"
#include "graph/ops/rules.hpp"
#include "host/json_constants.hpp"

#include <string>
#include <vector>

namespace jitform::ops {
namespace {

expr as_part(expr const& value) { return call("coalesce", {unmarked(to_json(value)), "null"}); }

expr quoted(expr const& text) {
  if (auto const known = constant_text(text)) return scalar{host::as_json_string(*known)};
  return primitive("json_of_string", {text});
}

// Null if the key is.
expr as_member(expr const& key, expr const& value) {
  expr const name = quoted(key);
  auto const known = constant_text(name);
  expr const label = known ? expr{scalar{std::string{*known} + ':'}} : call("||", {name, ":"});
  return call("||", {label, as_part(value)});
}

expr enclosed(std::string_view open, std::vector<expr> parts, std::string_view close) {
  if (parts.empty()) return marked_as_json(scalar{std::string{open}.append(close)});
  parts.insert(parts.begin(), scalar{std::string_view{","}});
  return marked_as_json(call("concat", {scalar{open}, call("concat_ws", parts), scalar{close}}));
}

expr of_struct(expr const& record) {
  std::vector<expr> parts;
  std::vector const names = field_names(logical_type(record));
  for (std::size_t i = 0; i < names.size(); ++i) {
    parts.emplace_back(scalar{(i == 0 ? "{" : ",") + host::as_json_string(names[i]) + ':'});
    parts.push_back(as_part(field_at(record, i)));
  }
  parts.emplace_back(names.empty() ? "{}" : "}");
  return call("concat", parts);
}

std::optional<typed_call> integers_rule(operand_list operands, attribute_map const&) {
  std::optional const item = items_of(operands[0]);
  if (item != int32 && item != int64) return std::nullopt;
  return typed_call{.operands = {list_of(*item)}, .results = {string}, .type_arguments = {*item}};
}

expr of_items(expr const& value) {
  if (integers_rule({&value, 1}, {})) return primitive("json_of_integers", {value});
  bool const is_object = is_map(logical_type(value));
  expr const parts = mapped(as_list(value), [&](expr const& item) {
    return is_object ? as_member(cast(field_at(item, 0), string), field_at(item, 1))
                     : as_part(item);
  });
  return call("concat", {is_object ? "{" : "[", primitive("list_joined", {parts, ","}),
                         is_object ? "}" : "]"});
}

expr of_flat(expr const& value) {
  constexpr int digits_of_a_float = 15;
  data_type const type = logical_type(value);
  if (is_float(type) || is_narrow_float(type) ||
      (is_decimal(type) && type.precision() <= digits_of_a_float))
    return primitive("json_of_float", {convert(value, float64)});
  bool const is_in_a_zone = type.id() == type_id::timestamp && !type.zone().empty();
  expr const text =
      convert(is_in_a_zone ? convert(value, timestamp(type.unit(), "UTC")) : value, string);
  // A cast leaves out the 0 before the point of such a decimal.
  if (is_decimal(type) && type.precision() == type.scale())
    return call("replace", {text, ".", "0."});
  bool const is_bare = is_boolean(type) || is_integer(type) || is_decimal(type);
  return is_bare ? text : quoted(text);
}

// What is not valid stays as it is, as the NaN does that `to_json` writes.
expr without_blanks(expr const& json) {
  expr const written = unmarked(written_json(parsed_json(json), rt::json_form::json));
  return marked_as_json(call("if", {call("json_valid", {json}), written, unmarked(json)}));
}

std::optional<expr> of_value(operand_list x, attribute_map const&) { return to_json(x[0]); }

std::optional<expr> array_of(operand_list values, attribute_map const&) {
  std::vector<expr> elements;
  for (expr const& value : values) elements.push_back(as_part(value));
  return enclosed("[", std::move(elements), "]");
}

std::optional<expr> object_of(operand_list x, attribute_map const&) {
  if (x.size() % 2 != 0) fail(error_code::type, "`json_object` takes a value after each key");
  std::vector<expr> members;
  for (std::size_t i = 0; i < x.size(); i += 2) {
    if (!is_text(logical_type(x[i]))) {
      fail(error_code::type, "a key of `json_object` must be a string; cast `{}` to VARCHAR",
           to_string(x[i]));
    }
    members.push_back(as_member(x[i], x[i + 1]));
  }
  return enclosed("{", std::move(members), "}");
}

constexpr operation rows[] = {
    json_primitive({.name = "json_of_string",
                    .form = "to_json({})",
                    .signature = "(value: string) -> string",
                    .uses_scratch = true,
                    .cost = 20}),
    json_primitive({.name = "json_of_integers",
                    .form = "to_json({})",
                    .signature = "(list: list) -> string",
                    .rule = integers_rule,
                    .uses_scratch = true,
                    .cost = 30}),
    json_primitive({.name = "json_of_float",
                    .form = "to_json({})",
                    .signature = "(value: float64) -> string",
                    .uses_scratch = true,
                    .cost = 50}),
    json_function("to_json,json_quote", "(value: any) -> string", of_value,
                  "The value as JSON. A list becomes an array, and a struct or a map an object. A "
                  "time or binary data becomes a string, as by a cast in UTC. What is JSON already "
                  "only loses its blanks, so write `json(text)` for JSON in a column of strings.",
                  R"(to_json({'a': ['b "c"']}) = '{"a":["b \"c\""]}')"),
    json_function("array_to_json", "(list: list) -> string", of_value, "`to_json` of a list.",
                  "array_to_json([1, NULL]) = '[1,null]'"),
    json_function("row_to_json", "(record: struct) -> string", of_value, "`to_json` of a struct.",
                  R"(row_to_json({'a': 1}) = '{"a":1}')"),
    json_function("json_array", "(value: any{0,}) -> string", array_of,
                  "An array of the values, each as `to_json` gives it. A null is JSON's null.",
                  R"(json_array(1, 'a', NULL) = '[1,"a",null]')"),
    json_function("json_object", "(key_or_value: any{0,}) -> string", object_of,
                  "An object of each key and the value after it, as in `json_array`. A member "
                  "whose key is null is left out.",
                  R"(json_object('a', json_array(1)) = '{"a":[1]}')"),
};

}  // namespace

expr to_json(expr const& value) {
  if (is_json(value)) return is_written_json(value) ? value : without_blanks(value);
  data_type const type = logical_type(value.type());
  if (is_flat(type)) return marked_as_json(of_flat(value));
  if (!is_nested(type) && !is_tensor(type))
    fail(error_code::type, "there is no cast from {} to JSON", to_string(value.type()));
  expr const whole = is_tensor(type) ? as_list(value) : value;
  return marked_as_json(
      only_with(presence(whole), is_struct(type) ? of_struct(whole) : of_items(whole)));
}

constinit operation_group const json_making{
    .title = json_title, .runtime_file = json_runtime, .rows = rows};

}  // namespace jitform::ops

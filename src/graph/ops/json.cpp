// JSON in strings. A path is an operand like any other, and is checked at once if it is a constant.
#include "graph/ops/groups.hpp"
#include "graph/ops/rules.hpp"
#include "host/json_path.hpp"

namespace jitform::ops {
namespace {

void check_path(operand_list operands, attribute_map const&, typed_call&) {
  auto const path = operands.size() > 1 ? constant_text(operands[1]) : std::nullopt;
  if (!path || host::json_path{*path}.is_well_formed()) return;
  fail(error_code::syntax,
       "{} is no JSON path. Write one like '$.a.\"b c\"[0]' or '/a/0', without wildcards",
       to_string(operands[1]));
}

std::optional<expr> by_index(std::string_view function, operand_list operands) {
  if (!is_integer(logical_type(operands[1]))) return std::nullopt;
  return call(function, {operands[0], call("||", {call("||", {"$[", operands[1]}), "]"})});
}

// JSON is a string that has been checked. Numbers and booleans are JSON as they are printed.
std::optional<expr> cast_to_json(operand_list operands, attribute_map const& attributes) {
  data_type const type = widened(logical_type(operands[0]));
  if (!is_text(type) && !is_number(type) && !is_boolean(type) && !is_null(type))
    fail(error_code::type, "there is no cast from {} to JSON", to_string(operands[0].type()));
  expr const text = cast(operands[0], string);
  expr const is_valid =
      has_flag(attributes, "try") ? call("json_valid", {text}) : call("json_exists", {text, "$"});
  return call("if", {is_valid, text, std::nullopt});
}

constexpr operation query(std::string_view spellings, signature types, std::string_view doc,
                          std::string_view example) {
  return {.name = spellings.substr(0, spellings.find(',')),
          .spellings = spellings,
          .signature = types,
          .refine = check_path,
          .is_costly = true,
          .uses_scratch = true,
          .needs_host = true,
          .cost = 200,
          .since = 4,
          .invalid = "the text is not JSON or nests more than 256 deep, or the path is malformed",
          .doc = doc,
          .example = example};
}

constexpr signature at_path = "(json: string, path: string) -> string or null or error";
constexpr signature at_index = "(json: string, index: int64) -> string";
constexpr std::string_view extract_spellings = "json_extract,json_extract_path,->";
constexpr std::string_view string_spellings = "json_extract_string,json_extract_path_text,->>";

constexpr operation rows[] = {
    query(extract_spellings, at_path,
          "The value at the path, as JSON without blanks; null if there is none. A path is like "
          "`$.a.\"b c\"[0]`, where `[-1]` or `[#-1]` is the last element; or a JSON Pointer like "
          "`/a/0`; or else one key. An integer is an array's element, from 0, or from -1 at the "
          "end. Wildcards are not supported. `json -> path` binds like `||`. A "
          "document that `json_valid` refuses is invalid.",
          R"(json_extract('{"a": [1, {"b": "c"}]}', '$.a[1]') = '{"b":"c"}')"),
    {.name = "json_element",
     .spellings = extract_spellings,
     .signature = at_index,
     .expand = [](operand_list x, attribute_map const&) { return by_index("json_extract", x); }},
    query(string_spellings, at_path,
          "`json_extract`, but a string loses its quotes and escapes, and JSON's null is null.",
          R"('{"a": "b"}' ->> 'a' = 'b')"),
    {.name = "json_element_string",
     .spellings = string_spellings,
     .signature = at_index,
     .expand = [](operand_list x,
                  attribute_map const&) { return by_index("json_extract_string", x); }},
    query("json_value", at_path, "`json_extract`, but null for an array, an object or JSON's null.",
          R"(json_value('{"a": 1.50}', 'a') = '1.5')"),
    {.name = "json_element_value",
     .spellings = "json_value",
     .signature = at_index,
     .expand = [](operand_list x, attribute_map const&) { return by_index("json_value", x); }},
    query("json_type", "(json: string, path: string?) -> string or null or error",
          "OBJECT, ARRAY, VARCHAR, BOOLEAN, NULL, UBIGINT, BIGINT (if negative) or DOUBLE, for the "
          "document or the value at the path; null if there is none.",
          "json_type('[-1]', '$[0]') = 'BIGINT'"),
    query("json_array_length", "(json: string, path: string?) -> uint64 or null or error",
          "The elements of the document or of the value at the path; 0 if that is no array, and "
          "null if there is none.",
          "json_array_length('[1, [2, 3]]') = 2"),
    query("json_exists", "(json: string, path: string) -> boolean or error",
          "Whether there is a value at the path, even JSON's null.",
          R"(json_exists('{"a": null}', '/a'))"),
    query("json_valid", "(json: string) -> boolean",
          "Whether it is JSON by RFC 8259, nested at most 256 deep. Unlike in DuckDB, a trailing "
          "comma, NaN and Infinity are not.",
          "NOT json_valid('{a: 1}')"),
    {.name = "cast_to_json",
     .spellings = "cast to json",
     .signature = "(x: any) -> string",
     .expand = cast_to_json},
    {.name = "json",
     .spellings = "json",
     .signature = "(json: string) -> string",
     .expand =
         [](operand_list x, attribute_map const&) {
           return std::optional{call("json_extract", {x[0], "$"})};
         },
     .needs_host = true,
     .doc = "The document without blanks.",
     .example = "json('[1, 2]') = '[1,2]'"},
};

}  // namespace

constinit operation_group const json_queries{
    .title = "JSON", .runtime_file = "ops/json.hpp", .rows = rows};

}  // namespace jitform::ops

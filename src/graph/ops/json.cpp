// JSON in strings. A function parses its document, finds a value and writes it, in three
// primitives. Equal nodes are merged, so several paths into one document parse it once.
#include "graph/ops/json.hpp"

#include "graph/ops/groups.hpp"
#include "graph/ops/rules.hpp"
#include "host/json_path.hpp"
#include "host_json.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <vector>

namespace jitform::ops {
namespace {

using rt::json_form;

constexpr std::array<std::string_view, 7> form_names{"json", "string", "scalar",   "pretty",
                                                     "type", "keys",   "structure"};

void number_the_form(operand_list, attribute_map const& attributes, typed_call& typed) {
  auto const& name = get_attribute<std::string>(attributes, "as");
  auto const* const found = std::ranges::find(form_names, name);
  if (found == form_names.end()) fail(error_code::type, "JSON cannot be written as `{}`", name);
  typed.numbers = {found - form_names.begin()};
}

// Empty unless each step is either a short plain key or an index from the start.
std::vector<std::int64_t> specifics_of(std::span<host::json_step const> steps) {
  constexpr std::size_t most_steps = 8;
  if (steps.size() > most_steps) return {};
  std::vector<std::int64_t> words{0};
  for (host::json_step const& step : steps) {
    std::array<std::int64_t, rt::json_step_words> more{};
    if (step.key && !step.index && step.written_with == host::json_step::escapes::none &&
        step.key->size() <= sizeof more - sizeof more[0]) {
      more[0] = std::ssize(*step.key);
      step.key->copy(reinterpret_cast<char*>(&more[1]), step.key->size());
    } else if (!step.key && step.index && !step.counts_from_end && *step.index <= INT32_MAX) {
      more[0] = ~static_cast<std::int64_t>(*step.index);
    } else {
      return {};
    }
    words.insert(words.end(), more.begin(), more.end());
  }
  return words;
}

template <bool TakesWildcards>
void check_path(operand_list, attribute_map const& attributes, typed_call& typed) {
  auto const& text = get_attribute<std::string>(attributes, "path");
  host::prepared_json_path const path{text};
  if (!TakesWildcards) typed.specifics = specifics_of(path.steps());
  if (path.is_well_formed() && (TakesWildcards || !path.has_wildcard())) return;
  fail(error_code::syntax, "{} is no JSON path. Write one like '$.a.\"b c\"[0]' or '/a/0'{}",
       to_string(expr{scalar{std::string_view{text}}}),
       TakesWildcards ? "" : ", without wildcards");
}

prepared_data prepare_path(attribute_map const& attributes) {
  return {.address = std::make_shared<host::prepared_json_path const>(
              get_attribute<std::string>(attributes, "path"))};
}

expr apply(std::string_view primitive, std::vector<expr> const& operands,
           attribute_map const& attributes = {}) {
  return jitform::bind(primitive, operands, attributes).front();
}

expr is_missing(expr const& value) { return call("is null", {value}); }

// In `j -> 'a' -> 'b'`, the inner value is not written and parsed again.
expr parsed(expr const& json) {
  if (json.primitive() == "json_marked") {
    expr const text = json.operands().front();
    if (text.primitive() == "json_write" && text.operands().front().primitive() == "json_at" &&
        get_attribute<std::string>(text.attributes(), "as") == "json")
      return text.operands().front();
  }
  return apply("json_parse", {convert(json, string)});
}

expr value_at(expr const& json, std::string_view path) {
  return apply("json_at", {parsed(json)}, {{"path", std::string{path}}});
}

// The operands are a document and perhaps a path, or an element's index.
expr value_at(operand_list x) {
  if (x.size() == 1) return value_at(x[0], "$");
  if (auto const path = constant_text(x[1])) return value_at(x[0], *path);
  if (!is_integer(logical_type(x[1])))
    return apply("varying_json_at", {parsed(x[0]), convert(x[1], string)});
  if (scalar const* const index = constant_of(x[1]); index != nullptr && !index->is_null())
    return value_at(x[0], fmt::format("$[{}]", index->count()));
  return apply("varying_json_at", {parsed(x[0]), call("||", {call("||", {"$[", x[1]}), "]"})});
}

expr written(expr const& value, json_form form) {
  expr text = apply("json_write", {value},
                    {{"as", std::string{form_names.at(static_cast<std::size_t>(form))}}});
  bool const is_json =
      form == json_form::json || form == json_form::keys || form == json_form::structure;
  return is_json ? marked_as_json(text) : text;
}

template <json_form Form>
std::optional<expr> query(operand_list x, attribute_map const&) {
  return written(value_at(x), Form);
}

std::optional<expr> matches(operand_list x, attribute_map const&) {
  auto const path = constant_text(x[1]);
  if (!path) fail(error_code::type, "a path with wildcards must be a constant string");
  return written(apply("json_all_at", {parsed(x[0])}, {{"path", std::string{*path}}}),
                 json_form::json);
}

std::optional<expr> exists(operand_list x, attribute_map const&) {
  expr const is_unknown = call("or", {is_missing(x[0]), is_missing(x[1])});
  return call("if", {is_unknown, std::nullopt, call("not", {is_missing(value_at(x))})});
}

std::optional<expr> contains(operand_list x, attribute_map const&) {
  expr const is_unknown = call("or", {is_missing(x[0]), is_missing(x[1])});
  expr const holds = apply("json_holds", {value_at(x[0], "$"), value_at(x[1], "$")});
  return call("if", {is_unknown, std::nullopt, holds});
}

std::optional<expr> merge_patch(operand_list x, attribute_map const&) {
  expr target = value_at(x[0], "$");
  for (expr const& json : x.subspan(1)) {
    expr const patch = value_at(json, "$");
    target = call("coalesce", {apply("json_patch", {target, patch}), patch});
  }
  return written(target, json_form::json);
}

// JSON is a string that has been checked. Numbers and booleans are JSON as they are printed.
std::optional<expr> cast_to_json(operand_list operands, attribute_map const& attributes) {
  data_type const type = widened(logical_type(operands[0]));
  if (!is_text(type) && !is_number(type) && !is_boolean(type) && !is_null(type))
    fail(error_code::type, "there is no cast from {} to JSON", to_string(operands[0].type()));
  expr const text = cast(operands[0], string);
  expr const is_valid =
      has_flag(attributes, "try") ? call("json_valid", {text}) : call("json_exists", {text, "$"});
  return marked_as_json(call("if", {is_valid, text, std::nullopt}));
}

// A choice among JSON values and nulls is JSON too.
bool is_json(expr const& value) {
  std::string_view const made_by = value.primitive();
  if (made_by != "if_else" && made_by != "if_null" && made_by != "try_value")
    return made_by == "json_marked";
  std::vector const operands = value.operands();
  return std::all_of(operands.begin() + (made_by == "if_else"), operands.end(), [](expr const& x) {
    scalar const* const constant = constant_of(x);
    return (constant != nullptr && constant->is_null()) || is_json(x);
  });
}

expr enclosed(std::string_view open, std::vector<expr> parts, std::string_view close) {
  if (parts.empty()) return marked_as_json(scalar{std::string{open}.append(close)});
  parts.insert(parts.begin(), scalar{std::string_view{","}});
  return marked_as_json(
      call("||", {call("||", {scalar{open}, call("concat_ws", parts)}), scalar{close}}));
}

std::optional<expr> array_of(operand_list values, attribute_map const&) {
  std::vector<expr> elements;
  for (expr const& value : values) {
    std::optional const json = to_json(value);
    if (!json) return std::nullopt;
    elements.push_back(call("coalesce", {*json, "null"}));
  }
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
    std::optional const json = to_json(x[i + 1]);
    if (!json) return std::nullopt;
    members.push_back(call("||", {call("||", {apply("json_of_string", {x[i]}), ":"}),
                                  call("coalesce", {*json, "null"})}));
  }
  return enclosed("{", std::move(members), "}");
}

constexpr operation primitive(operation row) {
  row.is_costly = row.needs_host = true;
  row.since = 4;
  return row;
}

constexpr operation function(std::string_view spellings, signature types, expansion expand,
                             std::string_view doc, std::string_view example,
                             bool in_duckdb = true) {
  return {.name = spellings.substr(0, spellings.find(',')),
          .spellings = spellings,
          .signature = types,
          .expand = expand,
          .needs_host = true,
          .in_duckdb = in_duckdb,
          .doc = doc,
          .example = example};
}

constexpr std::string_view not_json = "the text is not JSON, or nests more than 256 deep";
constexpr signature at_path =
    "(json: string, path: string) -> string or null or error; "
    "(json: string, index: int64) -> string or null or error";

constexpr operation rows[] = {
    primitive({.name = "json_parse",
               .form = "{}",
               .signature = "(json: string) -> binary",
               .uses_scratch = true,
               .cost = 100}),
    primitive({.name = "json_at",
               .form = "{} -> {path}",
               .signature = "(parsed: binary) -> binary or null or error",
               .attributes = "path:text",
               .refine = check_path<false>,
               .prepare = prepare_path,
               .cost = 10,
               .invalid = not_json}),
    primitive({.name = "varying_json_at",
               .form = "{} -> {}",
               .signature = "(parsed: binary, path: string) -> binary or null or error",
               .cost = 30,
               .invalid = "the text is not JSON or nests more than 256 deep, or the path is "
                          "malformed or has a wildcard"}),
    primitive({.name = "json_all_at",
               .form = "json_matches({}, {path})",
               .signature = "(parsed: binary) -> binary or error",
               .attributes = "path:text",
               .refine = check_path<true>,
               .prepare = prepare_path,
               .uses_scratch = true,
               .cost = 50,
               .invalid = not_json}),
    primitive({.name = "json_write",
               .form = "{}",
               .signature = "(parsed: binary) -> string or null",
               .attributes = "as:text",
               .sample_texts = "json",
               .refine = number_the_form,
               .uses_scratch = true,
               .cost = 20}),
    primitive({.name = "json_count",
               .form = "json_array_length({})",
               .signature = "(parsed: binary) -> uint64",
               .cost = 10}),
    primitive({.name = "json_holds",
               .form = "json_contains({}, {})",
               .signature = "(whole: binary, part: binary) -> boolean",
               .cost = 50}),
    primitive({.name = "json_patch",
               .form = "json_merge_patch({}, {})",
               .signature = "(parsed: binary, patch: binary) -> binary",
               .uses_scratch = true,
               .cost = 50}),
    primitive({.name = "json_of_string",
               .form = "to_json({})",
               .signature = "(value: string) -> string",
               .uses_scratch = true,
               .cost = 20}),
    primitive({.name = "json_of_float",
               .form = "to_json({})",
               .signature = "(value: float64) -> string",
               .uses_scratch = true,
               .cost = 50}),
    {.name = "json_marked",
     .form = "{}",
     .signature = "(json: string) -> string",
     .open = [](operand_list x, attribute_map const&) { return std::vector{x.front()}; },
     .since = 4},
    {.name = "cast_to_json",
     .spellings = "cast to json",
     .signature = "(x: any) -> string",
     .expand = cast_to_json},

    function(
        "json_extract,json_extract_path,->", at_path, query<json_form::json>,
        "The value at the path, as JSON without blanks; null if there is none. A path is like "
        "`$.a.\"b c\"[0]`, where `[-1]` or `[#-1]` is the last element; or a JSON Pointer like "
        "`/a/0`; or else one key. An integer is an array's element, from 0, or from -1 at the "
        "end. `json -> path` binds like `||`. A document that `json_valid` refuses is invalid. "
        "Any number of calls on one document parse it once.",
        R"(json_extract('{"a": [1, {"b": "c"}]}', '$.a[1]') = '{"b":"c"}')"),
    function("json_extract_string,json_extract_path_text,->>", at_path, query<json_form::string>,
             "`json_extract`, but a string loses its quotes and escapes, and JSON's null is null.",
             R"('{"a": "b"}' ->> 'a' = 'b')"),
    function("json_value", at_path, query<json_form::scalar>,
             "`json_extract`, but null for an array, an object or JSON's null.",
             R"(json_value('{"a": 1.50}', 'a') = '1.5')"),
    function(
        "json_matches", "(json: string, path: constant string) -> string or error", matches,
        "All that a path with wildcards matches, as one JSON array. `.*` is each member, `[*]` "
        "each element, and `..` or `.**` any depth.",
        R"(json_matches('[{"a": 1}, {"a": 2}]', '$[*].a') = '[1,2]')", false),
    function("json_key_array", "(json: string, path: string?) -> string or null or error",
             query<json_form::keys>,
             "The keys of the document or of the value at the path, as one JSON array. It is empty "
             "if that is no object, and null if there is none.",
             R"(json_key_array('{"a": 1, "b": 2}') = '["a","b"]')", false),
    function("json_type", "(json: string, path: string?) -> string or null or error",
             query<json_form::type>,
             "OBJECT, ARRAY, VARCHAR, BOOLEAN, NULL, UBIGINT, BIGINT (if negative) or DOUBLE, for "
             "the document or the value at the path; null if there is none.",
             "json_type('[-1]', '$[0]') = 'BIGINT'"),
    function(
        "json_array_length", "(json: string, path: string?) -> uint64 or null or error",
        [](operand_list x, attribute_map const&) {
          return std::optional{apply("json_count", {value_at(x)})};
        },
        "The elements of the document or of the value at the path; 0 if that is no array, and "
        "null if there is none.",
        "json_array_length('[1, [2, 3]]') = 2"),
    function("json_exists", "(json: string, path: string) -> boolean or error", exists,
             "Whether there is a value at the path, even JSON's null.",
             R"(json_exists('{"a": null}', '/a'))"),
    function(
        "json_valid", "(json: string) -> boolean",
        [](operand_list x, attribute_map const&) {
          return std::optional{call(">", {call("octet_length", {parsed(x[0])}), 0})};
        },
        "Whether it is JSON by RFC 8259, nested at most 256 deep. Unlike in DuckDB, a trailing "
        "comma, NaN and Infinity are not.",
        "NOT json_valid('{a: 1}')"),
    function("json", "(json: string) -> string or error", query<json_form::json>,
             "The document without blanks.", "json('[1, 2]') = '[1,2]'"),
    function("json_pretty", "(json: string) -> string or error", query<json_form::pretty>,
             "The document with a line for each member and element, indented by four spaces.",
             "json_pretty('[1]') = '[' || chr(10) || '    1' || chr(10) || ']'"),
    function("json_structure", "(json: string) -> string or error", query<json_form::structure>,
             "The document with a type in the place of each value, and one for all elements of an "
             "array. It is JSON where they have no common type.",
             R"(json_structure('{"a": [1, 2.5]}') = '{"a":["DOUBLE"]}')"),
    function("json_contains", "(json: string, part: string) -> boolean or error", contains,
             "Whether some value at any depth equals `part`, apart from having more members or "
             "elements, or another order.",
             R"(json_contains('{"a": [1, 2, 3]}', '[3, 1]'))"),
    function("json_merge_patch", "(json: string, patch: string...) -> string or error", merge_patch,
             "The document with each patch applied in turn, by RFC 7396: a member replaces that of "
             "the same key, or removes it if it is JSON's null. A patch of a null gives the patch.",
             R"(json_merge_patch('{"a": 1, "b": 2}', '{"a": null}') = '{"b":2}')"),
    function(
        "to_json,json_quote", "(value: any) -> string",
        [](operand_list x, attribute_map const&) { return to_json(x[0]); },
        "The value as JSON. A time or binary data becomes a string, as by a cast in UTC. The "
        "result "
        "of a function that gives JSON stays as it is, so write `json(text)` for JSON in a column.",
        R"(to_json('a "b"') = '"a \"b\""')"),
    function("json_array", "(value: any{0,}) -> string", array_of,
             "An array of the values, each as `to_json` gives it. A null is JSON's null.",
             R"(json_array(1, 'a', NULL) = '[1,"a",null]')"),
    function("json_object", "(key_or_value: any{0,}) -> string", object_of,
             "An object of each key and the value after it, as in `json_array`. A member whose key "
             "is null is left out.",
             R"(json_object('a', json_array(1)) = '{"a":[1]}')"),
};

}  // namespace

expr marked_as_json(expr const& text) { return apply("json_marked", {text}); }

std::optional<expr> to_json(expr const& value) {
  constexpr int digits_of_a_float = 15;
  data_type const type = logical_type(value);
  if (!is_flat(type)) return std::nullopt;
  if (is_json(value)) return value;
  if (is_float(type) || is_narrow_float(type) ||
      (is_decimal(type) && type.precision() <= digits_of_a_float))
    return marked_as_json(apply("json_of_float", {convert(value, float64)}));
  bool const is_in_a_zone = type.id() == type_id::timestamp && !type.zone().empty();
  expr const text =
      convert(is_in_a_zone ? convert(value, timestamp(type.unit(), "UTC")) : value, string);
  // A cast leaves out the 0 before the point of such a decimal.
  if (is_decimal(type) && type.precision() == type.scale())
    return marked_as_json(call("replace", {text, ".", "0."}));
  bool const is_bare = is_boolean(type) || is_integer(type) || is_decimal(type);
  return marked_as_json(is_bare ? text : apply("json_of_string", {text}));
}

constinit operation_group const json_queries{
    .title = "JSON", .runtime_file = "ops/json.hpp", .rows = rows};

}  // namespace jitform::ops

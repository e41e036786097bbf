// Questions about a JSON document. A function parses it, finds a value and writes that, in three
// primitives. Equal nodes are merged, so several paths into one document parse it once.
#include "graph/ops/json.hpp"

#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/rules.hpp"
#include "host/json_path.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <vector>

namespace jitform::ops {
namespace {

using rt::json_form;

constexpr auto form_names = std::to_array<std::string_view>(
    {"json", "string", "scalar", "pretty", "type", "structure", "text", "integer", "number"});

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
  if (TakesWildcards) typed.results = {list_of(binary)};
  if (path.is_well_formed() && (TakesWildcards || !path.has_wildcard())) return;
  std::string const written = to_string(expr{scalar{std::string_view{text}}});
  if (path.is_well_formed())
    fail(error_code::type, "{} has a wildcard, which a path in a list cannot have", written);
  fail(error_code::syntax, R"({} is no JSON path. Write one like '$.a."b c"[0]' or '/a/0')",
       written);
}

prepared_data prepare_path(attribute_map const& attributes) {
  return {.address = std::make_shared<host::prepared_json_path const>(
              get_attribute<std::string>(attributes, "path"))};
}

// The parsed value that this JSON was written from.
std::optional<expr> source_of(expr const& json) {
  expr const text = under_mark(json).value_or(json);
  if (text.primitive() != "json_write" ||
      get_attribute<std::string>(text.attributes(), "as") != "json")
    return std::nullopt;
  return text.operands().front();
}

// The same for an item of what a wildcard matched.
std::optional<expr> source_of_item(expr const& json) {
  if (json.primitive() != "list_item") return std::nullopt;
  expr const list = json.operands().front();
  if (list.primitive() != "tabulate") return std::nullopt;
  std::optional const item = source_of(list.operands().back());
  if (!item || item->primitive() != "list_item") return std::nullopt;
  expr const index = list.operands().front();
  expr const matches = item->operands().front();
  auto const is_same = [](expr const& a, expr const& b) {
    return graph::id_in_owner(a) == graph::id_in_owner(b);
  };
  if (!is_same(item->operands().back(), index) ||
      !is_same(index.operands().front(), size_of_list(matches)))
    return std::nullopt;
  return item_at(matches, json.operands().back());
}

// The same for `text::JSON`.
std::optional<expr> source_of_cast(expr const& json) {
  std::optional const choice = under_mark(json);
  if (!choice || choice->primitive() != "if_else") return std::nullopt;
  std::vector const parts = choice->operands();
  scalar const* const otherwise = constant_of(parts[2]);
  if (otherwise == nullptr || !otherwise->is_null()) return std::nullopt;
  return call("if", {parts[0], primitive("json_parse", {parts[1]}), std::nullopt});
}

expr value_at(expr const& json, std::string_view path) {
  return primitive("json_at", {parsed_json(json)}, {{"path", std::string{path}}});
}

// `path` may be an element's index.
expr value_at(expr const& json, expr const& path) {
  if (auto const known = constant_text(path)) return value_at(json, *known);
  if (!is_integer(logical_type(path)))
    return primitive("varying_json_at", {parsed_json(json), convert(path, string)});
  if (scalar const* const index = constant_of(path); index != nullptr && !index->is_null())
    return value_at(json, std::string_view{fmt::format("$[{}]", index->count())});
  return primitive("json_element", {parsed_json(json), path});
}

expr for_each_path(expr const& json, expr const& given, of_one const& answer) {
  expr const paths = as_list(given);
  if (data_type const item = item_type(logical_type(paths)); !is_text(item) && !is_null(item))
    fail(error_code::type, "a list of paths holds strings, got {}", to_string(given.type()));
  std::vector<expr> answers;
  if (std::vector<scalar> const* const known = constant_items(paths)) {
    for (scalar const& path : *known) answers.push_back(answer(value_at(json, expr{path})));
  }
  expr const all =
      answers.empty()
          ? mapped(paths, [&](expr const& path) { return answer(value_at(json, path)); })
          : make_list(answers);
  return only_with(presence(checked_json(json)), all);
}

// The operands are a document, and perhaps a path or a list of them.
template <expr (*Answer)(expr const&)>
std::optional<expr> query(operand_list x, attribute_map const&) {
  if (x.size() == 1) return Answer(checked_json(x[0]));
  if (is_list(logical_type(x[1])) || is_tensor(x[1].type()))
    return for_each_path(x[0], x[1], Answer);
  std::string const path{constant_text(x[1]).value_or("")};
  if (!host::prepared_json_path{path}.has_wildcard()) return Answer(value_at(x[0], x[1]));
  return mapped(primitive("json_all_at", {parsed_json(x[0])}, {{"path", path}}), Answer);
}

template <json_form Form>
expr written(expr const& value) {
  return written_json(value, Form);
}

expr array_length(expr const& value) { return primitive("json_count", {value}); }

expr keys(expr const& value) {
  expr const found = json_parts(value, rt::json_part::keys);
  return only_with(presence(value), call("coalesce", {found, empty_list(string)}));
}

expr is_there(expr const& value) { return !is_absent(value); }

expr unless_one_is_null(operand_list x, expr const& value) {
  return call("if", {is_absent(x[0]) || is_absent(x[1]), std::nullopt, value});
}

std::optional<expr> exists(operand_list x, attribute_map const& attributes) {
  return unless_one_is_null(x, *query<is_there>(x, attributes));
}

std::optional<expr> contains(operand_list x, attribute_map const&) {
  return unless_one_is_null(x, primitive("json_holds", {checked_json(x[0]), checked_json(x[1])}));
}

std::optional<expr> merge_patch(operand_list x, attribute_map const&) {
  expr target = checked_json(x[0]);
  for (expr const& json : x.subspan(1)) {
    expr const patch = checked_json(json);
    target = call("coalesce", {primitive("json_patch", {target, patch}), patch});
  }
  return written_json(target, json_form::json);
}

// `json.key`, `json['key']` and `json[0]`.
std::optional<expr> subscript(operand_list x, attribute_map const&) {
  if (!is_json(x[0])) return std::nullopt;
  return written_json(value_at(x[0], x[1]), json_form::json);
}

constexpr std::string_view not_json = "the text is not JSON, or nests more than 256 deep";
constexpr signature at_path =
    "(json: string|nested, path: string) -> string|list or null or error; "
    "(json: string|nested, index: int64) -> string or null or error; "
    "(json: string|nested, paths: list) -> list or error";

constexpr operation rows[] = {
    json_primitive({.name = "json_parse",
                    .form = "{}",
                    .signature = "(json: string) -> binary",
                    .uses_scratch = true,
                    .cost = 100}),
    json_primitive({.name = "json_at",
                    .form = "{} -> {path}",
                    .signature = "(parsed: binary) -> binary or null or error",
                    .attributes = "path:text",
                    .refine = check_path<false>,
                    .prepare = prepare_path,
                    .cost = 10,
                    .invalid = not_json}),
    json_primitive({.name = "varying_json_at",
                    .form = "{} -> {}",
                    .signature = "(parsed: binary, path: string) -> binary or null or error",
                    .cost = 30,
                    .invalid = "the text is not JSON or nests more than 256 deep, or the path is "
                               "malformed or has a wildcard, which only a constant can"}),
    json_primitive(
        {.name = "json_element",
         .form = "{} -> {}",
         .signature = "(parsed: binary, index: integer as int64) -> binary or null or error",
         .cost = 10,
         .invalid = not_json}),
    json_primitive({.name = "json_all_at",
                    .form = "{} -> {path}",
                    .signature = "(parsed: binary) -> list or error",
                    .attributes = "path:text",
                    .refine = check_path<true>,
                    .prepare = prepare_path,
                    .uses_scratch = true,
                    .cost = 50,
                    .invalid = not_json}),
    json_primitive({.name = "json_write",
                    .form = "{}",
                    .signature = "(parsed: binary) -> string or null",
                    .attributes = "as:text",
                    .sample_texts = "json",
                    .refine = number_the_form,
                    .uses_scratch = true,
                    .cost = 20}),
    json_primitive({.name = "json_count",
                    .form = "json_array_length({})",
                    .signature = "(parsed: binary) -> uint64",
                    .cost = 10}),
    json_primitive({.name = "json_holds",
                    .form = "json_contains({}, {})",
                    .signature = "(whole: binary, part: binary) -> boolean",
                    .cost = 50}),
    json_primitive({.name = "json_patch",
                    .form = "json_merge_patch({}, {})",
                    .signature = "(parsed: binary, patch: binary) -> binary",
                    .uses_scratch = true,
                    .cost = 50}),
    {.name = "json_subscript",
     .spellings = "array_extract,struct_extract",
     .signature = "(json: string, path: string) -> string; (json: string, index: int64) -> string",
     .expand = subscript},

    json_function(
        "json_extract,json_extract_path,->", at_path, query<written<json_form::json>>,
        "The value at the path, as JSON without blanks; null if there is none. A path is like "
        "`$.a.\"b c\"[0]`, where `[-1]` or `[#-1]` is the last element; or a JSON Pointer like "
        "`/a/0`; or else one key. An integer is an array's element, from 0, or from -1 at the "
        "end. In a constant path, `.*` is each member, `[*]` each element, and `..` or `.**` any "
        "depth. Such wildcards give a list, and so does a list of paths, here and in the other "
        "functions with a path. `json -> path` binds like `||`. A document that `json_valid` "
        "refuses is invalid. "
        "Any number of calls on one document parse it once.",
        R"(json_extract('{"a": [1, {"b": "c"}]}', '$.a[1]') = '{"b":"c"}')"),
    json_function(
        "json_extract_string,json_extract_path_text,->>", at_path,
        query<written<json_form::string>>,
        "`json_extract`, but a string loses its quotes and escapes, and JSON's null is null.",
        R"('{"a": "b"}' ->> 'a' = 'b')"),
    json_function("json_value", at_path, query<written<json_form::scalar>>,
                  "`json_extract`, but null for an array, an object or JSON's null.",
                  R"(json_value('{"a": 1.50}', 'a') = '1.5')"),
    json_function(
        "json_keys",
        "(json: string|nested, path: string?) -> list or null or error; "
        "(json: string|nested, paths: list) -> list or error",
        query<keys>,
        "The keys of the document or of the value at the path. The list is empty if that is "
        "no object, and null if there is none.",
        R"(json_keys('{"a": 1, "b": 2}') = ['a', 'b'])"),
    json_function(
        "json_type",
        "(json: string|nested, path: string?) -> string|list or null or error; "
        "(json: string|nested, paths: list) -> list or error",
        query<written<json_form::type>>,
        "OBJECT, ARRAY, VARCHAR, BOOLEAN, NULL, UBIGINT, BIGINT (if negative) or DOUBLE, for "
        "the document or the value at the path; null if there is none.",
        "json_type('[-1]', '$[0]') = 'BIGINT'"),
    json_function(
        "json_array_length",
        "(json: string|nested, path: string?) -> uint64|list or null or error; "
        "(json: string|nested, paths: list) -> list or error",
        query<array_length>,
        "The elements of the document or of the value at the path; 0 if that is no array, and "
        "null if there is none.",
        "json_array_length('[1, [2, 3]]') = 2"),
    json_function("json_exists",
                  "(json: string|nested, path: string) -> boolean|list or error; "
                  "(json: string|nested, paths: list) -> list or error",
                  exists, "Whether there is a value at the path, even JSON's null.",
                  R"(json_exists('{"a": null}', '/a'))"),
    json_function(
        "json_valid", "(json: string|nested) -> boolean",
        [](operand_list x, attribute_map const&) {
          return std::optional{call(">", {call("octet_length", {parsed_json(x[0])}), 0})};
        },
        "Whether it is JSON by RFC 8259, nested at most 256 deep. Unlike in DuckDB, a trailing "
        "comma, NaN and Infinity are not.",
        "NOT json_valid('{a: 1}')"),
    json_function("json", "(json: string|nested) -> string or error",
                  query<written<json_form::json>>, "The document without blanks.",
                  "json('[1, 2]') = '[1,2]'"),
    json_function("json_pretty", "(json: string|nested) -> string or error",
                  query<written<json_form::pretty>>,
                  "The document with a line for each member and element, indented by four spaces.",
                  "json_pretty('[1]') = '[' || chr(10) || '    1' || chr(10) || ']'"),
    json_function(
        "json_structure", "(json: string|nested) -> string or error",
        query<written<json_form::structure>>,
        "The document with a type in the place of each value, and one for all elements of an "
        "array. It is JSON where they have no common type.",
        R"(json_structure('{"a": [1, 2.5]}') = '{"a":["DOUBLE"]}')"),
    json_function(
        "json_contains", "(json: string|nested, part: string|nested) -> boolean or error", contains,
        "Whether some value at any depth equals `part`, apart from having more members or "
        "elements, or another order.",
        R"(json_contains('{"a": [1, 2, 3]}', '[3, 1]'))"),
    json_function(
        "json_merge_patch", "(json: string|nested, patch: string|nested...) -> string or error",
        merge_patch,
        "The document with each patch applied in turn, by RFC 7396: a member replaces that of "
        "the same key, or removes it if it is JSON's null. A patch of a null gives the patch.",
        R"(json_merge_patch('{"a": 1, "b": 2}', '{"a": null}') = '{"b":2}')"),
};

}  // namespace

// In `j -> 'a' -> 'b'`, the inner value is not written and parsed again.
expr parsed_json(expr const& json) {
  expr const text = is_nested(logical_type(json)) ? to_json(json) : json;
  for (auto const find : {source_of, source_of_item, source_of_cast}) {
    if (std::optional const source = find(text)) return *source;
  }
  return primitive("json_parse", {convert(text, string)});
}

expr checked_json(expr const& text) { return value_at(text, std::string_view{"$"}); }

expr written_json(expr const& parsed, json_form form) {
  expr text = primitive("json_write", {parsed},
                        {{"as", std::string{form_names.at(static_cast<std::size_t>(form))}}});
  return form == json_form::json || form == json_form::structure ? marked_as_json(text) : text;
}

constinit operation_group const json_queries{
    .title = json_title, .runtime_file = json_runtime, .rows = rows};

}  // namespace jitform::ops

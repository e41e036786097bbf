// Strings to lists and back.
#include "graph/attributes.hpp"
#include "graph/bind.hpp"
#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/list_rules.hpp"
#include "graph/ops/rules.hpp"
#include "graph/promotion.hpp"

namespace jitform::ops {
namespace {

void gives_strings(operand_list, attribute_map const&, typed_call& typed) {
  typed.results = {list_of(string)};
}

std::optional<typed_call> joined_rule(operand_list operands, attribute_map const&) {
  auto const item = items_of(operands[0]);
  if (!item || !is_bytes(*item)) return std::nullopt;
  return typed_call{.operands = {list_of(*item), *item}, .results = {*item}, .adds_nulls = true};
}

// As in DuckDB, a null separator splits nothing.
expr split(operand_list x) {
  expr const text = convert(x[0], string);
  expr parts = primitive("string_split", {text, x[1]});
  if (constant_text(x[1])) return parts;
  return call("if", {is_absent(x[1]), only_with(presence(text), make_list({&text, 1})), parts});
}

expr to_text(operand_list x) {
  expr const texts = cast(as_list(x[0]), list_of(string));
  expr separator = x.size() > 1 ? x[1] : expr{","};
  if (!constant_text(separator)) separator = call("coalesce", {separator, ","});
  return call("if", {size_of_list(texts) == 0, "", primitive("list_joined", {texts, separator})});
}

constexpr operation rows[] = {
    sugar<split>("string_split,str_split,string_to_array,split",
                 "(text: string, separator: string) -> list",
                 "The parts between the separators. An empty separator splits into characters.",
                 "string_split('a,,b', ',') = ['a', '', 'b']"),
    sugar<to_text>(
        "array_to_string,array_to_string_comma_default",
        "(list: list, separator: string?) -> string",
        "The items that are not null, as text, with the separator between: by default a comma.",
        "array_to_string([1, NULL, 2], '-') = '1-2'"),
    {.name = "string_split",
     .signature = "(text: string, separator: string) -> list",
     .refine = gives_strings,
     .is_costly = true,
     .uses_scratch = true,
     .cost = 15,
     .since = 4},
    {.name = "path_parts",
     .form = "parse_path({})",
     .signature = "(path: string, slash: boolean, backslash: boolean) -> list",
     .refine = gives_strings,
     .is_costly = true,
     .uses_scratch = true,
     .cost = 30,
     .since = 4},
    {.name = "list_joined",
     .form = "array_to_string({}, {})",
     .signature = "(list: list, separator: string|binary) -> string|binary or null",
     .rule = joined_rule,
     .is_costly = true,
     .uses_scratch = true,
     .cost = 20,
     .since = 4},
};

}  // namespace

constinit operation_group const list_text{
    .title = "Lists", .runtime_file = "ops/list_text.hpp", .rows = rows};

}  // namespace jitform::ops

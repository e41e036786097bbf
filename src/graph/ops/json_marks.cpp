// Between strings and JSON, which differ only in their types. These nodes go when a graph is
// lowered, and so does the difference.
#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/json.hpp"
#include "graph/ops/rules.hpp"

#include <vector>

namespace jitform::ops {
namespace {

std::vector<expr> operand_itself(operand_list x, attribute_map const&) { return {x.front()}; }

std::optional<typed_call> unmarked_rule(operand_list operands, attribute_map const&) {
  data_type const type = logical_type(operands[0].type());
  return typed_call{.operands = {type}, .results = {without_json(type)}};
}

constexpr operation rows[] = {
    {.name = "json_marked",
     .form = "{}",
     .signature = "(json: string) -> string",
     .attributes = "as_given:flag",
     .refine = [](operand_list, attribute_map const&,
                  typed_call& typed) { typed.results = {json_type()}; },
     .open = operand_itself,
     .since = 4},
    {.name = "json_unmarked",
     .form = "{}",
     .signature = "(json: string|nested) -> string|nested",
     .rule = unmarked_rule,
     .open = operand_itself,
     .since = 4},
};

}  // namespace

bool is_json(expr const& value) {
  return !is_nested(value.type()) && is_json(logical_type(value.type()));
}

expr marked_as_json(expr const& text) { return primitive("json_marked", {text}); }

expr marked_as_given(expr const& text) {
  return primitive("json_marked", {text}, {{"as_given", true}});
}

std::optional<expr> under_mark(expr const& json) {
  if (json.primitive() != "json_marked") return std::nullopt;
  return json.operands().front();
}

bool is_written_json(expr const& json) {
  return under_mark(json) && !has_flag(json.attributes(), "as_given");
}

expr unmarked(expr const& value) {
  std::optional const text = under_mark(value);
  return text ? *text : primitive("json_unmarked", {value});
}

constinit operation_group const json_marks{.title = json_title, .rows = rows};

}  // namespace jitform::ops

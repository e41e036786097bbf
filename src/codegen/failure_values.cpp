#include "codegen/failure_values.hpp"

#include "codegen/launch_context.hpp"
#include "graph/cells.hpp"
#include "graph/promotion.hpp"

namespace jitform {
namespace {

constexpr operation failure_of_row{
    .name = "failure_of", .operands = {1}, .nulls = null_rule::never, .catches = true};
constexpr operation forgiven_row{
    .name = "forgiven", .operands = {1}, .catches = true, .keeps_bits = true};
constexpr operation failing_row{.name = "failing", .operands = {2}, .keeps_bits = true};

expr add(operation const& row, list_view<expr> operands, data_type const& element, failure fails) {
  signature typed{.results = {tensor(element, shape_of(operands.front()))}, .fails = fails};
  for (expr const& operand : operands) typed.operands.push_back(logical_type(operand));
  return graph::current().add(row, operands, {}, std::move(typed)).front();
}

}  // namespace

expr failure_of(expr const& x) { return add(failure_of_row, {x}, uint32, failure::impossible); }
expr forgiven(expr const& x) {
  return add(forgiven_row, {x}, logical_type(x), failure::impossible);
}
expr failing(expr const& x, expr const& code) {
  return add(failing_row, {x, code}, logical_type(x), failure::raised);
}

bool emit_failure_value(launch_context& launch, node const& made) {
  if (made.op != &failure_of_row && made.op != &forgiven_row && made.op != &failing_row)
    return false;
  variables const x = fetch(launch, made.operands.front());
  variables result{.hoisted = x.hoisted};
  if (made.op == &failure_of_row) {
    result.value = x.failed.empty() ? "0U"
                                    : launch.text.declare(x.hoisted, "u32", 'v',
                                                          x.failed + " ? " + x.code + " : 0U");
  } else {
    result.value = settled_value(launch, made.operands.front());
    result.valid = x.valid;
  }
  if (made.op == &failing_row) {
    variables const& code = fetch(launch, made.operands.back());
    result.hoisted &= code.hoisted;
    result.failed = launch.text.flag(result.hoisted, 'f', code.value + " != 0");
    result.code = code.value;
  }
  launch.known[made.first_result] = std::move(result);
  return true;
}

}  // namespace jitform

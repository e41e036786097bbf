#include "exec/executable.hpp"

#include "exec/contract.hpp"
#include "exec/run_budget.hpp"

namespace jitform {

void raise_fault(executable const& program, std::span<column_view const> arguments,
                 rt::fault found) {
  failure_site const& site = program.steps.sites.at(found.code / 2 - 1);
  bool const is_invalid = found.code % 2 == 1;
  std::string reason;
  if (site.message_graph != nullptr && program.message_in_row != nullptr)
    reason = program.message_in_row(site, arguments, found.row);
  if (reason.empty()) reason = is_invalid ? site.invalid : site.overflow;
  fail_at_row(
      is_invalid ? site.invalid_code : error_code::overflow,
      fmt::format("{} in `{}` at row ", is_invalid ? "invalid value" : "overflow", site.expression),
      found.row, ": " + reason, {.reason = reason, .expression = site.expression});
}

std::int64_t computed_bytes(executable const& program, std::int64_t rows) {
  std::int64_t bytes = 0;
  for (std::size_t i = 0; i < program.outputs.size() && bytes <= run_budget::most; ++i) {
    if (!program.steps.outputs[i].passed_input) bytes += output_bytes(i, program.outputs[i], rows);
  }
  return bytes;
}

}  // namespace jitform

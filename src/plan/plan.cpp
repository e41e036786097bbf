#include "plan/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace jitform {
namespace {

std::string stage_line(std::string_view over, stage const& work) {
  if (work.kernels == 0) return {};
  if (work.kernels == 1) return fmt::format("  launch_{}: {}\n", work.first_kernel, over);
  return fmt::format("  launch_{} to launch_{}: {}\n", work.first_kernel,
                     work.first_kernel + work.kernels - 1, over);
}

std::string purpose_of(plan const& steps, stage const& work) {
  if (work.over == domain::once) return "the tensors and lists that depend on scalars alone, once";
  if (work.over == domain::dictionary) {
    return fmt::format("each entry of the dictionary in input {}",
                       steps.slots[work.indices].path.input);
  }
  std::string_view what = work.mask ? "the filter" : "values for later stages";
  if (&work == &steps.stages.back()) what = "the outputs";
  if (work.mask && work.over == domain::selection) what = "more of the filter";
  return fmt::format("{}{}, on each row{}", what,
                     work.hands_on.empty() ? "" : " and values for later stages",
                     work.over == domain::selection ? " kept" : "");
}

std::string loop_lines(stage const& work, std::size_t depth) {
  std::string text;
  for (planned_loop const& loop : work.loops) {
    text += std::string(2 * depth, ' ') +
            stage_line(fmt::format("{} item of a list, before launch_{}",
                                   loop.folds ? "a fold, on one" : "each",
                                   work.first_kernel + loop.before_kernel),
                       *loop.body) +
            loop_lines(*loop.body, depth + 1);
  }
  return text;
}

}  // namespace

bool has_filter(plan const& steps) noexcept {
  return std::ranges::any_of(steps.stages, [](stage const& work) { return work.mask.has_value(); });
}

std::string describe(plan const& steps) {
  std::string text;
  for (std::string const& choice : steps.choices) text += "  " + choice + "\n";
  for (decoded_input const& each : steps.decoded) {
    text += fmt::format("  {}input {} is decoded, as a further input\n",
                        each.path.fields.empty() ? "" : "a field of ", each.path.input);
  }
  for (stage const& work : steps.stages)
    text += stage_line(purpose_of(steps, work), work) + loop_lines(work, 1);
  for (std::size_t i = 0; i < steps.outputs.size(); ++i) {
    if (auto const& mapped = steps.outputs[i].mapped)
      text += stage_line(fmt::format("output {}, on many rows' bytes at once", i), *mapped->work);
    if (auto const input = steps.outputs[i].passed_input) {
      text += fmt::format("  output {} is {}input {}, {}\n", i,
                          steps.outputs[i].passed_fields.empty() ? "" : "a field of ", *input,
                          has_filter(steps) ? "compacted" : "passed through");
    }
  }
  return text;
}

}  // namespace jitform

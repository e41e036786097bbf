#include "plan/plan.hpp"

#include <fmt/core.h>

namespace jitform {
namespace {

std::string stage_line(std::string_view over, stage const& work) {
  if (work.launches == 0) return {};
  if (work.launches == 1) return fmt::format("  launch_{}: {}\n", work.first_launch, over);
  return fmt::format("  launch_{} to launch_{}: {}\n", work.first_launch,
                     work.first_launch + work.launches - 1, over);
}

}  // namespace

std::string describe(plan const& steps) {
  std::string text;
  for (std::string const& choice : steps.choices) text += "  " + choice + "\n";
  if (steps.scalars)
    text += stage_line("the cells that depend on scalars alone, once", *steps.scalars);
  for (dictionary_stage const& dictionary : steps.dictionaries) {
    text += stage_line(fmt::format("each entry of the dictionary in input {}",
                                   steps.slots[dictionary.indices].path.input),
                       dictionary.work);
  }
  if (steps.filter) text += stage_line("the filter, on each row", *steps.filter);
  text += stage_line(steps.filter ? "the outputs, on each row kept" : "the outputs, on each row",
                     steps.rows);
  for (std::size_t i = 0; i < steps.outputs.size(); ++i) {
    if (auto const input = steps.outputs[i].passed_input) {
      text += fmt::format("  output {} is {}input {}, {}\n", i,
                          steps.outputs[i].passed_fields.empty() ? "" : "a field of ", *input,
                          steps.filter ? "compacted" : "passed through");
    }
  }
  return text;
}

}  // namespace jitform

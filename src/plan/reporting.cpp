#include "plan/reporting.hpp"

#include "types/fail.hpp"

#include <cstdint>
#include <utility>

namespace jitform {

void store_failures(plan& steps) {
  constexpr machine_type stored = machine_type::u16;
  if (!std::in_range<std::int16_t>(2 * steps.sites.size() + 1)) {
    fail(error_code::limit, "on_error = report takes 16383 operations that can fail, and got {}",
         steps.sites.size());
  }
  for (stage& work : steps.stages) {
    for (std::size_t i = 0; i < work.kernels; ++i) {
      kernel& code = steps.kernels[work.first_kernel + i];
      // A reduction stores its failures beside its results already.
      if (code.failure == no_register || std::holds_alternative<loops::reduction>(code.loop))
        continue;
      loops::elements const* each = std::get_if<loops::elements>(&code.loop);
      if (each == nullptr) each = std::get_if<loops::product>(&code.loop);
      std::int64_t const elements = each != nullptr ? each->outer * each->inner : 1;

      work.failures.push_back(steps.slots.size());
      steps.slots.push_back({.is = slot::role::buffer, .width = elements * bytes_of(stored)});
      code.body.emplace_back(instructions::store{
          {.slot = work.failures.back(), .stored = stored, .elements = elements},
          {std::exchange(code.failure, no_register)}});
    }
  }
}

}  // namespace jitform

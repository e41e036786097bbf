#include "exec/run_budget.hpp"

#include "columns/footprint.hpp"

#include <algorithm>

namespace jitform {

std::int64_t run_budget::limit() const {
  if (unmeasured_.empty()) return std::clamp<std::int64_t>(least_, 0, most);
  if (measured_ == 0) {
    std::int64_t given = 0;
    for (column_view const& argument : unmeasured_)
      given = std::min(given + footprint(argument), most);
    measured_ = std::min(default_run_bytes(given), most);
  }
  return measured_;
}

void run_budget::refuse() const {
  fail_over_limit("run_bytes",
                  "the run needs more than {} bytes. Use smaller batches, or raise "
                  "limits.run_bytes",
                  limit());
}

}  // namespace jitform

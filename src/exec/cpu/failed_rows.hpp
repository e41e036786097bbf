// Under `on_error::report`, carries each row's first failure from stage to stage.
#pragma once

#include "columns/buffer.hpp"
#include "exec/cpu/selection.hpp"
#include "exec/run_state.hpp"

#include <cstdint>
#include <vector>

namespace jitform::cpu {

class failed_rows {
 public:
  /// Gives memory to the stage's `failures`, before it runs over so many rows.
  void prepare(run_state& run, stage const& work, std::int64_t rows);
  /// After any stage. If it is a filter's, the rows that have failed are added to its mask.
  void gather(run_state& run, stage const& work, std::int64_t rows, selection const* selected);
  /// For each of the result's rows an `rt::fault::code` in 16 bits, which is 0 if it has not
  /// failed.
  buffer take(std::int64_t rows);

 private:
  std::vector<buffer> stored_;  // For each of the current stage's `failures`.
  buffer codes_;                // For the rows of the last stage. It is null while none can fail.
};

}  // namespace jitform::cpu

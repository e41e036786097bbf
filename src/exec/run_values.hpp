// Settles what `now()` and `random()` go by in one run.
#pragma once

#include <jitform/column.hpp>
#include <jitform/options.hpp>

#include <chrono>

namespace jitform {

/// An `rt::run_values`, as a column of its words.
column_view run_values_for(run_options const& options);

/// What `run_options::now` is by default.
inline auto system_time() {
  return std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now());
}

}  // namespace jitform

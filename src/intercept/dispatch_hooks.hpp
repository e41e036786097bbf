// Tells the interceptors that hook dispatch about runs, compiles and cache hits.
#pragma once

#include <jitform/interceptor.hpp>

#include <functional>

namespace jitform {

/// `run` gives the number of rows in its result. Of several errors, the first is thrown.
void run_hooked(interceptor_list const& hooks, transform_program const& program,
                std::span<column_view const> arguments, run_options const& options,
                std::function<std::int64_t()> const& run);

void tell_of_code(interceptor_list const& stack, code_event const& event);

inline time_span time_since(std::chrono::steady_clock::time_point start) noexcept {
  return {start, std::chrono::steady_clock::now() - start};
}

}  // namespace jitform

#include "intercept/dispatch_hooks.hpp"

#include "intercept/stack.hpp"

#include <algorithm>

namespace jitform {

void run_hooked(interceptor_list const& hooks, transform_program const& program,
                std::span<column_view const> arguments, run_options const& options,
                std::function<std::int64_t()> const& run) {
  hidden_scopes const hidden;
  auto const column = std::ranges::find(arguments, false, &column_view::is_scalar);
  run_call const call{program, arguments,
                      options.rows.value_or(column != arguments.end() ? column->size() : 0)};
  run_outcome outcome;
  auto start = std::chrono::steady_clock::now();
  std::size_t told = 0;
  try {
    for (; told < hooks.size(); ++told) hooks[told]->before_run(call);
    start = std::chrono::steady_clock::now();
    outcome.rows = run();
  } catch (...) {
    outcome.error = std::current_exception();
  }
  outcome.time = time_since(start);
  while (told-- > 0) {
    try {
      hooks[told]->after_run(call, outcome);
    } catch (...) {
      if (!outcome.error) outcome.error = std::current_exception();
    }
  }
  if (outcome.error) std::rethrow_exception(outcome.error);
}

void tell_of_code(interceptor_list const& stack, code_event const& event) {
  hidden_scopes const hidden;
  for (auto const& hook : those_with(&interceptor_traits::hooks_dispatch, stack))
    hook->on_code(event);
}

}  // namespace jitform

// Which interceptors a program gets, and in which order.
#pragma once

#include <jitform/interceptor.hpp>

namespace jitform {

bool has_interceptor_scope() noexcept;
/// `options`, with this thread's scopes ahead of its own interceptors.
program_options with_scope(program_options options);

/// Structural ones first. A null among them is a `spec` error.
interceptor_list in_acting_order(interceptor_list const& stack);
/// Those of them that have this trait.
interceptor_list those_with(bool interceptor_traits::* trait, interceptor_list const& stack);

/// Hides this thread's scopes while a hook runs, so that a program that it builds for its own
/// ends does not call it again.
class hidden_scopes {
 public:
  hidden_scopes() noexcept;
  hidden_scopes(hidden_scopes const&) = delete;
  hidden_scopes& operator=(hidden_scopes const&) = delete;
  ~hidden_scopes();

 private:
  interceptor_list const* outer_;
};

}  // namespace jitform

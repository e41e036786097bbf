// A table that is made on first use. A static local would do, but for two things: a child of
// fork() waits for ever if another thread was making it, and exit() destroys it under other
// threads.
#pragma once

#include <atomic>
#include <memory>
#include <type_traits>

namespace jitform {

/// What `make`, a lambda, returned when first called. Threads that meet here may each call it.
template <class Make>
  requires std::is_class_v<Make>
auto const& made_once(Make const& make) {
  using value = decltype(make());
  static constinit std::atomic<value const*> kept{nullptr};
  value const* found = kept.load(std::memory_order_acquire);
  if (found != nullptr) return *found;
  auto made = std::make_unique<value const>(make());
  return kept.compare_exchange_strong(found, made.get()) ? *made.release() : *found;
}

}  // namespace jitform

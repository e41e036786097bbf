// A stack of its own for one GPU thread, so that it can wait for the others in mid-function.
// swapcontext() would do, but for its two system calls in every switch, and a ballot takes 128.
#pragma once

#include <cstddef>
#include <cstdint>

namespace jitform::hip_stand_in {

class fiber {
 public:
  fiber();
  fiber(fiber const&) = delete;
  fiber& operator=(fiber const&) = delete;
  ~fiber();

  /// Forgets what was running, without unwinding it. `body` must suspend and never return.
  void reset(void (*body)());
  void resume();
  /// Returns to the caller of resume().
  void suspend();

  bool holds(std::uintptr_t address, std::size_t size) const {
    auto const offset = address - reinterpret_cast<std::uintptr_t>(stack_);
    return offset < stack_bytes && size <= stack_bytes - offset;
  }

 private:
  // Generous, since unoptimised code spills every value. Untouched pages cost nothing.
  static constexpr std::size_t stack_bytes = std::size_t{512} << 10;
  static constexpr std::size_t guard_bytes = std::size_t{64} << 10;

  std::byte* stack_;
  void* inside_ = nullptr;
  void* outside_ = nullptr;
};

}  // namespace jitform::hip_stand_in

// The scratch memory in which a kernel makes text: a pointer to bump, and no allocation a row.
#pragma once

#include "columns/buffer.hpp"
#include "exec/run_budget.hpp"
#include "runtime/abi.hpp"

#include <exception>
#include <limits>
#include <optional>
#include <span>
#include <vector>

namespace jitform::cpu {

class arena : public rt::scratch {
 public:
  struct bound_passed : std::exception {};
  static constexpr std::int64_t unbounded = std::numeric_limits<std::int64_t>::max();

  explicit arena(run_budget& budget) noexcept;
  arena(arena const&) = delete;
  arena& operator=(arena const&) = delete;
  ~arena() {
    if (taken_ != 0) budget_.give_back(taken_);
  }

  /// The bytes that were handed out since the last `reset` or `keep`.
  std::int64_t used() const noexcept { return used_before_ + (next - start_); }
  /// A refill that would take `used` beyond this is refused with `bound_passed`.
  void set_bound(std::int64_t bytes) noexcept { bound_ = bytes; }
  /// Throws what a refill could not, from inside a kernel.
  void check() const {
    if (refused_) std::rethrow_exception(refused_);
  }

  /// While nothing is `used`: takes from this memory first, until the next `reset`. It has slack.
  void borrow(std::span<char> room) noexcept;
  /// Makes all that is `used` free again, and forgets any refusal.
  void reset() noexcept;
  /// Puts all that is `used` beyond the reach of `reset`. It stays counted in the budget.
  void keep() noexcept;
  /// Ends the arena's use, and gives away the memory of what was kept.
  void move_kept_to(std::vector<buffer>& owner);

 private:
  void grow(std::int64_t bytes);

  run_budget& budget_;
  std::int64_t bound_ = unbounded;
  std::int64_t taken_ = 0;
  std::vector<buffer> blocks_;  // The last is the one in use.
  std::ptrdiff_t kept_blocks_ = 0;
  char* start_ = nullptr;                     // Of what is used in the last block.
  std::int64_t used_before_ = 0;              // In the other blocks.
  std::optional<std::span<char>> set_aside_;  // The last block's room, while another is borrowed.
  std::exception_ptr refused_;
};

}  // namespace jitform::cpu

#include "exec/cpu/arena.hpp"

#include "types/stop.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace jitform::cpu {
namespace {

constexpr std::int64_t first_block = 32 << 10;
constexpr std::int64_t largest_spare = 4 << 20;

}  // namespace

arena::arena(run_budget& budget) noexcept : rt::scratch{}, budget_{budget} {
  refill = [](rt::scratch& erased, rt::i64 bytes) noexcept {
    auto& self = static_cast<arena&>(erased);
    if (self.refused_) return false;
    try {
      self.grow(bytes);
    } catch (...) {
      self.refused_ = std::current_exception();  // A kernel has no unwind tables.
    }
    return !self.refused_;
  };
}

void arena::grow(std::int64_t bytes) {
  if (!blocks_.empty()) check_stop();  // A chunk's rows may each be too short to ask.
  if (bytes > bound_ - used()) throw bound_passed{};
  std::int64_t const last = blocks_.empty() ? 0 : static_cast<std::int64_t>(blocks_.back().size());
  std::int64_t const size = std::max(bytes, std::clamp(2 * last, first_block, largest_spare));
  // The first few blocks' spare room is not counted, so that a small limit means what it says.
  std::int64_t const counted = size < largest_spare ? bytes : size;
  budget_.take(counted);
  taken_ += counted;
  char* const block =
      blocks_.emplace_back(static_cast<std::size_t>(size + rt::scratch_slack)).as<char>();
  used_before_ = used();
  next = start_ = block;
  end = next + size;
  set_aside_.reset();
}

// No more than a block, since the stop and the bound are checked between those.
void arena::borrow(std::span<char> room) noexcept {
  if (room.empty()) return;
  set_aside_.emplace(start_, end);
  next = start_ = room.data();
  end = next + std::min(std::ssize(room), largest_spare);
}

void arena::reset() noexcept {
  refused_ = nullptr;
  if (std::ssize(blocks_) > kept_blocks_ + 1)
    blocks_.erase(blocks_.begin() + kept_blocks_, blocks_.end() - 1);
  if (auto const own = std::exchange(set_aside_, std::nullopt)) {
    start_ = own->data();
    end = start_ + own->size();
  }
  next = start_;
  used_before_ = 0;
  if (taken_ != 0) budget_.give_back(std::exchange(taken_, 0));
}

void arena::keep() noexcept {
  kept_blocks_ = std::ssize(blocks_);
  start_ = next;
  used_before_ = 0;
  taken_ = 0;
}

void arena::move_kept_to(std::vector<buffer>& owner) {
  std::move(blocks_.begin(), blocks_.begin() + kept_blocks_, std::back_inserter(owner));
}

}  // namespace jitform::cpu

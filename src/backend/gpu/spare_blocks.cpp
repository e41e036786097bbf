#include "backend/gpu/spare_blocks.hpp"

#include "threads/fork_guard.hpp"

#include <algorithm>
#include <bit>
#include <iterator>
#include <utility>

namespace jitform::gpu {

std::size_t spare_blocks::rounded(std::size_t bytes) noexcept {
  std::size_t const step = std::bit_floor(std::max(bytes, least_bytes)) / 8;
  return (bytes + step - 1) / step * step;
}

void spare_blocks::add(block freed) {
  fork_guard const guard;
  std::scoped_lock const lock{mutex_};
  bytes_ += blocks_.emplace_front(std::move(freed)).bytes;
}

std::optional<spare_blocks::block> spare_blocks::take(std::size_t bytes) {
  fork_guard const guard;
  std::scoped_lock const lock{mutex_};
  auto const found = std::ranges::find(blocks_, bytes, &block::bytes);
  if (found == blocks_.end()) return std::nullopt;
  block taken = std::move(*found);
  blocks_.erase(found);
  bytes_ -= bytes;
  return taken;
}

std::list<spare_blocks::block> spare_blocks::take_beyond(std::size_t bytes) {
  fork_guard const guard;
  std::scoped_lock const lock{mutex_};
  std::list<block> taken;
  while (bytes_ > bytes) {
    bytes_ -= blocks_.back().bytes;
    taken.splice(taken.end(), blocks_, std::prev(blocks_.end()));
  }
  return taken;
}

}  // namespace jitform::gpu

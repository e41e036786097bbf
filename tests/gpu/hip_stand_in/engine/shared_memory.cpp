#include "engine/shared_memory.hpp"

#include <algorithm>

namespace jitform::hip_stand_in {
namespace {

bool writes(touch how) { return how == touch::store || how == touch::atomic_update; }
bool is_atomic(touch how) { return how == touch::atomic_load || how == touch::atomic_update; }

bool conflict(touch a, touch b) {
  return (writes(a) || writes(b)) && !(is_atomic(a) && is_atomic(b));
}

bool unordered(standing earlier, standing now) {
  if (earlier.barriers != now.barriers || earlier.thread == now.thread) return false;
  return earlier.wave != now.wave || earlier.meetings == now.meetings;
}

}  // namespace

shared_memory::shared_memory(std::span<std::size_t const> sizes, std::size_t dynamic_bytes) {
  auto const add = [&](std::size_t size) {
    variables_.push_back({bytes_.size(), size});
    bytes_.resize(bytes_.size() + (size + 7) / 8 * 8);  // Keeps atomics aligned on the host.
  };
  add(dynamic_bytes);
  std::ranges::for_each(sizes, add);
  histories_.resize(bytes_.size());
}

void shared_memory::reset() {
  std::ranges::fill(bytes_, std::byte{0xA5});
  std::ranges::fill(histories_, history{});
}

std::byte* shared_memory::find(std::uintptr_t address, std::size_t size) {
  std::size_t const variable = (address - base) / stride;
  if (variable >= variables_.size()) return nullptr;
  std::size_t const offset = address - address_of(variable);
  auto const [start, extent] = variables_[variable];
  return offset < extent && size <= extent - offset ? &bytes_[start + offset] : nullptr;
}

std::optional<unsigned> shared_memory::note(std::byte const* bytes, std::size_t size, touch how,
                                            standing now) {
  for (history& byte : std::span{histories_}.subspan(bytes - bytes_.data(), size)) {
    for (int kind = 0; kind < 4; ++kind) {
      if (!conflict(how, static_cast<touch>(kind))) continue;
      for (standing const earlier : {byte.by_kind[kind].last, byte.by_kind[kind].other}) {
        if (unordered(earlier, now)) return earlier.thread;
      }
    }
    auto& [last, other] = byte.by_kind[static_cast<int>(how)];
    // One from another wave is worth more, as only a barrier puts it in the past.
    bool const keep = other.barriers == now.barriers && other.wave != now.wave;
    if (!keep && unordered(last, now)) other = last;
    last = now;
  }
  return {};
}

}  // namespace jitform::hip_stand_in

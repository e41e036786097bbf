#include "cuda_stand_in/ptx/shared_memory.hpp"

#include <algorithm>
#include <cstring>

#include "device_model/status.hpp"

namespace ptx {

using device_model::fault;
using device_model::status;

shared_memory::shared_memory(program const& code, std::size_t dynamic_size) {
  std::vector<slot> variables = code.shared_variables;
  if (!variables.empty()) static_size_ = variables.back().offset + variables.back().size;
  variables.push_back({static_size_, dynamic_size});
  bytes_.resize(static_size_ + dynamic_size);
  shadows_.resize(bytes_.size());
  for (slot const& variable : variables)
    for (std::size_t i = 0; i < variable.size; ++i) shadows_[variable.offset + i].exists = true;
}

void shared_memory::begin_block() {
  std::ranges::fill(bytes_, std::byte{0xa5});
  block_barrier();
}

bool shared_memory::is_before(visit const& earlier, unsigned thread) const {
  unsigned const own_warp = thread / warp_size;
  return earlier.time < block_barrier_ || (earlier.first == thread && earlier.last == thread) ||
         (earlier.first / warp_size == own_warp && earlier.last / warp_size == own_warp &&
          earlier.time < warp_barriers_[own_warp]);
}

void shared_memory::note(visit& latest, unsigned thread, bool atomic) const {
  if (is_before(latest, thread))
    latest = {time_, thread, thread, atomic};
  else
    latest = {time_, std::min(latest.first, thread), std::max(latest.last, thread),
              latest.atomic && atomic};
}

std::byte* shared_memory::reach(word offset, std::size_t size, unsigned thread, memory_use use) {
  bool const dynamic = offset >= dynamic_shared_offset;
  std::size_t const start = dynamic ? offset - dynamic_shared_offset + static_size_ : offset;
  if (start + size > (dynamic ? bytes_.size() : static_size_) || !shadows_[start].exists ||
      !shadows_[start + size - 1].exists)
    throw fault(status::illegal_address, "an access to shared memory is outside its variable");

  bool const changes_nothing =
      use.new_value && std::memcmp(use.new_value, &bytes_[start], size) == 0;
  auto const races = [&](visit const& earlier) {
    return !is_before(earlier, thread) && !(earlier.atomic && use.atomic);
  };
  for (std::size_t i = start; i < start + size; ++i) {
    shadow& byte = shadows_[i];
    if ((races(byte.write) && !changes_nothing) || (use.writes && races(byte.read)))
      throw fault(status::launch_failure,
                  "two threads use the same shared memory with no barrier between them");
    note(use.writes ? byte.write : byte.read, thread, use.atomic);
  }
  return &bytes_[start];
}

}  // namespace ptx

#include "device_model/transfers.hpp"

#include <cstring>

#include "device_model/ledger.hpp"

namespace device_model {
namespace {

/// Checks one end of a transfer, and says whether it is pageable host memory.
bool is_pageable(endpoint end, std::size_t size) {
  auto const refuse = [&](char const* why) {
    violate(status::invalid_value,
            "a transfer of " + std::to_string(size) + " bytes at " + hex(end.where) + " " + why);
  };
  bool const on_device = is_device_address(end.where);
  if (on_device && end.claimed == side::host) refuse("takes device memory for host memory");
  if (auto const owner = find_region(end.where)) {
    if (size > owner->size - (end.where - owner->base)) refuse("goes past the end of its memory");
    return false;
  }
  if (on_device || !end.where) refuse("is in no allocation");
  if (end.claimed == side::device) refuse("takes host memory for device memory");
  return true;
}

std::byte* host_bytes(address where) {
  return reinterpret_cast<std::byte*>(where);  // NOLINT(performance-no-int-to-ptr): a host address.
}

}  // namespace

void copy_async(stream_id stream, endpoint to, endpoint from, std::size_t size) {
  if (size == 0) return;
  bool const to_pageable = is_pageable(to, size);
  std::vector<std::byte> staged;
  if (is_pageable(from, size)) staged.assign(host_bytes(from.where), host_bytes(from.where) + size);
  enqueue(stream, [=, staged = std::move(staged)](moment now) {
    now.device = -1;  // A copy may reach any device's memory.
    accessor memory(now);
    std::byte const* const source =
        staged.empty() ? memory.reach(from.where, size, 1, access::read) : staged.data();
    std::memmove(
        to_pageable ? host_bytes(to.where) : memory.reach(to.where, size, 1, access::write), source,
        size);
    memory.finish();
  });
  ++counts().copies;
  if (to_pageable) synchronise(stream);
}

void fill_async(stream_id stream, address to, std::uint32_t value, std::size_t width,
                std::size_t count) {
  if (count == 0) return;
  if (to % width || count > SIZE_MAX / width)
    violate(status::invalid_value, "a fill at " + hex(to) + " is misaligned or too long");
  is_pageable({to, side::device}, width * count);
  enqueue(stream, [=](moment const& now) {
    accessor memory(now);
    std::byte* const bytes = memory.reach(to, width * count, width, access::write);
    for (std::size_t i = 0; i < count; ++i) std::memcpy(bytes + i * width, &value, width);
    memory.finish();
  });
}

}  // namespace device_model

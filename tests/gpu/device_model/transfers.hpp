// Copies and fills on a stream, with the real drivers' treatment of pageable host memory:
// as a source it is read at once, and as a destination it makes the call wait.
#pragma once

#include "device_model/memory.hpp"

namespace device_model {

/// What the caller says that an address is.
enum class side : std::uint8_t { host, device, either };

struct endpoint {
  address where;
  side claimed = side::either;
};

/// A range that is not what it is claimed to be, or that leaves its allocation, is refused at once.
void copy_async(stream_id stream, endpoint to, endpoint from, std::size_t size);

/// Writes `count` elements of `width` bytes (1, 2 or 4), each the low bytes of `value`.
void fill_async(stream_id stream, address to, std::uint32_t value, std::size_t width,
                std::size_t count);

}  // namespace device_model

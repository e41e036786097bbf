// Reads and writes of buffers that may lie at any address, as Arrow's C interface allows.
// Each compiles to one instruction.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace jitform {

/// The address of element `index` in an array whose elements have `width` bytes.
inline std::byte const* element(void const* array, std::int64_t index, std::int64_t width) {
  return static_cast<std::byte const*>(array) + index * width;
}

template <class T>
T load(void const* array, std::int64_t index = 0) {
  T value;
  std::memcpy(&value, element(array, index, sizeof value), sizeof value);
  return value;
}

template <class T>
void store(void* array, std::int64_t index, T value) {
  std::memcpy(static_cast<std::byte*>(array) + index * std::int64_t{sizeof value}, &value,
              sizeof value);
}

/// An element of an array of signed integers of 1, 2, 4 or 8 bytes.
inline std::int64_t load_signed(void const* array, std::int64_t index, std::int64_t width) {
  switch (width) {
    case 1: return load<std::int8_t>(array, index);
    case 2: return load<std::int16_t>(array, index);
    case 4: return load<std::int32_t>(array, index);
    default: return load<std::int64_t>(array, index);
  }
}

}  // namespace jitform

// The library's side of `rt::list`, and of the buffers that hold a value for each row.
#pragma once

#include "runtime/list_abi.hpp"

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace jitform::cpu {

struct bit_place {
  std::uint8_t const* bitmap;  ///< Null if no item is null.
  std::int64_t offset;
};

inline bit_place validity_of(rt::list const& list) noexcept {
  // NOLINTNEXTLINE(*-no-int-to-ptr)
  return {reinterpret_cast<std::uint8_t const*>(list.validity >> 3),
          static_cast<std::int64_t>(list.validity & 7)};
}

inline std::uint64_t address_of_bits(std::uint8_t const* bitmap) noexcept {
  return reinterpret_cast<std::uintptr_t>(bitmap) * 8;
}

inline bool is_valid_at(rt::list const& list, std::int64_t item) noexcept {
  auto const [bitmap, offset] = validity_of(list);
  return bitmap == nullptr || (bitmap[(offset + item) >> 3] >> ((offset + item) & 7) & 1) != 0;
}

/// Items need not be aligned.
template <class T>
T value_at(rt::list const& list, std::int64_t item) noexcept {
  T value;
  std::memcpy(static_cast<void*>(&value), list.items + item * std::int64_t{sizeof value},
              sizeof value);
  return value;
}

/// Where a buffer has row `row`. It is aligned.
template <class T>
T* rows_from(rt::argument const& slot, std::int64_t row, std::int64_t width = sizeof(T)) noexcept {
  return reinterpret_cast<T*>(static_cast<char*>(slot.values) + (slot.offset + row) * width);
}

}  // namespace jitform::cpu

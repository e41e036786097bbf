// The library's side of `rt::list`, and of the buffers that hold a value for each row.
#pragma once

#include "columns/long_passes.hpp"
#include "columns/unaligned.hpp"
#include "runtime/list_abi.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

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

inline void clear_bit(std::uint8_t* bitmap, std::int64_t bit) noexcept {
  bitmap[bit >> 3] &= static_cast<std::uint8_t>(~(1U << (bit & 7)));
}

/// Items need not be aligned.
template <class T>
T value_at(rt::list const& list, std::int64_t item) noexcept {
  std::byte const* const place = element(list.items, item, sizeof(T));
  // Copied in one, a struct would go through the stack.
  static_assert(!std::is_class_v<T> || sizeof(T) == 3 * sizeof(std::uint64_t));
  auto const address = [place](std::int64_t word) {
    return std::bit_cast<char const*>(load<std::uintptr_t>(place, word));
  };
  if constexpr (std::is_same_v<T, rt::text>) {
    return {address(0), load<std::int64_t>(place, 1), address(2)};
  } else if constexpr (std::is_same_v<T, rt::list>) {
    return {address(0), load<std::int64_t>(place, 1), load<std::uint64_t>(place, 2)};
  } else {
    return load<T>(place);
  }
}

/// Copies one item or more. `to` may overlap them if it is the lower.
[[gnu::always_inline]] inline void move_items(char* to, char const* from, std::int64_t count,
                                              std::int64_t width) {
  constexpr std::int64_t few = 8;
  // The last of a few is moved again and again, since a branch on their number would miss.
  auto const move_few = [&]<class Word>(Word /*kind*/) {
#pragma GCC unroll 8
    for (std::int64_t i = 0; i < few; ++i) {
      std::int64_t const at = std::min(i, count - 1);
      store(to, at, load<Word>(from, at));
    }
  };
  if (count <= few && (width == 4 || width == 8)) {
    width == 4 ? move_few(std::uint32_t{}) : move_few(std::uint64_t{});
    return;
  }
  for (std::int64_t done = 0; done < count * width; done += bytes_between_stop_checks) {
    if (done > 0) check_stop();
    std::memmove(
        to + done, from + done,
        static_cast<std::size_t>(std::min(count * width - done, bytes_between_stop_checks)));
  }
}

/// Gives each row its part of `all`, which ends at its entry of `ends`.
inline void cut_into_lists(rt::list all, std::int64_t width, std::span<std::int64_t const> ends,
                           rt::list* lists) noexcept {
  std::uint64_t const has_bits = all.validity != 0 ? ~std::uint64_t{0} : 0;
  for (std::int64_t start = 0; std::int64_t const end : ends) {
    *lists++ = {all.items + start * width, end - start,
                all.validity + (static_cast<std::uint64_t>(start) & has_bits)};
    start = end;
  }
}

/// Where a buffer has row `row`. It is aligned.
template <class T>
T* rows_from(rt::argument const& slot, std::int64_t row, std::int64_t width = sizeof(T)) noexcept {
  return reinterpret_cast<T*>(static_cast<char*>(slot.values) + (slot.offset + row) * width);
}

}  // namespace jitform::cpu

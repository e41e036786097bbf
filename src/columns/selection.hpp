// The loops of a filter: each copies the kept rows of one buffer. They read the mask a word at a
// time, copy long runs whole, and make no array of indices.
#pragma once

#include "columns/buffer.hpp"

#include <cstdint>

namespace jitform {

/// Which of `size` rows are kept. The mask starts at bit 0, and has exactly `kept` of them set.
struct selection {
  std::uint8_t const* mask;
  std::int64_t size;
  std::int64_t kept;
};

/// The kept bits, where row 0 is bit `offset`.
buffer select_bits(selection rows, std::uint8_t const* bits, std::int64_t offset);
/// The kept values, of `width` bytes each.
buffer select_values(selection rows, std::byte const* values, std::int64_t width);

/// Offsets from 0 for the kept rows, of 4 or 8 bytes like `offsets`. Throws a `spec` error if
/// those are out of order, so that the next two functions can trust them.
buffer select_offsets(selection rows, std::byte const* offsets, std::int64_t width);
/// The kept rows' bytes, which number `total`.
buffer select_bytes(selection rows, std::byte const* offsets, std::int64_t width, char const* bytes,
                    std::int64_t total);
/// The mask of the kept rows' items. Its bit 0 is the item at the first offset.
buffer mask_of_items(selection rows, std::byte const* offsets, std::int64_t width);
/// The same where every row has `items` of them.
buffer mask_of_items(selection rows, std::int64_t items);

}  // namespace jitform

// The loops of a filter: each copies the kept rows of one buffer. They read the mask a word at a
// time, and make no array of indices.
#pragma once

#include "columns/buffer.hpp"

#include <cstdint>

namespace jitform {

/// Which of `size` rows are kept. Exactly `kept` of their bits are set in the mask.
struct selection {
  std::uint8_t const* mask;
  std::int64_t size;
  std::int64_t kept;
  std::int64_t offset = 0;  ///< The mask's bit for row 0.
  int workers = 1;          ///< The threads that may share a function that returns a buffer.
};

/// Whether so few are kept that it is quicker to fetch them one by one than to read all.
inline bool is_scattered(selection rows) noexcept { return rows.kept < rows.size / 32; }

/// As `select_values`, into room for just those.
void copy_kept_values(selection rows, std::byte const* values, std::int64_t width, std::byte* out);
/// As `select_bits`, into room for one more word than they fill.
void copy_kept_bits(selection rows, std::uint8_t const* bits, std::int64_t offset,
                    std::uint64_t* out);
/// The places of the kept rows' bits in the mask.
void list_kept_rows(selection rows, std::int64_t* out);
/// Drops more rows from a mask of whole words. `stays` has a bit for each row that is kept among
/// the first `rows`, and a spare word.
void narrow_mask(std::uint8_t* mask, std::int64_t rows, std::uint8_t const* stays) noexcept;

/// The kept bits, where row 0 is bit `offset`.
buffer select_bits(selection rows, std::uint8_t const* bits, std::int64_t offset);
/// The kept values, of `width` bytes each.
buffer select_values(selection rows, std::byte const* values, std::int64_t width);

/// Offsets from 0 for the kept rows, of 4 or 8 bytes like `offsets`. Throws a `spec` error if
/// those are out of order, so that the next two functions can trust them.
buffer select_offsets(selection rows, std::byte const* offsets, std::int64_t width);
/// The kept rows' bytes. `selected` is what `select_offsets` gave.
buffer select_bytes(selection rows, std::byte const* offsets, std::int64_t width, char const* bytes,
                    buffer const& selected);
/// The mask of the kept rows' items. Its bit 0 is the item at the first offset.
buffer mask_of_items(selection rows, std::byte const* offsets, std::int64_t width);
/// The same where every row has `items` of them.
buffer mask_of_items(selection rows, std::int64_t items);

}  // namespace jitform

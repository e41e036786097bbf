#include "columns/masking.hpp"

#include "columns/bitmap.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace jitform {

buffer nonzero_bits(std::uint16_t const* numbers, std::int64_t count) {
  buffer bits{bitmap_bytes(count)};
  std::int64_t words = 0;
#ifdef __SSE2__
  for (; words < count / 32; ++words) {
    auto const* const eights = reinterpret_cast<__m128i const*>(numbers + 32 * words);
    auto const zeros = [eights](std::int64_t half) {
      __m128i const bytes = _mm_packs_epi16(_mm_loadu_si128(eights + 2 * half),
                                            _mm_loadu_si128(eights + 2 * half + 1));
      return static_cast<std::uint32_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, __m128i{})));
    };
    store(bits.data(), words, ~(zeros(0) | zeros(1) << 16));
  }
#endif
  std::fill(bits.data() + 4 * words, bits.data() + bits.size(), std::byte{0});
  for (std::int64_t i = 32 * words; i < count; ++i) {
    if (numbers[i] != 0) bits.data()[i / 8] |= std::byte{1} << (i % 8);
  }
  return bits;
}

column_view null_unless(column_view const& column, std::uint8_t const* bits, std::int64_t offset) {
  if (is_null(column.type()) || column.size() == 0) return column;
  // One offset serves all of a column's buffers, so the new bitmap starts as far in as the rest.
  std::int64_t const first = column.offset();
  std::int64_t const size = column.size();
  buffer validity{bitmap_bytes(first + size)};
  auto* const valid = validity.as<std::uint8_t>();
  std::fill_n(valid, first / 8 + 1, 0);
  std::int64_t const lead = std::min(-first & 7, size);  // The rows before a whole byte.
  for (std::int64_t row = 0; row < lead; ++row) {
    bool const is_valid =
        test_bit(bits, offset + row) &&
        (column.validity() == nullptr || test_bit(column.validity(), first + row));
    valid[first / 8] |= static_cast<std::uint8_t>(int{is_valid} << ((first + row) & 7));
  }
  if (size > lead) {
    copy_bits(valid + (first + lead) / 8, bits, offset + lead, size - lead);
    if (column.validity() != nullptr)
      and_bits(valid + (first + lead) / 8, column.validity(), first + lead, size - lead);
  }

  column_parts parts = column.parts();
  parts.validity = valid;
  parts.null_count = size - count_set(valid, first, size);
  using both = std::pair<std::shared_ptr<void const>, buffer>;
  return column_view{std::move(parts), std::make_shared<both>(column.owner(), std::move(validity)),
                     column.name()};
}

}  // namespace jitform

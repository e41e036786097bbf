#include "columns/struct_field.hpp"

#include "columns/bitmap.hpp"
#include "columns/buffer.hpp"
#include "columns/storage.hpp"

#include <algorithm>
#include <utility>

namespace jitform {

column_view struct_field(column_view const& parent, std::size_t index) {
  if (!parent.may_have_nulls()) return parent.child(index);
  column_view const child = retain(parent.child(index), {});

  // One offset serves all of a column's buffers, so the new bitmap starts as far in as the rest.
  buffer validity{bitmap_bytes(child.offset() + child.size())};
  auto* const bits = validity.as<std::uint8_t>();
  std::fill_n(bits, validity.size(), 0);
  for (std::int64_t row = 0; row < child.size(); ++row) {
    std::int64_t const at = child.offset() + row;
    bool const is_valid = test_bit(parent.validity(), parent.offset() + row) &&
                          (child.validity() == nullptr || test_bit(child.validity(), at));
    bits[at >> 3] |= static_cast<std::uint8_t>(int{is_valid} << (at & 7));
  }

  column_parts parts = child.parts();
  parts.validity = bits;
  parts.null_count = child.size() - count_set(bits, child.offset(), child.size());
  using both = std::pair<std::shared_ptr<void const>, buffer>;
  return column_view{std::move(parts), std::make_shared<both>(child.owner(), std::move(validity))};
}

}  // namespace jitform

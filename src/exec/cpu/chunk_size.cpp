#include "exec/cpu/chunk_size.hpp"

#include "columns/bitmap.hpp"
#include "columns/layout.hpp"
#include "types/type_traits.hpp"

#include <algorithm>

namespace jitform::cpu {
namespace {

// What one chunk should take.
constexpr double aimed_input_bytes = 512 << 10;
constexpr double aimed_scratch_bytes = 2 << 20;
constexpr std::chrono::duration<double> aimed_time = std::chrono::milliseconds{2};

constexpr double fastest_growth = 8;
constexpr double most_load = 1e9;
// A kernel that only reads text may spend less on a row than measuring the row would.
constexpr std::int64_t sampled_rows = 16;

// The type of the rows that a stage reads from a slot, if they vary with its own.
data_type const* type_read(run_state const& run, stage const& work, std::size_t index) {
  slot const& used = run.steps.slots[index];
  bool const is_entries = work.over == domain::dictionary;
  if (is_entries ? index != work.entries : used.is != slot::role::column) return nullptr;
  column_view const& input = run.arguments[used.path.input];
  if (input.is_scalar()) return nullptr;
  data_type const* type = &input.type();
  for (std::size_t const field : used.path.fields) type = &storage_type(*type).fields()[field].type;
  return is_entries ? &type->value_type() : type;
}

std::int64_t bytes_of_row(rt::argument const& text, std::int64_t width, std::int64_t row) {
  std::int64_t const at = text.offset + row;
  if (width != sizeof(byte_view))
    return load_signed(text.values, at + 1, width) - load_signed(text.values, at, width);
  // A null row's view may hold anything.
  if (text.validity != nullptr && !test_bit(text.validity, at)) return 0;
  return load<std::int32_t>(element(text.values, at, width));
}

}  // namespace

std::int64_t chunk_size::most_input_bytes() const noexcept {
  return static_cast<std::int64_t>(aimed_input_bytes * allowed_load_);
}

// Far enough above the aim that little work is ever thrown away.
std::int64_t chunk_size::most_scratch_bytes() const noexcept {
  return static_cast<std::int64_t>(aimed_scratch_bytes * std::max(16.0, 3 * allowed_load_));
}

void chunk_size::measure(std::int64_t rows, std::int64_t scratch_bytes,
                         std::chrono::duration<double> took) noexcept {
  double const load = std::clamp(
      std::max(static_cast<double>(scratch_bytes) / aimed_scratch_bytes, took / aimed_time),
      1 / most_load, most_load);
  // A kernel redoes its work on scalars in each call. Where that is most of the load, shorter
  // chunks would only repeat it more often, so half as much again as the least load is allowed.
  least_load_ = std::min(least_load_, load);
  has_tried_one_row_ |= rows == 1;
  if (has_tried_one_row_) allowed_load_ = std::max(1.0, 1.5 * least_load_);

  double const room = allowed_load_ / load;
  auto const scaled = static_cast<std::int64_t>(
      static_cast<double>(rows) * (room < 1 ? room : std::clamp(room, 2.0, fastest_growth)));
  wanted_ = std::clamp<std::int64_t>(room < 1 ? scaled : std::max(scaled, wanted_), 1, longest_);
}

text_inputs::text_inputs(run_state const& run, stage const* work)
    : columns_{work != nullptr ? run.slots.size() : 0} {
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (data_type const* const type = type_read(run, *work, i); type != nullptr && is_bytes(*type))
      columns_[count_++] = {&run.slots[i], bit_width(*type) / 8};
  }
  if (work != nullptr && !work->uses_scratch) stride_ = sampled_rows;
}

std::int64_t text_inputs::bytes(std::int64_t begin, std::int64_t rows,
                                std::int64_t const* selected) const noexcept {
  std::int64_t total = 0;
  for (auto const [text, width] : columns_.first(count_)) {
    if (selected == nullptr && width != sizeof(byte_view)) {
      total += load_signed(text->values, text->offset + begin + rows, width) -
               load_signed(text->values, text->offset + begin, width);
      continue;
    }
    for (std::int64_t i = 0; i < rows; i += stride_) {
      total += std::min(stride_, rows - i) *
               bytes_of_row(*text, width, selected != nullptr ? selected[i] : begin + i);
    }
  }
  return total;
}

}  // namespace jitform::cpu

#include "exec/cpu/selection.hpp"

#include "columns/bitmap.hpp"

#include <algorithm>
#include <bit>

namespace jitform::cpu {
namespace {

constexpr std::int64_t group_rows = 512;

}  // namespace

selection::selection(std::uint8_t* mask, std::int64_t rows) : mask_{mask}, rows_{rows} {
  kept_before_.reserve(static_cast<std::size_t>(rows / group_rows + 2));
  kept_before_.push_back(0);
  for (std::int64_t first = 0; first < rows; first += group_rows) {
    kept_before_.push_back(kept() + count_set(mask, first, std::min(group_rows, rows - first)));
  }
}

std::int64_t selection::row_of(std::int64_t index) const noexcept {
  auto const group = std::ranges::upper_bound(kept_before_, index) - 1;
  std::int64_t skip = index - *group;
  std::int64_t at = (group - kept_before_.begin()) * (group_rows / 64);
  auto word = load<std::uint64_t>(mask(), at);
  for (; skip >= std::popcount(word); word = load<std::uint64_t>(mask(), ++at))
    skip -= std::popcount(word);
  for (; skip > 0; --skip) word &= word - 1;
  return at * 64 + std::countr_zero(word);
}

jitform::selection selection::stretch(std::int64_t first, std::int64_t count) const noexcept {
  std::int64_t const start = row_of(first);
  return {mask_, row_of(first + count - 1) + 1 - start, count, start};
}

}  // namespace jitform::cpu

#include "exec/cpu/turns.hpp"

#include "columns/bitmap.hpp"
#include "columns/for_each_cpu.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

namespace jitform::cpu {
namespace {

// Each turn gets `first_of(row)`, plus `Step` for each earlier turn of that row.
template <class T, T Step, class First>
[[gnu::always_inline]] inline void fill(turn_slice slice, void* numbers, First const& first_of) {
  constexpr std::size_t bytes = std::min<std::size_t>(32, turns_at_once * sizeof(T));
  constexpr std::int64_t lanes = bytes / sizeof(T);
  using vector [[gnu::vector_size(bytes)]] = T;
  vector steps{};
  for (std::int64_t i = 0; i < lanes; ++i) steps[i] = static_cast<T>(Step * static_cast<T>(i));
  for_each_run(slice, [&](run_of_turns const& run) __attribute__((always_inline)) {
    vector next =
        steps + static_cast<T>(static_cast<T>(first_of(run.row)) + Step * static_cast<T>(run.turn));
    T* to = static_cast<T*>(numbers) + run.at;
    T const* const end = to + run.count;
    do {
#pragma GCC unroll 4
      for (std::int64_t i = 0; i < turns_at_once; i += lanes) {
        std::memcpy(to + i, &next, bytes);
        next += static_cast<T>(Step * lanes);
      }
      to += turns_at_once;
    } while (to < end);
  });
}

template <class T>
[[gnu::always_inline]] inline void repeat(turn_slice slice, void const* values, void* to) {
  fill<T, 0>(slice, to, [values](std::int64_t row) { return static_cast<T const*>(values)[row]; });
}

JITFORM_FOR_EACH_CPU void repeat_any(turn_slice slice, void const* values, std::int64_t width,
                                     void* to) {
  switch (width) {
    case 1: repeat<std::uint8_t>(slice, values, to); break;
    case 2: repeat<std::uint16_t>(slice, values, to); break;
    case 4: repeat<std::uint32_t>(slice, values, to); break;
    default: repeat<std::uint64_t>(slice, values, to);
  }
}

JITFORM_FOR_EACH_CPU void fill_rows(turn_slice slice, std::int64_t begin, std::int64_t* to) {
  fill<std::uint64_t, 0>(slice, to, [begin](std::int64_t row) { return begin + row; });
}

JITFORM_FOR_EACH_CPU void fill_counts(turn_slice slice, std::int64_t const* firsts,
                                      std::int64_t* to) {
  fill<std::uint64_t, 1>(
      slice, to, [firsts](std::int64_t row) { return firsts != nullptr ? firsts[row] : 1; });
}

JITFORM_FOR_EACH_CPU void fill_from(std::int64_t first, std::int64_t* to, std::int64_t count) {
  std::iota(to, to + count, first);
}

JITFORM_FOR_EACH_CPU void count_turns(std::int64_t const* sizes, std::uint8_t const* takes_turns,
                                      std::int64_t* __restrict counts, std::int64_t rows) {
  for (std::int64_t row = 0; row < rows; ++row) {
    std::int64_t const size = sizes[row] > 0 ? sizes[row] : 0;
    counts[row] = (size < most_turns ? size : most_turns) & -std::int64_t{takes_turns[row]};
  }
}

JITFORM_FOR_EACH_CPU bool has_gap(std::int64_t const* starts, std::int64_t const* firsts,
                                  std::int64_t rows, std::int64_t first) {
  std::int64_t gaps = 0;
  for (std::int64_t row = 0; row < rows; ++row) {
    std::int64_t const gap = (first + starts[row]) ^ firsts[row];
    gaps |= starts[row + 1] != starts[row] ? gap : 0;
  }
  return gaps != 0;
}

JITFORM_FOR_EACH_CPU void count_kept(std::int64_t* ends, std::int64_t rows,
                                     std::uint8_t const* mask) {
  constexpr std::int64_t bits_in_one_load = 56;
  for (std::int64_t row = 0, start = 0, kept = 0; row < rows; ++row) {
    std::int64_t const count = ends[row] - start;
    if (count <= bits_in_one_load) [[likely]] {
      std::uint64_t const bits = load<std::uint64_t>(mask + (start >> 3)) >> (start & 7);
      kept += std::popcount(bits & ~(~std::uint64_t{0} << count));
    } else {
      kept += count_set(mask, start, count);
    }
    start += count;
    ends[row] = kept;
  }
}

}  // namespace

void place_turns(std::int64_t const* sizes, std::uint8_t const* takes_turns,
                 std::span<std::int64_t> starts) noexcept {
  starts[0] = 0;
  count_turns(sizes, takes_turns, &starts[1], std::ssize(starts) - 1);
  std::int64_t total = 0;
#pragma GCC unroll 4
  for (std::int64_t& start : starts) start = total += start;
}

std::optional<std::int64_t> first_of_all(turn_starts starts, std::int64_t const* firsts) noexcept {
  if (starts.back() == 0) return 0;
  std::int64_t const first = firsts[std::ranges::upper_bound(starts, 0) - starts.begin() - 1];
  if (has_gap(starts.data(), firsts, std::ssize(starts) - 1, first)) return std::nullopt;
  return first;
}

void keep_turns(std::span<std::int64_t> starts, std::uint8_t const* mask) noexcept {
  count_kept(&starts[1], std::ssize(starts) - 1, mask);
}

void repeat_values(turn_slice slice, void const* values, std::int64_t width, void* to) noexcept {
  repeat_any(slice, values, width, to);
}

void number_rows(turn_slice slice, std::int64_t begin, std::int64_t* to) noexcept {
  fill_rows(slice, begin, to);
}

void number_turns(turn_slice slice, std::int64_t const* firsts, std::int64_t* to) noexcept {
  fill_counts(slice, firsts, to);
}

void count_from(std::int64_t first, std::span<std::int64_t> to) noexcept {
  fill_from(first, to.data(), std::ssize(to));
}

}  // namespace jitform::cpu

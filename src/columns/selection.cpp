#include "columns/selection.hpp"

#include "columns/bitmap.hpp"
#include "columns/compress.hpp"
#include "columns/long_passes.hpp"
#include "threads/workers.hpp"
#include "types/fail.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <numeric>
#include <vector>

namespace jitform {
namespace {

// The thread's stop is checked before each. A long run of kept rows is cut at their ends.
constexpr std::int64_t rows_per_slice = 4 * rows_between_stop_checks;

// Their kept values fit the nearest cache.
constexpr std::int64_t block_rows = 4096;

std::size_t as_size(std::int64_t count) { return static_cast<std::size_t>(count); }

[[gnu::always_inline]] inline std::uint64_t word_at(std::uint8_t const* bits, std::int64_t offset,
                                                    std::int64_t rows_left) {
  return rows_left >= 64 ? load_word(bits, offset, 0) : load_bits(bits, offset, rows_left);
}

// So many of the rows from `first`, or those that are left.
selection part_of(selection rows, std::int64_t first, std::int64_t most) {
  std::int64_t const size = std::min(most, rows.size - first);
  std::int64_t const kept =
      size == rows.size ? rows.kept : count_set(rows.mask, rows.offset + first, size);
  return {rows.mask, size, kept, rows.offset + first};
}

// The rows in parts, which threads share out.
class partition {
 public:
  struct part {
    selection rows;
    std::int64_t first;        // Its row 0 among all.
    std::int64_t kept_before;  // In the earlier parts.
    std::size_t index;
  };

  explicit partition(selection rows) : workers_{rows.workers} {
    constexpr std::int64_t parts_per_worker = 8;  // So that one slow thread holds up little.
    std::int64_t const each = (rows.size / (workers_ * parts_per_worker) / 64 + 1) * 64;
    whole_ = {rows, 0, 0, 0};
    for (std::int64_t first = 0, kept = 0; workers_ > 1 && first < rows.size; first += each) {
      parts_.push_back({part_of(rows, first, each), first, kept, parts_.size()});
      kept += parts_.back().rows.kept;
    }
  }

  std::size_t size() const { return std::max<std::size_t>(parts_.size(), 1); }

  template <class Work>
  void for_each(Work const& work) const {
    if (parts_.empty()) {
      work(whole_);
      return;
    }
    std::atomic<std::size_t> next{0};
    run_workers(workers_, [&] {
      for (std::size_t i = next++; i < parts_.size(); i = next++) work(parts_[i]);
    });
  }

 private:
  int workers_;
  part whole_{};
  std::vector<part> parts_;  // None for one thread, which then allocates nothing.
};

// Whether a word has at most three gaps. Its runs are then worth a call to memcpy each.
bool has_few_gaps(std::uint64_t word) {
  std::uint64_t gaps = ~word;
  for (int i = 0; i < 3; ++i) gaps &= gaps - 1;
  return gaps == 0;
}

// Where few rows are kept, a loop over each word's bits is mispredicted at every word, and waits
// for one cache miss at a time. Listing a block's rows first, mostly without branches, avoids both.
template <class Run>
[[gnu::always_inline]] inline void for_each_scattered(selection rows, Run run) {
  constexpr std::int64_t block = block_rows;
  constexpr std::uint64_t top_bit = std::uint64_t{1} << 63;
  bool const is_mostly_zeros = rows.kept < rows.size / 512;
  std::array<std::uint16_t, block + 1> listed;
  for (std::int64_t base = 0; base < rows.size; base += block) {
    if (base % rows_per_slice == 0) check_stop();
    std::size_t count = 0;
    for (std::int64_t at = 0; at < std::min(block, rows.size - base); at += 64) {
      std::uint64_t word = word_at(rows.mask, rows.offset + base + at, rows.size - base - at);
      if (is_mostly_zeros && word == 0) continue;
      do {
        for (int i = 0; i < 3; ++i, word &= word - 1) {
          listed[count] = static_cast<std::uint16_t>(at + std::countr_zero(word | top_bit));
          count += word != 0;
        }
      } while (word != 0);
    }
    for (std::size_t i = 0; i < count; ++i) run(base + listed[i], 1);
  }
}

// Calls `run(first, count)` over the kept rows, in order. It is inlined so that the caller's state
// stays in registers, and so that a count of 1 is a constant.
template <class Run>
[[gnu::always_inline]] inline void for_each_run(selection rows, Run run) {
  if (is_scattered(rows)) {
    for_each_scattered(rows, run);
    return;
  }
  for (std::int64_t row = 0, checked = 0; row < rows.size;) {
    if (row - checked >= rows_per_slice) {
      check_stop();
      checked = row;
    }
    std::uint64_t word = word_at(rows.mask, rows.offset + row, rows.size - row);
    if (!has_few_gaps(word)) {
      for (; word != 0; word &= word - 1) run(row + std::countr_zero(word), 1);
      row += 64;
      continue;
    }
    // A long run starts here or soon. It is followed to its end, through any number of words.
    std::int64_t const first = row + std::countr_zero(word);
    std::int64_t const most = std::min(rows.size - first, rows_per_slice);
    std::int64_t const count = first_unset(rows.mask, rows.offset + first, most);
    run(first, count);
    row = first + count + (count < most ? 1 : 0);
  }
}

// `Width` is a constant for the usual widths, which makes the copy of one row a single move.
template <class Width>
void copy_kept(selection rows, std::byte const* values, Width width, std::byte* out) {
  for_each_run(rows, [&](std::int64_t first, std::int64_t count) {
    copy_stoppably(out, values + first * width, count * width);
    out += count * width;
  });
}

template <std::int64_t value>
constexpr std::integral_constant<std::int64_t, value> constant;

void copy_one_by_one(selection rows, std::byte const* values, std::int64_t width, std::byte* out) {
  switch (width) {
    case 1: copy_kept(rows, values, constant<1>, out); break;
    case 2: copy_kept(rows, values, constant<2>, out); break;
    case 4: copy_kept(rows, values, constant<4>, out); break;
    case 8: copy_kept(rows, values, constant<8>, out); break;
    case 16: copy_kept(rows, values, constant<16>, out); break;
    case 24: copy_kept(rows, values, constant<24>, out); break;
    case 32: copy_kept(rows, values, constant<32>, out); break;
    default: copy_kept(rows, values, width, out);
  }
}

// The low bits of `bits`, moved apart to where `mask` is set.
std::uint64_t deposit_bits(std::uint64_t bits, std::uint64_t mask) {
  std::uint64_t result = 0;
  for (; mask != 0; mask &= mask - 1, bits >>= 1) result |= mask & -mask & -(bits & 1);
  return result;
}

template <class Deposit>
[[gnu::always_inline]] inline void narrow(std::uint8_t* mask, std::int64_t rows,
                                          std::uint8_t const* stays, Deposit deposit) {
  for (std::int64_t i = 0, used = 0; 64 * i < rows; ++i) {
    std::uint64_t const word = load<std::uint64_t>(mask, i) & low_bits(rows - 64 * i);
    store(mask, i, deposit(load_word(stays, used, 0), word));
    used += std::popcount(word);
  }
}

// Stores a whole word at each step, so `out` needs room for one more than the kept bits fill.
template <class Extract>
[[gnu::always_inline]] inline void pack_bits(selection rows, std::uint8_t const* bits,
                                             std::int64_t offset, std::uint64_t* out,
                                             Extract extract) {
  std::uint64_t pending = 0;
  int filled = 0;
  for (std::int64_t base = 0; base < rows.size; base += 64) {
    std::uint64_t const mask = word_at(rows.mask, rows.offset + base, rows.size - base);
    std::uint64_t const kept = extract(word_at(bits, offset + base, rows.size - base), mask);
    pending |= kept << filled;
    *out = pending;
    int const total = filled + std::popcount(mask);
    if (total >= 64) {
      pending = kept >> 1 >> (63 - filled);
      ++out;
    }
    filled = total % 64;
  }
  *out = pending;
}

#ifdef __x86_64__
// The first two generations of Zen have the instruction, but take hundreds of cycles over it.
bool has_quick_pext() {
  return __builtin_cpu_supports("bmi2") && !__builtin_cpu_is("amdfam15h") &&
         !__builtin_cpu_is("amdfam17h");
}

[[gnu::target("bmi2,popcnt")]] std::uint64_t pext(std::uint64_t word, std::uint64_t mask) {
  return __builtin_ia32_pext_di(word, mask);
}

[[gnu::target("bmi2,popcnt"), gnu::flatten]] void pack_bits_with_pext(selection rows,
                                                                      std::uint8_t const* bits,
                                                                      std::int64_t offset,
                                                                      std::uint64_t* out) {
  pack_bits(rows, bits, offset, out, pext);
}

[[gnu::target("bmi2,popcnt")]] std::uint64_t pdep(std::uint64_t bits, std::uint64_t mask) {
  return __builtin_ia32_pdep_di(bits, mask);
}

[[gnu::target("bmi2,popcnt"), gnu::flatten]] void narrow_with_pdep(std::uint8_t* mask,
                                                                   std::int64_t rows,
                                                                   std::uint8_t const* stays) {
  narrow(mask, rows, stays, pdep);
}
#endif

// Calls `visit(part, first)` for each block that keeps a row.
template <class Visit>
void for_each_block(selection rows, Visit const& visit) {
  for (std::int64_t first = 0; first < rows.size; first += block_rows) {
    if (first > 0 && first % rows_per_slice == 0) check_stop();
    if (selection const part = part_of(rows, first, block_rows); part.kept > 0) visit(part, first);
  }
}

// The kept ones of a block's values.
template <class T>
struct kept_values {
  kept_values(selection block, void const* all, std::int64_t first = 0) {
    copy_kept_values(block, element(all, first, sizeof(T)), sizeof(T),
                     reinterpret_cast<std::byte*>(values.data()));
  }
  T operator[](std::int64_t index) const { return values[as_size(index)]; }

  std::array<T, block_rows> values;
};

kept_values<std::uint16_t> places_in(selection block) {
  static constexpr auto counting = [] {
    std::array<std::uint16_t, block_rows> numbers{};
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
  }();
  return {block, counting.data()};
}

// Where most lines of the cache hold no kept value, though the rows are not scattered.
template <std::int64_t Width>
void copy_by_places(selection rows, std::byte const* values, std::byte* out) {
  for_each_block(rows, [&](selection block, std::int64_t first) {
    auto const places = places_in(block);
    for (std::int64_t i = 0; i < block.kept; ++i)
      std::memcpy(out + i * Width, values + (first + places[i]) * Width, Width);
    out += block.kept * Width;
  });
}

// Writes where each kept row ends, counted from 0, and returns the last. `Offset` is unsigned, so
// that bad offsets wrap, and a negative one is above every good one.
template <class Offset>
Offset ends_of_kept(selection rows, std::byte const* offsets, Offset* out) {
  Offset total = 0;
  auto reached = load<Offset>(offsets);
  Offset is_disordered = 0;
  for_each_block(rows, [&](selection block, std::int64_t first) {
    kept_values<Offset> const starts{block, offsets, first};
    kept_values<Offset> const ends{block, offsets, first + 1};
    Offset wrong = starts[0] < reached || ends[0] < starts[0];
    for (std::int64_t i = 1; i < block.kept; ++i)
      wrong |= Offset{starts[i] < ends[i - 1]} | Offset{ends[i] < starts[i]};
    Offset sum = total;
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < block.kept; ++i) {
      sum += ends[i] - starts[i];
      out[i] = sum;
    }
    is_disordered |= wrong;
    total = sum;
    reached = ends[block.kept - 1];
    out += block.kept;
  });
  if (is_disordered != 0 || reached > load<Offset>(offsets, rows.size)) {
    fail(error_code::spec, "the offsets are not in order");
  }
  return total;
}

template <class Offset>
buffer offsets_of_kept(selection rows, std::byte const* offsets) {
  buffer result{as_size(rows.kept + 1) * sizeof(Offset)};
  auto* const ends = result.as<Offset>() + 1;
  ends[-1] = 0;
  if (rows.workers <= 1) {
    ends_of_kept(rows, offsets, ends);
    return result;
  }
  partition const parts{rows};
  std::vector<Offset> starts(parts.size() + 1);
  parts.for_each([&](partition::part const& part) {
    starts[part.index + 1] = ends_of_kept(part.rows, element(offsets, part.first, sizeof(Offset)),
                                          ends + part.kept_before);
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  parts.for_each([&](partition::part const& part) {
    Offset const start = starts[part.index];
    Offset* const own = ends + part.kept_before;
    for_each_index(part.rows.kept, [=](std::int64_t i) { own[i] += start; });
  });
  return result;
}

// A short value is copied with whatever follows it, which the next one then overwrites. `places`
// has the new offsets.
template <class Offset, std::int64_t ShortCopy>
void copy_kept_bytes(selection rows, std::byte const* offsets, char const* bytes,
                     Offset const* places, char* out) {
  // No fewer bytes follow a row in the source than follow it among those kept.
  std::int64_t const last_short = std::int64_t{places[rows.kept]} - ShortCopy;
  for_each_block(rows, [&](selection block, std::int64_t first) {
    Offset const* const to = std::exchange(places, places + block.kept);
    if (block.kept == block.size && to[block.kept] > to[0]) {
      copy_stoppably(out + to[0], bytes + load<Offset>(offsets, first), to[block.kept] - to[0]);
      return;
    }
    kept_values<Offset> const starts{block, offsets, first};
    // Rows that lie apart are each a miss of the cache, and more should be under way than a loop
    // with a branch would have.
    for (std::int64_t i = 0; block.kept < block.size / 8 && i < block.kept; ++i) {
      __builtin_prefetch(bytes + starts[i]);
      __builtin_prefetch(bytes + starts[i] + ShortCopy - 1);
    }
    char* const target = out;
    char const* const source = bytes;
    for (std::int64_t i = 0, last = last_short; i < block.kept; ++i) {
      std::int64_t const place = to[i];
      std::int64_t const size = to[i + 1] - place;
      if (size <= ShortCopy && place <= last) [[likely]] {
        std::memcpy(target + place, source + starts[i], ShortCopy);
      } else if (size > 0) {
        copy_stoppably(target + place, source + starts[i], size);
      }
    }
  });
}

template <class Offset>
buffer bytes_of_kept(selection rows, std::byte const* offsets, char const* bytes,
                     Offset const* selected) {
  std::int64_t const total = selected[rows.kept];
  buffer result{as_size(total)};
  if (total == 0) return result;
  auto* copy = total < 24 * rows.kept ? copy_kept_bytes<Offset, 32> : copy_kept_bytes<Offset, 64>;
  if (total < 8 * rows.kept) copy = copy_kept_bytes<Offset, 16>;
  partition{rows}.for_each([&](partition::part const& part) {
    copy(part.rows, element(offsets, part.first, sizeof(Offset)), bytes,
         selected + part.kept_before, result.as<char>());
  });
  return result;
}

template <class StartOf>
buffer mask_of_ranges(selection rows, StartOf start_of) {
  buffer result{as_size(start_of(rows.size) / 64 + 1) * sizeof(std::uint64_t)};
  std::memset(result.data(), 0, result.size());
  auto* const words = result.as<std::uint64_t>();
  for_each_run(rows, [&](std::int64_t first, std::int64_t count) {
    std::int64_t const end = start_of(first + count);
    for (std::int64_t bit = start_of(first); bit < end; bit = (bit | 63) + 1) {
      words[bit >> 6] |= low_bits(end - bit) << (bit & 63);
    }
  });
  return result;
}

}  // namespace

void copy_kept_values(selection rows, std::byte const* values, std::int64_t width, std::byte* out) {
  if (width == 16 && rows.kept < rows.size / 8 && !is_scattered(rows)) {
    copy_by_places<16>(rows, values, out);
    return;
  }
  for (std::int64_t first = 0; first < rows.size; first += rows_per_slice) {
    if (first > 0) check_stop();
    selection const all = part_of(rows, first, rows_per_slice);
    std::byte const* const from = values + first * width;
    selection const rest = is_scattered(all) ? all : compress(all, from, width, out);
    out += all.kept * width;
    copy_one_by_one(rest, from + (all.size - rest.size) * width, width, out - rest.kept * width);
  }
}

void copy_kept_bits(selection rows, std::uint8_t const* bits, std::int64_t offset,
                    std::uint64_t* out) {
#ifdef __x86_64__
  if (has_quick_pext()) {
    pack_bits_with_pext(rows, bits, offset, out);
    return;
  }
#endif
  pack_bits(rows, bits, offset, out, extract_bits);
}

void list_kept_rows(selection rows, std::int64_t* out) {
  if (is_scattered(rows)) {
    for_each_scattered(rows, [&](std::int64_t row, std::int64_t) { *out++ = rows.offset + row; });
    return;
  }
  for_each_block(rows, [&](selection block, std::int64_t /*first*/) {
    auto const places = places_in(block);
    out = std::transform(places.values.begin(), places.values.begin() + block.kept, out,
                         [start = block.offset](std::uint16_t row) { return start + row; });
  });
}

void narrow_mask(std::uint8_t* mask, std::int64_t rows, std::uint8_t const* stays) noexcept {
#ifdef __x86_64__
  if (has_quick_pext()) {
    narrow_with_pdep(mask, rows, stays);
    return;
  }
#endif
  narrow(mask, rows, stays, deposit_bits);
}

buffer select_bits(selection rows, std::uint8_t const* bits, std::int64_t offset) {
  buffer result{as_size(rows.kept / 64 + 1) * sizeof(std::uint64_t)};
  copy_kept_bits(rows, bits, offset, result.as<std::uint64_t>());
  return result;
}

buffer select_values(selection rows, std::byte const* values, std::int64_t width) {
  buffer result{as_size(rows.kept * width)};
  partition{rows}.for_each([&](partition::part const& part) {
    copy_kept_values(part.rows, values + part.first * width, width,
                     result.data() + part.kept_before * width);
  });
  return result;
}

buffer select_offsets(selection rows, std::byte const* offsets, std::int64_t width) {
  return width == 4 ? offsets_of_kept<std::uint32_t>(rows, offsets)
                    : offsets_of_kept<std::uint64_t>(rows, offsets);
}

buffer select_bytes(selection rows, std::byte const* offsets, std::int64_t width, char const* bytes,
                    buffer const& selected) {
  return width == 4 ? bytes_of_kept(rows, offsets, bytes, selected.as<std::int32_t const>())
                    : bytes_of_kept(rows, offsets, bytes, selected.as<std::int64_t const>());
}

buffer mask_of_items(selection rows, std::byte const* offsets, std::int64_t width) {
  std::int64_t const first = load_signed(offsets, 0, width);
  return mask_of_ranges(rows,
                        [=](std::int64_t row) { return load_signed(offsets, row, width) - first; });
}

buffer mask_of_items(selection rows, std::int64_t items) {
  return mask_of_ranges(rows, [=](std::int64_t row) { return row * items; });
}

}  // namespace jitform

// The kernels that every program shares: they do on a GPU what the CPU's dispatcher does itself.
// Filters and text outputs both go by three steps: sum each tile, scan the sums, fill each tile.
#pragma once

#include "text.hpp"
#include "wave.hpp"

namespace jitform::rt {

/// Brings a few bytes from the host. Unlike a copy from pageable memory, it never waits.
JITFORM_GLOBAL put_words(put_job const job, i64 /*threads*/) {
  if (i64 const i = thread_in_grid(); i < job.count) job.to[i] = job.words[i];
}

/// The bits of `count` rows from `first`, and whatever follows them in their bytes.
JITFORM_INLINE u32 byte_of(bit_source const& source, i64 first, int count) {
  if (source.is_scalar) return bit_lookup{source.bits, source.offset}[0] ? 0xFF : 0;
  u8 const* const bytes = source.bits + ((source.offset + first) >> 3);
  int const shift = int((source.offset + first) & 7);
  return (bytes[0] | (shift + count > 8 ? u32{bytes[1]} << 8 : 0)) >> shift;
}

JITFORM_GLOBAL and_bits(and_job const job, i64 threads) {
  i64 nulls = 0;
  for (i64 first = 8 * thread_in_grid(); first < job.rows; first += 8 * threads) {
    int const count = job.rows - first < 8 ? int(job.rows - first) : 8;
    u32 bits = (1U << count) - 1;
#pragma unroll
    for (int i = 0; i < and_job::most_sources; ++i) {
      if (i < job.count) bits &= byte_of(job.sources[i], first, count);
    }
    if (job.to != nullptr) job.to[first >> 3] = u8(bits);
    nulls += count - native::count_ones(bits);
  }
  if (job.nulls == nullptr) return;
  nulls = wave_sum(nulls);
  if (lane() == 0 && nulls != 0) native::atomic_add(job.nulls, nulls);
}

JITFORM_INLINE i64 source_row(gather_job const& job, i64 row) {
  return job.selection != nullptr ? job.selection[row] : row;
}

JITFORM_GLOBAL gather_bits(gather_job const job, i64 threads) {
  bit_lookup const from{job.from.values, job.from.offset};
  for (i64 first = wave_start(); first < job.rows; first += threads) {
    i64 const row = first + lane();
    store_wave_bits(static_cast<u8*>(job.to), first, job.rows,
                    row < job.rows && from[source_row(job, row)]);
  }
}

JITFORM_GLOBAL gather_values(gather_job const job, i64 threads) {
  for (i64 row = thread_in_grid(); row < job.rows; row += threads) {
    i64 const source = source_row(job, row);
    auto const move = [&]<class T>(T) JITFORM_LAMBDA {
      static_cast<cell<T>*>(job.to)[row].value = reader<T>{job.from}[source];
    };
    // A cell of 16 bytes, say, need only be aligned to its elements.
    u64 const addresses = reinterpret_cast<u64>(job.to) | reinterpret_cast<u64>(job.from.values);
    i64 const whole = (addresses & (job.width - 1)) == 0 ? job.width : 0;
    if (whole == 8) move(u64{});
    if (whole == 4) move(u32{});
    if (whole == 16) move(u128{});
    if (whole == 2) move(u16{});
    if (whole > 1 && whole <= 16 && (whole & (whole - 1)) == 0) continue;
    copy_bytes(static_cast<char*>(job.to) + row * job.width,
               static_cast<char const*>(job.from.values) + (job.from.offset + source) * job.width,
               job.width);
  }
}

/// Leaves a relay of `text`, as the kernel of a text output does.
JITFORM_GLOBAL gather_text(gather_job const job, i64 threads) {
  for (i64 row = thread_in_grid(); row < job.rows; row += threads) {
    i64 const source = source_row(job, row);
    text found;
    if (bit_lookup{job.from.validity, job.from.offset}[source]) {
      found = job.width == 4   ? offset_text_reader<i32>{job.from}[source]
              : job.width == 8 ? offset_text_reader<i64>{job.from}[source]
                               : view_text_reader{job.from}[source];
    }
    static_cast<cell<text>*>(job.to)[row].value = found;
  }
}

JITFORM_INLINE i64 item_at(tile_job const& job, i64 index) {
  if (index >= job.count) return 0;
  if (job.kind == item_kind::numbers) return static_cast<i64 const*>(job.items)[index];
  i64 const size = static_cast<text const*>(job.items)[index].size;
  if (u64(size) >= u64(view_window)) native::atomic_max(job.largest, size);
  return job.kind == item_kind::view_sizes && size <= longest_inline_view ? 0 : size;
}

/// One of a mask's words of 64 rows, without the bits past its last row.
JITFORM_INLINE u64 mask_word(tile_job const& job, i64 index) {
  i64 const left = job.count - 64 * index;
  if (left <= 0) return 0;
  return static_cast<u64 const*>(job.items)[index] & (left < 64 ? (u64{1} << left) - 1 : ~u64{0});
}

inline constexpr int tile_words = tile_items / 64;

/// As `sum_tiles`, for a mask. A tile is only a few words, so it takes one thread.
JITFORM_GLOBAL count_tiles(tile_job const job, i64 threads) {
  for (i64 tile = thread_in_grid(); tile < job.tile_count; tile += threads) {
    int kept = 0;
#pragma unroll
    for (int i = 0; i < tile_words; ++i)
      kept += native::count_ones(mask_word(job, tile * tile_words + i));
    job.tiles[tile] = kept;
  }
}

JITFORM_GLOBAL sum_tiles(tile_job const job, i64 threads) {
  for (i64 tile = wave_start() / wave_lanes; tile < job.tile_count; tile += threads / wave_lanes) {
    i64 sum = 0;
#pragma unroll 1
    for (i64 i = lane(); i < tile_items; i += wave_lanes)
      sum += item_at(job, tile * tile_items + i);
    sum = wave_sum(sum);
    if (lane() == 0) job.tiles[tile] = sum;
  }
}

/// Calls `visit(index, before, item)`, where `before` is the sum of all earlier items. Whole waves
/// call it, so `index` may be past the last.
template <class Visit>
JITFORM_INLINE void scan_items(tile_job const& job, i64 threads, Visit const& visit) {
  for (i64 tile = wave_start() / wave_lanes; tile < job.tile_count; tile += threads / wave_lanes) {
    i64 before = job.tiles != nullptr ? job.tiles[tile] : 0;
    i64 const end = (tile + 1) * tile_items < job.count ? (tile + 1) * tile_items : job.count;
#pragma unroll 1
    for (i64 first = tile * tile_items; first < end; first += wave_lanes) {
      i64 const item = item_at(job, first + lane());
      i64 const through = running_sum(item);
      visit(first + lane(), before + through - item, item);
      before += value_of_lane(through, wave_lanes - 1);
    }
  }
}

/// Replaces each number by the sum of those before it. The last number is 0.
JITFORM_GLOBAL scan_tiles(tile_job const job, i64 threads) {
  scan_items(job, threads, [&](i64 index, i64 before, i64 /*item*/) JITFORM_LAMBDA {
    if (index < job.count) static_cast<i64*>(job.items)[index] = before;
    if (index == job.count - 1 && job.total != nullptr) *job.total = before;
  });
}

JITFORM_GLOBAL fill_selection(tile_job const job, i64 threads) {
  for (i64 tile = wave_start() / wave_lanes; tile < job.tile_count; tile += threads / wave_lanes) {
    i64* next = static_cast<i64*>(job.to) + job.tiles[tile];
#pragma unroll 1
    for (i64 index = tile * tile_words; index < (tile + 1) * tile_words; ++index) {
      u64 const word = mask_word(job, index);
#pragma unroll
      for (int first = 0; first < 64; first += wave_lanes) {
        u64 const bit = u64{1} << (first + lane());
        if ((word & bit) != 0)
          next[native::count_ones(word & (bit - 1))] = 64 * index + first + lane();
      }
      next += native::count_ones(word);
    }
  }
}

JITFORM_INLINE u128 view_of(text row, i64 position) {
  bool const is_inline = row.size <= longest_inline_view;
  u128 held = 0;
#pragma unroll 1
  for (i64 i = is_inline ? row.size : 4; i > 0; --i) held = held << 8 | u8(row.data[i - 1]);
  u64 const place = u64(position) / view_window | u64(position) % view_window << 32;
  return u32(row.size) | held << 32 | u128{is_inline ? 0 : place} << 64;
}

/// A lane copies short text alone. Long text would leave the others idle, so they share it.
JITFORM_INLINE void copy_together(char* bytes, i64 position, char const* from, i64 size) {
  bool const is_long = size > wave_lanes;
  if (!is_long) copy_bytes(bytes + position, from, size);
  for (u64 waiting = native::ballot(is_long); waiting != 0; waiting &= waiting - 1) {
    int const owner = native::trailing_zeros(waiting);
    char* const to = bytes + value_of_lane(position, owner);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): lanes exchange only integers.
    auto const* const source = reinterpret_cast<char const*>(value_of_lane(i64(from), owner));
    i64 const count = value_of_lane(size, owner);
#pragma unroll 1
    for (i64 i = lane(); i < count; i += wave_lanes) to[i] = source[i];
  }
}

JITFORM_GLOBAL fill_text(tile_job const job, i64 threads) {
  auto const put_offset = [&](i64 index, i64 offset) JITFORM_LAMBDA {
    if (job.width == 4) static_cast<i32*>(job.to)[index] = i32(offset);
    if (job.width == 8) static_cast<i64*>(job.to)[index] = offset;
  };
  if (thread_in_grid() == 0) put_offset(0, 0);
  scan_items(job, threads, [&](i64 index, i64 before, i64 size) JITFORM_LAMBDA {
    text row;
    if (index < job.count) {
      row = static_cast<cell<text> const*>(job.items)[index].value;
      put_offset(index + 1, before + size);
      if (job.width == 16) static_cast<cell<u128>*>(job.to)[index].value = view_of(row, before);
    }
    copy_together(job.bytes, before, row.data, size);
  });
}

}  // namespace jitform::rt

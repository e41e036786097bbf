// The kernels that programs with lambdas or nested outputs share. Most give a thread to each turn,
// so the work is even however unequal the lists are.
#pragma once

#include "gpu_list_abi.hpp"
#include "list.hpp"
#include "wave.hpp"

namespace jitform::rt {

JITFORM_GLOBAL count_turns(count_job const job, i64 threads) {
  i64 const stop = i64((job.fault != nullptr ? *job.fault : no_fault) >> fault_code_bits);
  for (i64 row = thread_in_grid(); row <= job.rows; row += threads) {
    bool const takes_turns =
        row < job.rows &&
        (job.selection != nullptr ? job.selection[row] : job.begin + row) < stop &&
        (job.valid == nullptr || job.valid[row] != 0) &&
        (job.guard == nullptr || job.guard[row] != 0) &&
        (job.failures == nullptr || job.failures[row] == 0);
    i64 const size = takes_turns ? *reinterpret_cast<i64 const*>(job.sizes + row * job.stride) : 0;
    if (size > job.most) native::atomic_max(job.excess, 1);
    job.counts[row] = size > 0 && size <= job.most ? size : 0;
  }
}

struct turn_place {
  i64 row;
  i64 within;  ///< From 0.
};

JITFORM_INLINE turn_place place_of(turn_range const& turns, i64 index) {
  i64 const turn = turns.first + index;
  i64 low = 0;
  i64 high = turns.rows;
#pragma unroll 1
  while (high - low > 1) {
    i64 const middle = (low + high) >> 1;
    bool const is_before = turns.starts[middle] <= turn;
    low = is_before ? middle : low;
    high = is_before ? high : middle;
  }
  return {low, turn - turns.starts[low]};
}

JITFORM_GLOBAL number_turns(number_job const job, i64 threads) {
  for (i64 i = thread_in_grid(); i < job.turns.count; i += threads) {
    turn_place const at = place_of(job.turns, i);
    i64 const first = job.firsts != nullptr ? job.firsts[at.row] : job.base;
    job.to[i] = i64(u64(first) + u64(job.counts ? at.within : at.row));
  }
}

/// Null for a null item.
JITFORM_INLINE char const* item_of_turn(item_job const& job, i64 index) {
  turn_place const at =
      job.turns.starts != nullptr ? place_of(job.turns, index) : turn_place{index, 0};
  if (job.valid != nullptr && job.valid[at.row] == 0) return nullptr;
  if (job.turns.starts == nullptr) return static_cast<char const*>(job.from) + index * job.width;
  list const items = static_cast<list const*>(job.from)[at.row];
  bool const is_there = at.within < items.size && is_valid_at(items, at.within);
  return is_there ? items.items + at.within * job.width : nullptr;
}

JITFORM_GLOBAL lay_out_items(item_job const job, i64 threads) {
  for (i64 first = wave_start(); first < job.turns.count; first += threads) {
    char const* item = nullptr;
    if (i64 const i = first + lane(); i < job.turns.count) {
      item = item_of_turn(job, i);
      auto const move = [&]<class T>(T, i64 words) JITFORM_LAMBDA {
#pragma unroll 1
        for (i64 k = 0; k < words; ++k) {
          static_cast<T*>(job.to)[i * words + k] =
              item != nullptr ? reinterpret_cast<T const*>(item)[k] : T{};
        }
      };
      if (job.width == 1) move(u8{}, 1);
      if (job.width == 2) move(u16{}, 1);
      if (job.width == 4) move(u32{}, 1);
      if (job.width >= 8) move(u64{}, job.width >> 3);
    }
    store_wave_bits(job.bits, first, job.turns.count, item != nullptr);
  }
}

/// The words are inverted, so that 0 is no failure and the greatest is the first.
JITFORM_GLOBAL note_failures(failure_job const job, i64 threads) {
  for (i64 i = thread_in_grid(); i < job.turns.count; i += threads) {
    if (job.codes[i] == 0) continue;
    turn_place const at = place_of(job.turns, i);
    u64 const order = at.within * job.results + job.result;
    native::atomic_max(job.firsts + at.row, ~(order << fault_code_bits | job.codes[i]));
  }
}

JITFORM_GLOBAL cut_lists(cut_job const job, i64 threads) {
  for (i64 row = thread_in_grid(); row < job.rows; row += threads) {
    i64 const start = job.starts[row];
    job.to[row] = {job.items + start * job.width, job.starts[row + 1] - start,
                   address_of_bit(job.bits, start)};
    if (job.failures == nullptr) continue;
    u64 const first = job.firsts[row];
    job.failures[row] = first != 0 ? u32(~first % (1U << fault_code_bits)) : 0;
  }
}

JITFORM_GLOBAL resize_values(resize_job const job, i64 threads) {
  for (i64 first = wave_start(); first < job.count; first += threads) {
    i64 const i = first + lane();
    if (job.from_width == 1) {
      store_wave_bits(static_cast<u8*>(job.to), first, job.count,
                      i < job.count && static_cast<u8 const*>(job.from)[i] != 0);
    } else if (i < job.count) {
      i64 const low = static_cast<i64 const*>(job.from)[i * (job.from_width >> 3)];
      if (job.to_width == 4) static_cast<i32*>(job.to)[i] = i32(low);
      if (job.to_width >= 8) static_cast<i64*>(job.to)[i * (job.to_width >> 3)] = low;
      if (job.to_width == 16) static_cast<i64*>(job.to)[2 * i + 1] = low >> 63;
    }
  }
}

}  // namespace jitform::rt

// A GPU's loop over rows. Neighbouring threads take neighbouring rows and the whole grid strides
// on, so loads and stores coalesce, and a wave's ballot is a piece of a bitmap.
#pragma once

#include "columns.hpp"
#include "wave.hpp"

namespace jitform::rt {

struct row {
  i64 index;
  int place = 0;  ///< In its thread's strip (strip_loop.hpp).
};

/// What a kernel's body sees: the members of `launch`, and what the loop needs besides.
struct thread_launch {
  /// Slots are constants, so the choice is made when compiling.
  struct slots {
    slot_list const& list;
    JITFORM_INLINE argument const& operator[](int slot) const {
      constexpr int near = slot_list::near_count;
      return slot < near ? list.near[slot] : list.far[slot - near];
    }
  };

  slots arguments;
  i64 const* selection;
  thread_scratch* memory;
  void* user_data;
  i64 threads;
  i64 stop;  ///< An input row that is known to have failed. No row from it on need be computed.
  library_product product;
};

/// Calls `compute(row, code)` for this thread's rows, and returns the first that failed. A thread
/// stays in the loop after that, as the rest of its wave needs its vote.
template <pace Pace, class Compute, class... Followers>
JITFORM_INLINE fault for_each_row(thread_launch const& run, i64 begin, i64 end,
                                  Compute const& compute, Followers&... followers) {
  fault found{.row = run.stop, .code = 0};
  thread_scratch& memory = *run.memory;
  // What was made before the loop stays.
  char const* const first_piece = memory.start;
  char* const first_free = memory.next;
#pragma unroll 1
  for (i64 first = begin + wave_start(); first < end; first += run.threads) {
    if (i64 const index = first + lane(); index < end) {
      i64 const input_row = run.selection != nullptr ? run.selection[index - begin] : index;
      u32 code = 0;
      if (input_row < found.row && compute(row{index}, code)) found = {input_row, code};
      if (memory.pool.reuses) memory.next = memory.start == first_piece ? first_free : memory.start;
    }
    (followers.end_wave(first, end), ...);
  }
  return found;
}

template <auto Rows>
JITFORM_INLINE void run_thread(rows_job const& job, i64 threads) {
  // A stage's later launches see only the rows before its failure so far, as the plan has it.
  u64 const earlier = job.fault != nullptr ? *job.fault : no_fault;
  thread_scratch memory{{}, job.pool, nullptr};
  thread_launch const run{{job.slots},   job.selection, &memory,
                          job.user_data, threads,       i64(earlier >> fault_code_bits),
                          job.product};
  if (fault const found = Rows(run, job.begin, job.end); found.code != 0)
    native::atomic_min(job.fault, u64(found.row) << fault_code_bits | found.code);
}

}  // namespace jitform::rt

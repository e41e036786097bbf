// Kernels with one planted bug each, or that the test calls wrongly.
#include "prelude.hip"

KERNEL increment(int* values) { values[place()] += 1; }
KERNEL count(int* total) { __atomic_fetch_add(total, 1, __ATOMIC_RELAXED); }
KERNEL copy(char* to, char const* from, long size) { __builtin_memcpy(to, from, size); }
KERNEL divide(int* values, int by) { values[0] /= by; }
KERNEL trap() { __builtin_trap(); }
KERNEL look_up(int* index) { *index = "a constant table"[*index]; }

KERNEL without_barrier(int* values, int distance) {
  SHARED int all[128];
  all[thread()] = thread();
  values[thread()] = all[thread() ^ distance];
}

KERNEL without_second_barrier(int* values, int rounds) {
  SHARED int total;
  for (int round = 0; round < rounds; ++round) {
    if (thread() == 127) total = values[round];
    barrier();
    values[thread()] += total;
  }
}

KERNEL past_shared(int* values) {
  SHARED int all[64];
  all[thread()] = thread();
  barrier();
  values[0] = all[values[0]];
}

KERNEL early_return(int rows) {
  if (thread() >= rows) return;
  barrier();
}

KERNEL partial_ballot(u64* votes, int rows) {
  if (thread() < rows) votes[thread()] = ballot(thread() & 1);
  barrier();
}

KERNEL absent_lane(int* values, int rows) {
  if (thread() >= rows) return;
  values[thread()] = from_lane(thread(), lane() + 1);
}

KERNEL endless_wait(int* flag) {
  while (__atomic_load_n(flag, __ATOMIC_ACQUIRE) == 0) {}
}

#ifdef UNKNOWN_INTRINSIC
KERNEL swizzle(int* values) { values[thread()] = __builtin_amdgcn_ds_swizzle(thread(), 31); }
#endif
#ifdef ASSEMBLY
KERNEL assembly() { asm volatile("s_nop 0"); }
#endif

// Correct kernels, in the styles that column transforms use.
#include "prelude.hip"

struct add_arguments {
  char tag;
  int const *a, *b;
  __int128 unused;
  int* sum;
  unsigned* fits;
  long rows;
};

KERNEL checked_add(char, add_arguments in, int* first_overflow) {
  for (long base = place() - lane(); base < in.rows; base += __builtin_amdgcn_grid_size_x()) {
    long const row = base + lane();
    bool const fits = row < in.rows && !__builtin_add_overflow(in.a[row], in.b[row], &in.sum[row]);
    if (row < in.rows && !fits) __atomic_fetch_min(first_overflow, int(row), __ATOMIC_RELAXED);
    u64 const votes = ballot(fits);
    if (row < in.rows && lane() % 32 == 0) in.fits[row / 32] = votes >> lane();
  }
}

KERNEL block_scan(int* values) {
  SHARED int totals[32];
  int sum = values[place()];
  for (int step = 1; step < width; step *= 2) {
    int const lower = from_lane(sum, lane() - step);
    if (lane() >= step) sum += lower;
  }
  if (lane() == width - 1) totals[thread() / width] = sum;
  barrier();
  for (int wave = 0; wave < thread() / width; ++wave) sum += totals[wave];
  values[place()] = sum;
}

KERNEL late_lanes(u64* seen) {
  if (thread() < 3) return;
  u64 const present = ballot(true);
  int const first = __builtin_amdgcn_readfirstlane(10 * thread());
  int const fifth = __builtin_amdgcn_readlane(10 * thread(), 5);
  if (thread() == 7) seen[0] = present, seen[1] = first, seen[2] = fifth;
}

KERNEL reverse(int* values) {
  extern SHARED int all[];
  all[thread()] = values[thread()];
  barrier();
  values[thread()] = all[block_size() - 1 - thread()];
}

KERNEL wait_for_last(int* seen) {
  SHARED int flag;
  if (thread() == 0) flag = 0;
  barrier();
  if (thread() == block_size() - 1) __atomic_store_n(&flag, 7, __ATOMIC_RELEASE);
  if (thread() == 0) {
    int value;
    do value = __atomic_load_n(&flag, __ATOMIC_ACQUIRE);
    while (value == 0);
    *seen = value;
  }
}

DEVICE __attribute__((noinline)) int spell(unsigned __int128 n, char* end) {
  int size = 0;
  do *(end - ++size) = "0123456789"[n % 10];
  while (n /= 10);
  return size;
}

KERNEL quotient_as_text(__int128 const* operands, char* text) {
  char digits[40];
  int const size = spell(operands[0] / operands[1], digits + 40);
  __builtin_memset(text, 0, 41);
  __builtin_memcpy(text, digits + 40 - size, size);
}

KERNEL multiply_add(double* x) { x[0] = x[0] * x[1] - x[2]; }

KERNEL coordinates(int* out) {
  int const x = place();
  int const y = __builtin_amdgcn_workgroup_id_y() * 3 + __builtin_amdgcn_workitem_id_y();
  int const z = __builtin_amdgcn_workgroup_id_z() * 4 + __builtin_amdgcn_workitem_id_z();
  out[(z * __builtin_amdgcn_grid_size_y() + y) * __builtin_amdgcn_grid_size_x() + x] += 1;
}

KERNEL __attribute__((amdgpu_flat_work_group_size(1, 128))) bounded() {}

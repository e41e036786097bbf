// What HIP's headers would give the test kernels.
#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE __attribute__((device))
#define SHARED __attribute__((shared))

using u64 = unsigned long;
constexpr int width = __AMDGCN_WAVEFRONT_SIZE__;

DEVICE inline int thread() { return __builtin_amdgcn_workitem_id_x(); }
DEVICE inline int block_size() { return __builtin_amdgcn_workgroup_size_x(); }
DEVICE inline int place() { return __builtin_amdgcn_workgroup_id_x() * block_size() + thread(); }
DEVICE inline int lane() { return __builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0)); }
DEVICE inline u64 ballot(bool vote) { return __builtin_amdgcn_ballot_w64(vote); }
DEVICE inline int from_lane(int value, int n) { return __builtin_amdgcn_ds_bpermute(4 * n, value); }

DEVICE inline void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

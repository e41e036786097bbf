// A thread's place in the grid, and what the lanes of a wave and the waves of a block do together.
// Each meeting is known by the address that its function returns to.
#include "engine/intrinsics.hpp"

#include "engine/thread.hpp"

#include <bit>
#include <cstring>

namespace jitform::hip_stand_in {
namespace {

using u32 = std::uint32_t;
using u64 = std::uint64_t;

template <int Axis>
u32 thread_index() {
  return this_thread().index[Axis];
}

template <int Axis>
u32 block_index() {
  return this_thread().block[Axis];
}

u32 wave_size() { return this_thread().wave_size; }
void const* dispatch_packet() { return this_thread().dispatch_packet; }
void const* implicit_arguments() { return this_thread().implicit_arguments; }

/// Counts the bits of `mask` that stand for lanes below this one, in one half of 64 lanes.
template <int Half>
u32 count_lower_lanes(u32 mask, u32 sum) {
  u64 const lower = (u64{1} << this_thread().lane) - 1;
  return sum + std::popcount(mask & static_cast<u32>(lower >> 32 * Half));
}

template <class Mask>
Mask ballot(u64 vote) {
  return static_cast<Mask>(meet_wave(__builtin_return_address(0), vote).nonzero);
}

template <class T>
u64 bits_of(T value) {
  u64 bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T>
T from_lane(wave_values const& wave, u32 lane) {
  lane %= wave_size();
  stop_if(!(wave.present >> lane & 1), defect::absent_lane);
  T value;
  std::memcpy(&value, &wave.of_lane[lane], sizeof value);
  return value;
}

u32 backward_permute(u32 byte_address, u32 value) {
  return from_lane<u32>(meet_wave(__builtin_return_address(0), value), byte_address / 4);
}

template <class T>
T read_first_lane(T value) {
  wave_values const& wave = meet_wave(__builtin_return_address(0), bits_of(value));
  return from_lane<T>(wave, std::countr_zero(wave.present));
}

/// The lane comes from a scalar register, so every lane gets what the first one asked for.
template <class T>
T read_lane(T value, u32 lane) {
  void const* const site = __builtin_return_address(0);
  wave_values const& lanes = meet_wave(site, lane);
  u32 const chosen = from_lane<u32>(lanes, std::countr_zero(lanes.present));
  return from_lane<T>(meet_wave(site, bits_of(value)), chosen);
}

void wave_barrier() { meet_wave(__builtin_return_address(0), 0); }
void block_barrier() { meet_block(__builtin_return_address(0)); }

/// For hints to the scheduler.
void ignore(u32) {}

std::vector<intrinsic> all_intrinsics() {
  std::vector<intrinsic> all = math_intrinsics();
  all.insert(all.end(), {
                            {"ballot.i32", ballot<u32>},
                            {"ballot.i64", ballot<u64>},
                            {"dispatch.ptr", dispatch_packet},
                            {"ds.bpermute", backward_permute},
                            {"implicitarg.ptr", implicit_arguments},
                            {"mbcnt.hi", count_lower_lanes<1>},
                            {"mbcnt.lo", count_lower_lanes<0>},
                            {"readfirstlane.f32", read_first_lane<float>},
                            {"readfirstlane.f64", read_first_lane<double>},
                            {"readfirstlane.i32", read_first_lane<u32>},
                            {"readfirstlane.i64", read_first_lane<u64>},
                            {"readlane.i32", read_lane<u32>},
                            {"readlane.i64", read_lane<u64>},
                            {"s.barrier", block_barrier},
                            {"s.sleep", ignore},
                            {"s.waitcnt", ignore},
                            {"wave.barrier", wave_barrier},
                            {"wavefrontsize", wave_size},
                            {"workgroup.id.x", block_index<0>},
                            {"workgroup.id.y", block_index<1>},
                            {"workgroup.id.z", block_index<2>},
                            {"workitem.id.x", thread_index<0>},
                            {"workitem.id.y", thread_index<1>},
                            {"workitem.id.z", thread_index<2>},
                        });
  return all;
}

}  // namespace

std::uintptr_t find_intrinsic(std::string_view name) {
  constexpr std::string_view prefix = "llvm.amdgcn.";
  if (!name.starts_with(prefix)) return 0;
  for (intrinsic const& each : all_intrinsics()) {
    if (each.name == name.substr(prefix.size())) return each.address;
  }
  return 0;
}

}  // namespace jitform::hip_stand_in

// Thirty-two threads that share the dispatch of instructions. Lanes that branch apart run as
// separate groups, and join again when they come to the same instruction.
#pragma once

#include <bit>
#include <span>
#include <type_traits>

#include "cuda_stand_in/ptx/program.hpp"
#include "cuda_stand_in/ptx/shared_memory.hpp"
#include "device_model/memory.hpp"

namespace ptx {

/// Runs a whole grid, one block after another. Throws `device_model::fault`.
void run_kernel(program const& code, function const& kernel, launch_shape const& shape,
                std::span<std::byte const> parameters, device_model::moment const& now);

/// What the warps of a block share.
struct block_context {
  program const& code;
  function const& kernel;
  launch_shape shape;
  std::vector<std::byte> parameters;
  device_model::accessor global;
  shared_memory shared;
  std::size_t stack_size;
  std::array<unsigned, 3> index{};
  /// Of the block's barrier in progress: the threads whose predicate was true.
  unsigned barrier_votes = 0;
};

/// Lanes that are at the same instruction.
struct lane_group {
  std::uint32_t pc = 0;
  lane_mask lanes = 0;
};

template <class Visit>
void for_each_lane(lane_mask lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

class warp {
 public:
  warp(block_context& owner, unsigned number, row* registers);

  // For the block's scheduler.
  void start();
  /// Runs until no lane can go on, or for a slice of time. Says how many jumps it took.
  std::size_t run();
  bool can_run() const { return !ready_.empty(); }
  bool has_exited() const { return alive_ == 0; }
  /// Once nothing can run: throws unless every lane waits at one barrier, and says which.
  std::uint32_t barrier_reached() const;
  void leave_barrier();
  /// "thread 37 of block (2, 0, 0) of `kernel`, at line ..."
  std::string position() const;

  // For handlers.
  row const& in(row_id id) const {
    return id & constant_row ? block.code.constants[id ^ constant_row] : registers_[id];
  }
  row& out(row_id id) { return registers_[id]; }
  lane_mask true_lanes(row_id predicate, bool negated) const;
  /// Checks an access of one lane, and finds its bytes.
  std::byte* reach(int lane, space where, word address, std::size_t size, memory_use use);

  block_context& block;
  unsigned const index;
  lane_mask carry = 0;

 private:
  struct call_record {
    std::uint32_t return_pc;
    call_site const* site;
    function const* callee;
    std::size_t caller_frame;
    std::size_t frame;
    std::vector<word> saved_registers;  ///< Of an outer call of the same function.
  };

  static void join(std::vector<lane_group>& groups, lane_group arriving);
  lane_group take_next_group();
  void run_group(lane_group group);
  void steer(instruction const& control, lane_mask lanes);
  void release_waiting();
  std::uint32_t enter_function(int lane, instruction const& call);
  std::uint32_t leave_function(int lane);
  std::byte* stack_of(int lane) { return &stacks_[lane * block.stack_size]; }
  std::size_t stack_top(int lane) const;

  row* registers_;
  lane_mask present_;
  lane_mask alive_ = 0;
  std::uint32_t pc_ = 0;
  int lane_ = 0;  ///< The last to touch memory, for messages.
  bool starved_ = false;
  std::vector<lane_group> ready_;
  std::vector<lane_group> at_warp_sync_;
  std::vector<lane_group> at_barrier_;
  std::vector<std::byte> stacks_;
  std::array<std::vector<call_record>, warp_size> calls_;
};

/// The handler that applies a function of an instruction and of one to four values to each lane.
template <class Function>
constexpr handler lanewise(Function) {
  return [](warp& self, instruction const& current, lane_mask lanes) {
    instruction const in = current;  // A copy cannot alias the results, so its fields stay loaded.
    row& result = self.out(in.rows[0]);
    row const& a = self.in(in.rows[1]);
    row const& b = self.in(in.rows[2]);
    row const& c = self.in(in.rows[3]);
    row const& d = self.in(in.rows[4]);
    for_each_lane(lanes, [&](int i) {
      if constexpr (std::is_invocable_v<Function, instruction, word>)
        result[i] = Function{}(in, a[i]);
      else if constexpr (std::is_invocable_v<Function, instruction, word, word>)
        result[i] = Function{}(in, a[i], b[i]);
      else if constexpr (std::is_invocable_v<Function, instruction, word, word, word>)
        result[i] = Function{}(in, a[i], b[i], c[i]);
      else
        result[i] = Function{}(in, a[i], b[i], c[i], d[i]);
    });
  };
}

/// The first parameter of such a function.
using op = instruction const&;

}  // namespace ptx

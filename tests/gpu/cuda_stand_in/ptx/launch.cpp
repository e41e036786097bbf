// Runs a grid: its blocks one at a time, and the warps of a block in turns from barrier to barrier.
#include <algorithm>
#include <cfenv>
#include <deque>
#include <numeric>

#include "cuda_stand_in/ptx/warp.hpp"
#include "device_model/ledger.hpp"

namespace ptx {
namespace {

using device_model::fault;
using device_model::status;

/// A kernel must not depend on how the waiting thread has set up its floating-point unit.
class default_float_environment {
 public:
  default_float_environment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~default_float_environment() { std::fesetenv(&saved_); }
  default_float_environment(default_float_environment const&) = delete;
  default_float_environment& operator=(default_float_environment const&) = delete;

 private:
  std::fenv_t saved_;
};

/// Room for each function's frame once, and some for recursion.
std::size_t stack_size(program const& code, function const& kernel) {
  std::size_t size = kernel.frame_size + (code.calls.empty() ? 0 : 4096);
  for (function const& other : code.functions)
    if (!other.is_kernel) size += other.frame_size;
  return size;
}

/// Kept between launches, since a large kernel's registers take megabytes.
row* register_file(std::size_t rows) {
  static auto* const file = new std::vector<row>;
  row garbage;
  garbage.fill(0xa5a5'a5a5'a5a5'a5a5);
  if (file->size() < rows) file->resize(rows, garbage);
  return file->data();
}

/// Adds the warp's position to a fault.
template <class Action>
auto located(warp const& where, Action action) {
  try {
    return action();
  } catch (fault const& problem) {
    throw fault(problem.code, problem.what() + (", in " + where.position()));
  }
}

void pass_barrier(block_context& block, std::deque<warp>& warps) {
  std::optional<std::uint32_t> barrier;
  auto const check = [&](warp const& each) {
    std::uint32_t const reached = each.barrier_reached();
    if (barrier.value_or(reached) != reached)
      throw fault(status::launch_failure, "the warps of a block wait at different barriers");
    barrier = reached;
  };
  // Those that still wait come first: they say more about what went wrong.
  for (bool const exited : {false, true})
    for (warp const& each : warps)
      if (each.has_exited() == exited) located(each, [&] { check(each); });
  block.shared.block_barrier();
  for (warp& each : warps) each.leave_barrier();
  block.barrier_votes = 0;
}

void run_block(block_context& block, std::deque<warp>& warps, std::int64_t jumps_left) {
  block.shared.begin_block();
  for (warp& each : warps) each.start();
  while (!std::ranges::all_of(warps, &warp::has_exited)) {
    if (std::ranges::none_of(warps, &warp::can_run)) pass_barrier(block, warps);
    for (warp& each : warps) {
      located(each, [&] {
        jumps_left -= static_cast<std::int64_t>(each.run());
        if (jumps_left < 0) throw fault(status::launch_failure, "the kernel does not end");
      });
    }
  }
}

}  // namespace

void run_kernel(program const& code, function const& kernel, launch_shape const& shape,
                std::span<std::byte const> parameters, device_model::moment const& now) {
  default_float_environment const environment;
  block_context block{code,
                      kernel,
                      shape,
                      {parameters.begin(), parameters.end()},
                      device_model::accessor(now),
                      shared_memory(code, shape.dynamic_shared),
                      stack_size(code, kernel)};
  std::size_t const warp_count =
      (shape.block[0] * shape.block[1] * shape.block[2] + warp_size - 1) / warp_size;
  row* const registers = register_file(warp_count * code.row_count);
  std::deque<warp> warps;
  for (std::size_t i = 0; i < warp_count; ++i)
    warps.emplace_back(block, i, registers + i * code.row_count);

  // Blocks run in a scrambled order, since a device promises none.
  auto const [x, y, z] = shape.grid;
  word const blocks = word{x} * y * z;
  word stride = blocks * 5 / 8 + 1;
  while (std::gcd(stride, blocks) != 1) ++stride;
  std::int64_t const jump_limit = device_model::setting("jump_limit", 100'000'000);
  for (word done = 0, next = blocks / 2; done < blocks; ++done, next = (next + stride) % blocks) {
    block.index = {static_cast<unsigned>(next % x), static_cast<unsigned>(next / x % y),
                   static_cast<unsigned>(next / x / y)};
    run_block(block, warps, jump_limit);
  }
  block.global.finish();
}

}  // namespace ptx

#include "cuda_stand_in/ptx/warp.hpp"

#include <algorithm>
#include <utility>

#include "cuda_stand_in/ptx/lexer.hpp"

namespace ptx {

using device_model::fault;
using device_model::hex;
using device_model::status;

warp::warp(block_context& owner, unsigned number, row* registers)
    : block(owner),
      index(number),
      registers_(registers),
      stacks_(warp_size * owner.stack_size, std::byte{0xa5}) {
  auto const [x, y, z] = block.shape.block;
  unsigned const threads = x * y * z - index * warp_size;
  present_ = threads >= warp_size ? ~lane_mask{0} : (lane_mask{1} << threads) - 1;
}

void warp::start() {
  auto const [x, y, z] = block.shape.block;
  auto const [grid_x, grid_y, grid_z] = block.shape.grid;
  auto const [block_x, block_y, block_z] = block.index;
  for (word lane = 0; lane < warp_size; ++lane) {
    word const thread = word{index} * warp_size + lane;
    word const own = word{1} << lane;
    word const values[] = {thread % x,
                           thread / x % y,
                           thread / x / y,
                           x,
                           y,
                           z,  //
                           block_x,
                           block_y,
                           block_z,
                           grid_x,
                           grid_y,
                           grid_z,  //
                           lane,
                           index,
                           own,
                           own - 1,
                           2 * own - 1,
                           -2 * own,
                           -own,
                           block.shape.dynamic_shared};
    static_assert(std::size(values) == std::size(special_registers));
    for (std::size_t i = 0; i < std::size(values); ++i) registers_[1 + i][lane] = values[i];
    calls_[lane].clear();
  }
  registers_[block.kernel.frame_row].fill(local_window);
  alive_ = present_;
  ready_ = {{block.kernel.entry, alive_}};
}

lane_mask warp::true_lanes(row_id predicate, bool negated) const {
  row const& values = in(predicate);
  lane_mask lanes = 0;
  for (int i = 0; i < warp_size; ++i) lanes |= static_cast<lane_mask>(values[i] & 1) << i;
  return negated ? ~lanes : lanes;
}

void warp::join(std::vector<lane_group>& groups, lane_group arriving) {
  if (arriving.lanes == 0) return;
  auto const same = std::ranges::find(groups, arriving.pc, &lane_group::pc);
  if (same == groups.end())
    groups.push_back(arriving);
  else
    same->lanes |= arriving.lanes;
}

// The deepest call, and then the earliest instruction, goes first: those lanes have the others to
// catch up with. After a whole slice the others get a turn, in case it is they who are waited for.
lane_group warp::take_next_group() {
  auto const rank = [&](lane_group group) {
    return std::pair(~calls_[std::countr_zero(group.lanes)].size(), group.pc);
  };
  auto const chosen =
      std::exchange(starved_, false) ? ready_.begin() : std::ranges::min_element(ready_, {}, rank);
  lane_group const group = *chosen;
  ready_.erase(chosen);
  return group;
}

std::size_t warp::run() {
  constexpr std::size_t slice = 1 << 14;
  std::size_t turns = 0;
  for (; turns < slice && can_run(); ++turns) run_group(take_next_group());
  starved_ = can_run();
  return turns;
}

void warp::run_group(lane_group group) {
  std::uint32_t meeting = UINT32_MAX;
  for (lane_group const other : ready_)
    if (other.pc > group.pc) meeting = std::min(meeting, other.pc);

  lane_ = std::countr_zero(group.lanes);
  instruction const* const code = block.code.code.data();
  for (pc_ = group.pc; pc_ != meeting; ++pc_) {
    instruction const& next = code[pc_];
    lane_mask lanes = group.lanes;
    if (next.guard != sink_row) lanes &= true_lanes(next.guard, next.guard_negated);
    if (lanes == 0) continue;
    if (next.control == flow::next) {
      next.run(*this, next, lanes);
      continue;
    }
    join(ready_, {pc_ + 1, group.lanes & ~lanes});
    steer(next, lanes);
    return;
  }
  join(ready_, {pc_, group.lanes});
}

void warp::steer(instruction const& control, lane_mask lanes) {
  auto const scatter = [&](auto destination) {
    for_each_lane(lanes, [&](int lane) {
      lane_ = lane;
      join(ready_, {destination(lane), lane_mask{1} << lane});
    });
  };
  switch (control.control) {
    case flow::next: break;
    case flow::branch: join(ready_, {control.target, lanes}); break;
    case flow::switch_:
      scatter([&](int lane) {
        auto const& table = block.code.jump_tables.at(control.target);
        auto const choice = static_cast<std::uint32_t>(in(control.rows[0])[lane]);
        if (choice >= table.size())
          throw fault(status::illegal_instruction, "a jump is outside its table");
        return table[choice];
      });
      break;
    case flow::call: scatter([&](int lane) { return enter_function(lane, control); }); break;
    case flow::return_: scatter([&](int lane) { return leave_function(lane); }); break;
    case flow::exit:
      alive_ &= ~lanes;
      release_waiting();
      break;
    case flow::warp_sync:
      for_each_lane(lanes, [&](int lane) {
        if (!(in(control.members)[lane] >> lane & 1))
          throw fault(status::illegal_instruction, "a lane is not in the mask that it gives");
      });
      join(at_warp_sync_, {pc_, lanes});
      release_waiting();
      break;
    case flow::block_sync:
      block.barrier_votes +=
          std::popcount(lanes & true_lanes(control.rows[1], control.operand_negated));
      join(at_barrier_, {pc_, lanes});
      break;
  }
}

// A collective goes ahead when every lane of its mask that has not exited is there with that mask.
void warp::release_waiting() {
  for (lane_group& waiting : at_warp_sync_) {
    instruction const& collective = block.code.code[waiting.pc];
    row const& masks = in(collective.members);
    for (lane_mask left = waiting.lanes; left != 0;) {
      auto const mask = static_cast<lane_mask>(masks[std::countr_zero(left)]);
      lane_mask agreeing = 0;
      for_each_lane(left, [&](int lane) {
        if (static_cast<lane_mask>(masks[lane]) == mask) agreeing |= lane_mask{1} << lane;
      });
      left &= ~agreeing;
      if (agreeing != (mask & alive_)) continue;
      collective.run(*this, collective, agreeing);
      waiting.lanes &= ~agreeing;
      join(ready_, {waiting.pc + 1, agreeing});
    }
  }
  std::erase_if(at_warp_sync_, [](lane_group group) { return group.lanes == 0; });
}

std::uint32_t warp::barrier_reached() const {
  auto const missing = [&](char const* what, lane_group waiting) {
    return fault(status::launch_failure,
                 "only lanes " + hex(waiting.lanes) + " come to the " + what + " at " +
                     quote_line(block.code.text, block.code.code[waiting.pc].line));
  };
  if (!at_warp_sync_.empty()) throw missing("warp operation", at_warp_sync_[0]);
  if (at_barrier_.empty())
    throw fault(status::launch_failure, "a warp has exited while others wait at a barrier");
  if (at_barrier_[0].lanes != present_) throw missing("barrier", at_barrier_[0]);
  return at_barrier_[0].pc;
}

void warp::leave_barrier() {
  lane_group const waiting = at_barrier_[0];
  at_barrier_.clear();
  instruction const& barrier = block.code.code[waiting.pc];
  barrier.run(*this, barrier, waiting.lanes);
  join(ready_, {waiting.pc + 1, waiting.lanes});
}

std::string warp::position() const {
  auto const [x, y, z] = block.index;
  return "thread " + std::to_string(index * warp_size + lane_) + " of block (" + std::to_string(x) +
         ", " + std::to_string(y) + ", " + std::to_string(z) + ") of `" + block.kernel.name +
         "`, at " + quote_line(block.code.text, block.code.code[pc_].line);
}

std::byte* warp::reach(int lane, space where, word address, std::size_t size, memory_use use) {
  using device_model::access;
  lane_ = lane;
  if (where > space::global) address = static_cast<std::uint32_t>(address);
  if (where <= space::global &&
      (where == space::global || address - shared_window >= 3 * window_size))
    return block.global.reach(address, size, size, use.writes ? access::write : access::read);

  if (address % size != 0)
    throw fault(status::misaligned_address, "an access at " + hex(address) + " is misaligned");
  word const offset = address % window_size;
  word const window = address - offset;
  if (window == shared_window && (where == space::generic || where == space::shared))
    return block.shared.reach(offset, size, index * warp_size + lane, use);
  if (window == local_window && where != space::shared && offset + size <= stack_top(lane))
    return stack_of(lane) + offset;
  if (window == param_window && (where == space::generic || where == space::param) && !use.writes &&
      offset + size <= block.parameters.size())
    return &block.parameters[offset];
  throw fault(status::illegal_address, "an access at " + hex(address) + " is outside its space");
}

}  // namespace ptx

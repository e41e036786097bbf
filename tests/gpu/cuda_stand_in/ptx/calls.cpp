// Calls of device functions. Each function has registers of its own, which only recursion needs
// to save; arguments, results and local variables lie in frames on the lane's stack.
#include <algorithm>
#include <cstring>

#include "cuda_stand_in/ptx/warp.hpp"

namespace ptx {

using device_model::fault;
using device_model::status;

std::size_t warp::stack_top(int lane) const {
  if (calls_[lane].empty()) return block.kernel.frame_size;
  return calls_[lane].back().frame + calls_[lane].back().callee->frame_size;
}

std::uint32_t warp::enter_function(int lane, instruction const& call) {
  call_site const& site = block.code.calls[call.target];
  word const number = in(call.rows[0])[lane] - function_window;
  if (number >= block.code.functions.size() || !block.code.functions[number].defined)
    throw fault(status::illegal_instruction, "a call goes to no function");
  function const& callee = block.code.functions[number];
  if (callee.is_kernel || callee.result.size != site.result.size ||
      !std::ranges::equal(callee.parameters, site.arguments, {}, &slot::size, &slot::size))
    throw fault(status::illegal_instruction, "a call does not match `" + callee.name + "`");

  std::vector<call_record>& calls = calls_[lane];
  call_record record{pc_ + 1, &site, &callee, calls.empty() ? 0 : calls.back().frame,
                     stack_top(lane)};
  if (record.frame + callee.frame_size > block.stack_size)
    throw fault(status::illegal_address, "the stack overflows");
  for (std::size_t i = 0; i < site.arguments.size(); ++i)
    std::memcpy(stack_of(lane) + record.frame + callee.parameters[i].offset,
                stack_of(lane) + record.caller_frame + site.arguments[i].offset,
                site.arguments[i].size);
  if (std::ranges::find(calls, &callee, &call_record::callee) != calls.end()) {
    for (row_id id = callee.frame_row; id < callee.end_row; ++id)
      record.saved_registers.push_back(registers_[id][lane]);
  }
  registers_[callee.frame_row][lane] = local_window + record.frame;
  calls.push_back(std::move(record));
  return callee.entry;
}

std::uint32_t warp::leave_function(int lane) {
  call_record const record = std::move(calls_[lane].back());
  calls_[lane].pop_back();
  std::memcpy(stack_of(lane) + record.caller_frame + record.site->result.offset,
              stack_of(lane) + record.frame + record.callee->result.offset,
              record.site->result.size);
  row_id id = record.callee->frame_row;
  for (word const value : record.saved_registers) registers_[id++][lane] = value;
  return record.return_pc;
}

}  // namespace ptx

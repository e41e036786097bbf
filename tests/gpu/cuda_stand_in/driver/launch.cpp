// Launching a kernel, and what a caller may ask in order to size one.
#include <algorithm>
#include <cstring>
#include <utility>

#include "cuda_stand_in/driver/entry.hpp"
#include "cuda_stand_in/driver/modules.hpp"
#include "cuda_stand_in/ptx/warp.hpp"

using namespace cuda_stand_in;

namespace {

constexpr std::size_t max_parameter_bytes = 32764;

std::size_t static_shared_bytes(ptx::program const& code) {
  std::size_t total = 0;
  for (ptx::slot const& variable : code.shared_variables) total += variable.size;
  return total;
}

void check_shape(ptx::launch_shape const& shape, ptx::function const& kernel) {
  constexpr unsigned grid_limits[] = {INT32_MAX, 65535, 65535};
  constexpr unsigned block_limits[] = {1024, 1024, 64};
  for (int i = 0; i < 3; ++i) {
    if (shape.grid[i] - 1 >= grid_limits[i] || shape.block[i] - 1 >= block_limits[i])
      misuse(CUDA_ERROR_INVALID_VALUE, "a dimension is 0, or too large");
  }
  if (std::size_t{shape.block[0]} * shape.block[1] * shape.block[2] > kernel.max_threads)
    misuse(CUDA_ERROR_INVALID_VALUE, "the block has too many threads for `" + kernel.name + "`");
  if (shape.dynamic_shared > max_shared_bytes)
    misuse(CUDA_ERROR_INVALID_VALUE, "too much shared memory");
}

/// `extra` is pairs of a tag and a value, up to the tag 0: 1 for a buffer, and 2 for its size.
std::vector<std::byte> packed_parameters(ptx::function const& kernel, void** extra) {
  std::byte const* buffer = nullptr;
  std::size_t size = 0;
  for (; *extra; extra += 2) {
    if (reinterpret_cast<std::uintptr_t>(*extra) == 1)
      buffer = static_cast<std::byte const*>(extra[1]);
    else
      size = required(static_cast<std::size_t const*>(extra[1]));
  }
  if (!buffer || size < kernel.parameter_bytes())
    misuse(CUDA_ERROR_INVALID_VALUE, "the buffer of parameters is too short");
  return {buffer, buffer + kernel.parameter_bytes()};
}

std::vector<std::byte> gather_parameters(ptx::function const& kernel, void** arguments,
                                         void** extra) {
  if (arguments && extra) misuse(CUDA_ERROR_INVALID_VALUE, "parameters are given in both ways");
  if (kernel.parameter_bytes() > max_parameter_bytes)
    misuse(CUDA_ERROR_INVALID_VALUE, "the parameters are too large");
  if (extra) return packed_parameters(kernel, extra);
  std::vector<std::byte> bytes(kernel.parameter_bytes());
  for (ptx::slot const& place : kernel.parameters) {
    std::memcpy(&bytes[place.offset], &required(static_cast<char const*>(required(arguments))),
                place.size);
    ++arguments;
  }
  return bytes;
}

}  // namespace

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z,
                        unsigned dynamic_shared, CUstream stream, void** arguments, void** extra) {
  return entry(__func__, needs::context, [&] {
    if (model::device_of(stream_of(stream)) != current_device())
      misuse(CUDA_ERROR_INVALID_HANDLE, "the stream is of another context");
    kernel_ref const target = kernel_of(function, current_device());
    ptx::launch_shape const shape{
        {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, dynamic_shared};
    check_shape(shape, target.kernel);
    model::enqueue_launch(
        stream_of(stream),
        [target, shape, parameters = gather_parameters(target.kernel, arguments, extra)](
            model::moment const& now) {
          ptx::run_kernel(target.code, target.kernel, shape, parameters, now);
        });
  });
}

CUresult cuFuncGetAttribute(int* value, int attribute, CUfunction function) {
  return entry(__func__, needs::context, [&] {
    kernel_ref const target = kernel_of(function, current_device());
    // MAX_THREADS_PER_BLOCK, SHARED_SIZE_BYTES, CONST_SIZE_BYTES, LOCAL_SIZE_BYTES, NUM_REGS
    std::size_t const known[] = {target.kernel.max_threads, static_shared_bytes(target.code), 0,
                                 target.kernel.frame_size, 32};
    if (attribute < 0 || attribute >= std::ssize(known))
      misuse(CUDA_ERROR_INVALID_VALUE,
             "the stand-in has no attribute " + std::to_string(attribute));
    required(value) = static_cast<int>(known[attribute]);
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function,
                                                     int block_size, std::size_t dynamic_shared) {
  return entry(__func__, needs::context, [&] {
    if (block_size <= 0) misuse(CUDA_ERROR_INVALID_VALUE, "the block is empty");
    bool const fits =
        dynamic_shared <= max_shared_bytes &&
        std::cmp_less_equal(block_size, kernel_of(function, current_device()).kernel.max_threads);
    required(blocks) = fits ? std::min(32, max_threads_per_multiprocessor / block_size) : 0;
  });
}

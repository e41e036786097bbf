// Loading code objects and launching their kernels. A module serves the device it was loaded on.
#include "api/entry.hpp"
#include "device_model/ledger.hpp"
#include "engine/grid.hpp"

#include <fmt/core.h>

#include <cstring>
#include <map>

namespace jitform::hip_stand_in {
namespace {

struct loaded_module {
  int device;
  std::shared_ptr<host_code const> code;
};

/// A function's handle is its module's plus its number, from 1. No handle is used twice.
constexpr std::uintptr_t handles_per_module = 1 << 20;

std::map<hipModule_t, loaded_module>& modules() {
  static auto* const all = new std::map<hipModule_t, loaded_module>;
  return *all;
}

loaded_module const& find(hipModule_t module) {
  auto const found = modules().find(module);
  if (found == modules().end()) refuse(hipErrorInvalidHandle, "the module is not loaded");
  return found->second;
}

std::pair<loaded_module const&, kernel const&> find(hipFunction_t function) {
  auto const handle = static_cast<std::uintptr_t>(function);
  std::size_t const number = handle % handles_per_module;
  loaded_module const& module = find(hipModule_t{handle - number});
  if (number - 1 >= module.code->kernels.size())
    refuse(hipErrorInvalidHandle, "the function does not exist");
  return {module, module.code->kernels[number - 1]};
}

std::vector<variable> variables_beside(host_code const& own, int device) {
  std::vector<variable> all;
  for (auto const& [handle, other] : modules()) {
    if (other.device == device && other.code.get() != &own)
      all.insert(all.end(), other.code->variables.begin(), other.code->variables.end());
  }
  return all;
}

host_code load(void const* image) {
  if (!image) refuse(hipErrorInvalidValue, "the image is null");
  auto const object = read_code_object(image);
  if (!object) refuse(hipErrorInvalidImage, "the image is not an AMD code object");
  if (target_id const device = target_of(current_device()); !object->target.runs_on(device)) {
    refuse(hipErrorNoBinaryForGpu, fmt::format("the code is for {}, the device is {}",
                                               object->target.text(), device.text()));
  }
  if (object->bitcode.empty()) {
    refuse(hipErrorInvalidImage,
           "the code object holds no bitcode: compile it through the stand-in's libhiprtc");
  }
  try {
    return compile_for_host(object->bitcode);
  } catch (unsupported_code const& why) {
    refuse(hipErrorNotSupported, fmt::format("the stand-in cannot run this code: {}", why.what()));
  }
}

void check_shape(launch const& work) {
  std::uint64_t threads = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (work.grid[axis] == 0 || work.block[axis] == 0)
      refuse(hipErrorInvalidValue, "the grid is empty");
    if (work.grid[axis] > (axis == 0 ? 0x7FFF'FFFFU : 65536U))
      refuse(hipErrorInvalidValue, "the grid has too many blocks");
    if (std::uint64_t{work.grid[axis]} * work.block[axis] > UINT32_MAX)
      refuse(hipErrorInvalidConfiguration, "the grid has 2^32 threads or more in one dimension");
    threads *= work.block[axis];
    if (threads > max_block_threads) refuse(hipErrorInvalidValue, "the block is too large");
  }
  if (threads > work.function->max_threads) {
    refuse(hipErrorLaunchFailure,
           fmt::format("`{}` is built for at most {} threads, not {}", work.function->name,
                       work.function->max_threads, threads));
  }
  if (work.shared_bytes > max_shared_bytes)
    refuse(hipErrorInvalidValue, "the launch asks for too much shared memory");
}

std::vector<std::byte> pack(kernel const& function, void** parameters, void** extra) {
  std::vector<std::byte> packed(function.argument_bytes);
  if (parameters && extra) refuse(hipErrorInvalidValue, "the arguments are given in both ways");
  if (extra) {
    auto const is = [&](int i, std::uintptr_t tag) {
      return reinterpret_cast<std::uintptr_t>(extra[i]) == tag;
    };
    // The list ends with 3, where CUDA's ends with null.
    if (!is(0, 1) || !is(2, 2) || !is(4, 3))
      refuse(hipErrorInvalidValue, "`extra` must be a buffer, its size and HIP_LAUNCH_PARAM_END");
    if (out(static_cast<std::size_t*>(extra[3])) < packed.size())
      refuse(hipErrorInvalidValue, fmt::format("the arguments take {} bytes", packed.size()));
    std::copy_n(static_cast<std::byte const*>(extra[1]), packed.size(), packed.begin());
    return packed;
  }
  for (std::size_t i = 0; auto const [offset, size] : function.parameters) {
    if (!parameters || !parameters[i])
      refuse(hipErrorInvalidValue, fmt::format("argument {} is missing", i));
    std::memcpy(packed.data() + offset, parameters[i++], size);
  }
  return packed;
}

}  // namespace
}  // namespace jitform::hip_stand_in

using namespace jitform::hip_stand_in;

hipError_t hipModuleLoadData(hipModule_t* module, void const* image) {
  return entry(__func__, [&] {
    static std::uintptr_t last_handle = 0;
    model::check_healthy(current_device());
    auto code = std::make_shared<host_code const>(load(image));
    out(module) = hipModule_t{last_handle += handles_per_module};
    modules().emplace(*module, loaded_module{current_device(), std::move(code)});
    ++model::counts().modules;
  });
}

hipError_t hipModuleUnload(hipModule_t module) {
  return entry(__func__, [&] {
    find(module);
    modules().erase(module);
    --model::counts().modules;
  });
}

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, char const* name) {
  return entry(__func__, [&] {
    if (!name) refuse(hipErrorInvalidValue, "the name is null");
    auto const& kernels = find(module).code->kernels;
    auto const found = std::ranges::find(kernels, name, &kernel::name);
    if (found == kernels.end()) answer(hipErrorNotFound);
    out(function) =
        hipFunction_t{static_cast<std::uintptr_t>(module) + (found - kernels.begin()) + 1};
  });
}

hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute attribute,
                               hipFunction_t function) {
  return entry(__func__, [&] {
    if (attribute != HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
      refuse(hipErrorInvalidValue, "the stand-in lacks attribute " + std::to_string(attribute));
    out(value) = static_cast<int>(find(function).second.max_threads);
  });
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t function,
                                                              int threads, std::size_t shared) {
  return entry(__func__, [&] {
    find(function);
    if (threads <= 0) refuse(hipErrorInvalidValue, "the block is empty");
    out(blocks) = static_cast<int>(std::min<std::size_t>(
        max_processor_threads / threads, max_shared_bytes / std::max<std::size_t>(shared, 1)));
  });
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned block_x, unsigned block_y,
                                 unsigned block_z, unsigned shared_bytes, hipStream_t stream,
                                 void** parameters, void** extra) {
  return entry(__func__, [&] {
    model::stream_id const queue = resolve_for_work(stream);
    auto const [module, chosen] = find(function);
    if (module.device != model::device_of(queue))
      refuse(hipErrorInvalidDevice, "the module was loaded on another device than the stream's");
    launch work{.code = module.code,
                .function = &chosen,
                .grid = {grid_x, grid_y, grid_z},
                .block = {block_x, block_y, block_z},
                .shared_bytes = shared_bytes,
                .arguments = pack(chosen, parameters, extra)};
    check_shape(work);
    model::enqueue_launch(queue, [work = std::move(work)](model::moment const& now) {
      model::accessor memory{now};
      run_grid(work, variables_beside(*work.code, now.device), memory);
      memory.finish();
    });
  });
}

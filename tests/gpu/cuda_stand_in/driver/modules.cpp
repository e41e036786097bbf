#include "cuda_stand_in/driver/modules.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "cuda_stand_in/driver/entry.hpp"

using namespace cuda_stand_in;

namespace {

struct loaded_module {
  bool is_library;
  std::map<int, std::unique_ptr<ptx::program>> by_device;
};

// A function's handle is its module's handle plus its index.
constexpr std::uintptr_t handle_step = 1 << 20;

std::map<CUmodule, loaded_module>& modules() {
  static auto* const the = new std::map<CUmodule, loaded_module>;
  return *the;
}

template <class Header>
Header header_at(char const* place) {
  Header header;
  std::memcpy(&header, place, sizeof header);
  return header;
}

/// With `-lineinfo`, a cubin keeps the PTX that it was made from, with a NUL for each line's end.
std::string ptx_of_cubin(char const* image) {
  auto const file = header_at<Elf64_Ehdr>(image);
  if (file.e_machine != EM_CUDA) give(CUDA_ERROR_INVALID_IMAGE);
  auto const section = [&](std::size_t i) {
    return header_at<Elf64_Shdr>(image + file.e_shoff + i * file.e_shentsize);
  };
  char const* const names = image + section(file.e_shstrndx).sh_offset;
  std::string text;  // One that was linked has a section for each module.
  for (std::size_t i = 0; i < file.e_shnum; ++i) {
    if (std::string_view(names + section(i).sh_name).starts_with(".nv_debug_ptx_txt"))
      text.append(image + section(i).sh_offset, section(i).sh_size);
  }
  std::ranges::replace(text, '\0', '\n');
  if (!text.empty()) return text;
  misuse(CUDA_ERROR_NO_BINARY_FOR_GPU, "the cubin holds no PTX: compile it with -lineinfo");
}

std::unique_ptr<ptx::program> parsed(std::string text, int device) {
  auto code = std::make_unique<ptx::program>();
  try {
    ptx::parse(*code, std::move(text), device);
  } catch (ptx::syntax_error const& problem) {
    misuse(CUDA_ERROR_INVALID_PTX, problem.what());
  }
  return code;
}

void load(CUmodule& handle, char const* image, int device, bool is_library) {
  bool const is_cubin = std::strncmp(image, ELFMAG, SELFMAG) == 0;
  if (!is_cubin && !std::strstr(image, ".version")) give(CUDA_ERROR_INVALID_IMAGE);
  auto code = parsed(is_cubin ? ptx_of_cubin(image) : image, device);
  // Machine code runs within its major version; PTX runs on any later device.
  if (code->architecture > architecture() ||
      (is_cubin && code->architecture / 10 != architecture() / 10))
    give(CUDA_ERROR_NO_BINARY_FOR_GPU);
  // CUDA 12 reads ISA 8, and CUDA 13 reads ISA 9.
  if (code->version / 10 + 4 > driver_version() / 1000) give(CUDA_ERROR_UNSUPPORTED_PTX_VERSION);

  static std::uintptr_t next = 0;
  handle = CUmodule{next += handle_step};
  modules()[handle].is_library = is_library;
  modules()[handle].by_device[device] = std::move(code);
  ++model::counts().modules;
}

loaded_module& module_of(CUmodule handle) {
  auto const found = modules().find(handle);
  if (found == modules().end()) misuse(CUDA_ERROR_INVALID_HANDLE, "the module is not loaded");
  return found->second;
}

ptx::program const& any_copy(CUmodule handle) {
  return *module_of(handle).by_device.begin()->second;
}

ptx::program const& copy_for(CUmodule handle, int device) {
  loaded_module& loaded = module_of(handle);
  if (!loaded.by_device.contains(device)) {
    if (!loaded.is_library) misuse(CUDA_ERROR_INVALID_HANDLE, "the module is of another context");
    auto code = parsed(any_copy(handle).text, device);
    loaded.by_device[device] = std::move(code);
  }
  return *loaded.by_device[device];
}

void unload(CUmodule handle) {
  std::vector<int> devices;
  for (auto const& [device, code] : module_of(handle).by_device) devices.push_back(device);
  for (int const device : devices) model::drain(device);
  modules().erase(handle);
  --model::counts().modules;
}

CUfunction kernel_named(CUmodule handle, std::string_view name) {
  auto const& all = any_copy(handle).functions;
  auto const found = std::ranges::find(all, name, &ptx::function::name);
  if (found == all.end() || !found->is_kernel) give(CUDA_ERROR_NOT_FOUND);
  return CUfunction{static_cast<std::uintptr_t>(handle) + (found - all.begin())};
}

}  // namespace

kernel_ref cuda_stand_in::kernel_of(CUfunction function, int device) {
  auto const number = static_cast<std::uintptr_t>(function);
  std::size_t const index = number % handle_step;
  ptx::program const& code = copy_for(CUmodule{number - index}, device);
  if (index >= code.functions.size()) misuse(CUDA_ERROR_INVALID_HANDLE, "this is no function");
  return {code, code.functions[index]};
}

CUresult cuModuleLoadData(CUmodule* module, void const* image) {
  return entry(__func__, needs::context, [&] {
    load(required(module), &required(static_cast<char const*>(image)), current_device(), false);
  });
}

CUresult cuModuleLoadDataEx(CUmodule* module, void const* image, unsigned, int*, void**) {
  return entry(__func__, needs::context, [&] {
    load(required(module), &required(static_cast<char const*>(image)), current_device(), false);
  });
}

CUresult cuModuleUnload(CUmodule module) {
  return entry(__func__, needs::context_to_release, [&] {
    copy_for(module, current_device());
    unload(module);
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, char const* name) {
  return entry(__func__, needs::context,
               [&] { required(function) = kernel_named(module, &required(name)); });
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr* address, std::size_t* size, CUmodule module,
                              char const* name) {
  return entry(__func__, needs::context, [&] {
    auto const& variables = copy_for(module, current_device()).variables;
    auto const found = variables.find(&required(name));
    if (found == variables.end()) give(CUDA_ERROR_NOT_FOUND);
    if (address) *address = found->second.offset;
    if (size) *size = found->second.size;
  });
}

CUresult cuLibraryLoadData(CUmodule* library, void const* image, int*, void**, unsigned, int*,
                           void**, unsigned) {
  return entry(__func__, needs::init, [&] {
    load(required(library), &required(static_cast<char const*>(image)), 0, true);
  });
}

CUresult cuLibraryUnload(CUmodule library) {
  return entry(__func__, needs::init, [&] { unload(library); });
}

CUresult cuLibraryGetKernel(CUfunction* kernel, CUmodule library, char const* name) {
  return entry(__func__, needs::init,
               [&] { required(kernel) = kernel_named(library, &required(name)); });
}

CUresult cuKernelGetFunction(CUfunction* function, CUfunction kernel) {
  return entry(__func__, needs::context, [&] {
    kernel_of(kernel, current_device());
    required(function) = kernel;
  });
}

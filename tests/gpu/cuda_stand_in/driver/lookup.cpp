// Finding the driver's functions by name and version, and the names of its errors.
#include <dlfcn.h>

#include "cuda_stand_in/driver/entry.hpp"

using namespace cuda_stand_in;

namespace {

/// The versions of CUDA in which a name means its `_v2` symbol, where that is not since 3.2.
int second_version_since(std::string_view name) {
  static constexpr std::pair<std::string_view, int> later[] = {
      {"cuCtxPopCurrent", 4000},    {"cuCtxPushCurrent", 4000},
      {"cuEventDestroy", 4000},     {"cuStreamDestroy", 4000},
      {"cuGetProcAddress", 12000},  {"cuDevicePrimaryCtxRelease", 11000},
      {"cuEventElapsedTime", 12080}};
  for (auto const& [known, version] : later)
    if (known == name) return version;
  return 3020;
}

/// Whether the name has come to mean a function with other parameters than the one that is here.
bool is_superseded(std::string_view name, int version) {
  return (version >= 13000 && (name == "cuCtxGetDevice" || name == "cuCtxSynchronize"));
}

void* own_symbol(std::string const& name) {
  static void* const self = [] {
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(&second_version_since), &library);
    return dlopen(library.dli_fname, RTLD_NOW | RTLD_NOLOAD);
  }();
  return dlsym(self, name.c_str());
}

void* find_function(std::string const& name, int version) {
  if (!name.starts_with("cu") || name.find('_') != std::string::npos) return nullptr;
  if (is_superseded(name, version)) return nullptr;
  void* const second = version >= second_version_since(name) ? own_symbol(name + "_v2") : nullptr;
  return second ? second : own_symbol(name);
}

struct result_text {
  int code;
  char const* name;
  char const* description;
};

CUresult describe(CUresult code, char const* result_text::* part, char const** text) {
  static constexpr result_text all[] = {
#define STAND_IN_ROW(name, value, description) {value, #name, description},
      STAND_IN_CUDA_RESULTS(STAND_IN_ROW)
#undef STAND_IN_ROW
  };
  if (!text) return CUDA_ERROR_INVALID_VALUE;
  *text = nullptr;
  for (result_text const& known : all)
    if (known.code == code) *text = known.*part;
  return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

}  // namespace

CUresult cuGetErrorName(CUresult code, char const** name) {
  return describe(code, &result_text::name, name);
}

CUresult cuGetErrorString(CUresult code, char const** description) {
  return describe(code, &result_text::description, description);
}

// NVRTC opens the driver itself, and crashes if this is missing.
CUresult cuGetExportTable(void const** table, void const*) {
  if (table) *table = nullptr;
  return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuGetProcAddress_v2(char const* name, void** found, int version, std::uint64_t flags,
                             int* outcome) {
  return entry(__func__, needs::nothing, [&] {
    if (flags > 1) misuse(CUDA_ERROR_NOT_SUPPORTED, "the stand-in has no `_ptsz` functions");
    if (version > driver_version()) give(CUDA_ERROR_INVALID_VALUE);
    required(found) = find_function(&required(name), version);
    if (outcome) *outcome = *found ? 0 : 1;
  });
}

CUresult cuGetProcAddress(char const* name, void** found, int version, std::uint64_t flags) {
  CUresult const result = cuGetProcAddress_v2(name, found, version, flags, nullptr);
  return result == CUDA_SUCCESS && !*found ? CUDA_ERROR_NOT_FOUND : result;
}

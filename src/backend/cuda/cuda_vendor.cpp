// NVIDIA's GPUs: the driver API on the primary context, which PyTorch, CuPy and the CUDA runtime
// share, and cubins from NVRTC, as an older driver refuses newer PTX.
#include "backend/gpu/vendor.hpp"

#include "backend/cuda/cuda_calls.hpp"
#include "backend/gpu/shared_library.hpp"
#include "types/fail.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <memory>
#include <utility>

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define JITFORM_MEMBER(name, symbol, parameters) int(*name) parameters = nullptr;
#define JITFORM_BIND(name, symbol, ...) library.bind(name, #symbol);

namespace jitform::cuda {
namespace {

class cuda_driver final : public gpu::driver {
 public:
  cuda_driver() {
    gpu::shared_library const library{{"libcuda.so.1"}, "NVIDIA's driver is not installed"};
    JITFORM_DRIVER_CALLS(JITFORM_BIND)
    JITFORM_CUDA_CALLS(JITFORM_BIND)
  }

  std::string status_text(int status) const override {
    char const* name = nullptr;
    char const* text = nullptr;
    if (error_name(status, &name) != 0 || error_string(status, &text) != 0)
      return fmt::format("CUDA error {}", status);
    return fmt::format("{} ({})", text, name);
  }

  gpu::device_facts facts_of(int index) const override {
    int const device = handle_of(index);
    auto const attribute = [&](int which) {
      int value = 0;
      check(device_attribute(&value, which, device), asking);
      return value;
    };
    std::array<char, 256> name{};
    std::size_t memory = 0;
    check(device_name(name.data(), name.size() - 1, device), asking);
    check(device_memory(&memory, device), asking);
    return {.name = name.data(),
            .architecture =
                fmt::format("sm_{}", 10 * attribute(attribute_major) + attribute(attribute_minor)),
            .processors = attribute(attribute_processors),
            .memory_bytes = memory};
  }

  // A cubin runs on any driver of its compiler's major release, or a later one. It carries its PTX,
  // whose version 8 is CUDA 12's.
  void check_can_load(std::span<std::byte const> code) const override {
    std::string_view const bytes{reinterpret_cast<char const*>(code.data()), code.size()};
    constexpr std::string_view mark = ".version ";
    int needed = 0;
    for (auto at = bytes.find(mark); at != std::string_view::npos; at = bytes.find(mark, at + 1)) {
      if (bytes.substr(at, 32).find(".target sm_") != std::string_view::npos)
        needed = std::max(needed, gpu::release_in(bytes.substr(at, 16))[0] + 4);
    }
    int version = 0;
    check(driver_version(&version), "asking for the driver's version");
    if (version / 1000 >= needed) return;
    fail(error_code::device,
         "NVIDIA's driver is too old: it is for CUDA {0}.{1}, and the code is from NVRTC {2}. "
         "Install a driver for CUDA {2}{3}, or set JITFORM_NVRTC to an NVRTC {0}",
         version / 1000, version % 1000 / 10, needed, needed == 13 ? " (580 or later)" : "");
  }

  void* context_of(int index) const override {
    void* context = nullptr;
    check(retain_context(&context, handle_of(index)), "making a CUDA context");
    return context;
  }

  int enter(int /*index*/, void* context, int& /*previous*/) const noexcept override {
    return push_context(context);
  }

  void leave(int /*previous*/) const noexcept override {
    void* context = nullptr;
    pop_context(&context);
  }

  JITFORM_CUDA_CALLS(JITFORM_MEMBER)

 private:
  static constexpr std::string_view asking = "asking CUDA about a device";

  int handle_of(int index) const {
    int device = 0;
    check(get_device(&device, index), asking);
    return device;
  }
};

// Earlier ones cannot read the runtime's C++20.
constexpr gpu::release oldest_compiler{12, 3};

// A library that the host has loaded, or null.
std::unique_ptr<void, int (*)(void*)> if_loaded(std::string const& name) {
  return {dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD), dlclose};
}

// The major releases of CUDA to look for, the best for the driver first. This starts no driver.
std::array<int, 2> majors() {
  int version = 0;
  if (auto const driver = if_loaded("libcuda.so.1")) {
    if (void* const ask = dlsym(driver.get(), "cuDriverGetVersion"))
      reinterpret_cast<int (*)(int*)>(ask)(&version);
  }
  return version / 1000 == 12 ? std::array{12, 13} : std::array{13, 12};
}

std::vector<std::string> in_toolkit(std::string_view library) {
  std::vector<std::string> all;
  for (int const major : majors()) {
    std::ranges::move(gpu::library_candidates({fmt::format("{}.{}", library, major)}, "CUDA_HOME",
                                              "/usr/local/cuda", "lib64"),
                      std::back_inserter(all));
  }
  return all;
}

// PyTorch and CuPy bring theirs in folders of their own. So one that the host has loaded comes
// first, if it will do; and otherwise last, so that an error can say what is wrong with it.
std::vector<std::string> compiler_libraries() {
  std::vector<std::string> all = in_toolkit("libnvrtc.so");
  std::array const wanted = majors();
  for (int const major : wanted) {
    auto const library = if_loaded(fmt::format("libnvrtc.so.{}", major));
    link_map* file = nullptr;
    if (!library || dlinfo(library.get(), RTLD_DI_LINKMAP, static_cast<void*>(&file)) != 0)
      continue;
    gpu::release found{};
    if (void* const ask = dlsym(library.get(), "nvrtcVersion"))
      reinterpret_cast<int (*)(int*, int*)>(ask)(found.data(), &found[1]);
    if (found >= oldest_compiler && major <= wanted.front()) return {file->l_name};
    all.emplace_back(file->l_name);
  }
  return all;
}

bool is_architecture(std::string_view text) {
  return text.starts_with("sm_") && (text.size() == 5 || text.size() == 6) &&
         text.find_first_not_of("0123456789", 3) == std::string_view::npos;
}

// A cubin runs on later devices of the same major version.
std::vector<std::string> runs_code_for(std::string const& architecture) {
  std::vector names{architecture};
  for (std::string older = architecture; older.back() > '0'; names.push_back(older)) --older.back();
  return names;
}

// Line information lets profilers show the source. A row's bits may not depend on the compiler's
// choice to fuse a multiplication and an addition.
std::vector<std::string> compile_options(std::string const& architecture) {
  return {"-arch=" + architecture, "-std=c++20", "-default-device",    "--device-int128",
          "--fmad=false",          "-lineinfo",  "--disable-warnings", "--no-source-include"};
}

}  // namespace
}  // namespace jitform::cuda

jitform::gpu::vendor const& jitform::gpu::cuda_vendor() {
  static constexpr vendor only{.kind = device_kind::cuda,
                               .name = "cuda",
                               .runtime_folder = "gpu/cuda",
                               .example_architecture = "sm_90",
                               .tool = compiler::toolchain::nvrtc,
                               .compiler_variable = "JITFORM_NVRTC",
                               .compiler_is_missing =
                                   "NVRTC, the CUDA compiler, was not found. Install the CUDA "
                                   "toolkit, or set JITFORM_NVRTC to the path of libnvrtc.so",
                               .oldest_compiler = cuda::oldest_compiler,
                               .gemm = cublas_lt,
                               .open_driver = []() -> std::unique_ptr<driver> {
                                 return std::make_unique<cuda::cuda_driver>();
                               },
                               .is_architecture = cuda::is_architecture,
                               .runs_code_for = cuda::runs_code_for,
                               .compile_options = cuda::compile_options,
                               .compiler_libraries = cuda::compiler_libraries,
                               .gemm_libraries = [] { return cuda::in_toolkit("libcublasLt.so"); }};
  return only;
}

// NVIDIA's GPUs: the driver API on the primary context, which PyTorch, CuPy and the CUDA runtime
// share, and cubins from NVRTC, as an older driver refuses newer PTX.
#include "backend/gpu/vendor.hpp"

#include "backend/cuda/cuda_calls.hpp"
#include "backend/gpu/shared_library.hpp"
#include "threads/exit_guard.hpp"
#include "threads/fork_guard.hpp"
#include "threads/large_stack.hpp"
#include "types/fail.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>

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

struct nvrtc {
  JITFORM_NVRTC_CALLS(JITFORM_MEMBER)
  int major_version = 0;
  int minor_version = 0;

  explicit nvrtc(std::string const& path) {
    gpu::shared_library const library{
        path.empty() ? gpu::library_candidates({"libnvrtc.so.13", "libnvrtc.so.12"}, "CUDA_HOME",
                                               "/usr/local/cuda", "lib64")
                     : std::vector{path},
        "NVRTC, the CUDA compiler, was not found. Install the CUDA toolkit, or set JITFORM_NVRTC "
        "to "
        "the path of libnvrtc.so"};
    JITFORM_NVRTC_CALLS(JITFORM_BIND)
    version(&major_version, &minor_version);
    // NVRTC opens its other half by bare name, which fails outside the loader's search path.
    if (Dl_info file{}; dladdr(reinterpret_cast<void*>(version), &file) != 0) {
      std::string_view const own = file.dli_fname;
      std::string const other =
          fmt::format("{}libnvrtc-builtins.so.{}.{}", own.substr(0, own.rfind('/') + 1),
                      major_version, minor_version);
      dlopen(other.c_str(), RTLD_NOW | RTLD_LOCAL);
    }
  }
};

gpu::compile_result compile_with(nvrtc const& calls, gpu::compile_request const& request) {
  std::vector<char const*> names;
  std::vector<char const*> texts;
  for (auto const& [name, text] : request.headers) {
    names.push_back(name.c_str());
    texts.push_back(text.c_str());
  }
  std::vector<char const*> options;
  options.reserve(request.options.size() + 1);
  for (std::string const& option : request.options) options.push_back(option.c_str());
  // It leaves out declarations that no kernel uses, and changes no code.
  if (std::pair{calls.major_version, calls.minor_version} >= std::pair{12, 4})
    options.push_back("--minimal");

  void* program = nullptr;
  int status = calls.create(&program, request.source.c_str(), "kernel.cu",
                            static_cast<int>(names.size()), texts.data(), names.data());
  if (status != 0) return {.log = fmt::format("NVRTC refuses the source, with error {}", status)};
  std::unique_ptr<void*, int (*)(void**)> const held{&program, calls.destroy};
  status = calls.compile(program, static_cast<int>(options.size()), options.data());

  gpu::compile_result result;
  std::size_t size = 0;
  if (status == 0 && calls.code_size(program, &size) == 0) {
    result.code.resize(size);
    if (calls.get_code(program, reinterpret_cast<char*>(result.code.data())) != 0)
      result.code.clear();
  } else if (calls.log_size(program, &size) == 0) {
    result.log.resize(size);
    calls.get_log(program, result.log.data());
  }
  return result;
}

gpu::compile_result compile(std::string const& path, gpu::compile_request const& request) {
  gpu::compile_result result;
  fork_guard const guard;
  on_large_stack([&] {
    exit_guard const compiling;
    result = compile_with(nvrtc{path}, request);
  });
  return result;
}

std::string compiler_version(std::string const& path) {
  nvrtc const calls{path};
  return fmt::format("NVRTC {}.{}", calls.major_version, calls.minor_version);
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
                               .compiler_variable = "JITFORM_NVRTC",
                               .open_driver = []() -> std::unique_ptr<driver> {
                                 return std::make_unique<cuda::cuda_driver>();
                               },
                               .is_architecture = cuda::is_architecture,
                               .runs_code_for = cuda::runs_code_for,
                               .compile_options = cuda::compile_options,
                               .compiler_version = cuda::compiler_version,
                               .compile = cuda::compile};
  return only;
}

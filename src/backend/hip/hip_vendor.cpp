// AMD's GPUs: HIP's runtime, from ROCm 6.3 on, and code objects from hiprtc.
#include "backend/gpu/vendor.hpp"

#include "backend/gpu/shared_library.hpp"
#include "backend/hip/hip_calls.hpp"
#include "types/fail.hpp"

#include <cstring>

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define JITFORM_MEMBER(name, symbol, parameters) int(*name) parameters = nullptr;
#define JITFORM_BIND(name, symbol, parameters) library.bind(name, #symbol);
#define JITFORM_BIND_TWIN(name, cuda, symbol, parameters) library.bind(name, #symbol);

namespace jitform::hip {
namespace {

std::vector<std::string> in_rocm(std::string const& library) {
  return gpu::library_candidates({library + ".7", library + ".6", library}, "ROCM_PATH",
                                 "/opt/rocm", "lib");
}

class hip_driver final : public gpu::driver {
 public:
  hip_driver() {
    gpu::shared_library const library{in_rocm("libamdhip64.so"),
                                      "AMD's HIP runtime, a part of ROCm, is not installed"};
    JITFORM_DRIVER_CALLS(JITFORM_BIND_TWIN)
    JITFORM_HIP_CALLS(JITFORM_BIND)
    library.bind(error_name_, "hipGetErrorName");
    library.bind(error_string_, "hipGetErrorString");
  }

  std::string status_text(int status) const override {
    return fmt::format("{} ({})", error_string_(status), error_name_(status));
  }

  gpu::device_facts facts_of(int index) const override {
    device_properties found{};
    check(get_properties(&found, index), "asking HIP about a device");
    return {.name = found.name,
            .architecture = found.architecture,
            .processors = found.processors,
            .memory_bytes = found.memory_bytes};
  }

  void* context_of(int /*index*/) const override { return nullptr; }

  int enter(int index, void* /*context*/, int& previous) const noexcept override {
    if (int const status = get_device(&previous); status != 0) return status;
    if (previous != index) return set_device(index);
    previous = unchanged;
    return 0;
  }

  void leave(int previous) const noexcept override {
    if (previous != unchanged) set_device(previous);
  }

  JITFORM_HIP_CALLS(JITFORM_MEMBER)

 private:
  static constexpr int unchanged = -1;

  char const* (*error_name_)(int) = nullptr;
  char const* (*error_string_)(int) = nullptr;
};

// A processor, and then features like `:xnack-`.
bool is_architecture(std::string_view text) {
  return text.starts_with("gfx") && text.size() > 3 &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789:+-") ==
             std::string_view::npos;
}

// Code that leaves a feature unsaid runs with it on or off.
std::vector<std::string> runs_code_for(std::string const& architecture) {
  std::size_t const first = architecture.find(':');
  if (first == std::string::npos) return {architecture};
  std::string const processor = architecture.substr(0, first);
  std::size_t const last = architecture.rfind(':');
  if (last == first) return {architecture, processor};
  return {architecture, architecture.substr(0, last), processor + architecture.substr(last),
          processor};
}

// A row's bits may not depend on the compiler's choice to fuse a multiplication and an addition.
std::vector<std::string> compile_options(std::string const& architecture) {
  return {"--offload-arch=" + architecture,
          "--hiprtc-no-builtin-header",
          "-std=c++20",
          "-O3",
          "-ffp-contract=off",
          "-Wno-everything",
          "-Werror=return-type",
          "-Werror=return-stack-address",
          "-Werror=division-by-zero"};
}

}  // namespace
}  // namespace jitform::hip

jitform::gpu::vendor const& jitform::gpu::hip_vendor() {
  static constexpr vendor only{.kind = device_kind::hip,
                               .name = "hip",
                               .runtime_folder = "gpu/hip",
                               .example_architecture = "gfx942",
                               .tool = compiler::toolchain::hiprtc,
                               .compiler_variable = "JITFORM_HIPRTC",
                               .compiler_is_missing =
                                   "hiprtc, the HIP compiler, was not found. Install ROCm, or set "
                                   "JITFORM_HIPRTC to the path of libhiprtc.so",
                               .oldest_compiler = {6, 3},  // For --hiprtc-no-builtin-header.
                               .gemm = hipblas_lt,
                               .open_driver = []() -> std::unique_ptr<driver> {
                                 return std::make_unique<hip::hip_driver>();
                               },
                               .is_architecture = hip::is_architecture,
                               .runs_code_for = hip::runs_code_for,
                               .compile_options = hip::compile_options,
                               .compiler_libraries = [] { return hip::in_rocm("libhiprtc.so"); },
                               .gemm_libraries =
                                   [] {
                                     return library_candidates(
                                         {"libhipblaslt.so.1", "libhipblaslt.so.0"}, "ROCM_PATH",
                                         "/opt/rocm", "lib");
                                   }};
  return only;
}

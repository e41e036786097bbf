// All that the library needs to know about one kind of GPU. cuda/ and hip/ each fill in one of
// these, and everything else is written once.
#pragma once

#include <jitform/device.hpp>
#include <jitform/options.hpp>

#include "backend/gpu/driver_calls.hpp"
#include "backend/gpu/gemm_calls.hpp"
#include "compiler/protocol/messages.hpp"

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace jitform::gpu {

/// The numbers in a text like "NVRTC 13.0.88". Those that it lacks are 0.
using release = std::array<int, 3>;
release release_in(std::string_view text) noexcept;

struct device_facts {
  std::string name;
  std::string architecture;  ///< "sm_90", "gfx90a:sramecc+:xnack-".
  int processors = 0;
  std::size_t memory_bytes = 0;
};

/// An open driver. Its functions that do not return a status throw a `device` error.
class driver : public driver_calls {
 public:
  virtual ~driver() = default;

  virtual std::string status_text(int status) const = 0;
  virtual device_facts facts_of(int index) const = 0;
  /// A `device` error if the code is from a compiler that needs a newer driver.
  virtual void check_can_load(std::span<std::byte const> /*code*/) const {}
  /// What `enter` takes. It is held until the process ends.
  virtual void* context_of(int index) const = 0;
  /// Makes a device current for this thread, and notes what `leave` needs to undo that.
  virtual int enter(int index, void* context, int& previous) const noexcept = 0;
  virtual void leave(int previous) const noexcept = 0;

  /// Unless `status` is 0, throws "`doing` failed: ...": `limit` if memory ran out, else `device`.
  void check(int status, std::string_view doing) const;
};

struct vendor {
  device_kind kind;
  std::string_view name;  ///< As targets spell it.
  std::string_view runtime_folder;
  std::string_view example_architecture;
  compiler::toolchain tool;
  char const* compiler_variable;
  std::string_view compiler_is_missing;  ///< The message, with what to do about it.
  release oldest_compiler;
  gemm_dialect gemm;

  /// A `device` error that says what is missing, if the driver is.
  std::unique_ptr<driver> (*open_driver)();
  /// Whether the text has the form of an architecture. Only the compiler knows if it is one.
  bool (*is_architecture)(std::string_view text);
  /// The architectures whose code runs on that one: itself, then the more generic.
  std::vector<std::string> (*runs_code_for)(std::string const& architecture);
  std::vector<std::string> (*compile_options)(std::string const& architecture);
  /// Where to look for the compiler, unless the user has said.
  std::vector<std::string> (*compiler_libraries)();
  std::vector<std::string> (*gemm_libraries)();
};

vendor const& cuda_vendor();
vendor const& hip_vendor();
/// A `spec` error for the CPU.
vendor const& vendor_of(device_kind kind);

/// The one that `set_gpu_compiler` or the environment chose, or else where to look.
std::vector<std::string> compiler_libraries(vendor const& maker);
/// As `ask_compiler`, of the first of those. A `device` error if it is missing.
compiler::reply ask(vendor const& maker, compiler::request wanted, limits const& bounds);
/// Its name and release. A `device` error if it is missing or too old.
std::string compiler_version(vendor const& maker);

}  // namespace jitform::gpu

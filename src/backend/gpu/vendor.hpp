// All that the library needs to know about one kind of GPU. cuda/ and hip/ each fill in one of
// these, and everything else is written once.
#pragma once

#include <jitform/device.hpp>

#include "backend/gpu/driver_calls.hpp"

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace jitform::gpu {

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
  /// What `enter` takes. It is held until the process ends.
  virtual void* context_of(int index) const = 0;
  /// Makes a device current for this thread, and notes what `leave` needs to undo that.
  virtual int enter(int index, void* context, int& previous) const noexcept = 0;
  virtual void leave(int previous) const noexcept = 0;

  /// Unless `status` is 0, throws "`doing` failed: ...": `limit` if memory ran out, else `device`.
  void check(int status, std::string_view doing) const;
};

struct compile_request {
  std::string source;
  std::vector<std::pair<std::string, std::string>> headers;  ///< By the name that includes them.
  std::vector<std::string> options;
};

struct compile_result {
  std::vector<std::byte> code;  ///< Empty if it does not compile.
  std::string log;
};

struct vendor {
  device_kind kind;
  std::string_view name;  ///< As targets spell it.
  std::string_view runtime_folder;
  std::string_view example_architecture;
  char const* compiler_variable;

  /// A `device` error that says what is missing, if the driver is.
  std::unique_ptr<driver> (*open_driver)();
  /// Whether the text has the form of an architecture. Only the compiler knows if it is one.
  bool (*is_architecture)(std::string_view text);
  /// The architectures whose code runs on that one: itself, then the more generic.
  std::vector<std::string> (*runs_code_for)(std::string const& architecture);
  std::vector<std::string> (*compile_options)(std::string const& architecture);
  /// These two take the compiler's path, or nothing to search for it. If it is missing, that is a
  /// `device` error.
  std::string (*compiler_version)(std::string const& path);
  compile_result (*compile)(std::string const& path, compile_request const& request);
};

vendor const& cuda_vendor();
vendor const& hip_vendor();
/// A `spec` error for the CPU.
vendor const& vendor_of(device_kind kind);
/// What `set_gpu_compiler` or the environment chose, or empty.
std::string compiler_path(vendor const& maker);

}  // namespace jitform::gpu

// The bitcode of one code object, checked, rewritten and compiled for this CPU.
// Only the files behind this header use LLVM, and only its C interface, which is cheap to include.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace jitform::hip_stand_in {

/// The code does something that the stand-in cannot run faithfully.
struct unsupported_code : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct kernel {
  struct parameter {
    std::size_t offset, size;
  };

  std::string name;
  std::vector<parameter> parameters;
  std::size_t argument_bytes = 0;
  unsigned max_threads = 1024;
  unsigned wave_size = 64;
  void (*run_thread)(std::byte const* arguments) = nullptr;
};

/// A variable or table of the module. It lives in host memory, where only kernels see it.
struct variable {
  std::uintptr_t address = 0;
  std::size_t size = 0;
  bool writable = false;
};

struct host_code {
  std::vector<kernel> kernels;
  std::vector<variable> variables;
  std::vector<std::size_t> shared_sizes;
  std::shared_ptr<void> machine_code;
};

/// Throws `unsupported_code`.
host_code compile_for_host(std::string_view bitcode);

}  // namespace jitform::hip_stand_in

// A back end turns kernel source into bytes, and bytes into something to launch. It knows nothing
// of graphs, columns or the cache.
#pragma once

#include <jitform/options.hpp>

#include "runtime/abi.hpp"

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace jitform {

/// Kernels in memory. They stay callable for as long as this lives.
class loaded_code {
 public:
  virtual ~loaded_code() = default;
  /// `launch_0`, `launch_1` and so on, if the host can call them.
  virtual std::span<rt::kernel const> kernels() const noexcept = 0;
};

/// Files that the source may include besides the runtime's: UDFs and their headers, by name.
using header_map = std::map<std::string, std::string>;

/// As `program_options::host_functions`.
using symbol_map = std::map<std::string, void const*>;

/// One compiler for one target. Any number of threads may use it.
class backend {
 public:
  virtual ~backend() = default;

  /// As `program_options::target` spells it.
  virtual std::string_view target() const noexcept = 0;
  /// The folder of runtime/ that has this kind of machine's `target.hpp` and `loop.hpp`.
  virtual std::string_view runtime_folder() const noexcept = 0;
  /// All that shapes the code but the source, as named parts of a cache key.
  virtual std::vector<std::pair<std::string_view, std::string>> identity() const = 0;
  /// The compiler, where `identity` leaves it out. It is recorded with the code.
  virtual std::string unkeyed_compiler() const { return {}; }
  /// Whether this machine has a later release than the one so recorded, which may mend its faults.
  virtual bool has_newer_compiler(std::string_view /*recorded*/) const { return false; }

  /// Waits for the compiler process. The errors are `compile`, with the compiler's own words if the
  /// source is wrong; `limit`; and `cancelled`, once `current_stop()` is met.
  virtual std::vector<std::byte> compile(std::string_view source, header_map const& headers,
                                         limits const& bounds) const = 0;
  /// A `device` error if this machine cannot run such code.
  virtual void check_can_run() const = 0;
  virtual std::unique_ptr<loaded_code> load(std::span<std::byte const> code,
                                            std::size_t kernels) const = 0;
  /// The same for code that may call these too. Only a CPU's can.
  virtual std::unique_ptr<loaded_code> load_calling(std::span<std::byte const> code,
                                                    std::size_t kernels,
                                                    symbol_map const& /*functions*/) const {
    return load(code, kernels);
  }
};

/// The back end of a target, then those whose cached code would also do here, best first. An
/// `unsupported` error if there is no such target. `device` says which GPU is to load the code.
std::vector<backend const*> backends_for(std::string_view target, int device = 0);

/// What `compile` gave, as assembly. It needs the compiler process, and runs none of the code.
std::string disassemble(std::string_view target, std::span<std::byte const> code);

}  // namespace jitform

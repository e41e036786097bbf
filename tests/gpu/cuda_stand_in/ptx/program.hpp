// A PTX module, parsed once into instructions that name a handler and rows of registers.
// A row holds one value for each lane of a warp, so that each dispatch serves 32 threads.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "cuda_stand_in/ptx/float_format.hpp"

namespace ptx {

/// A register's value. Bits above its type's width are arbitrary: each reader extends it.
using word = std::uint64_t;
using lane_mask = std::uint32_t;
inline constexpr int warp_size = 32;
using row = std::array<word, warp_size>;

/// A register's row or, with `constant_row` set, a row of the program's constants.
using row_id = std::uint32_t;
inline constexpr row_id constant_row = row_id{1} << 31;

/// Row 0 takes results that nothing reads. The special registers follow it.
inline constexpr row_id sink_row = 0;
inline constexpr std::string_view special_registers[] = {
    "%tid.x",       "%tid.y",       "%tid.z",       "%ntid.x",      "%ntid.y",
    "%ntid.z",      "%ctaid.x",     "%ctaid.y",     "%ctaid.z",     "%nctaid.x",
    "%nctaid.y",    "%nctaid.z",    "%laneid",      "%warpid",      "%lanemask_eq",
    "%lanemask_lt", "%lanemask_le", "%lanemask_gt", "%lanemask_ge", "%dynamic_smem_size"};

/// Each state space has addresses of its own, so every address is also a generic one.
/// The windows fit in 31 bits, as addresses of shared memory must.
enum class space : std::uint8_t { generic, global, shared, local, param };
inline constexpr word window_size = 0x0100'0000;
inline constexpr word shared_window = 0x7000'0000;
inline constexpr word dynamic_shared_offset = window_size / 2;
inline constexpr word local_window = shared_window + window_size;
inline constexpr word param_window = local_window + window_size;
inline constexpr word function_window = param_window + window_size;

enum class kind : std::uint8_t { unsigned_integer, signed_integer, floating };

struct scalar_type {
  kind what = kind::unsigned_integer;
  std::uint8_t bits = 64;  ///< Of one element. A predicate has 1.
  format encoding = format::f64;
  bool pair = false;  ///< Two elements in one register, as in `.f16x2`.

  bool is_signed() const { return what == kind::signed_integer; }
  bool is_float() const { return what == kind::floating; }
  word truncate(word value) const { return value << (64 - bits) >> (64 - bits); }
  word extend(word value) const {
    return is_signed() ? static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits)
                       : truncate(value);
  }
};

class warp;
struct instruction;
using handler = void (*)(warp&, instruction const&, lane_mask);

/// What the scheduler must do about an instruction.
enum class flow : std::uint8_t {
  next,
  branch,
  switch_,
  call,
  return_,
  exit,
  warp_sync,
  block_sync
};

struct instruction {
  handler run = nullptr;
  flow control = flow::next;
  bool guard_negated = false;
  bool operand_negated = false;  ///< The last operand is `!p`.
  bool flush = false;            ///< `.ftz`
  bool saturate = false;
  rounding round = rounding::nearest_even;
  space where = space::generic;
  std::uint8_t variant = 0;  ///< Means what the handler makes of it.
  std::uint8_t count = 1;    ///< Elements of a vector.
  scalar_type type;
  scalar_type from;
  row_id guard = sink_row;
  row_id members = sink_row;     ///< The mask of a `warp_sync`.
  std::array<row_id, 9> rows{};  ///< Results first.
  std::uint32_t target = 0;      ///< An index of code, of a jump table or of a call site.
  std::uint32_t line = 0;
  word offset = 0;
};

struct slot {
  std::size_t offset = 0;
  std::size_t size = 0;
};

struct function {
  std::string name;
  bool is_kernel = false;
  bool defined = false;
  std::uint32_t entry = 0;
  /// Its registers are [frame_row, end_row). The first holds the address of its local frame.
  row_id frame_row = 0;
  row_id end_row = 0;
  std::size_t frame_size = 0;
  std::vector<slot> parameters;  ///< In the parameter window for a kernel, else in the frame.
  slot result;
  std::size_t max_threads = 1024;

  std::size_t parameter_bytes() const {
    return parameters.empty() ? 0 : parameters.back().offset + parameters.back().size;
  }
};

struct call_site {
  std::vector<slot> arguments;  ///< In the caller's frame.
  slot result;
};

/// Owns the device memory of its variables.
struct program {
  program() = default;
  program(program const&) = delete;
  program& operator=(program const&) = delete;
  ~program();

  std::string text;
  int version = 0;       ///< 90 for ISA 9.0.
  int architecture = 0;  ///< 90 for sm_90.
  std::vector<instruction> code;
  std::vector<row> constants;
  std::vector<function> functions;
  std::vector<call_site> calls;
  std::vector<std::vector<std::uint32_t>> jump_tables;
  std::map<std::string, slot, std::less<>> variables;  ///< `offset` is the device address.
  std::vector<word> allocations;
  std::vector<slot> shared_variables;
  row_id row_count = 1 + std::size(special_registers);
};

struct syntax_error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Fills an empty program, with its variables on `device`. Whatever the interpreter could not run
/// exactly is a `syntax_error` that names it.
void parse(program& into, std::string text, int device);

struct launch_shape {
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  std::size_t dynamic_shared;
};

}  // namespace ptx

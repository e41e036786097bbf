// The options for building, running and explaining a program.
#pragma once

#include <jitform/column.hpp>

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

namespace jitform {

class interceptor;

/// Bounds on what a program may ask for. Passing one is a `limit` error that names it.
struct limits {
  std::int64_t nesting = 1'000;        ///< Of SQL text. Flat AND, OR, CASE and IN add none.
  std::int64_t nodes = 100'000;        ///< In the graph: operations and distinct constants.
  std::int64_t columns = 2'000;        ///< Inputs in use, and outputs.
  std::int64_t text_bytes = 1 << 20;   ///< Of SQL text. Constants may expand to 64 times this.
  std::int64_t saved_bytes = 1 << 26;  ///< Of a saved program.
  /// That one run may allocate, and one build for constant cells. By default it is 1 GiB, and 16
  /// times the size of the arguments besides.
  std::optional<std::int64_t> run_bytes;
  /// The compiler process is ended when one compile passes either of these.
  double compile_seconds = 120;
  std::int64_t compile_bytes = std::int64_t{4} << 30;
  friend bool operator==(limits const&, limits const&) = default;
};

/// What a program with a `where` returns.
enum class filter_result : std::uint8_t {
  rows,     ///< The outputs, for the rows that are kept.
  indices,  ///< The same, led by `row_index`: each kept row's place in the batch, as an int64.
  mask,     ///< Only `mask`: whether each row of the batch is kept. There is no select list.
};

/// How a composite operation, such as `scaled_dot`, becomes code.
enum class lowering : std::uint8_t {
  native,    ///< By a kernel of its own, where one fits.
  fallback,  ///< As the primitives that define it.
  /// As `native`, but a GPU has its vendor's GEMM multiply large matrices, if that is installed.
  library,
};

/// When a program gets machine code of its own. Until then it is interpreted, with the same
/// results.
enum class compile_mode : std::uint8_t {
  eager,     ///< The build waits for it: up to 2 seconds, if the program can be interpreted.
  adaptive,  ///< The build returns at once. A program that proves hot is compiled on the side.
  never,     ///< Only what cannot be interpreted is compiled: UDFs, matrix kernels and GPU code.
};

/// What a run does about a row that has no result.
enum class on_error : std::uint8_t {
  raise,  ///< It throws the failure of the lowest such row.
  /// It keeps the row, with null outputs. A last output, `row_error`, is a struct of the failure's
  /// `code`, `expression` and `message`, and is null in the other rows.
  report,
};

/// What a run does with an argument that has its input's type in another layout or encoding.
enum class layouts : std::uint8_t {
  exact,  ///< It is a `spec` error.
  any,    ///< It is converted. A layout that keeps coming gets machine code of its own.
};

/// A length of time. Any `std::chrono::duration` converts to it.
using time_limit = std::chrono::duration<double>;

struct program_options {
  /// "cpu", "cuda" or "hip" for this machine, or what a fleet shares, like "cpu:x86-64-v3".
  std::string target = "cpu";
  int device = 0;  ///< Which GPU, for a target that is one.
  /// The most threads that one run may use. 0 is JITFORM_THREADS, or else every core.
  int threads = 0;
  std::vector<std::shared_ptr<interceptor>> interceptors;
  jitform::limits limits;
  filter_result filter = filter_result::rows;
  jitform::lowering lowering = lowering::library;
  /// Fills the cache and loads nothing, so `target` may be one that this machine cannot run.
  bool compile_only = false;
  /// By default JITFORM_COMPILE, or else `eager` for a program and `adaptive` for `transform`.
  std::optional<compile_mode> compile;
  /// Either ends the build with a `cancelled` error. Neither applies to the program's runs.
  std::stop_token stop;
  std::optional<time_limit> timeout;
  jitform::on_error on_error = on_error::raise;
  jitform::layouts layouts = layouts::exact;
  /// The functions that a UDF for the CPU may declare `extern "C"` and call, by name. Each must
  /// outlive the program, may be called by several threads at once, and must not throw.
  std::map<std::string, void const*> host_functions;
  friend bool operator==(program_options const&, program_options const&) = default;
};

/// How much of its arguments a run checks.
enum class validation : std::uint8_t {
  specs,     ///< Types, lengths and nulls: at most a pass over a validity bitmap.
  contents,  ///< Also offsets, views, dictionary indices and UTF-8: a pass over the data.
};

/// The host memory that one run took for its outputs and its work.
struct run_usage {
  std::int64_t peak_bytes = 0;    ///< The most that it held at once.
  std::int64_t result_bytes = 0;  ///< What its result still holds.
};

struct run_options {
  /// The number of rows. Needed only where no input is a column.
  std::optional<std::int64_t> rows;
  /// Passed to a UDF with `has_user_data`, which several threads may call at once.
  void* user_data = nullptr;
  /// For each output with `supplied_offsets`, in order: rows + 1 offsets, int32 or int64.
  std::span<column_view const> string_offsets;
  device_stream stream = nullptr;  ///< On a GPU: where the run's work is queued.
  /// For the outputs and the work, on the program's device. Null is jitform's own pool.
  device_allocator* allocator = nullptr;
  jitform::validation validation = validation::specs;
  /// Either ends the run with a `cancelled` error, and the program stays usable.
  std::stop_token stop;
  std::optional<time_limit> timeout;
  run_usage* usage = nullptr;  ///< It is filled in when the run ends, also in an error.
  /// What `now()` and `current_date` give. By default, the system's time when the run begins.
  std::optional<std::chrono::sys_time<std::chrono::microseconds>> now;
  /// With a seed, `random()` and `uuid()` give the same rows in every run. By default each run
  /// draws its own.
  std::optional<std::uint64_t> seed;
  /// The number of rows in the batches before this one. Random values count on from there.
  std::int64_t first_row = 0;
};

/// The default argument of a run. To clear new options would take a fifth of a short run's time.
inline constinit run_options const default_run_options{};

struct explain_options {
  bool source = false;    ///< Also the generated C++.
  bool assembly = false;  ///< Also the machine code.
};

}  // namespace jitform

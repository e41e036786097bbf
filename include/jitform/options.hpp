// The options for building, running and explaining a program.
#pragma once

#include <jitform/column.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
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
};

struct program_options {
  /// "cpu", "cuda" or "hip" for this machine, or what a fleet shares, like "cpu:x86-64-v3".
  std::string target = "cpu";
  int device = 0;  ///< Which GPU, for a target that is one.
  /// The most threads that one run may use. 0 is JITFORM_THREADS, or else every core.
  int threads = 0;
  std::vector<std::shared_ptr<interceptor>> interceptors;
  jitform::limits limits;
  filter_result filter = filter_result::rows;
  jitform::lowering lowering = lowering::native;
  /// Fills the cache and loads nothing, so `target` may be one that this machine cannot run.
  bool compile_only = false;
  friend bool operator==(program_options const&, program_options const&) = default;
};

/// How much of its arguments a run checks.
enum class validation : std::uint8_t {
  specs,     ///< Types, lengths and nulls: at most a pass over a validity bitmap.
  contents,  ///< Also offsets, views, dictionary indices and UTF-8: a pass over the data.
};

struct run_options {
  /// The number of rows. Needed only where no input is a column.
  std::optional<std::int64_t> rows;
  /// Passed to a UDF with `has_user_data`, which several threads may call at once.
  void* user_data = nullptr;
  /// For each output with `supplied_offsets`, in order: rows + 1 offsets, int32 or int64.
  std::span<column_view const> string_offsets;
  device_stream stream = nullptr;         ///< On a GPU: where the run's work is queued.
  device_allocator* allocator = nullptr;  ///< On a GPU: for its memory. Null is the device's pool.
  jitform::validation validation = validation::specs;
};

struct explain_options {
  bool source = false;    ///< Also the generated C++.
  bool assembly = false;  ///< Also the machine code.
};

}  // namespace jitform

#include "program/constant_tensors.hpp"

#include "exec/run_budget.hpp"
#include "graph/attributes.hpp"
#include "graph/replay.hpp"
#include "program/built_program.hpp"
#include "program/process_cache.hpp"
#include "types/stop.hpp"
#include "types/type_traits.hpp"

#include <algorithm>

namespace jitform {
namespace {

template <class Measure>
std::int64_t sum_over_tensors(graph const& source, Measure const& measure) {
  std::vector<bool> const live = live_nodes(source);
  std::int64_t bytes = 0;
  for (std::size_t i = 0; i < live.size(); ++i) {
    node const& made = source.nodes()[i];
    if (!live[i] || !made.is(operation_kind::constant)) continue;
    auto const& value = get_attribute<scalar>(made.attributes, "value");
    if (is_tensor(value.type())) bytes += measure(value);
  }
  return bytes;
}

std::int64_t bytes_brought(graph const& source) {
  return sum_over_tensors(source, [](scalar const& tensor) { return std::ssize(tensor.text()); });
}

// By default the constants decide, as a run's arguments do.
std::int64_t most_bytes(graph const& source) {
  return source.bounds().run_bytes.value_or(default_run_bytes(bytes_brought(source)));
}

// What is left unfolded changes the kernels, so a cache that must hit cannot depend on the load of
// the machine.
time_limit most_time(graph const& source, program_options const& options) {
  if (options.compile_only || process_cache()->settings().strict)
    return time_limit{options.limits.compile_seconds};
  constexpr time_limit at_least{2};
  constexpr time_limit for_each_byte{50e-9};
  return at_least + for_each_byte * static_cast<double>(bytes_brought(source));
}

void check(std::int64_t bytes, graph const& source) {
  if (bytes == 0 || bytes <= most_bytes(source)) return;
  fail_over_limit("run_bytes",
                  "the program's constant tensors take {} bytes, more than {}. Raise "
                  "limits.run_bytes",
                  bytes, most_bytes(source));
}

// The interpreter does it all, on the host, unless there is a matrix kernel. That is compiled for
// the program's own target, so that a cache that is filled ahead has it too.
program_options options_for(graph const& constants, program_options options) {
  options.compile = compile_mode::never;
  options.limits.run_bytes = most_bytes(constants);
  if (std::ranges::none_of(constants.nodes(),
                           [](node const& made) { return made.is(operation_kind::product); })) {
    options.target = "cpu";
    options.compile_only = false;
  }
  return options;
}

}  // namespace

void check_null_tensors(graph const& source) {
  auto const zeros = [](scalar const& tensor) {
    return tensor.is_null() ? row_bits(tensor.type()) / 8 : 0;
  };
  check(sum_over_tensors(source, zeros), source);
}

std::vector<scalar> values_of(std::shared_ptr<graph> const& constants,
                              program_options const& options) {
  typed_graph whole{.source = constants};
  std::int64_t bytes = 0;
  for (graph_output const& output : constants->outputs) {
    whole.outputs.push_back({.type = constants->type(output.value)});
    bytes += row_bits(whole.outputs.back().type) / 8;
  }
  check(bytes, *constants);
  built_program const once{built_program::lowered{}, whole, options_for(*constants, options)};

  std::vector<scalar> values;
  if (once.options.compile_only) {
    // No value of a tensor reaches the source, so any will do.
    for (transform_output_spec const& output : once.runnable.outputs) {
      values.push_back(
          scalar::from_bytes(std::vector<std::byte>(row_bits(output.type) / 8), output.type));
    }
    return values;
  }
  try {
    table const result = once.run({}, {.rows = 1, .timeout = most_time(*constants, options)});
    for (column_view const& column : result.columns()) values.push_back(column.at(0));
  } catch (error const& why) {
    check_stop();
    // A failure counts only in the rows that use the value, which is for each run to find.
    if (!why.row() && why.code() != error_code::cancelled) throw;
  }
  return values;
}

}  // namespace jitform

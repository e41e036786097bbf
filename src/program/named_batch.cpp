// One batch of a stream: finds the program's columns in it by name, and counts rows from the start.
#include <jitform/stream.hpp>

#include "columns/schema_metadata.hpp"
#include "types/fail.hpp"
#include "types/out_of_memory.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace jitform {
namespace {

using input_specs = std::span<transform_input_spec const>;

bool are_in_order(input_specs specs, std::span<std::string_view const> names) {
  std::size_t next = 0;
  for (transform_input_spec const& spec : specs) {
    if (!spec.is_scalar && (next == names.size() || names[next++] != spec.name)) return false;
  }
  return next == names.size();
}

constexpr std::size_t absent = SIZE_MAX;

/// For each input, its place among `names`, or among the scalars if it is one. Names may repeat
/// only where they are exactly the program's, in its order. Otherwise unused columns are `absent`.
std::vector<std::size_t> places_of(transform_program const& program,
                                   std::span<std::string_view const> names) {
  input_specs const specs = program.inputs();
  bool const is_positional = are_in_order(specs, names);
  std::unordered_multimap<std::string_view, std::size_t> by_name;
  for (std::size_t i = 0; !is_positional && i < names.size(); ++i) by_name.emplace(names[i], i);
  std::vector<std::size_t> const used =
      is_positional ? std::vector<std::size_t>{} : program.used_inputs();

  std::vector<std::size_t> places;
  places.reserve(specs.size());
  std::size_t scalars = 0;
  for (transform_input_spec const& spec : specs) {
    if (spec.is_scalar) {
      places.push_back(scalars++);
    } else if (is_positional) {
      places.push_back(places.size() - scalars);
    } else if (std::size_t const count = by_name.count(spec.name); count == 1) {
      places.push_back(by_name.find(spec.name)->second);
    } else if (!std::ranges::binary_search(used, places.size())) {
      places.push_back(absent);
    } else {
      throw error{error_code::spec,
                  fmt::format("the program expects one column named `{}`, and the data has {}",
                              spec.name, count == 0 ? "none" : std::to_string(count)),
                  {},
                  {.columns = {spec.name}}};
    }
  }
  return places;
}

std::vector<column_view> arguments_of(transform_program const& program, table const& batch,
                                      std::span<column_view const> scalars) {
  input_specs const specs = program.inputs();
  auto const expected = std::ranges::count(specs, true, &transform_input_spec::is_scalar);
  if (expected != std::ssize(scalars)) {
    fail(error_code::spec, "the program expects {} scalar{}, got {}", expected,
         expected == 1 ? "" : "s", scalars.size());
  }
  std::vector<std::string_view> names(batch.num_columns());
  std::ranges::transform(batch.columns(), names.begin(), &column_view::name);
  std::vector<std::size_t> const places = places_of(program, names);
  std::vector<column_view> arguments;
  arguments.reserve(specs.size());
  std::optional<std::vector<std::size_t>> used;
  for (std::size_t i = 0; i < specs.size(); ++i) {
    column_view const* given = places[i] == absent
                                   ? nullptr
                                   : &(specs[i].is_scalar ? scalars : batch.columns())[places[i]];
    // An unused column may have any type.
    if (given != nullptr && !specs[i].is_scalar && given->type() != specs[i].type) {
      if (!used) used = program.used_inputs();
      if (!std::ranges::binary_search(*used, i)) given = nullptr;
    }
    arguments.push_back(given != nullptr ? *given
                                         : column_view{{.type = null, .size = batch.num_rows()}});
  }
  return arguments;
}

/// Counts the leading `row_index` from `first_row`. The run has just made it, and shared it with
/// none.
void renumber(table const& result, std::int64_t first_row) {
  std::span const rows = result.column(0).values<std::int64_t>();
  for (std::int64_t& row : std::span{const_cast<std::int64_t*>(rows.data()), rows.size()})
    row += first_row;
}

[[noreturn]] void rethrow_from(error const& failure, std::int64_t first_row) {
  if (failure.row()) throw failure.at_row(first_row + *failure.row());
  // A refusal of an argument may name a row or an offset, which is the batch's own.
  throw error{failure.code(),
              fmt::format("{} (in the batch that starts at row {})", failure.what(), first_row),
              {},
              failure.details()};
}

}  // namespace

void export_schema(transform_program const& program, ArrowSchema const& source,
                   ArrowSchema* schema) try {
  std::vector<std::string_view> names;
  for (ArrowSchema const* const field : batch_fields(source))
    names.emplace_back(field->name != nullptr ? field->name : "");
  std::vector<std::size_t> const places = places_of(program, names);

  std::vector<ArrowSchema const*> origins(program.outputs().size());
  for (std::size_t i = 0; i < origins.size(); ++i) {
    if (auto const input = program.passed_input(i)) origins[i] = source.children[places[*input]];
  }
  export_schema_like(program.outputs(), origins, schema);
} catch (std::bad_alloc const&) {
  fail_for_memory();
}

table run_batch(transform_program const& program, table const& batch, std::int64_t first_row,
                list_view<column_view> scalars, run_options const& options) try {
  std::vector<column_view> const arguments = arguments_of(program, batch, scalars);
  run_options settings = options;
  if (!settings.rows && arguments.size() == scalars.size()) settings.rows = batch.num_rows();
  settings.first_row = static_cast<std::int64_t>(static_cast<std::uint64_t>(options.first_row) +
                                                 static_cast<std::uint64_t>(first_row));
  if (first_row == 0) return program.run(arguments, settings);
  table result;
  try {
    result = program.run(arguments, settings);
  } catch (error const& failure) {
    if (!failure.row() && failure.code() != error_code::spec) throw;
    rethrow_from(failure, first_row);
  }
  if (program.filter() == filter_result::indices) renumber(result, first_row);
  return result;
} catch (std::bad_alloc const&) {
  fail_for_memory();
}

}  // namespace jitform

#include "exec/contract.hpp"

#include "columns/arrays.hpp"
#include "columns/bitmap.hpp"
#include "columns/cells.hpp"
#include "columns/contents.hpp"
#include "columns/long_passes.hpp"
#include "exec/null_rows.hpp"
#include "exec/relayout.hpp"
#include "types/fail.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <utility>

namespace jitform {
namespace {

[[noreturn, gnu::cold]] void refuse(std::size_t index, transform_input_spec const& spec,
                                    column_view const& given) {
  std::string const place = place_name("input", index, spec.name);
  if (given.type() != spec.type) {
    bool const only_layout = differ_in_layout_only(given.type(), spec.type);
    fail(error_code::spec, "{}: the program expects {}, got {}{}", place, to_string(spec.type),
         to_string(given.type()),
         only_layout ? ". To take any layout, build the program with layouts = any" : "");
  }
  fail(error_code::spec, "{}: the program expects {}", place,
       spec.is_scalar ? fmt::format("a scalar, got a column of {} rows", given.size())
                      : "a column, got a scalar");
}

[[noreturn, gnu::cold]] void refuse_length(std::span<transform_input_spec const> specs,
                                           std::size_t index, std::int64_t size, std::int64_t rows,
                                           bool from_options) {
  auto const first = std::ranges::find(specs, false, &transform_input_spec::is_scalar);
  fail(error_code::spec, "{}: the program expects {} rows like {}, got {}",
       place_name("input", index, specs[index].name), rows,
       from_options
           ? "run_options.rows"
           : place_name("input", static_cast<std::size_t>(first - specs.begin()), first->name),
       size);
}

std::int64_t first_null(column_view const& column) {
  if (is_null(column.type())) return 0;
  bool const may_hide_nulls =
      column.type().id() == type_id::dictionary
          ? column.dictionary().null_count() != 0
          : !is_on_gpu(column) && layout_of(column.type()).kind == layout_kind::run_ends;
  if (may_hide_nulls) {
    run_budget budget{std::nullopt, {&column, 1}};
    return first_null(null_rows(column, budget));
  }
  if (column.validity() == nullptr || !column.may_have_nulls()) return column.size();
  return first_unset(column.validity(), column.offset(), column.size());
}

[[gnu::noinline]] void check_no_nulls(std::size_t index, transform_input_spec const& spec,
                                      column_view const& given) {
  if (std::int64_t const row = first_null(given); row < given.size()) {
    fail(error_code::spec, "{}: the program expects no nulls, got one{}",
         place_name("input", index, spec.name),
         spec.is_scalar ? "" : fmt::format(" at row {}", row));
  }
}

[[gnu::noinline]] void check_all_contents(std::span<transform_input_spec const> specs,
                                          std::span<column_view const> arguments) {
  for (std::size_t i = 0; i < specs.size(); ++i) {
    try {
      check_contents(arguments[i], place_name("input", i, specs[i].name));
    } catch (error const& why) {
      blame_columns(why, {specs[i].name});
    }
  }
}

void check_offsets(std::string const& place, data_type const& output, column_view const& offsets,
                   std::int64_t rows) {
  if (!can_reach(offsets.device(), {})) refuse_device(place, offsets.device(), {});
  data_type const& wanted = bit_width(output) == 32 ? int32 : int64;
  if (offsets.type() != wanted || offsets.size() != rows + 1 || offsets.null_count() != 0) {
    fail(error_code::spec, "{}: the program expects {} offsets of {} without nulls, got {} of {}{}",
         place, rows + 1, to_string(wanted), offsets.size(), to_string(offsets.type()),
         offsets.null_count() != 0 ? " with nulls" : "");
  }
  std::int64_t previous = 0;
  for_each_index(rows + 1, [&](std::int64_t i) {
    std::int64_t const next =
        load_signed(offsets.data(), offsets.offset() + i, bit_width(wanted) / 8);
    if (next < previous) {
      fail(error_code::spec,
           "{}: offsets start at 0 or more and never decrease, but offset {} is {}", place, i,
           next);
    }
    previous = next;
  });
}

}  // namespace

std::string place_name(std::string_view kind, std::size_t index, std::string_view name) {
  return name.empty() ? fmt::format("{} {}", kind, index)
                      : fmt::format("{} {} ({})", kind, index, name);
}

void refuse_device(std::string_view place, device_id given, device_id device) {
  fail(error_code::spec,
       "{}: the program runs on {}, got memory on {}. Use copy_to, or build the program for that "
       "device",
       place, to_string(device), to_string(given));
}

void check_cells(std::span<transform_input_spec const> specs, std::size_t index,
                 column_view const& cells) {
  std::int64_t const row = null_elements{cells}.first_row();
  if (row == cells.size()) return;
  transform_input_spec const& spec = specs[index];
  std::string const reason = "a tensor cannot hold a null";
  if (spec.is_scalar)
    fail(error_code::invalid_value, "{}: {}", place_name("input", index, spec.name), reason);
  fail_at_row(error_code::invalid_value, fmt::format("invalid value in `{}` at row ", spec.name),
              row, ": " + reason, {.reason = reason, .expression = spec.name});
}

void check_row_numbers(std::int64_t first_row, std::int64_t rows) {
  if (first_row >= 0 && rows <= INT32_MAX - first_row) return;
  fail(error_code::limit,
       "a UDF with user data counts rows in 32 bits, and the batch has {} after {} earlier ones. "
       "Run smaller batches, each on its own",
       rows, first_row);
}

void check_argument(std::size_t index, transform_input_spec const& spec, column_view const& given,
                    device_id device) try {
  if (given.type() != spec.type || given.is_scalar() != spec.is_scalar) refuse(index, spec, given);
  if (is_released(given)) {
    fail(error_code::spec, "{}: the ArrowArray was already released",
         place_name("input", index, spec.name));
  }
  if (!can_reach(given.device(), device))
    refuse_device(place_name("input", index, spec.name), given.device(), device);
  if (!spec.nullable && (given.may_have_nulls() || !is_flat(spec.type)))
    check_no_nulls(index, spec, given);
} catch (error const& why) {
  blame_columns(why, {spec.name});
}

std::int64_t check_arguments(std::span<transform_input_spec const> specs,
                             std::span<column_view const> arguments, run_options const& options,
                             device_id device, std::vector<bool> const& is_unused) {
  if (arguments.size() != specs.size()) {
    fail(error_code::spec, "the program expects {} argument{}, got {}", specs.size(),
         specs.size() == 1 ? "" : "s", arguments.size());
  }
  std::int64_t rows = options.rows.value_or(-1);
  if (options.rows && rows < 0)
    fail(error_code::spec, "run_options.rows is {}; it cannot be negative", rows);
  for (std::size_t i = 0; i < specs.size(); ++i) {
    transform_input_spec const& spec = specs[i];
    column_view const& given = arguments[i];
    if (!is_null(given.type()) || is_unused.empty() || !is_unused[i])
      check_argument(i, spec, given, device);
    if (!spec.is_scalar && given.size() != rows) {
      if (rows >= 0) refuse_length(specs, i, given.size(), rows, options.rows.has_value());
      rows = given.size();
    }
  }
  if (rows < 0) fail(error_code::spec, "no input is a column, so the run needs run_options.rows");
  if (options.validation == validation::contents) check_all_contents(specs, arguments);
  return rows;
}

void check_supplied_offsets(std::span<transform_output_spec const> specs,
                            std::span<column_view const> supplied, std::int64_t rows) {
  auto const wanted = std::ranges::count(specs, true, &transform_output_spec::supplied_offsets);
  if (wanted != std::ssize(supplied)) {
    fail(error_code::spec,
         "the program expects run_options.string_offsets for {} of its outputs, got {}", wanted,
         supplied.size());
  }
  auto next = supplied.begin();
  for (std::size_t i = 0; i < specs.size(); ++i) {
    if (specs[i].supplied_offsets)
      check_offsets(place_name("output", i, specs[i].name), specs[i].type, *next++, rows);
  }
}

}  // namespace jitform

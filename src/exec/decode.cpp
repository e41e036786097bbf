#include "exec/decode.hpp"

#include "columns/array_builder.hpp"
#include "columns/arrays.hpp"
#include "columns/bitmap.hpp"
#include "columns/cells.hpp"
#include "columns/runs.hpp"
#include "columns/storage.hpp"
#include "columns/struct_field.hpp"
#include "exec/null_rows.hpp"
#include "types/decoded_type.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>
#include <vector>

namespace jitform {
namespace {

buffer new_buffer(std::int64_t count, std::int64_t width, run_budget& budget) {
  budget.take(count, width);
  return buffer{static_cast<std::size_t>(count * width)};
}

// New values, from offset 0, with the nulls of `source`.
column_view with_values(column_view const& source, data_type const& type, buffer values,
                        char const* bytes = nullptr) {
  column_buffers made{.values = std::move(values)};
  if (source.may_have_nulls()) {
    made.validity = buffer{bitmap_bytes(source.size())};
    copy_bits(made.validity.as<std::uint8_t>(), source.validity(), source.offset(), source.size());
  }
  column_parts parts{.type = type,
                     .size = source.size(),
                     .null_count = source.parts().null_count,
                     .validity = made.validity.as<std::uint8_t>(),
                     .values = made.values.data(),
                     .bytes = bytes};
  return own_column({}, std::move(parts), std::move(made));
}

// `convert` takes the address of a row's value.
template <class Convert>
column_view converted(column_view const& source, data_type const& type, run_budget& budget,
                      Convert const& convert) {
  std::int64_t const width = layout_of(source.type()).width;
  std::byte const* const first = element(source.data(), source.offset(), width);
  buffer values = new_buffer(source.size(), sizeof convert(first), budget);
  std::byte* const out = values.data();
  for_each_index(source.size(),
                 [&](std::int64_t row) { store(out, row, convert(first + row * width)); });
  return with_values(source, type, std::move(values));
}

column_view to_intervals(column_view const& source, run_budget& budget) {
  struct fields {
    std::int32_t months;
    std::int32_t days;
    std::int64_t nanos;
  };
  bool const has_months = layout_of(source.type()).width == 4;
  return converted(source, month_day_nano_interval, budget, [&](std::byte const* value) {
    auto const count = load<std::int32_t>(value);
    if (has_months) return fields{count, 0, 0};
    return fields{0, count, std::int64_t{1'000'000} * load<std::int32_t>(value, 1)};
  });
}

// The bytes under a null may be anything, so the product may wrap.
column_view to_decimals(column_view const& source, arrow_decimal given, data_type const& type,
                        run_budget& budget) {
  auto const factor = static_cast<uint128>(power_of_ten(std::max(-given.scale, 0)));
  return converted(source, type, budget, [&](std::byte const* value) {
    int128 const count =
        given.bits < 128 ? load_signed(value, 0, given.bits / 8) : load<int128>(value);
    return static_cast<uint128>(count) * factor;
  });
}

column_view whole_tensors(column_view const& cells, run_budget& budget) {
  null_elements const holes{cells};
  return with_values(cells, boolean, bits_where(cells.size(), budget, [&](std::int64_t row) {
                       return !holes.are_in(row);
                     }));
}

column_view to_booleans(column_view const& source, run_budget& budget) {
  auto const* const flags = static_cast<std::uint8_t const*>(source.data()) + source.offset();
  return with_values(source, boolean, bits_where(source.size(), budget, [&](std::int64_t row) {
                       return flags[row] != 0;
                     }));
}

column_view to_binary(column_view const& given, run_budget& budget) {
  column_view const source = retain(given, {});
  std::int64_t const width = layout_of(source.type()).width;
  buffer offsets = new_buffer(source.size() + 1, sizeof(std::int64_t), budget);
  auto* const out = offsets.as<std::int64_t>();
  for_each_index(source.size() + 1, [&](std::int64_t i) { out[i] = i * width; });
  column_view const made =
      with_values(source, large_binary, std::move(offsets),
                  static_cast<char const*>(source.data()) + source.offset() * width);
  return column_view{made.parts(),
                     std::make_shared<std::array<column_view, 2>>(std::array{made, source})};
}

template <class Index>
void number_runs(column_view const& source, extent runs, Index* indices) {
  for_each_run(source, runs, [&](std::int64_t run, std::int64_t first, std::int64_t count) {
    for_each_index(count, [&](std::int64_t i) { indices[first + i] = static_cast<Index>(run); });
  });
}

column_view to_dictionary(column_view const& source, data_type const& type, run_budget& budget) {
  extent const runs = used_runs(source);
  std::int64_t const width = layout_of(type).width;
  buffer indices = new_buffer(source.size(), width, budget);
  switch (width) {
    case 2: number_runs(source, runs, indices.as<std::int16_t>()); break;
    case 4: number_runs(source, runs, indices.as<std::int32_t>()); break;
    default: number_runs(source, runs, indices.as<std::int64_t>());
  }
  array_builder builder{source.size(), 0};
  builder.add_buffer(buffer{});
  builder.add_buffer(std::move(indices));
  builder.set_dictionary(decode(source.child(1).slice(runs.first, runs.size), budget));
  return builder.to_column(type, {});
}

// A dictionary, a struct or a list keeps its own buffers.
column_view with_decoded_parts(column_view const& given, data_type const& type,
                               run_budget& budget) {
  column_view const source = retain(given, {});
  layout const shape = layout_of(type);
  array_builder builder{source.size(), source.parts().null_count, source.offset(), source.owner()};
  builder.add_buffer(source.validity());
  if (shape.has_values()) builder.add_buffer(source.data());
  if (shape.kind == layout_kind::list_view) builder.add_buffer(second_values(source, shape));
  if (shape.kind == layout_kind::dictionary)
    builder.set_dictionary(decode(source.dictionary(), budget));
  for (std::size_t i = 0; i < type.fields().size(); ++i)
    builder.add_child(decode(whole_child(source, i), budget));
  return builder.to_column(type, {});
}

}  // namespace

column_view decode(column_view const& column, run_budget& budget) {
  data_type const type = decoded_type(column.type());
  if (type == column.type()) return column;
  if (is_boolean(type)) return to_booleans(column, budget);
  if (is_interval(type)) return to_intervals(column, budget);
  if (is_binary(type)) return to_binary(column, budget);
  if (auto const decimal = as_arrow_decimal(column.type()))
    return to_decimals(column, *decimal, type, budget);
  bool const has_runs = layout_of(column.type()).kind == layout_kind::run_ends;
  return has_runs ? to_dictionary(column, type, budget) : with_decoded_parts(column, type, budget);
}

column_view decoded_argument(decoded_input const& wanted, std::span<column_view const> arguments,
                             run_budget& budget) {
  std::vector<column_view> structs;
  column_view column = arguments[wanted.path.input];
  for (std::size_t const field : wanted.path.fields)
    column = structs.emplace_back(column).child(field);
  switch (wanted.as) {
    case decoded_input::form::values: column = decode(column, budget); break;
    case decoded_input::form::nulls: column = null_rows(column, budget); break;
    case decoded_input::form::whole_tensors: column = whole_tensors(column, budget);
  }
  for (column_view const& outer : structs) column = with_nulls_of(outer, column);
  return column;
}

}  // namespace jitform

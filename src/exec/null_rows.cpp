#include "exec/null_rows.hpp"

#include "columns/arrays.hpp"
#include "columns/arrow_format.hpp"
#include "columns/runs.hpp"
#include "columns/storage.hpp"
#include "types/type_traits.hpp"

#include <optional>
#include <utility>
#include <vector>

namespace jitform {
namespace {

// The same column, or one with its nulls, whose `is_valid` says all.
column_view with_bitmap(column_view const& column, run_budget& budget) {
  return has_validity_bitmap(column.type()) || is_null(column.type()) ? column
                                                                      : null_rows(column, budget);
}

buffer valid_in_union(column_view const& column, layout shape, run_budget& budget) {
  std::vector<std::optional<column_view>> children(256);  // By the byte of the code.
  std::size_t index = 0;
  for (int const code : union_codes(format_of(storage_type(column.type()))))
    children[static_cast<std::size_t>(code)] = with_bitmap(whole_child(column, index++), budget);
  return bits_where(column.size(), budget, [&](std::int64_t row) {
    std::int64_t const at = column.offset() + row;
    auto const& child = children[load<std::uint8_t>(column.data(), at)];
    bool const is_sparse = shape.kind == layout_kind::sparse_union;
    return child &&
           child->is_valid(is_sparse ? at : load<std::int32_t>(second_values(column, shape), at));
  });
}

buffer valid_in_dictionary(column_view const& column, layout shape, run_budget& budget) {
  column_view const entries = with_bitmap(column.dictionary(), budget);
  bool const has_sign = is_signed(storage_type(column.type()).index_type());
  auto const bits = static_cast<std::int64_t>(low_bits(has_sign ? 64 : 8 * shape.width));
  return bits_where(column.size(), budget, [&](std::int64_t row) {
    return column.is_valid(row) &&
           entries.is_valid(load_signed(column.data(), column.offset() + row, shape.width) & bits);
  });
}

buffer valid_in_runs(column_view const& column, run_budget& budget) {
  extent const runs = used_runs(column);
  column_view const values = with_bitmap(column.child(1).slice(runs.first, runs.size), budget);
  buffer bits = bits_where(column.size(), budget, [](std::int64_t) { return true; });
  for_each_run(column, runs, [&](std::int64_t run, std::int64_t first, std::int64_t count) {
    for_each_index(values.is_valid(run) ? 0 : count, [&](std::int64_t i) {
      bits.data()[(first + i) / 8] ^= std::byte{1} << ((first + i) % 8);
    });
  });
  return bits;
}

buffer valid_rows(column_view const& column, run_budget& budget) {
  switch (layout const shape = layout_of(column.type()); shape.kind) {
    case layout_kind::sparse_union:
    case layout_kind::dense_union: return valid_in_union(column, shape, budget);
    case layout_kind::dictionary: return valid_in_dictionary(column, shape, budget);
    case layout_kind::run_ends: return valid_in_runs(column, budget);
    default:
      return bits_where(column.size(), budget,
                        [&](std::int64_t row) { return column.is_valid(row); });
  }
}

}  // namespace

column_view null_rows(column_view const& column, run_budget& budget) {
  column_buffers made{.validity = valid_rows(column, budget)};
  column_parts parts{.type = boolean,
                     .size = column.size(),
                     .validity = made.validity.as<std::uint8_t>(),
                     .values = made.validity.data()};
  return own_column({}, std::move(parts), std::move(made));
}

}  // namespace jitform

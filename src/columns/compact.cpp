#include "columns/compact.hpp"

#include "columns/array_builder.hpp"
#include "columns/arrays.hpp"
#include "columns/bitmap.hpp"
#include "columns/copy.hpp"
#include "columns/place.hpp"
#include "columns/runs.hpp"
#include "columns/selection.hpp"
#include "columns/storage.hpp"

#include <cstring>
#include <utility>
#include <vector>

namespace jitform {
namespace {

column_view select(column_view const& source, selection rows, std::string_view name = {});
column_view rebuild(column_view const& source, selection rows, std::string_view name = {});

std::byte const* first_value(column_view const& source, layout shape) {
  return element(source.data(), source.offset(), shape.width);
}

// The validity, values and bytes of the kept rows: all that most columns have.
column_buffers select_buffers(column_view const& source, selection rows, layout shape) {
  column_buffers buffers;
  if (source.validity() != nullptr) {
    buffers.validity = select_bits(rows, source.validity(), source.offset());
  }
  if (shape.kind == layout_kind::bits) {
    buffers.values =
        select_bits(rows, static_cast<std::uint8_t const*>(source.data()), source.offset());
  } else if (shape.has_offsets()) {
    extent_of(source, shape);  // For its check of the first offset and the last.
    buffers.values = select_offsets(rows, first_value(source, shape), shape.width);
  } else if (shape.has_values()) {
    buffers.values = select_values(rows, first_value(source, shape), shape.width);
  }
  if (shape.kind == layout_kind::bytes) {
    buffers.bytes =
        select_bytes(rows, first_value(source, shape), shape.width, source.bytes(), buffers.values);
  }
  return buffers;
}

column_view select_items(column_view const& source, extent items, buffer const& mask) {
  auto const* const bits = mask.as<std::uint8_t const>();
  column_view const child = source.child(0).slice(items.first, items.size);
  selection const rows{bits, items.size, count_set(bits, 0, items.size)};
  // Arrow's C++ library ignores an offset on a map's entries, so they are never left as a slice.
  bool const may_be_entries = child.type().id() == type_id::structure;
  return may_be_entries ? rebuild(child, rows) : select(child, rows);
}

// A run that keeps no row is dropped.
void add_runs(array_builder& builder, column_view const& source, selection rows) {
  extent const runs = used_runs(source);
  data_type const& end_type = storage_type(source.type()).fields()[0].type;
  auto const width = static_cast<std::size_t>(layout_of(end_type).width);
  buffer ends{static_cast<std::size_t>(runs.size) * width};
  std::vector<std::uint8_t> mask(bitmap_bytes(runs.size));
  std::int64_t kept = 0;
  std::int64_t end = 0;
  for_each_run(source, runs, [&](std::int64_t run, std::int64_t first, std::int64_t count) {
    std::int64_t const left = count_set(rows.mask, first, count);
    if (left == 0) return;
    end += left;
    std::memcpy(ends.data() + static_cast<std::size_t>(kept++) * width, &end, width);
    mask[static_cast<std::size_t>(run / 8)] |= static_cast<std::uint8_t>(1U << (run % 8));
  });
  column_parts parts{.type = end_type, .size = kept, .null_count = 0, .values = ends.data()};
  builder.add_child(own_column({}, std::move(parts), {.values = std::move(ends)}));
  builder.add_child(
      select(source.child(1).slice(runs.first, runs.size), {mask.data(), runs.size, kept}));
}

// Adds what follows the validity and the values.
void add_other_parts(array_builder& builder, column_view const& source, selection rows,
                     layout shape) {
  switch (shape.kind) {
    case layout_kind::dictionary: builder.set_dictionary(source.dictionary()); break;
    case layout_kind::views: builder.add_data_buffers(*source.arrow()); break;
    case layout_kind::list:
      builder.add_child(select_items(source, extent_of(source, shape),
                                     mask_of_items(rows, first_value(source, shape), shape.width)));
      break;
    case layout_kind::fixed_list:
      builder.add_child(select_items(source,
                                     {source.offset() * shape.width, source.size() * shape.width},
                                     mask_of_items(rows, shape.width)));
      break;
    case layout_kind::list_view:
      builder.add_buffer(select_values(
          rows, element(second_values(source, shape), source.offset(), shape.width), shape.width));
      builder.add_child(source.child(0));
      break;
    case layout_kind::structure:
      for (std::size_t i = 0; i < storage_type(source.type()).fields().size(); ++i) {
        builder.add_child(select(source.child(i), rows));
      }
      break;
    case layout_kind::sparse_union:
      for (std::size_t i = 0; i < storage_type(source.type()).fields().size(); ++i)
        builder.add_child(select(source.child(i).slice(source.offset(), source.size()), rows));
      break;
    case layout_kind::dense_union:
      builder.add_buffer(
          select_values(rows, element(second_values(source, shape), source.offset(), 4), 4));
      for (std::size_t i = 0; i < storage_type(source.type()).fields().size(); ++i)
        builder.add_child(source.child(i));
      break;
    case layout_kind::run_ends: add_runs(builder, source, rows); break;
    default: fail(error_code::internal, "{} reached compaction", to_string(source.type()));
  }
}

column_view select(column_view const& source, selection rows, std::string_view name) {
  return rows.kept == rows.size ? retain(source, name) : rebuild(source, rows, name);
}

// The kept rows in new buffers, from offset 0.
column_view rebuild(column_view const& source, selection rows, std::string_view name) {
  layout const shape = layout_of(source.type());
  column_buffers buffers = select_buffers(source, rows, shape);
  auto const* const validity = buffers.validity.as<std::uint8_t const>();
  std::int64_t const nulls =
      validity != nullptr ? rows.kept - count_set(validity, 0, rows.kept) : 0;

  if (!shape.needs_array()) {
    column_parts parts{.type = source.type(),
                       .size = rows.kept,
                       .null_count = nulls,
                       .validity = validity,
                       .values = buffers.values.data(),
                       .bytes = buffers.bytes.as<char const>()};
    return own_column(name, std::move(parts), std::move(buffers));
  }
  bool const is_views = shape.kind == layout_kind::views;
  array_builder builder{rows.kept, nulls, 0, is_views ? source.owner() : nullptr};
  if (shape.has_validity()) builder.add_buffer(std::move(buffers.validity));
  if (is_views && !can_share(source)) {
    add_views_with_data(builder, std::move(buffers.values), validity, source);
  } else {
    if (shape.has_values()) builder.add_buffer(std::move(buffers.values));
    add_other_parts(builder, source, rows, shape);
  }
  return builder.to_column(source.type(), name);
}

}  // namespace

column_view compact(column_view const& source, std::uint8_t const* mask, std::int64_t kept,
                    std::string_view name, int workers) {
  return in_place("column", name, [&] {
    // The buffers are sized by `kept`, and counting costs little beside the copying.
    if (std::int64_t const set = count_set(mask, 0, source.size()); set != kept) {
      fail(error_code::internal, "the mask keeps {} rows, not {}", set, kept);
    }
    return select(source, {.mask = mask, .size = source.size(), .kept = kept, .workers = workers},
                  name);
  });
}

}  // namespace jitform

// Hands columns to another library. The arrays share the columns' owners; a column that has none
// is copied, since nothing says how long its memory will last.
#include <jitform/arrow.hpp>

#include "columns/array_builder.hpp"
#include "columns/arrays.hpp"
#include "columns/arrow_struct.hpp"
#include "columns/copy.hpp"
#include "types/fail.hpp"
#include "types/out_of_memory.hpp"

namespace jitform {
namespace {

void export_shared(column_view const& column, ArrowArray* array) {
  layout const shape = layout_of(column.type());
  array_builder builder{column.size(), column.parts().null_count, column.offset(), column.owner()};
  if (shape.has_validity()) builder.add_buffer(column.validity());
  if (shape.has_values()) builder.add_buffer(column.data());
  switch (shape.kind) {
    case layout_kind::bytes: builder.add_buffer(column.bytes()); break;
    case layout_kind::views: builder.add_data_buffers(*column.arrow()); break;
    case layout_kind::dictionary: builder.set_dictionary(column.dictionary()); break;
    case layout_kind::list_view:
    case layout_kind::dense_union: builder.add_buffer(second_values(column, shape)); break;
    default: break;
  }
  for (std::size_t i = 0; i < storage_type(column.type()).fields().size(); ++i) {
    builder.add_child(whole_child(column, i));
  }
  builder.export_to(array);
}

void expect_target(ArrowArray const* array) {
  if (array == nullptr) fail(error_code::spec, "there is no ArrowArray to export into");
}

}  // namespace

void export_array(column_view const& column, ArrowArray* array) {
  if (can_share(column)) {
    export_shared(column, array);
    return;
  }
  check_on_host(column, "an export without an owner");
  export_shared(copy_column(column, column.name()), array);
}

void export_column(column_view const& column, ArrowSchema* schema, ArrowArray* array) try {
  expect_target(array);
  check_on_host(column, "an ArrowArray");
  arrow_struct<ArrowArray> exported;
  export_array(column, exported.get());
  if (schema != nullptr) export_field({std::string{column.name()}, column.type()}, schema);
  exported.move_to(array);
} catch (std::bad_alloc const&) {
  fail_for_memory();
}

void export_batch(table const& columns, ArrowSchema* schema, ArrowArray* batch) try {
  expect_target(batch);
  for (column_view const& column : columns.columns()) check_on_host(column, "an ArrowArray");
  export_struct(columns, schema, batch);
} catch (std::bad_alloc const&) {
  fail_for_memory();
}

void export_struct(table const& columns, ArrowSchema* schema, ArrowArray* batch) {
  array_builder builder{columns.num_rows(), 0};
  builder.add_buffer(nullptr);
  std::vector<field> fields;
  for (column_view const& column : columns.columns()) {
    if (column.size() != columns.num_rows()) {
      fail(error_code::spec, "column `{}`: the table has {} rows, and the column {}", column.name(),
           columns.num_rows(), column.size());
    }
    builder.add_child(column);
    if (schema != nullptr) fields.push_back({std::string{column.name()}, column.type()});
  }
  arrow_struct<ArrowArray> exported;
  builder.export_to(exported.get());
  if (schema != nullptr) {
    export_field({.type = structure(std::move(fields)), .nullable = false}, schema);
  }
  exported.move_to(batch);
}

}  // namespace jitform

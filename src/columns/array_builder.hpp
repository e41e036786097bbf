// Puts an ArrowArray together from new buffers, shared ones and children, to export it or to make
// a column of it. Each level keeps its own memory alive, so any child can be moved out.
#pragma once

#include <jitform/arrow.hpp>

#include "columns/buffer.hpp"

#include <cstdint>
#include <memory>
#include <string_view>

namespace jitform {

class array_builder {
 public:
  /// `shared` keeps alive the buffers that are added by address.
  array_builder(std::int64_t size, std::int64_t null_count, std::int64_t offset = 0,
                std::shared_ptr<void const> shared = {});
  ~array_builder();

  // Buffers and children are added in Arrow's order. A column without an owner is copied.
  void add_buffer(buffer memory);
  void add_buffer(void const* address);
  void add_shared_buffer(std::shared_ptr<void const> memory);
  /// The data buffers of a string_view or binary_view array, and their sizes, by address.
  void add_data_buffers(ArrowArray const& views);
  void add_child(column_view const& child);
  void set_dictionary(column_view const& values);

  // Either of these ends the builder's use.
  void export_to(ArrowArray* array);
  column_view to_column(data_type const& type, std::string_view name, device_id device = {});

 private:
  struct node;

  ArrowArray array_;
  std::unique_ptr<node> node_;
};

}  // namespace jitform

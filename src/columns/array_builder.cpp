#include "columns/array_builder.hpp"

#include "columns/arrays.hpp"
#include "columns/arrow_struct.hpp"

#include <utility>
#include <vector>

namespace jitform {

struct array_builder::node {
  std::shared_ptr<void const> shared;
  std::vector<buffer> memory;
  std::vector<std::shared_ptr<void const>> shared_memory;
  std::vector<void const*> buffers;
  std::vector<arrow_struct<ArrowArray>> children;
  std::vector<ArrowArray*> child_pointers;
  arrow_struct<ArrowArray> dictionary;
};

array_builder::array_builder(std::int64_t size, std::int64_t null_count, std::int64_t offset,
                             std::shared_ptr<void const> shared)
    : array_{.length = size, .null_count = null_count, .offset = offset},
      node_{std::make_unique<node>()} {
  node_->shared = std::move(shared);
  node_->buffers.reserve(4);  // Also gives consumers a list to point at where there is no buffer.
}

array_builder::~array_builder() = default;

void array_builder::add_buffer(buffer memory) {
  add_buffer(memory.data());
  if (memory.data() != nullptr) node_->memory.push_back(std::move(memory));
}

void array_builder::add_buffer(void const* address) { node_->buffers.push_back(address); }

void array_builder::add_shared_buffer(std::shared_ptr<void const> memory) {
  add_buffer(memory.get());
  node_->shared_memory.push_back(std::move(memory));
}

void array_builder::add_data_buffers(ArrowArray const& views) {
  node_->buffers.insert(node_->buffers.end(), views.buffers + 2, views.buffers + views.n_buffers);
}

void array_builder::add_child(column_view const& child) {
  export_array(child, node_->children.emplace_back().get());
}

void array_builder::set_dictionary(column_view const& values) {
  export_array(values, node_->dictionary.get());
  array_.dictionary = node_->dictionary.get();
}

void array_builder::export_to(ArrowArray* array) {
  for (auto& child : node_->children) node_->child_pointers.push_back(child.get());
  array_.n_buffers = std::ssize(node_->buffers);
  array_.buffers = node_->buffers.data();
  array_.n_children = std::ssize(node_->children);
  array_.children = node_->child_pointers.data();
  array_.release = release_node<node>;
  array_.private_data = node_.release();
  *array = array_;
}

column_view array_builder::to_column(data_type const& type, std::string_view name,
                                     device_id device) {
  ArrowArray array;
  export_to(&array);
  return own_array(type, &array, name, {device});
}

}  // namespace jitform

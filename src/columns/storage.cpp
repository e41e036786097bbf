#include "columns/storage.hpp"

#include <jitform/arrow.hpp>

#include "columns/copy.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <limits>
#include <string>
#include <utility>

namespace jitform {
namespace {

// Makes std::allocate_shared leave `extra` bytes after its block, and says where they are.
template <class T>
struct tail_allocator {
  using value_type = T;
  std::size_t extra;
  void** tail;

  tail_allocator(std::size_t bytes, void** found) : extra{bytes}, tail{found} {}
  template <class U>
  tail_allocator(tail_allocator<U> const& other) : extra{other.extra}, tail{other.tail} {}

  T* allocate(std::size_t count) {
    auto* const block = static_cast<T*>(::operator new(count * sizeof(T) + extra));
    *tail = block + count;
    return block;
  }
  void deallocate(T* block, std::size_t) { ::operator delete(block); }
  friend bool operator==(tail_allocator, tail_allocator) { return true; }
};

std::string_view copy_name(std::string_view name, void* room) {
  name.copy(static_cast<char*>(room), name.size());
  return {static_cast<char const*>(room), name.size()};
}

struct view_owner {
  column_buffers buffers;
  ArrowArray array;
};

column_view own_views(std::string_view name, column_parts parts, column_buffers buffers) {
  std::size_t const bytes = buffers.bytes.size();
  std::size_t const windows = bytes == 0 ? 0 : ((bytes - 1) >> view_window_bits) + 1;
  std::size_t const address_count = windows + 3;
  void* tail = nullptr;
  std::size_t const extra =
      address_count * sizeof(void*) + windows * sizeof(std::int64_t) + name.size();
  auto owner = std::allocate_shared<view_owner>(tail_allocator<view_owner>{extra, &tail});
  owner->buffers = std::move(buffers);

  auto* const sizes = static_cast<std::int64_t*>(tail);
  auto* const addresses = reinterpret_cast<void const**>(sizes + windows);
  addresses[0] = parts.validity;
  addresses[1] = parts.values;
  for (std::size_t k = 0; k < windows; ++k) {
    std::size_t const start = k << view_window_bits;
    addresses[2 + k] = owner->buffers.bytes.data() + start;
    sizes[k] = std::min<std::int64_t>(static_cast<std::int64_t>(bytes - start),
                                      std::numeric_limits<std::int32_t>::max());
  }
  addresses[2 + windows] = sizes;
  owner->array = {.length = parts.size,
                  .null_count = parts.null_count,
                  .offset = parts.offset,
                  .n_buffers = static_cast<std::int64_t>(address_count),
                  .buffers = addresses,
                  .release = [](ArrowArray* array) { array->release = nullptr; }};
  parts.arrow = &owner->array;
  return column_view{std::move(parts), std::move(owner),
                     copy_name(name, static_cast<void*>(addresses + address_count))};
}

// An owner that adds a name to another. As a deleter it can be recognised again, so that a column
// passed from run to run does not grow a chain of them.
struct renamed {
  std::shared_ptr<void const> memory;
  std::string name;
  void operator()(void const*) { memory.reset(); }
};

}  // namespace

column_view own_column(std::string_view name, column_parts parts, column_buffers buffers) {
  if (is_view(parts.type)) return own_views(name, std::move(parts), std::move(buffers));
  void* tail = nullptr;
  auto owner = std::allocate_shared<column_buffers>(
      tail_allocator<column_buffers>{name.size(), &tail}, std::move(buffers));
  return column_view{std::move(parts), std::move(owner), copy_name(name, tail)};
}

column_view small_column(std::string_view name, data_type const& type, std::int64_t rows) {
  auto const bytes = static_cast<std::size_t>(rows * bit_width(type) + 7) / 8;
  void* tail = nullptr;
  auto owner = std::allocate_shared<char>(
      tail_allocator<char>{name.size() + buffer::alignment + bytes, &tail});
  char* values = static_cast<char*>(tail) + name.size();
  values += -reinterpret_cast<std::uintptr_t>(values) % buffer::alignment;
  return column_view{{.type = type, .size = rows, .null_count = 0, .values = values},
                     std::move(owner),
                     copy_name(name, tail)};
}

column_view retain(column_view const& source, std::string_view name) {
  if (!can_share(source)) return copy_column(source, name);
  auto const* const earlier = std::get_deleter<renamed>(source.owner());
  std::shared_ptr<void const> owner{
      source.owner().get(),
      renamed{earlier != nullptr ? earlier->memory : source.owner(), std::string{name}}};
  std::string_view const kept = std::get_deleter<renamed>(owner)->name;
  return column_view{source.parts(), std::move(owner), kept};
}

}  // namespace jitform

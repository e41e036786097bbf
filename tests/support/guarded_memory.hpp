// Memory that touches an unreadable page, so that reading or writing one byte too far is a crash.
// Unlike a sanitizer, it also catches code that was compiled at run time.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <memory>
#include <new>

namespace jitform::testing {

/// Which end of the memory touches the unreadable page.
enum class guard : std::uint8_t { after, before };

/// Zeroed bytes. Copies share them, and the last one unmaps them.
class guarded_memory {
 public:
  explicit guarded_memory(std::size_t bytes, guard side = guard::after) : size_{bytes} {
    auto const page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    std::size_t const usable = (bytes + page - 1) / page * page;
    std::size_t const length = usable + 2 * page;
    void* const start = mmap(nullptr, length, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc{};
    mapping_.reset(start, [length](void* mapped) { munmap(mapped, length); });
    data_ = static_cast<std::byte*>(start) + page;
    if (mprotect(data_, usable, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc{};
    if (side == guard::after) data_ += usable - bytes;
  }

  /// A copy of a contiguous range, such as a vector or a string_view.
  template <class Range>
  static guarded_memory copy_of(Range const& values, guard side = guard::after) {
    guarded_memory copy{std::size(values) * sizeof *std::data(values), side};
    if (copy.size() > 0) std::memcpy(copy.data(), std::data(values), copy.size());
    return copy;
  }

  std::byte* data() const noexcept { return data_; }
  std::size_t size() const noexcept { return size_; }
  template <class T>
  T* as() const noexcept {
    return reinterpret_cast<T*>(data_);
  }
  /// For a `column_view` that is to keep this memory alive.
  std::shared_ptr<void const> owner() const noexcept { return mapping_; }

 private:
  std::shared_ptr<void> mapping_;
  std::byte* data_ = nullptr;
  std::size_t size_;
};

}  // namespace jitform::testing

// Device and pinned memory. Device addresses lie in a range that the host cannot touch and are
// never reused; their bytes are kept elsewhere, and work reaches them through an `accessor`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "device_model/streams.hpp"

namespace device_model {

using address = std::uint64_t;

enum class memory_kind : std::uint8_t {
  device,
  pinned,
  module,  ///< A loaded module's variables: device memory that is neither counted nor capped.
};

struct region {
  address base;
  std::size_t size;
  memory_kind kind;
  int device;
};

/// Fresh memory holds garbage, and is aligned to 256 bytes.
address allocate(memory_kind kind, int device, std::size_t size);
/// Runs the device's work first, as the real drivers' plain free does.
void release(memory_kind kind, address base);
/// Frees a module's variable at once, without running any work.
void discard(address base);
address allocate_async(stream_id stream, std::size_t size);
void release_async(stream_id stream, address base);

/// The allocation that holds `where`, until its release has run.
std::optional<region> find_region(address where);
/// Whether `where` is in the range of device addresses, allocated or not.
bool is_device_address(address where);
/// The bytes of an allocation, unchecked: for a loader to fill in a module's variables.
std::byte* backing_of(address base);
/// The setting "memory_cap".
std::size_t memory_capacity();

enum class access : std::uint8_t { read, write };

struct allocation;

/// The way to memory for one piece of work. Call `finish` when the work is done.
class accessor {
 public:
  explicit accessor(moment const& now) : now_(now) {}

  /// Where the bytes really are. Throws `fault` unless all of them lie in one allocation that
  /// this work may use, and `where` is a multiple of `alignment`, a power of two.
  std::byte* reach(address where, std::size_t size, std::size_t alignment, access mode) {
    if (!last_->holds(where, size) || (where & (alignment - 1)))
      look_up(where, size, alignment, mode);
    extent& touched = last_->touched[static_cast<int>(mode)];
    touched.begin = std::min(touched.begin, where);
    touched.end = std::max(touched.end, where + size);
    return last_->bytes + (where - last_->base);
  }

  /// Throws `fault` if work on another stream, not ordered before this, used the same bytes and
  /// one of the two wrote.
  void finish();

  accessor(accessor const&) = delete;
  accessor& operator=(accessor const&) = delete;

  struct extent {
    address begin = ~address{0};
    address end = 0;
  };

 private:
  struct window {
    address base = 0;
    std::size_t size = 0;
    std::byte* bytes = nullptr;
    allocation* owner = nullptr;
    extent touched[2];

    bool holds(address where, std::size_t count) const {
      return where - base < size && count <= size - (where - base);
    }
  };

  void look_up(address where, std::size_t size, std::size_t alignment, access mode);

  moment const& now_;
  std::vector<window> windows_;
  window none_;
  window* last_ = &none_;
};

}  // namespace device_model

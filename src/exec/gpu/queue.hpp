// One call's work on one stream, and the memory that the work needs. It knows whether the host has
// to wait, and however the call ends, nothing is let go while the device may still use it.
#pragma once

#include <jitform/column.hpp>

#include "backend/gpu/device.hpp"
#include "exec/gpu/in_flight.hpp"

#include <cstdint>
#include <memory>

namespace jitform::gpu {

/// On a device. Its last holder frees it, in the order of the stream that it was allocated on.
using memory = std::shared_ptr<void>;

class queue {
 public:
  /// With `put_words`, the support kernel, a few bytes are sent without the host waiting.
  queue(device& on, device_stream stream, device_allocator* allocator, void* put_words = nullptr);
  queue(queue const&) = delete;
  queue& operator=(queue const&) = delete;
  ~queue();

  device_id id() const noexcept { return device_.id(); }
  device_stream stream() const noexcept { return stream_; }

  /// Uninitialised, and never null.
  memory allocate(std::int64_t bytes);
  /// Holds memory of this queue's, or of the host's, until the call ends.
  template <class T = void>
  T* hold(std::shared_ptr<void> const& temporary) {
    temporaries_.push_back(temporary);
    return static_cast<T*>(temporary.get());
  }
  template <class T>
  T* temporary(std::int64_t count) {
    return hold<T>(allocate(count * std::int64_t{sizeof(T)}));
  }
  /// Holds anything else until the device has done the work.
  void keep(std::shared_ptr<void const> owner);
  /// Orders the work after whatever makes a column on the device, and keeps its owner.
  void use(column_view const& column);

  /// A copy of the host's bytes, which must stay until the call ends.
  memory send(void const* from, std::int64_t bytes);
  /// Waits, and copies to the host.
  void fetch(void* to, void const* from, std::int64_t bytes);
  template <class T>
  T fetch(T const* from) {
    T value;
    fetch(&value, from, sizeof value);
    return value;
  }
  void copy(void* to, void const* from, std::int64_t bytes);
  void clear(void* to, std::int64_t bytes);

  /// The size of the grid for so many threads: beyond what fills the device, they stride.
  std::int64_t grid_threads(std::int64_t wanted) const noexcept;
  std::int64_t full_grid() const noexcept;
  void launch(void* function, std::int64_t threads, void const* job);

  /// Waits for the device, and then checks the thread's stop, as each launch and long copy does.
  void wait();
  /// Whether the call has waited for the device, or will have to.
  bool waits() const noexcept { return waits_; }
  /// Just after a wait: lets the call end without another, as if it had never waited.
  void forget_waits() noexcept { waits_ = false; }
  /// Ends the call. Returns the event that follows its work, or null if the work is done.
  shared_event finish();

 private:
  void synchronise();

  device& device_;
  device::scope current_;
  device_stream stream_;
  device_allocator* allocator_;
  void* put_words_;
  owner_list kept_;
  owner_list temporaries_;
  bool is_busy_ = false;
  bool waits_ = false;
};

}  // namespace jitform::gpu

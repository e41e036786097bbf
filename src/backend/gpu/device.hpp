// One GPU of either kind: its memory, streams, events and modules, with failures as errors. Each
// call makes the device current and then undoes that, so any thread may call, in any state.
#pragma once

#include "backend/backend.hpp"
#include "backend/gpu/spare_blocks.hpp"
#include "backend/gpu/vendor.hpp"

#include <cstdint>
#include <memory>

namespace jitform::gpu {

struct ready_driver {
  driver const& calls;
  int devices;  ///< One or more.
};

/// A `device` error that says what is missing, if there is no driver or it finds no device.
ready_driver open_driver(device_kind kind);

/// A recorded event, which is destroyed with its last holder.
using shared_event = std::shared_ptr<void>;

/// As an allocator it is stream-ordered, from a pool of its own.
class device final : public device_allocator {
 public:
  /// It lives until the process ends. A `device` error if there is no such device.
  static device& open(device_id id);

  /// Frees the spare blocks of every open device.
  static void release_spare_memory();

  /// While one lives, the device is current for its thread.
  class scope {
   public:
    explicit scope(device const& entered);
    scope(scope const&) = delete;
    scope& operator=(scope const&) = delete;
    ~scope() { driver_.leave(previous_); }

   private:
    driver const& driver_;
    int previous_ = 0;
  };

  device_id id() const noexcept { return id_; }
  device_facts const& facts() const noexcept { return facts_; }

  void* allocate(std::size_t bytes, device_stream stream) override;
  void deallocate(void* memory, std::size_t bytes, device_stream stream) noexcept override;

  // These queue work. The host's memory must stay until the stream has done it.
  void upload(void* to, void const* from, std::size_t bytes, device_stream stream) const;
  void download(void* to, void const* from, std::size_t bytes, device_stream stream) const;
  void copy(void* to, void const* from, std::size_t bytes, device_stream stream) const;
  void clear(void* memory, std::size_t bytes, device_stream stream) const;
  /// Runs `function(job, threads)` on `blocks` blocks of `rt::block_threads`.
  void launch(void* function, std::int64_t blocks, void const* job, device_stream stream) const;
  void wait_for(device_event event, device_stream stream) const;
  shared_event record(device_stream stream) const;

  /// False only while the work before it may still be running.
  bool has_happened(device_event event) const noexcept;
  /// Waits for the stream, and reports a fault in any of its work.
  void synchronise(device_stream stream) const;

 private:
  friend class module;

  device(driver const& calls, device_id id);

  template <class Function, class... Arguments>
  int attempt(Function driver_calls::* function, Arguments... arguments) const noexcept;
  void check(int status, std::string_view doing) const;

  bool keeps_spare(std::size_t bytes) const noexcept;
  /// Whether there were any to free.
  bool free_spare_beyond(std::size_t bytes, device_stream stream);

  driver const& driver_;
  device_id id_;
  device_facts facts_;
  void* context_;
  void* pool_ = nullptr;
  spare_blocks spare_;
};

/// Code on one device.
class module final : public loaded_code {
 public:
  module(device const& owner, std::span<std::byte const> code, std::size_t launches);

  /// None can be called from the host.
  std::span<rt::kernel const> kernels() const noexcept override { return {}; }
  void* launch_function(std::size_t index) const { return launches_[index]; }
  void* function(char const* name) const;

 private:
  device const& device_;
  std::vector<std::byte> image_;  // A driver that loads lazily may read it again.
  std::shared_ptr<void> handle_;
  std::vector<void*> launches_;
};

}  // namespace jitform::gpu

#include "exec/gpu/queue.hpp"

#include "columns/unaligned.hpp"
#include "runtime/gpu_abi.hpp"
#include "types/fail.hpp"
#include "types/stop.hpp"

#include <algorithm>
#include <cstring>
#include <optional>

namespace jitform::gpu {
namespace {

constexpr std::int64_t blocks_per_processor = 16;  // Twice what one can hold at a time.
constexpr std::int64_t word_bytes = sizeof(rt::u64);
constexpr std::int64_t bytes_per_put = rt::put_job::most_words * word_bytes;
constexpr std::int64_t most_put_bytes = 16 * bytes_per_put;
constexpr std::uintptr_t widest_value = 16;

// Memory that the host has not pinned is copied while it waits.
std::int64_t slice_of_copy(std::int64_t bytes) {
  return current_stop().is_possible() ? std::min(bytes, std::int64_t{32} << 20) : bytes;
}

// The handle of the per-thread default stream names another stream in each thread, and memory may
// be dropped on any. The legacy default stream follows them all.
device_stream stream_to_free_on(device_stream stream) {
  constexpr std::uintptr_t per_thread = 2;  // To both vendors.
  return reinterpret_cast<std::uintptr_t>(stream) == per_thread ? nullptr : stream;
}

struct give_back {
  device const* on;
  device_allocator* allocator;
  device_stream stream;
  std::size_t bytes;

  void operator()(void* address) const noexcept {
    std::optional<device::scope> current;
    try {
      current.emplace(*on);
    } catch (...) {  // NOLINT(bugprone-empty-catch): a pool of the caller's still wants it back.
    }
    allocator->deallocate(address, bytes, stream);
  }
};

}  // namespace

queue::queue(device& on, device_stream stream, device_allocator* allocator, void* put_words)
    : device_{on},
      current_{on},
      stream_{stream},
      allocator_{allocator != nullptr ? allocator : &on},
      put_words_{put_words} {
  release_finished(on);
}

queue::~queue() {
  try {
    if (is_busy_) synchronise();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the error that ended the call is on its way.
  }
}

memory queue::allocate(std::int64_t bytes) {
  auto const size = static_cast<std::size_t>(std::max<std::int64_t>(bytes, 1));
  is_busy_ = true;
  void* const address = allocator_->allocate(size, stream_);
  if (address == nullptr) {
    fail(error_code::limit, "allocating {} bytes on {} failed: the allocator has no memory", size,
         to_string(id()));
  }
  memory made{address, give_back{&device_, allocator_, stream_to_free_on(stream_), size}};
  if (reinterpret_cast<std::uintptr_t>(address) % widest_value != 0)
    fail(error_code::spec, "the allocator gave memory that is not aligned to {} bytes",
         widest_value);
  return made;
}

void queue::keep(std::shared_ptr<void const> owner) {
  if (owner != nullptr) kept_.push_back(std::move(owner));
}

void queue::use(column_view const& column) {
  if (column.device() != id()) return;
  keep(column.owner());
  is_busy_ |= column.ready() != nullptr;
  device_.wait_for(column.ready(), stream_);
}

memory queue::send(void const* from, std::int64_t bytes) {
  if (put_words_ == nullptr || bytes > most_put_bytes) {
    memory to = allocate(bytes);
    waits_ = true;
    for (std::int64_t done = 0, part = 0; done < bytes; done += part) {
      check_stop();
      part = slice_of_copy(bytes - done);
      device_.upload(static_cast<std::byte*>(to.get()) + done, element(from, done, 1),
                     static_cast<std::size_t>(part), stream_);
    }
    return to;
  }
  memory to = allocate((bytes + word_bytes - 1) / word_bytes * word_bytes);
  for (std::int64_t done = 0; done < bytes; done += bytes_per_put) {
    std::int64_t const part = std::min(bytes - done, bytes_per_put);
    rt::put_job job{.to = static_cast<rt::u64*>(to.get()) + done / word_bytes,
                    .count = (part + word_bytes - 1) / word_bytes};
    std::memcpy(job.words, element(from, done, 1), static_cast<std::size_t>(part));
    launch(put_words_, job.count, &job);
  }
  return to;
}

void queue::fetch(void* to, void const* from, std::int64_t bytes) {
  for (std::int64_t done = 0, part = 0; done < bytes; done += part) {
    part = slice_of_copy(bytes - done);
    device_.download(static_cast<std::byte*>(to) + done, element(from, done, 1),
                     static_cast<std::size_t>(part), stream_);
    wait();
  }
}

void queue::copy(void* to, void const* from, std::int64_t bytes) {
  is_busy_ = true;
  device_.copy(to, from, static_cast<std::size_t>(bytes), stream_);
}

void queue::clear(void* to, std::int64_t bytes) {
  is_busy_ = true;
  device_.clear(to, static_cast<std::size_t>(bytes), stream_);
}

std::int64_t queue::grid_threads(std::int64_t wanted) const noexcept {
  std::int64_t const blocks = (wanted + rt::block_threads - 1) / rt::block_threads;
  return std::min(std::max<std::int64_t>(blocks, 1) * rt::block_threads, full_grid());
}

std::int64_t queue::full_grid() const noexcept {
  return std::max<std::int64_t>(blocks_per_processor * device_.facts().processors, 1) *
         rt::block_threads;
}

void queue::launch(void* function, std::int64_t threads, void const* job) {
  check_stop();
  is_busy_ = true;
  device_.launch(function, grid_threads(threads) / rt::block_threads, job, stream_);
}

void queue::wait() {
  synchronise();
  check_stop();
}

void queue::synchronise() {
  waits_ = true;
  is_busy_ = false;
  device_.synchronise(stream_);
  release_finished(device_);
}

shared_event queue::finish() {
  if (waits_) {
    if (is_busy_) wait();
    return nullptr;
  }
  shared_event done = device_.record(stream_);
  keep_until(device_, stream_, done, kept_);
  is_busy_ = false;
  return done;
}

}  // namespace jitform::gpu

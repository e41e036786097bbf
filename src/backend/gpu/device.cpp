#include "backend/gpu/device.hpp"

#include "runtime/gpu_abi.hpp"
#include "threads/fork_guard.hpp"
#include "types/fail.hpp"

#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>

namespace jitform::gpu {
namespace {

// Up to one such part of a device's memory is kept for reuse.
constexpr std::size_t kept_share = 4;

// Never destroyed, as results may be freed while the process exits. A failure is not remembered.
struct registry {
  std::recursive_mutex mutex;
  std::map<device_kind, std::unique_ptr<driver>> drivers;
  std::map<std::pair<device_kind, int>, std::unique_ptr<device>> devices;
};

registry& the_registry() {
  static auto* const only = new registry;
  return *only;
}

// Exit handlers run in reverse, so this is set before those of an open driver take it apart. A
// global program or column is destroyed after that, and must leave the driver alone.
constinit std::atomic<bool> is_exiting{false};

template <class Use>
decltype(auto) with_registry(Use use) {
  fork_guard const guard;
  std::scoped_lock const lock{the_registry().mutex};
  return use(the_registry());
}

}  // namespace

ready_driver open_driver(device_kind kind) {
  vendor const& maker = vendor_of(kind);
  driver const& calls = with_registry([&](registry& known) -> driver const& {
    std::unique_ptr<driver>& held = known.drivers[kind];
    if (!held) held = maker.open_driver();
    return *held;
  });
  int count = 0;
  int status = calls.init(0);
  if (status == 0) status = calls.count_devices(&count);
  if (status != 0 || count == 0) {
    fail(error_code::device, "the {} driver finds no device: {}", maker.name,
         calls.status_text(status != 0 ? status : status_no_device));
  }
  return {calls, count};
}

device& device::open(device_id id) {
  return with_registry([&](registry& known) -> device& {
    std::pair const key{id.kind, id.index};
    if (auto const found = known.devices.find(key); found != known.devices.end())
      return *found->second;
    auto const [calls, count] = open_driver(id.kind);
    if (id.index < 0 || id.index >= count)
      fail(error_code::device, "there is no {}: the driver finds {}", to_string(id), count);
    std::unique_ptr<device> made{new device{calls, id}};
    std::atexit([] { is_exiting = true; });
    return *(known.devices[key] = std::move(made));
  });
}

device::scope::scope(device const& entered) : driver_{entered.driver_} {
  if (is_exiting) fail(error_code::device, "a GPU cannot start work while the process exits");
  entered.check(driver_.enter(entered.id_.index, entered.context_, previous_), "starting work");
}

template <class Function, class... Arguments>
int device::attempt(Function driver_calls::* function, Arguments... arguments) const noexcept {
  if (is_exiting) return status_deinitialised;
  int previous = 0;
  if (int const status = driver_.enter(id_.index, context_, previous); status != 0) return status;
  int const status = (driver_.*function)(arguments...);
  driver_.leave(previous);
  return status;
}

void device::check(int status, std::string_view doing) const {
  if (status != 0) driver_.check(status, fmt::format("{} on {}", doing, to_string(id_)));
}

device::device(driver const& calls, device_id id)
    : driver_{calls},
      id_{id},
      facts_{calls.facts_of(id.index)},
      context_{calls.context_of(id.index)} {
  // A pool gives its free memory back at each wait unless told otherwise, and the default pool's
  // settings are the application's.
  pool_properties const properties{.location_id = id.index};
  std::uint64_t kept_bytes = facts_.memory_bytes / kept_share;
  check(attempt(&driver::create_pool, &pool_, &properties), "making a memory pool");
  check(attempt(&driver::set_pool, pool_, pool_release_threshold, &kept_bytes),
        "making a memory pool");
}

bool device::keeps_spare(std::size_t bytes) const noexcept {
  return id_.kind == device_kind::hip && bytes >= spare_blocks::least_bytes;
}

bool device::free_spare_beyond(std::size_t bytes, device_stream stream) {
  auto const taken = spare_.take_beyond(bytes);
  for (spare_blocks::block const& each : taken) {
    attempt(&driver::wait_for_event, stream, each.idle.get(), 0U);
    attempt(&driver::free, each.memory, stream);
  }
  return !taken.empty();
}

void device::release_spare_memory() {
  with_registry([](registry& known) {
    for (auto const& [key, each] : known.devices) each->free_spare_beyond(0, nullptr);
  });
}

void* device::allocate(std::size_t bytes, device_stream stream) {
  std::size_t const size = keeps_spare(bytes) ? spare_blocks::rounded(bytes) : bytes;
  if (auto const spare = keeps_spare(bytes) ? spare_.take(size) : std::nullopt) {
    if (attempt(&driver::wait_for_event, stream, spare->idle.get(), 0U) == 0) return spare->memory;
    spare_.add(*spare);
  }
  void* memory = nullptr;
  int status = attempt(&driver::allocate, &memory, size, pool_, stream);
  if (status == status_out_of_memory && free_spare_beyond(0, stream)) {
    synchronise(stream);
    status = attempt(&driver::allocate, &memory, size, pool_, stream);
  }
  if (status != 0) check(status, fmt::format("allocating {} bytes", bytes));
  return memory;
}

void device::deallocate(void* memory, std::size_t bytes, device_stream stream) noexcept {
  try {
    if (keeps_spare(bytes)) {
      spare_.add({memory, spare_blocks::rounded(bytes), record(stream)});
      memory = nullptr;
      free_spare_beyond(facts_.memory_bytes / kept_share, stream);
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): the pool takes it.
  }
  if (memory != nullptr) attempt(&driver::free, memory, stream);
}

void device::upload(void* to, void const* from, std::size_t bytes, device_stream stream) const {
  if (bytes > 0) check(attempt(&driver::upload, to, from, bytes, stream), "a copy from the host");
}

void device::download(void* to, void const* from, std::size_t bytes, device_stream stream) const {
  if (bytes > 0) check(attempt(&driver::download, to, from, bytes, stream), "a copy to the host");
}

void device::copy(void* to, void const* from, std::size_t bytes, device_stream stream) const {
  if (bytes > 0) check(attempt(&driver::copy, to, from, bytes, stream), "a copy");
}

void device::clear(void* memory, std::size_t bytes, device_stream stream) const {
  if (bytes > 0)
    check(attempt(&driver::fill, memory, std::uint8_t{0}, bytes, stream), "clearing memory");
}

void device::launch(void* function, std::int64_t blocks, void const* job,
                    device_stream stream) const {
  std::int64_t threads = blocks * rt::block_threads;
  void* parameters[] = {const_cast<void*>(job), &threads};
  check(attempt(&driver::launch, function, static_cast<unsigned>(blocks), 1U, 1U,
                unsigned{rt::block_threads}, 1U, 1U, 0U, stream, +parameters, nullptr),
        "launching a kernel");
}

void device::wait_for(device_event event, device_stream stream) const {
  if (event != nullptr)
    check(attempt(&driver::wait_for_event, stream, event, 0U), "waiting for an event");
}

shared_event device::record(device_stream stream) const {
  void* event = nullptr;
  check(attempt(&driver::create_event, &event, event_without_timing), "making an event");
  shared_event held{event, [this](void* made) { attempt(&driver::destroy_event, made); }};
  check(attempt(&driver::record_event, event, stream), "recording an event");
  return held;
}

bool device::has_happened(device_event event) const noexcept {
  return attempt(&driver::query_event, event) != status_not_ready;
}

void device::synchronise(device_stream stream) const {
  check(attempt(&driver::synchronise, stream), "the work");
}

module::module(device const& owner, std::span<std::byte const> code,
               std::size_t launches) :device_{owner},
    image_{code.begin(), code.end()} {
  owner.driver_.check_can_load(code);
  void* loaded = nullptr;
  owner.check(owner.attempt(&driver::load_module, &loaded, image_.data()), "loading code");
  handle_ = {loaded, [&owner](void* made) { owner.attempt(&driver::unload_module, made); }};
  for (std::size_t i = 0; i < launches; ++i)
    launches_.push_back(function(fmt::format("launch_{}", i).c_str()));
}

void* module::function(char const* name) const {
  void* found = nullptr;
  device_.check(device_.attempt(&driver::find_function, &found, handle_.get(), name),
                "finding a kernel");
  return found;
}

}  // namespace jitform::gpu

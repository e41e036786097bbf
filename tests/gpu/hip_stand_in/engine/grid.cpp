#include "engine/grid.hpp"

#include "engine/fiber.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cfenv>
#include <deque>

namespace jitform::hip_stand_in {
namespace {

using device_model::status;

/// How often a thread may poll one address, with no other access between, before it counts as
/// stuck.
constexpr unsigned patience = 1U << 16;

/// The start of HSA's kernel dispatch packet.
struct alignas(64) dispatch_packet {
  std::uint16_t header = 0;
  std::uint16_t dimensions = 3;
  std::uint16_t block[4]{};
  std::uint32_t threads[3]{};
};

/// The start of the hidden arguments of a version 5 code object.
struct alignas(8) implicit_arguments {
  std::uint32_t blocks[3]{};
  std::uint16_t block[3]{};
  std::uint16_t remainder[3]{};
  std::uint64_t reserved[2]{};
  std::uint64_t first_thread[3]{};
  std::uint16_t dimensions = 3;
};

enum class state : std::uint8_t { ready, at_wave, at_barrier, returned };

struct gpu_thread {
  fiber* stack = nullptr;
  thread_place place;
  standing when;
  state now = state::ready;
  void const* site = nullptr;
  std::uint64_t brought = 0;
  std::uintptr_t polled = 0;
  unsigned polls = 0;
};

template <class T>
variable read_only(T const* object, std::size_t size = sizeof(T)) {
  return {reinterpret_cast<std::uintptr_t>(object), size};
}

triple unflatten(std::uint64_t n, triple const& extent) {
  return {static_cast<std::uint32_t>(n % extent[0]),
          static_cast<std::uint32_t>(n / extent[0] % extent[1]),
          static_cast<std::uint32_t>(n / extent[0] / extent[1])};
}

/// Stacks are kept for later launches, even those from a static destructor.
fiber& stack_number(std::size_t n) {
  static auto* const all = new std::deque<fiber>;
  while (all->size() <= n) all->emplace_back();
  return (*all)[n];
}

/// A device knows nothing of how the waiting thread rounds, or whether it flushes subnormals.
class default_arithmetic {
 public:
  default_arithmetic() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  default_arithmetic(default_arithmetic const&) = delete;
  default_arithmetic& operator=(default_arithmetic const&) = delete;
  ~default_arithmetic() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_{};
};

class block_runner;
block_runner* running = nullptr;

class block_runner {
 public:
  block_runner(launch const& work, std::vector<variable> const& foreign,
               device_model::accessor& memory)
      : work_{work},
        memory_{memory},
        shared_{work.code->shared_sizes, work.shared_bytes},
        width_{work.function->wave_size},
        threads_(std::size_t{work.block[0]} * work.block[1] * work.block[2]),
        waves_((threads_.size() + width_ - 1) / width_),
        variables_{read_only(work.arguments.data(), work.arguments.size()), read_only(&packet_),
                   read_only(&hidden_)} {
    variables_.insert(variables_.end(), work.code->variables.begin(), work.code->variables.end());
    variables_.insert(variables_.end(), foreign.begin(), foreign.end());
    for (int axis = 0; axis < 3; ++axis) {
      packet_.block[axis] = hidden_.block[axis] = work.block[axis];
      packet_.threads[axis] = work.grid[axis] * work.block[axis];
      hidden_.blocks[axis] = work.grid[axis];
    }
  }

  void run(std::uint64_t block) {
    running = this;
    start(block);
    for (;;) {
      bool polling = false;
      for (std::size_t wave = 0; wave < waves_.size(); ++wave) polling |= run_wave(wave);
      if (polling) continue;
      auto const waiting = std::ranges::find(threads_, state::at_barrier, &gpu_thread::now);
      if (waiting == threads_.end()) return;
      for (gpu_thread const& other : threads_) require_with(*waiting, other);
      for (gpu_thread& each : threads_) {
        each.now = state::ready;
        ++each.when.barriers;
      }
    }
  }

  // The rest is called on a thread's own stack.

  thread_place const& place() const { return current_->place; }

  wave_values const& wait(state where, void const* site, std::uint64_t value) {
    gpu_thread& self = *current_;
    self.now = where;
    self.site = site;
    self.brought = value;
    self.stack->suspend();
    return waves_[self.when.wave];
  }

  /// The stack is never unwound, so the caller must own nothing.
  [[noreturn]] void stop(status code, std::string why) {
    fault_.emplace(code, describe(*current_, why));
    std::string{}.swap(why);
    current_->stack->suspend();
    __builtin_unreachable();
  }

  void* reach(std::uintptr_t address, std::size_t size, std::size_t alignment, touch how) {
    auto* const same = reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
    if (size == 0) return same;
    if (address & (alignment - 1)) {
      stop(status::misaligned_address,
           fmt::format("an access at {:#x} is misaligned: the code counts on a multiple of {}",
                       address, alignment));
    }
    if (current_->stack->holds(address, size)) return same;
    note_poll(how == touch::atomic_load ? address : 0);
    if (shared_memory::holds(address)) return reach_shared(address, size, how);
    bool const writes = how == touch::store || how == touch::atomic_update;
    if (!device_model::is_device_address(address)) {
      for (variable const& each : variables_) {
        if (address - each.address >= each.size || size > each.size - (address - each.address))
          continue;
        if (writes && !each.writable) stop(status::illegal_address, "it writes to a constant");
        return same;
      }
    }
    return reach_global(address, size,
                        writes ? device_model::access::write : device_model::access::read);
  }

 private:
  static void thread_main() {
    running->work_.function->run_thread(running->work_.arguments.data());
    running->wait(state::returned, nullptr, 0);
  }

  void start(std::uint64_t block) {
    shared_.reset();
    block_ = block;
    triple const index = unflatten(block, work_.grid);
    for (std::uint32_t i = 0; i < threads_.size(); ++i) {
      threads_[i] = {
          .stack = &stack_number(i),
          .place = {unflatten(i, work_.block), index, i % width_, width_, &packet_, &hidden_},
          .when = {.barriers = 1,
                   .thread = static_cast<std::uint16_t>(i),
                   .wave = static_cast<std::uint16_t>(i / width_)}};
      threads_[i].stack->reset(thread_main);
    }
  }

  /// Runs a wave to its end or to a barrier. True if it stopped short, since a lane is polling.
  bool run_wave(std::size_t wave) {
    auto lanes = std::span{threads_}.subspan(wave * width_);
    lanes = lanes.first(std::min<std::size_t>(width_, lanes.size()));
    for (;;) {
      for (gpu_thread& lane : lanes) {
        if (lane.now != state::ready) continue;
        current_ = &lane;
        lane.stack->resume();
        if (fault_) throw device_model::fault{*fault_};
      }
      if (std::ranges::find(lanes, state::ready, &gpu_thread::now) != lanes.end()) return true;
      auto const waiting = std::ranges::find(lanes, state::at_wave, &gpu_thread::now);
      if (waiting == lanes.end()) return false;
      exchange(lanes, gpu_thread{*waiting}, waves_[wave]);
    }
  }

  void exchange(std::span<gpu_thread> lanes, gpu_thread const& first, wave_values& values) const {
    values.present = values.nonzero = 0;
    for (gpu_thread& lane : lanes) {
      if (lane.now == state::returned) continue;
      require_with(first, lane);
      values.present |= std::uint64_t{1} << lane.place.lane;
      values.nonzero |= std::uint64_t{lane.brought != 0} << lane.place.lane;
      values.of_lane[lane.place.lane] = lane.brought;
      lane.now = state::ready;
      ++lane.when.meetings;
    }
  }

  void require_with(gpu_thread const& waiting, gpu_thread const& other) const {
    if (other.site == waiting.site) return;
    throw device_model::fault{
        status::launch_failure,
        describe(waiting,
                 fmt::format("it waits at {} for thread {}, which {}",
                             waiting.now == state::at_wave ? "a wave operation" : "a barrier",
                             other.when.thread,
                             other.now == state::returned ? "has returned" : "waits elsewhere"))};
  }

  std::string describe(gpu_thread const& who, std::string_view why) const {
    return fmt::format("kernel `{}`, block {}, thread {}: {}", work_.function->name, block_,
                       who.when.thread, why);
  }

  /// A thread that reads one atomic again and again waits for another, so it gives way.
  void note_poll(std::uintptr_t address) {
    gpu_thread& self = *current_;
    self.polls = address && address == self.polled ? self.polls + 1 : 0;
    self.polled = address;
    if (self.polls == patience)
      stop(status::launch_failure, "it waits for a write that no thread of its block makes");
    if (self.polls > 0) self.stack->suspend();
  }

  void* reach_shared(std::uintptr_t address, std::size_t size, touch how) {
    std::byte* const bytes = shared_.find(address, size);
    if (!bytes) stop(status::illegal_address, "an access is outside its shared variable");
    if (auto const other = shared_.note(bytes, size, how, current_->when)) {
      stop(status::launch_failure,
           fmt::format("it races with thread {} on shared memory: a barrier is missing", *other));
    }
    return bytes;
  }

  void* reach_global(std::uintptr_t address, std::size_t size, device_model::access mode) {
    status code{};
    std::string why;
    try {
      return memory_.reach(address, size, 1, mode);
    } catch (device_model::fault const& problem) {
      // The handler must end before the stack is left, or the exception would stay active.
      code = problem.code;
      why = problem.what();
    }
    stop(code, std::move(why));
  }

  dispatch_packet packet_;
  implicit_arguments hidden_;
  launch const& work_;
  device_model::accessor& memory_;
  shared_memory shared_;
  std::uint32_t width_;
  std::vector<gpu_thread> threads_;
  std::vector<wave_values> waves_;
  std::vector<variable> variables_;
  std::uint64_t block_ = 0;
  gpu_thread* current_ = nullptr;
  std::optional<device_model::fault> fault_;
};

}  // namespace

void run_grid(launch const& work, std::vector<variable> const& foreign,
              device_model::accessor& memory) {
  default_arithmetic const arithmetic;
  block_runner runner{work, foreign, memory};
  std::uint64_t const blocks = std::uint64_t{work.grid[0]} * work.grid[1] * work.grid[2];
  // Blocks have no order. Starting in the middle, the lowest is neither the first nor the last.
  for (std::uint64_t i = 0; i < blocks; ++i) runner.run((i + blocks / 2) % blocks);
}

thread_place const& this_thread() { return running->place(); }

void* reach(std::uintptr_t address, std::size_t size, std::size_t alignment, touch how) {
  return running->reach(address, size, alignment, how);
}

wave_values const& meet_wave(void const* site, std::uint64_t value) {
  return running->wait(state::at_wave, site, value);
}

void meet_block(void const* site) { running->wait(state::at_barrier, site, 0); }

void stop_if(bool found, defect what) {
  if (!found) return;
  auto const why = [&] {
    switch (what) {
      case defect::trap: return "it trapped";
      case defect::unreachable: return "it ran into code that the compiler took for unreachable";
      case defect::division_by_zero: return "it divides an integer by zero";
      case defect::division_overflow: return "it divides the lowest integer by -1";
      case defect::absent_lane: return "it reads from a lane that is absent or has returned";
    }
    return "";
  };
  running->stop(status::launch_failure, why());
}

}  // namespace jitform::hip_stand_in

#include "exec/gpu/loop_runner.hpp"

#include "exec/gpu/launches.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

namespace jitform::gpu {

// One loop, on the rows of one job of the stage that owns it. Here rows count from the job's first.
class loop_runner::pass {
 public:
  pass(loop_runner& runner, planned_loop const& loop, rt::rows_job const& owner)
      : runner_{runner}, run_{runner.run_}, loop_{loop}, owner_{owner}, own_{run_} {}

  bool run() {
    if (!count_turns()) return false;
    allocate_results();
    std::int64_t const slice = allocate_buffers();
    for (std::int64_t done = 0; done < total_; done += slice) {
      if (done > 0 && run_.state.stop.is_possible()) run_.work.wait();
      if (!run_slice({starts_, rows_, done, std::min(slice, total_ - done)})) return false;
    }
    for (std::size_t i = 0; i < items_.size(); ++i) {
      planned_loop::result const& result = loop_.results[i];
      kernels_.launch(rt::cut_job{.starts = starts_,
                                  .rows = rows_,
                                  .items = static_cast<char const*>(items_[i].values),
                                  .bits = items_[i].validity,
                                  .width = width(result.items),
                                  .to = owned<rt::list>(result.to.values),
                                  .firsts = first_failures_,
                                  .failures = owned<rt::u32>(result.to.failures)});
    }
    return true;
  }

 private:
  using parameter = planned_loop::parameter;

  std::int64_t width(std::size_t slot) const { return run_.state.steps.slots[slot].width; }
  rt::argument& slot_at(std::size_t slot) const { return run_.state.slots[slot]; }

  // One of the owner's buffers, or null.
  template <class T>
  T* owned(std::optional<std::size_t> slot) const {
    return slot ? static_cast<T*>(slot_at(*slot).values) + owner_.begin : nullptr;
  }

  // Sizes mean nothing once a thread has been refused scratch memory.
  bool count_turns() {
    starts_ = own_.allocate<rt::i64>(rows_ + 1);
    std::vector<std::int64_t> const counts = run_.kernels.counted(3, [&](rt::u64* counters) {
      kernels_.place_turns({.rows = rows_,
                            .sizes = reinterpret_cast<char*>(owned<rt::i64>(loop_.size.values)),
                            .stride = sizeof(rt::i64),
                            .valid = owned<rt::u8>(loop_.size.validity),
                            .guard = owned<rt::u8>(loop_.guard),
                            .failures = owned<rt::u32>(loop_.size.failures),
                            .fault = owner_.fault,
                            .selection = owner_.selection,
                            .begin = owner_.begin,
                            .counts = starts_},
                           counters);
      run_.work.copy(counters + 2, owner_.pool.used, sizeof(rt::u64));
    });
    if (std::cmp_greater(counts[2], owner_.pool.capacity)) return false;
    if (counts[1] != 0) run_.state.budget.refuse();
    total_ = counts[0];
    return true;
  }

  void allocate_results() {
    counted_memory& lists = runner_.lists_;
    for (planned_loop::result const& result : loop_.results) {
      items_.push_back({.values = lists.allocate(total_, width(result.items)),
                        .validity = result.has_bitmap ? lists.allocate_bits(total_) : nullptr});
      if (!result.to.failures || first_failures_ != nullptr) continue;
      first_failures_ = own_.allocate<rt::u64>(rows_);
      run_.work.clear(first_failures_, rows_ * std::int64_t{sizeof(rt::u64)});
    }
  }

  // The body's buffers hold a slice of the turns: enough to fill the device several times, if the
  // run's limit has room for that. Returns its size.
  std::int64_t allocate_buffers() {
    constexpr std::int64_t least_turns = 1024;
    std::int64_t bytes = 1;
    for (std::size_t const slot : loop_.body->buffers) bytes += width(slot);
    std::int64_t const slice =
        std::clamp(run_.state.budget.left() / 4 / bytes / least_turns * least_turns, least_turns,
                   8 * run_.work.full_grid());
    std::int64_t const turns = std::min(slice, total_);
    for (std::size_t const slot : loop_.body->buffers)
      slot_at(slot) = {.values = own_.allocate(turns, width(slot))};
    for (parameter const& wanted : loop_.parameters) {
      if (wanted.is == parameter::kind::item)
        slot_at(wanted.slot).validity = own_.allocate_bits(turns);
    }
    return slice;
  }

  void lay_out(parameter const& wanted, rt::turn_range turns) const {
    rt::argument const& to = slot_at(wanted.slot);
    if (wanted.is == parameter::kind::counter) {
      kernels_.launch(rt::number_job{
          .turns = turns,
          .to = static_cast<rt::i64*>(to.values),
          .counts = true,
          .base = 1,
          .firsts = wanted.source ? owned<rt::i64>(wanted.source->values) : nullptr});
      return;
    }
    buffered_value const& source = wanted.source.value();
    kernels_.launch(rt::item_job{.turns = turns,
                                 .from = owned<rt::list>(source.values),
                                 .valid = owned<rt::u8>(source.validity),
                                 .width = width(wanted.slot),
                                 .to = to.values,
                                 .bits = to.validity});
  }

  bool run_slice(rt::turn_range turns) {
    for (parameter const& wanted : loop_.parameters) lay_out(wanted, turns);
    if (loop_.rows) {
      kernels_.launch(rt::number_job{.turns = turns,
                                     .to = static_cast<rt::i64*>(slot_at(*loop_.rows).values),
                                     .counts = false,
                                     .base = owner_.begin});
    }
    for (std::size_t i = 0; i < items_.size(); ++i) {
      std::size_t const slot = loop_.results[i].items;
      auto* const bits = items_[i].validity;
      slot_at(slot) = {.values = static_cast<char*>(items_[i].values) + turns.first * width(slot),
                       .validity = bits != nullptr ? bits + turns.first / 8 : nullptr};
    }

    // A body stores its failures, and raises none.
    rt::rows_job body{.end = turns.count, .user_data = owner_.user_data, .pool = owner_.pool};
    set_slots(run_, body.slots);
    if (!runner_.launch_with_loops(*loop_.body, body)) return false;

    for (std::int64_t index = 0; planned_loop::result const& result : loop_.results) {
      if (result.failures) {
        kernels_.launch(
            rt::failure_job{.turns = turns,
                            .codes = static_cast<rt::u32*>(slot_at(*result.failures).values),
                            .result = index,
                            .results = std::ssize(loop_.results),
                            .firsts = first_failures_});
      }
      ++index;
    }
    return true;
  }

  loop_runner& runner_;
  run_context const& run_;
  planned_loop const& loop_;
  rt::rows_job const& owner_;
  counted_memory own_;
  list_support kernels_ = run_.lists();
  std::int64_t rows_ = owner_.end - owner_.begin;
  std::int64_t total_ = 0;
  rt::i64* starts_ = nullptr;
  rt::u64* first_failures_ = nullptr;
  std::vector<rt::argument> items_;  // Of each result, for all turns.
};

bool loop_runner::launch_with_loops(stage const& work, rt::rows_job const& job) {
  for (std::size_t kernel = 0; kernel < work.kernels; ++kernel) {
    for (planned_loop const& loop : work.loops) {
      if (loop.before_kernel == kernel && !pass{*this, loop, job}.run()) return false;
    }
    launch_kernel(run_, work, kernel, job, true);
  }
  return true;
}

}  // namespace jitform::gpu

#include "exec/gpu/stage_runner.hpp"

#include "exec/gpu/launches.hpp"
#include "exec/gpu/loop_runner.hpp"
#include "types/fail.hpp"

#include <algorithm>

namespace jitform::gpu {
namespace {

// The words that a stage's kernels leave for the host. The counters of a follow-up come after them.
constexpr std::size_t fault_word = 0;
constexpr std::size_t scratch_word = 1;
constexpr std::size_t own_words = 2;

// Threads cannot allocate, so they share one block. If that proves too small, the stage runs again.
class scratch_block {
 public:
  scratch_block(run_context const& run, stage const& work, std::int64_t rows)
      : run_{run}, reuses_{work.buffers.empty()} {
    if (!work.uses_scratch || work.kernels == 0 || rows == 0) return;
    last_used_ = &run.loaded.scratch_used[work.first_kernel];
    // Threads take pieces, and may leave up to half of each unused.
    std::int64_t const threads = std::min(run.work.grid_threads(rows), rows);
    spare_ = (work.loops.empty() ? threads : run.work.full_grid()) * 4096;
    most_ = bytes_per_counted * run.state.budget.left() + spare_;
    std::int64_t const guess = threads * 256 + (reuses_ ? 0 : rows * 32);
    std::int64_t const wanted = std::max(guess, *last_used_ + *last_used_ / 4);
    allocate(can_repeat() ? wanted : 8 * guess + (std::int64_t{64} << 20));
  }

  rt::scratch_pool pool(rt::u64* used) const {
    return {static_cast<char*>(block_.get()), static_cast<rt::u64>(capacity_), used, reuses_};
  }

  // True, keeping the text until the run ends, if no thread was refused. Otherwise it grows.
  bool sufficed(std::int64_t used) {
    if (last_used_ == nullptr) return true;
    if (used <= capacity_) {
      *last_used_ = used;
      run_.state.budget.take(std::max<std::int64_t>(used - spare_, 0) / bytes_per_counted);
      run_.work.hold(block_);
      return true;
    }
    if (capacity_ == most_) run_.state.budget.refuse();
    if (!can_repeat()) {
      fail(error_code::limit,
           "the run makes more than {} bytes of text, and a GPU cannot start again with more, as "
           "the program calls a UDF with user data. Use smaller batches",
           capacity_);
    }
    // What was asked for is only a sign: a refused row asks for no more, or asks again.
    allocate(std::clamp(used + used / 4, 2 * capacity_, 16 * capacity_));
    return false;
  }

 private:
  static constexpr std::int64_t bytes_per_counted = 3;

  bool can_repeat() const { return !run_.state.steps.passes_row_numbers; }

  void allocate(std::int64_t bytes) {
    block_.reset();
    capacity_ = std::min(bytes, most_);
    block_ = run_.work.allocate(capacity_);
  }

  run_context const& run_;
  std::atomic<std::int64_t>* last_used_ = nullptr;  // Null if the stage needs no scratch.
  bool reuses_;
  std::int64_t spare_ = 0;
  std::int64_t most_ = 0;
  std::int64_t capacity_ = 0;
  memory block_;
};

bool has_work(stage const& work, stage_rows rows) {
  return rows.begin < rows.end && work.kernels > 0;
}

}  // namespace

bool needs_wait(plan const& steps, stage const& work, stage_rows rows) {
  return has_work(work, rows) && (work.uses_scratch || (rows.raises && !steps.sites.empty()));
}

stage_outcome run_stage(run_context const& run, stage const& work, stage_rows rows,
                        follow_up const& next) {
  rt::rows_job job{rows.begin, rows.end, rows.selection, run.state.options.user_data};
  bool const is_launched = has_work(work, rows);
  if (is_launched) set_slots(run, job.slots);
  if (next.counters == 0 && !needs_wait(run.state.steps, work, rows)) {
    for (std::size_t i = 0; is_launched && i < work.kernels; ++i)
      launch_kernel(run, work, i, job, run.work.waits());
    return {};
  }

  scratch_block scratch{run, work, rows.end - rows.begin};
  auto& fresh = *run.work.hold<std::vector<rt::u64>>(
      std::make_shared<std::vector<rt::u64>>(own_words + next.counters));
  fresh[fault_word] = rt::no_fault;
  auto const bytes = static_cast<std::int64_t>(std::span{fresh}.size_bytes());
  std::vector<rt::u64> found(fresh.size());
  loop_runner loops{run};
  do {
    loops.forget_lists();
    auto* const told = run.work.hold<rt::u64>(run.work.send(fresh.data(), bytes));
    job.fault = told + fault_word;
    job.pool = scratch.pool(told + scratch_word);
    bool const is_whole = !is_launched || loops.launch_with_loops(work, job);
    if (is_whole && next.counters > 0) next.queue(told + own_words);
    run.work.fetch(found.data(), told, bytes);
  } while (!scratch.sufficed(static_cast<std::int64_t>(found[scratch_word])));
  loops.keep_lists();

  stage_outcome made{.counts = {found.begin() + std::ptrdiff_t{own_words}, found.end()}};
  if (rt::u64 const fault = found[fault_word]; fault != rt::no_fault) {
    made.failure = {.row = static_cast<rt::i64>(fault >> rt::fault_code_bits),
                    .code = static_cast<rt::u32>(fault % (1U << rt::fault_code_bits))};
  }
  return made;
}

}  // namespace jitform::gpu

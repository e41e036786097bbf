#include "exec/gpu/stage_runner.hpp"

#include "exec/gpu/library_product.hpp"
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
    spare_ = threads * 4096;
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

void set_slots(run_context const& run, rt::slot_list& list) {
  std::size_t const near = std::min<std::size_t>(run.state.slots.size(), rt::slot_list::near_count);
  std::ranges::copy(run.state.slots.first(near), list.near);
  if (near == run.state.slots.size()) return;
  // A copy, as later stages change the slots while this one may still be on its way.
  auto const* const far =
      run.work.hold<std::vector<rt::argument>>(std::make_shared<std::vector<rt::argument>>(
          run.state.slots.begin() + std::ptrdiff_t{rt::slot_list::near_count},
          run.state.slots.end()));
  list.far = run.work.hold<rt::argument>(
      run.work.send(far->data(), static_cast<std::int64_t>(std::span{*far}.size_bytes())));
}

void launch(run_context const& run, stage const& work, std::size_t kernel,
            rt::rows_job const& job) {
  void* const function = run.loaded.code->launch_function(work.first_kernel + kernel);
  auto const* const product =
      std::get_if<loops::product>(&run.state.steps.kernels[work.first_kernel + kernel].loop);
  if (product != nullptr && run.loaded.gemm != nullptr &&
      multiply_by_library(*run.loaded.gemm, run.work, function, *product, job)) {
    return;
  }
  // Threads stride, so the number need only be enough to fill the device.
  std::int64_t const rows = std::min<std::int64_t>(job.end - job.begin, 1 << 30);
  std::int64_t threads = rows * std::max<std::int64_t>(work.elements[kernel], 1);
  if (work.multiplies && work.elements[kernel] > 0)
    threads = std::min<std::int64_t>(threads, 1 << 30) * rt::largest_product_team;
  run.work.launch(function, threads, &job);
}

// A launch cannot be called back, and a run cannot end while one may use the caller's memory. So a
// long stage that may be stopped goes to the device a slice of rows at a time, if the host would
// wait for it anyway.
void launch_all(run_context const& run, stage const& work, rt::rows_job const& job,
                bool will_wait) {
  constexpr double cpu_nanoseconds_per_slice = 1e9;  // Milliseconds, on a GPU.
  double const slice_rows = cpu_nanoseconds_per_slice / work.cost;
  if (!will_wait || !run.state.stop.is_possible() ||
      slice_rows >= static_cast<double>(job.end - job.begin)) {
    for (std::size_t i = 0; i < work.kernels; ++i) launch(run, work, i, job);
    return;
  }
  std::int64_t const rows =
      (static_cast<std::int64_t>(slice_rows) / rt::widest_wave + 1) * rt::widest_wave;
  rt::rows_job slice = job;
  for (std::size_t i = 0; i < work.kernels; ++i) {
    for (slice.begin = job.begin; slice.begin < job.end; slice.begin = slice.end) {
      slice.end = std::min(slice.begin + rows, job.end);
      if (job.selection != nullptr) slice.selection = job.selection + (slice.begin - job.begin);
      launch(run, work, i, slice);
      run.work.wait();
    }
  }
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
    if (is_launched) launch_all(run, work, job, run.work.waits());
    return {};
  }

  scratch_block scratch{run, work, rows.end - rows.begin};
  auto& fresh = *run.work.hold<std::vector<rt::u64>>(
      std::make_shared<std::vector<rt::u64>>(own_words + next.counters));
  fresh[fault_word] = rt::no_fault;
  auto const bytes = static_cast<std::int64_t>(std::span{fresh}.size_bytes());
  std::vector<rt::u64> found(fresh.size());
  do {
    auto* const told = run.work.hold<rt::u64>(run.work.send(fresh.data(), bytes));
    job.fault = told + fault_word;
    job.pool = scratch.pool(told + scratch_word);
    if (is_launched) launch_all(run, work, job, true);
    if (next.counters > 0) next.queue(told + own_words);
    run.work.fetch(found.data(), told, bytes);
  } while (!scratch.sufficed(static_cast<std::int64_t>(found[scratch_word])));

  stage_outcome made{.counts = {found.begin() + std::ptrdiff_t{own_words}, found.end()}};
  if (rt::u64 const fault = found[fault_word]; fault != rt::no_fault) {
    made.failure = {.row = static_cast<rt::i64>(fault >> rt::fault_code_bits),
                    .code = static_cast<rt::u32>(fault % (1U << rt::fault_code_bits))};
  }
  return made;
}

}  // namespace jitform::gpu

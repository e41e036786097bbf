#include "exec/cpu/stage_runner.hpp"

#include "exec/cpu/chunk_runner.hpp"
#include "exec/cpu/on_workers.hpp"

#include <algorithm>
#include <atomic>
#include <iterator>
#include <mutex>

namespace jitform::cpu {
namespace {

constexpr double nanoseconds_worth_a_thread = 30'000;
constexpr double nanoseconds_worth_an_awake_thread = 5'000;
constexpr std::int64_t morsels_per_worker = 8;  // So that one slow thread holds up little.

// Whether the kernel can be given all of a morsel at once.
bool is_direct(stage_job const& job) {
  return is_one_bare_kernel(job) && job.threads_per_kernel == 1 && !job.run.stop.is_possible();
}

// Computes each range of rows that `next_morsel` gives, until one fails.
template <class Next>
stage_failure work_through(stage_job const& job, std::vector<buffer>& kept, Next next_morsel) {
  std::int64_t begin = 0;
  std::int64_t end = 0;
  stage_failure found;
  if (is_direct(job)) {
    rt::launch const launch = job.launch(job.run.slots.data());
    while (!found && next_morsel(begin, end))
      found.fault = job.run.program.kernels.call(job.work.first_kernel, launch, begin, end);
    return found;
  }
  chunk_runner runner{job, kept};
  runner.allocate_buffers();
  while (!found && next_morsel(begin, end)) found = runner.run(begin, end);
  runner.hand_over_text();
  return found;
}

[[gnu::noinline]] stage_failure run_in_parallel(stage_job const& job, int workers) {
  std::int64_t const rows = job.end;
  std::int64_t morsel = rounded_up(rows / (workers * morsels_per_worker) + 1,
                                   goes_over_elements(job.work) ? rt::block_rows : longest_chunk);
  if (job.work.multiplies) {
    // As long as they can be, while every worker has the same number.
    std::int64_t const morsels = rounded_up(rows, workers * longest_chunk) / longest_chunk;
    morsel = rounded_up(rounded_up(rows, morsels) / morsels, rt::block_rows);
  }
  // A piece of text should stay in the cache. More threads would meet more often at its locks.
  if (!job.texts.empty() && job.nested.empty())
    morsel = std::min(morsel, longest_chunk * std::max(4, workers / 2));
  job.cut_outputs(morsel);

  // Morsels start in order, and one that has started is finished, so none below a failure is
  // missed.
  std::atomic<std::int64_t> next{0};
  std::mutex mutex;
  stage_failure lowest;
  on_workers(workers, [&] {
    std::vector<buffer> kept;
    stage_failure found = work_through(job, kept, [&](std::int64_t& begin, std::int64_t& end) {
      begin = next.fetch_add(morsel);
      end = std::min(begin + morsel, rows);
      return begin < rows;
    });
    if (!found && kept.empty()) return;
    if (found) next = rows;
    std::scoped_lock const lock{mutex};
    std::ranges::move(kept, std::back_inserter(job.kept));
    if (found && (!lowest || found.fault.row < lowest.fault.row)) lowest = std::move(found);
  });
  return lowest;
}

}  // namespace

int workers_for(executable const& program, stage const& work, std::int64_t rows) noexcept {
  if (program.threads == 1) return 1;
  double const worth = static_cast<double>(rows) * work.cost / nanoseconds_worth_a_thread;
  return static_cast<int>(std::clamp(worth, 1.0, static_cast<double>(program.threads)));
}

int workers_for(executable const& program, selection const& selected, double cost) noexcept {
  // Reading a column takes all of its rows, or a line of the cache for each of a few.
  auto const read = static_cast<double>(std::min(selected.rows(), 16 * selected.kept()));
  double const all = cost * static_cast<double>(selected.kept()) + 0.3 * read;
  // The mask has just been made, by threads if it was worth any.
  stage const& filter = *std::ranges::find_if(
      program.steps.stages, [](stage const& each) { return each.mask.has_value(); });
  int const awake = workers_for(program, filter, selected.rows());
  double const worth = std::max(all / nanoseconds_worth_a_thread,
                                std::min<double>(awake, all / nanoseconds_worth_an_awake_thread));
  return static_cast<int>(std::clamp(worth, 1.0, static_cast<double>(program.threads)));
}

// Such a call cannot be stopped, so it must be short; and a UDF's cost is not known.
std::int64_t most_rows_for_one_call(executable const& program, stage const& work) noexcept {
  auto const worth_a_thread = static_cast<std::int64_t>(
      std::min<double>(shortest_long_batch - 1, 2 * nanoseconds_worth_a_thread / work.cost));
  std::int64_t const rows =
      program.threads == 1 ? std::max(worth_a_thread, longest_chunk) : worth_a_thread;
  return program.steps.calls_udf ? std::min(rows, longest_chunk) : rows;
}

stage_failure run_stage(stage_job job) {
  std::int64_t const rows = job.end - job.begin;
  if (rows == 0 || job.work.kernels == 0) return {};
  int const workers = job.selected != nullptr
                          ? workers_for(job.run.program, *job.selected, job.work.cost)
                          : workers_for(job.run.program, job.work, rows);
  if (workers > 1) {
    // Where the rows are too few to go around, threads share each kernel instead.
    std::int64_t const share =
        job.work.multiplies ? shortest_product_chunk / 2 : 2 * rt::block_rows;
    if (goes_over_elements(job.work) && rows < workers * share) {
      job.threads_per_kernel = workers;
    } else if (job.begin == 0 && rows > 1) {
      return run_in_parallel(job, workers);
    }
  }
  job.cut_outputs(rows);
  return work_through(job, job.kept, [&](std::int64_t& begin, std::int64_t& end) {
    begin = job.begin;
    return std::exchange(end, job.end) != job.end;
  });
}

}  // namespace jitform::cpu

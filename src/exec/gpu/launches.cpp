#include "exec/gpu/launches.hpp"

#include "exec/gpu/library_product.hpp"

#include <algorithm>
#include <vector>

namespace jitform::gpu {
namespace {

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

}  // namespace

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

// A launch cannot be called back, and a run cannot end while one may use the caller's memory. So a
// long stage that may be stopped goes to the device a slice of rows at a time, if the host would
// wait for it anyway.
void launch_kernel(run_context const& run, stage const& work, std::size_t kernel,
                   rt::rows_job const& job, bool will_wait) {
  constexpr double cpu_nanoseconds_per_slice = 1e9;  // Milliseconds, on a GPU.
  double const slice_rows = cpu_nanoseconds_per_slice / work.cost;
  if (!will_wait || !run.state.stop.is_possible() ||
      slice_rows >= static_cast<double>(job.end - job.begin)) {
    launch(run, work, kernel, job);
    return;
  }
  std::int64_t const rows =
      (static_cast<std::int64_t>(slice_rows) / rt::widest_wave + 1) * rt::widest_wave;
  rt::rows_job slice = job;
  for (; slice.begin < job.end; slice.begin = slice.end) {
    slice.end = std::min(slice.begin + rows, job.end);
    if (job.selection != nullptr) slice.selection = job.selection + (slice.begin - job.begin);
    launch(run, work, kernel, slice);
    run.work.wait();
  }
}

}  // namespace jitform::gpu

#include "exec/cpu/chunk_runner.hpp"

#include "columns/long_passes.hpp"
#include "exec/cpu/kept_rows.hpp"
#include "exec/cpu/on_workers.hpp"
#include "exec/cpu/text_rows.hpp"

#include <atomic>
#include <chrono>
#include <mutex>

namespace jitform::cpu {
namespace {

using clock = std::chrono::steady_clock;

static_assert(longest_chunk <= rows_with_offsets::most_rows);

constexpr std::int64_t buffer_bytes_per_thread = 256 << 10;
constexpr std::int64_t buffer_alignment = 64;
// The estimated work between two checks of the stop. An estimate can be 500 times too low.
constexpr double nanoseconds_per_slice = 20'000;
constexpr std::int64_t fewest_elements_per_part = 4096;
// Each part of a matrix kernel packs one whole factor.
constexpr std::int64_t fewest_product_elements_per_part = std::int64_t{1} << 22;
constexpr double most_parts = 1 << 20;
// A UDF's cost is not known, and its rows cannot be cut short.
constexpr std::int64_t first_udf_chunk = 4;

std::span<std::size_t const> own_buffers_of(stage const& work) {
  if (keeps_buffers(work)) return {};
  return work.buffers;
}

// The bytes that each row of a chunk takes.
std::int64_t row_width(stage_job const& job) {
  std::int64_t width = job.selected != nullptr ? sizeof(std::int64_t) : 0;
  for (std::size_t const slot : own_buffers_of(job.work)) width += job.run.steps.slots[slot].width;
  return width;
}

// A matrix kernel picks its order of summing by the number of rows, so that must not depend on
// time.
bool adapts(stage_job const& job) {
  return (job.work.uses_scratch || job.run.stop.is_possible()) && !job.work.multiplies &&
         job.end - job.begin > 1;
}

// Whether nothing shows that a chunk was computed twice.
bool can_repeat(plan const& steps) {
  return !steps.passes_row_numbers && !steps.has_supplied_offsets;
}

chunk_size size_for(stage_job const& job) {
  std::int64_t longest = longest_chunk;
  if (is_one_bare_kernel(job)) {
    longest = rounded_up(static_cast<std::int64_t>(std::clamp<double>(
                             nanoseconds_per_slice / job.work.cost, longest_chunk, 1 << 20)),
                         longest_chunk);
  } else if (std::int64_t const width = row_width(job); width > 0) {
    longest =
        std::clamp(buffer_bytes_per_thread / width / rt::block_rows * rt::block_rows,
                   job.work.multiplies ? shortest_product_chunk : rt::block_rows, longest_chunk);
  }
  if (!adapts(job)) return {longest, longest};
  if (job.run.steps.calls_udf) return {first_udf_chunk, longest};
  if (!job.run.stop.is_possible()) return {longest, longest};
  // Until a chunk has been timed, there is only the estimate to go by.
  auto const first = static_cast<std::int64_t>(
      std::clamp<double>(nanoseconds_per_slice / 2 / job.work.cost, 1, 1 << 20));
  return {std::min(rounded_up(first, rt::block_rows), longest), longest};
}

}  // namespace

chunk_runner::chunk_runner(stage_job const& job, std::vector<buffer>& kept)
    : job_{job},
      kept_{kept},
      own_buffers_{own_buffers_of(job.work)},
      own_slots_{own_buffers_.empty() && job.work.loops.empty() ? 0 : job.run.slots.size()},
      slots_{own_slots_.empty() ? job.run.slots : own_slots_},
      size_{size_for(job)},
      inputs_{job.run, adapts(job) ? &job.work : nullptr},
      scratch_{job.run.budget},
      loops_{job.run, slots_, scratch_, job.nested} {}

void chunk_runner::allocate_buffers() {
  std::ranges::copy(job_.run.slots.first(own_slots_.size()), own_slots_.begin());
  std::int64_t const width = row_width(job_);
  if (width == 0) return;
  std::int64_t const rows = std::min(size_.longest(), job_.end - job_.begin);
  // Any program may need so little, and a small limit should mean what it says.
  if (width * rows > buffer_bytes_per_thread) {
    job_.run.budget.take(rows, width);
    taken_ = width * rows;
  }
  memory_ =
      buffer{static_cast<std::size_t>(width * rows + buffer_alignment * std::ssize(own_buffers_))};
  std::byte* next = memory_.data();
  for (std::size_t const slot : own_buffers_) {
    slots_[slot].values = next;
    next += rounded_up(job_.run.steps.slots[slot].width * rows, buffer_alignment);
  }
  if (job_.selected != nullptr) selected_ = reinterpret_cast<std::int64_t*>(next);
}

stage_failure chunk_runner::run(std::int64_t begin, std::int64_t end) {
  bool const can_stop = job_.run.stop.is_possible() && adapts(job_);
  while (begin < end) {
    std::int64_t const rows = next_chunk(begin, end);
    bool const is_last = begin + rows == job_.end;
    is_timed_ = can_stop && !is_last;
    std::optional<stage_failure> found = try_chunk(begin, begin + rows);
    if (!found) continue;
    std::int64_t const made = scratch_.used();
    try {
      // After a fault, later stages still read the rows before it.
      if (!job_.work.hands_on.empty())
        hand_on(job_, slots_, begin, *found ? found->fault.row : begin + rows, selected_, kept_);
      if (!*found) store_text(begin, begin + rows);
    } catch (error const& why) {
      if (why.code() != error_code::limit) throw;
      found = {{.row = begin}, std::current_exception()};
    }
    if (*found) {
      // The rows before the failure are still read.
      if (keeps_buffers(job_.work)) scratch_.keep();
      if (job_.selected != nullptr) found->fault.row = job_.selected->row_of(found->fault.row);
      return *std::move(found);
    }
    if (is_last) break;
    size_.measure(rows, made, longest_call_);
    begin += rows;
  }
  return {};
}

// Settles the number of its rows, and points the buffers and the selection at them.
std::int64_t chunk_runner::next_chunk(std::int64_t begin, std::int64_t end) {
  std::int64_t rows = std::min(size_.wanted(), end - begin);
  jitform::selection stretch{};
  if (job_.selected != nullptr) stretch = job_.selected->stretch(begin, rows);
  bool const is_listed =
      job_.selected != nullptr && (job_.work.reads_row_numbers || is_scattered(stretch));
  if (is_listed) list_kept_rows(stretch, selected_);
  // A stage that reads no row by its number reads no text.
  if (is_listed || job_.selected == nullptr) {
    while (rows > 1 && inputs_.bytes(begin, rows, selected_) > size_.most_input_bytes()) rows /= 2;
  }

  // Kernels write bitmaps by blocks: a chunk starts one, or lies within one.
  if (std::int64_t const within = begin % rt::block_rows; within != 0) {
    rows = std::min(rows, rt::block_rows - within);
  } else if (rows > rt::block_rows && begin + rows < end) {
    rows -= rows % rt::block_rows;
  }
  for (std::size_t const slot : own_buffers_) slots_[slot].offset = -begin;
  for (handed_buffer const handed : job_.work.hands_on) {
    if (!is_written_in_place(job_, handed)) continue;
    slots_[handed.from].values = static_cast<std::byte*>(slots_[handed.to].values) +
                                 begin * job_.run.steps.slots[handed.to].width;
  }
  if (!job_.work.packed.empty()) {
    pack_columns(job_, slots_, rows == stretch.kept ? stretch : job_.selected->stretch(begin, rows),
                 is_listed ? selected_ : nullptr);
  }
  return rows;
}

// Gives nothing if the chunk must be done again in smaller ones. After a `limit` error that goes on
// down to the one row at fault, so the failure of any row before it is found first, whether the
// kernels go row by row or operation by operation.
std::optional<stage_failure> chunk_runner::try_chunk(std::int64_t begin, std::int64_t end) {
  bool const can_split = end - begin > 1 && can_repeat(job_.run.steps);
  bool const can_cut_short = can_split && !job_.run.steps.calls_udf && !job_.work.multiplies;
  scratch_.set_bound(can_cut_short ? size_.most_scratch_bytes() : arena::unbounded);
  try {
    if (made_in_place_ > 0)
      scratch_.borrow(job_.texts.front().lend(begin, end - begin, made_in_place_));
    return stage_failure{call_kernels(begin, end)};
  } catch (arena::bound_passed const&) {
    size_.start_again();
  } catch (error const& why) {
    if (why.code() != error_code::limit) throw;
    job_.run.stop.check();
    if (!can_split) return stage_failure{{.row = begin}, std::current_exception()};
    size_.start_again_below(end - begin);
  }
  scratch_.reset();
  return std::nullopt;
}

// Each kernel sees only the rows before the lowest failure so far.
rt::fault chunk_runner::call_kernels(std::int64_t begin, std::int64_t end) {
  stage const& work = job_.work;
  rt::launch launch = job_.launch(slots_.data());
  launch.selection = selected_;
  launch.memory = &scratch_;
  rt::fault lowest{.row = end, .code = 0};
  longest_call_ = {};
  clock::time_point last = is_timed_ ? clock::now() : clock::time_point{};
  for (std::size_t i = 0; i < work.kernels && lowest.row > begin; ++i) {
    loops_.run_before(work, i, begin, lowest.row);
    std::size_t const kernel = work.first_kernel + i;
    std::int64_t const parts = parts_for(work.elements[i], lowest.row - begin);
    rt::fault const found = parts > 0
                                ? call_in_parts(kernel, launch, begin, lowest.row, parts)
                                : job_.run.program.kernels.call(kernel, launch, begin, lowest.row);
    // A kernel that met the stop, or was refused memory, has given arbitrary results.
    job_.run.stop.check();
    scratch_.check();
    if (found.code != 0) lowest = found;
    if (!is_timed_) continue;
    clock::time_point const now = clock::now();
    longest_call_ = std::max(longest_call_, now - std::exchange(last, now));
  }
  loops_.run_before(work, work.kernels, begin, lowest.row);
  return lowest;
}

// 0 for a kernel that is simply called.
std::int64_t chunk_runner::parts_for(std::int64_t elements, std::int64_t rows) const {
  if (elements == 0) return 0;
  stage const& work = job_.work;
  double slices = 1;
  if (job_.run.stop.is_possible()) {
    auto const count = static_cast<double>(rows);
    auto const fewest = static_cast<double>(work.multiplies ? fewest_product_elements_per_part
                                                            : fewest_elements_per_part);
    slices = std::clamp(std::min(count * work.cost / nanoseconds_per_slice,
                                 count * static_cast<double>(elements) / fewest),
                        1.0, most_parts);
  }
  std::int64_t const parts = rounded_up(static_cast<std::int64_t>(slices), job_.threads_per_kernel);
  return parts > 1 || work.multiplies ? parts : 0;
}

// In a row, the failure with the lowest code is the one reported.
rt::fault chunk_runner::call_in_parts(std::size_t kernel, rt::launch const& whole,
                                      std::int64_t begin, std::int64_t end,
                                      std::int64_t parts) const {
  std::atomic<std::int64_t> next{0};
  std::mutex mutex;
  rt::fault lowest{};
  on_workers(job_.threads_per_kernel, [&] {
    arena scratch{job_.run.budget};
    for (std::int64_t part = next++; part < parts; part = next++) {
      rt::fault const found = job_.run.program.kernels.call(
          kernel,
          {whole.arguments, whole.selection, &scratch, whole.user_data, static_cast<rt::u32>(part),
           static_cast<rt::u32>(parts)},
          begin, end);
      job_.run.stop.check();
      scratch.check();
      scratch.reset();
      if (found.code == 0) continue;
      std::scoped_lock const lock{mutex};
      if (lowest.code == 0 || std::pair{found.row, found.code} < std::pair{lowest.row, lowest.code})
        lowest = found;
    }
  });
  return lowest;
}

std::span<rt::text> chunk_runner::texts_in(std::size_t slot, std::int64_t begin,
                                           std::int64_t end) const {
  std::int64_t const each = job_.run.steps.slots[slot].width / std::int64_t{sizeof(rt::text)};
  return {static_cast<rt::text*>(slots_[slot].values) + (slots_[slot].offset + begin) * each,
          static_cast<std::size_t>((end - begin) * each)};
}

void chunk_runner::store_text(std::int64_t begin, std::int64_t end) {
  std::int64_t end_to_end = 0;
  for (text_output& text : job_.texts)
    end_to_end = text.append(begin, texts_in(text.slot(), begin, end));
  bool const is_all_made = job_.texts.size() == 1 && job_.nested.empty() &&
                           !keeps_buffers(job_.work) && end_to_end > 0 &&
                           end_to_end == scratch_.used();
  made_in_place_ = is_all_made ? end_to_end / (end - begin) + 1 : 0;
  for (nested_output& output : job_.nested) output.append(slots_, begin, end);
  if (keeps_buffers(job_.work)) keep_live_text(begin, end);
  scratch_.reset();
}

// Where most of what a chunk made was only a step on the way, the rest is moved out of it.
void chunk_runner::keep_live_text(std::int64_t begin, std::int64_t end) {
  constexpr std::int64_t least_worth_moving = 32 << 10;
  auto const for_each_text = [&](auto const& visit) {
    for (std::size_t const slot : job_.work.buffers) {
      if (!job_.run.steps.slots[slot].is_text) continue;
      for (rt::text& row : texts_in(slot, begin, end)) visit(row);
    }
  };
  std::int64_t live = 0;
  bool const is_small = scratch_.used() < least_worth_moving || job_.work.holds_lists;
  if (!is_small) for_each_text([&](rt::text row) { live += std::max<std::int64_t>(row.size, 0); });
  if (is_small || live > scratch_.used() / 2 || live > job_.run.budget.left()) {
    scratch_.keep();
    return;
  }
  job_.run.budget.take(live);
  char* next = kept_.emplace_back(static_cast<std::size_t>(live + rt::scratch_slack)).as<char>();
  char const* const limit = next + live + rt::scratch_slack;
  for_each_text([&](rt::text& row) {
    std::int64_t const size = std::max<std::int64_t>(row.size, 0);
    if (size > 0) copy_stoppably(next, row.data, size);
    row = {std::exchange(next, next + size), row.size, limit};
  });
}

}  // namespace jitform::cpu

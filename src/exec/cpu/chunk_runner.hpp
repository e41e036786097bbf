// One thread's work on a stage. All the stage's kernels go over one chunk of rows before the next,
// so that buffers and scratch text stay in the cache, and are reused.
#pragma once

#include "exec/cpu/arena.hpp"
#include "exec/cpu/chunk_size.hpp"
#include "exec/cpu/loop_runner.hpp"
#include "exec/cpu/stage_runner.hpp"

#include <algorithm>
#include <chrono>

namespace jitform::cpu {

inline constexpr std::int64_t longest_chunk = 1024;
static_assert(longest_chunk <= slice_turns, "an output takes a chunk's items from one pass");
/// A matrix kernel packs its right factor once for each call.
inline constexpr std::int64_t shortest_product_chunk = 512;

constexpr std::int64_t rounded_up(std::int64_t count, std::int64_t unit) noexcept {
  return (count + unit - 1) / unit * unit;
}

inline bool goes_over_elements(stage const& work) {
  return std::ranges::any_of(work.elements, [](std::int64_t count) { return count > 0; });
}

/// Whether the stage is one kernel that needs no memory for a chunk.
inline bool is_one_bare_kernel(stage_job const& job) noexcept {
  stage const& work = job.work;
  return work.kernels == 1 &&
         (work.buffers.empty() || (keeps_buffers(work) && job.texts.empty())) &&
         !work.uses_scratch && !work.multiplies && job.selected == nullptr;
}

class chunk_runner {
 public:
  /// `kept` takes the memory of text that must outlast the stage.
  chunk_runner(stage_job const& job, std::vector<buffer>& kept);
  chunk_runner(chunk_runner const&) = delete;
  chunk_runner& operator=(chunk_runner const&) = delete;
  ~chunk_runner() {
    if (taken_ != 0) job_.run.budget.give_back(taken_);
  }

  /// Once, before `run`.
  void allocate_buffers();
  /// Computes these rows of the stage's domain, up to the first that fails.
  stage_failure run(std::int64_t begin, std::int64_t end);
  /// Once, after `run`.
  void hand_over_text() { scratch_.move_kept_to(kept_); }

 private:
  std::int64_t next_chunk(std::int64_t begin, std::int64_t end);
  std::optional<stage_failure> try_chunk(std::int64_t begin, std::int64_t end);
  rt::fault call_kernels(std::int64_t begin, std::int64_t end);
  rt::fault call_in_parts(std::size_t kernel, rt::launch const& whole, std::int64_t begin,
                          std::int64_t end, std::int64_t parts) const;
  std::int64_t parts_for(std::int64_t elements, std::int64_t rows) const;
  void store_text(std::int64_t begin, std::int64_t end);
  void keep_live_text(std::int64_t begin, std::int64_t end);
  std::span<rt::text> texts_in(std::size_t slot, std::int64_t begin, std::int64_t end) const;

  stage_job const& job_;
  std::vector<buffer>& kept_;
  std::span<std::size_t const> own_buffers_;  // The slots that hold just one chunk.
  stack_array<rt::argument> own_slots_;       // A copy of the run's, if there are any such.
  std::span<rt::argument> slots_;
  chunk_size size_;
  // The stop is checked after each kernel, so a chunk is sized by the slowest one.
  bool is_timed_ = false;
  std::chrono::steady_clock::duration longest_call_{};
  text_inputs inputs_;
  arena scratch_;
  // The bytes a row, if all that the last chunk made in scratch memory was the one text output. The
  // next chunk's is then made where it will stay.
  std::int64_t made_in_place_ = 0;
  loop_runner loops_;
  buffer memory_;
  std::int64_t taken_ = 0;
  std::int64_t* selected_ = nullptr;  // The chunk's rows of the input, after a filter.
};

}  // namespace jitform::cpu

// One loop on one chunk: what making lists and folding them have in common.
#pragma once

#include "exec/cpu/list_memory.hpp"
#include "exec/cpu/loop_runner.hpp"
#include "exec/cpu/turns.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace jitform::cpu {

/// Here rows count from the pass's first.
class loop_pass {
 public:
  /// Places the body's buffers and the turns, and clears the rows' failures.
  loop_pass(loop_runner& runner, planned_loop const& planned, std::int64_t first, std::int64_t end);
  loop_pass(loop_pass const&) = delete;
  loop_pass& operator=(loop_pass const&) = delete;
  ~loop_pass() { --runner_.depth_; }

  std::int64_t width(std::size_t slot) const { return runner_.run_.steps.slots[slot].width; }

  /// One of the owner's buffers, or null.
  template <class T>
  T* owned(std::optional<std::size_t> slot) const {
    return slot ? rows_from<T>(slots[*slot], begin, width(*slot)) : nullptr;
  }
  /// What a counter starts from in each row. Null stands for 1.
  std::int64_t const* firsts_of(planned_loop::parameter const& counter) const {
    return counter.source ? owned<std::int64_t>(counter.source->values) : nullptr;
  }

  /// The memory of one of the body's buffers, whatever its slot shows.
  template <class T = char>
  T* own_values(std::size_t slot) const {
    return static_cast<T*>(slots[slot].bytes);
  }
  std::uint8_t* own_bitmap(std::size_t slot) const;
  /// Has such a slot show other memory.
  void show(std::size_t slot, void const* values, std::uint8_t const* validity,
            std::int64_t offset) const;

  /// Aligned, and with a spare word after it.
  char* take_scratch(std::int64_t bytes) const;
  /// Where so many of a result's items go: if it can be, straight into their output.
  char* take_items(planned_loop::result const& result, std::int64_t count) const;

  /// Copies the rows of the body's packed columns that are at these positions.
  void pack_columns(std::span<std::int64_t const> positions) const;
  void run_body(std::int64_t turns) const;

  bool has_failures(std::int64_t turns) const;
  /// If that turn of the slice failed, it makes the row fail unless it has, and says so.
  bool note_failure(std::int64_t at, std::int64_t row) const;

  planned_loop const& loop;
  std::span<rt::argument> slots;
  std::int64_t begin;
  std::int64_t rows;
  std::span<std::int64_t> starts;  ///< As `turn_starts`.

 private:
  void place_buffers();
  void count_turns() const;

  loop_runner& runner_;
};

/// Makes a list of each result in each row.
void tabulate(loop_pass const& pass);
/// Leaves each state as the row's last turn made it.
void fold(loop_pass const& pass);

}  // namespace jitform::cpu

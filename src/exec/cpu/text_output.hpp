// Builds a text or binary output from the views that a kernel leaves, so that kernels are the same
// for every layout. With several threads, each morsel's bytes go into a piece of their own. That is
// moved to its place as soon as the sizes of those before it are known, while it is in the cache.
#pragma once

#include <jitform/spec.hpp>

#include "columns/storage.hpp"
#include "exec/run_budget.hpp"
#include "runtime/abi.hpp"

#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace jitform::cpu {

class text_output {
 public:
  text_output(std::size_t index, transform_output_spec const& spec, std::size_t slot,
              std::int64_t rows, run_budget& budget);

  std::size_t slot() const noexcept { return slot_; }
  /// Says that the rows will come in pieces of this many. Call it once, before `append`.
  void cut(std::int64_t piece_rows);
  /// The memory in which the bytes of so many rows from `first` will lie, for a kernel to make them
  /// there. It is empty where they might not fit, at `row_bytes` each. Slack follows it.
  std::span<char> lend(std::int64_t first, std::int64_t rows, std::int64_t row_bytes);
  /// Takes the rows from `first`. Within a piece they come in order, from one thread. Gives their
  /// bytes if they lay end to end and are stored so, and else 0.
  std::int64_t append(std::int64_t first, std::span<rt::text const> rows);
  /// Sets `values` to the offsets or views, and `bytes`.
  void finish(column_buffers& buffers, int workers);

 private:
  struct alignas(64) piece {
    buffer bytes;  // Null again once it is in its place.
    std::int64_t size = 0;
    std::int64_t base = 0;
    bool is_lent = false;
    bool is_complete = false;
  };

  // Shared among threads.
  struct joined {
    std::mutex mutex;
    buffer bytes;
    std::size_t pieces = 0;  // So many have a place in `bytes`.
    std::int64_t size = 0;   // Theirs.
  };

  piece& piece_at(std::int64_t row);
  std::int64_t rows_left_in_piece(std::int64_t from_row, std::int64_t rows) const;
  std::byte* place_of(std::int64_t row) const;
  void grow(piece& part, std::int64_t needed, std::int64_t spare) const;
  void complete(piece& part);
  void move_to_place(std::size_t index);

  std::size_t index_;
  transform_output_spec const* spec_;
  std::size_t slot_;
  std::int64_t rows_;
  run_budget* budget_;
  std::int64_t width_;  // Of an offset or a view.
  std::int64_t piece_rows_ = 1;
  buffer values_;
  std::vector<piece> pieces_;
  std::unique_ptr<joined> joined_;  // Unless there is just one piece.
};

}  // namespace jitform::cpu

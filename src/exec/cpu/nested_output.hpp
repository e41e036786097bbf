// Builds a list, struct or map output from the leaves that kernels leave in a chunk's buffers. As
// for strings, each thread's rows go into a piece of their own, and the pieces are joined last.
#pragma once

#include "exec/run_state.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace jitform::cpu {

class nested_output {
 public:
  nested_output(run_state& run, std::size_t index, std::int64_t rows);
  nested_output(nested_output&& other) noexcept;
  ~nested_output();

  /// Says that the rows will come in pieces of this many. Call it before `append`.
  void cut(std::int64_t piece_rows);
  /// Where these rows' `count` items will lie, if `slot` is one of its `items` and has their
  /// layout.
  char* room_for(std::size_t slot, std::int64_t begin, std::int64_t end, std::int64_t count);
  /// Within a piece the rows come in order, from one thread.
  void append(std::span<rt::argument const> slots, std::int64_t begin, std::int64_t end);
  /// `shared` has a column for each of the plan's `shared_fields`.
  column_view finish(std::span<column_view const> shared, int workers);

 private:
  class piece;

  piece& piece_for(std::int64_t begin, std::int64_t end);
  column_view joined(int workers);

  run_state& run_;
  std::size_t index_;
  std::int64_t rows_;
  std::int64_t piece_rows_ = 1;
  std::vector<std::unique_ptr<piece>> pieces_;
};

}  // namespace jitform::cpu

// The rows that a filter kept. It stays a bitmap; row numbers are made a chunk at a time.
#pragma once

#include "columns/selection.hpp"

#include <cstdint>
#include <vector>

namespace jitform::cpu {

class selection {
 public:
  /// Borrows `mask`, which holds whole words. Only its first `rows` bits count.
  selection(std::uint8_t* mask, std::int64_t rows);

  std::uint8_t* mask() const noexcept { return mask_; }
  std::int64_t rows() const noexcept { return rows_; }
  std::int64_t kept() const noexcept { return kept_before_.back(); }
  /// The row of the input that is kept row `index`.
  std::int64_t row_of(std::int64_t index) const noexcept;
  /// The stretch of the input that holds so many kept rows, from kept row `first`.
  jitform::selection stretch(std::int64_t first, std::int64_t count) const noexcept;

 private:
  std::uint8_t* mask_;
  std::int64_t rows_;
  std::vector<std::int64_t> kept_before_;  // For each group of rows, and for the end.
};

}  // namespace jitform::cpu

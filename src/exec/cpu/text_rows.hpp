// The loops that turn a chunk's `rt::text` rows into offsets or views, and bytes.
#pragma once

#include "runtime/abi.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace jitform::cpu {

/// So many bytes after those of the rows may be spoiled.
inline constexpr std::int64_t text_slack = rt::scratch_slack;

/// What a first pass over the rows finds.
struct text_extent {
  std::int64_t bytes = 0;  ///< That go into the column's buffer.
  std::int64_t sizes = 0;  ///< ORed together. If that is negative, the rows cannot be written.
  /// Where they all lie, if end to end, as the text that one function has made does.
  char const* start = nullptr;
};

class rows_with_offsets {
 public:
  static constexpr std::int64_t most_rows = 1024;

  /// Writes where each row ends if the first starts at `position`, in `width` bytes each.
  rows_with_offsets(std::span<rt::text const> rows, std::int64_t position, void* ends,
                    std::int64_t width);

  text_extent const& extent() const noexcept { return extent_; }
  void write_bytes(char* to) const;

 private:
  std::span<rt::text const> rows_;
  text_extent extent_;
  std::array<std::int64_t, most_rows> starts_;  // From the first row's.
};

text_extent extent_as_views(std::span<rt::text const> rows);
/// The long rows go into `bytes` from `position`. `sizes` is their extent's.
void write_views(void* views, std::span<rt::text const> rows, std::int64_t sizes, char* bytes,
                 std::int64_t position);

/// For rows whose bytes have moved on by `base`. A `width` of 16 stands for views.
void rebase_rows(void* places, std::int64_t width, std::int64_t count, std::int64_t base);

}  // namespace jitform::cpu

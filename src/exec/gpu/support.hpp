// The host's side of runtime/gpu/support.hpp: bitmaps, gathers, and the scans behind filters and
// text outputs.
#pragma once

#include "exec/gpu/queue.hpp"
#include "runtime/gpu_abi.hpp"

#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace jitform::gpu {

inline constexpr std::string_view support_source = "#include \"support.hpp\"\n";

struct support_kernels {
  explicit support_kernels(module const& code);

  void* put_words;
  void* and_bits;
  void* gather_bits;
  void* gather_values;
  void* gather_text;
  void* count_tiles;
  void* sum_tiles;
  void* scan_tiles;
  void* fill_selection;
  void* fill_text;
};

/// The rows of the input that a result has.
struct row_selection {
  std::int64_t count = 0;
  rt::i64 const* rows = nullptr;  ///< On the device. Null for the first `count`.
};

class support {
 public:
  support(support_kernels const& kernels, queue& work) noexcept : kernels_{kernels}, work_{work} {}

  /// Writes the AND of the sources; without any, ones.
  void and_bits(std::uint8_t* to, std::span<rt::bit_source const> sources, std::int64_t rows) const;
  /// The same for a column's validity, of the selected rows.
  void gather_validity(std::uint8_t* to, rt::argument const& from, row_selection kept) const;
  /// The values of a column whose rows have a fixed width.
  void gather(void* to, rt::argument const& from, std::int64_t bits, row_selection kept) const;
  /// A buffer of `rt::text`, from offsets or views of `width` bytes.
  void* gather_text(rt::argument const& from, std::int64_t width, row_selection kept) const;

  // Each of these adds to counters on the device, which start as zeros, and the first two return
  // what the step after them takes.

  /// One counter: the rows that the mask keeps.
  rt::tile_job count_kept(void* mask, std::int64_t rows, rt::u64* kept) const;
  /// Two counters: the bytes, and a size that is negative or too long for a view.
  rt::tile_job measure_text(void* texts, std::int64_t rows, std::int64_t width,
                            rt::u64* counters) const;
  void count_nulls(rt::bit_source const& bitmap, std::int64_t rows, rt::u64* nulls) const;
  /// Replaces each number by the sum of those before it. The last is 0, and one counter gets all.
  void scan(rt::i64* numbers, std::int64_t count, rt::u64* total) const;

  row_selection select(rt::tile_job counted, std::int64_t kept) const;
  /// `to` has room for the offsets or views, and `bytes` for the rest.
  void fill_text(rt::tile_job measured, void* to, void* bytes) const;

  // The rest wait for the device.

  /// The values of so many counters, once `queue` has been given them and its work is done.
  std::vector<std::int64_t> counted(std::size_t counters,
                                    std::function<void(rt::u64*)> const& queue) const;
  std::int64_t count_nulls(rt::bit_source const& bitmap, std::int64_t rows) const;
  std::int64_t count_nulls(column_view const& column) const;

 private:
  void place_tiles(rt::tile_job& job) const;
  void launch_on_tiles(void* kernel, rt::tile_job const& job) const;

  support_kernels const& kernels_;
  queue& work_;
};

}  // namespace jitform::gpu

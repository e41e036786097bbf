#include "exec/gpu/support.hpp"

namespace jitform::gpu {
namespace {

std::int64_t tiles_for(std::int64_t items) { return (items + rt::tile_items - 1) / rt::tile_items; }

}  // namespace

support_kernels::support_kernels(module const& code)
    : put_words{code.function("put_words")},
      and_bits{code.function("and_bits")},
      gather_bits{code.function("gather_bits")},
      gather_values{code.function("gather_values")},
      gather_text{code.function("gather_text")},
      count_tiles{code.function("count_tiles")},
      sum_tiles{code.function("sum_tiles")},
      scan_tiles{code.function("scan_tiles")},
      fill_selection{code.function("fill_selection")},
      fill_text{code.function("fill_text")} {}

void support::and_bits(std::uint8_t* to, std::span<rt::bit_source const> sources,
                       std::int64_t rows) const {
  rt::and_job job{.to = to, .rows = rows};
  for (rt::bit_source const& source : sources) {
    if (job.count == rt::and_job::most_sources) {
      work_.launch(kernels_.and_bits, (rows + 7) / 8, &job);
      job = {.to = to, .rows = rows, .count = 1, .sources = {{.bits = to}}};
    }
    job.sources[job.count++] = source;
  }
  work_.launch(kernels_.and_bits, (rows + 7) / 8, &job);
}

void support::gather_validity(std::uint8_t* to, rt::argument const& from,
                              row_selection kept) const {
  gather(to, {.values = from.validity, .offset = from.offset}, 1, kept);
}

void support::gather(void* to, rt::argument const& from, std::int64_t bits,
                     row_selection kept) const {
  rt::gather_job const job{from, kept.rows, to, kept.count, bits / 8};
  work_.launch(bits == 1 ? kernels_.gather_bits : kernels_.gather_values, kept.count, &job);
}

void* support::gather_text(rt::argument const& from, std::int64_t width, row_selection kept) const {
  rt::gather_job const job{from, kept.rows, work_.temporary<rt::text>(kept.count), kept.count,
                           width};
  work_.launch(kernels_.gather_text, kept.count, &job);
  return job.to;
}

std::vector<std::int64_t> support::counted(std::size_t counters,
                                           std::function<void(rt::u64*)> const& queue) const {
  std::vector<std::int64_t> counts(counters);
  auto const bytes = static_cast<std::int64_t>(std::span{counts}.size_bytes());
  auto* const sums = work_.hold<rt::u64>(work_.allocate(bytes));
  work_.clear(sums, bytes);
  queue(sums);
  work_.fetch(counts.data(), sums, bytes);
  return counts;
}

void support::count_nulls(rt::bit_source const& bitmap, std::int64_t rows, rt::u64* nulls) const {
  rt::and_job const job{.nulls = nulls, .rows = rows, .count = 1, .sources = {bitmap}};
  work_.launch(kernels_.and_bits, (rows + 7) / 8, &job);
}

std::int64_t support::count_nulls(rt::bit_source const& bitmap, std::int64_t rows) const {
  if (rows == 0 || bitmap.bits == nullptr) return 0;
  return counted(1, [&](rt::u64* nulls) { count_nulls(bitmap, rows, nulls); }).front();
}

std::int64_t support::count_nulls(column_view const& column) const {
  if (column.device() != work_.id() || column.parts().null_count >= 0) return column.null_count();
  return count_nulls({.bits = column.validity(), .offset = column.offset()}, column.size());
}

void support::launch_on_tiles(void* kernel, rt::tile_job const& job) const {
  work_.launch(kernel, job.tile_count * rt::widest_wave, &job);
}

// Leaves in `job.tiles` the sum of the items before each tile.
void support::place_tiles(rt::tile_job& job) const {
  job.tile_count = tiles_for(job.count) + 1;  // The last is empty, so all items are before it.
  job.tiles = work_.temporary<rt::i64>(job.tile_count);
  if (job.kind == rt::item_kind::bits) {
    work_.launch(kernels_.count_tiles, job.tile_count, &job);
  } else {
    launch_on_tiles(kernels_.sum_tiles, job);
  }

  scan(job.tiles, job.tile_count, job.total);
  --job.tile_count;
}

void support::scan(rt::i64* numbers, std::int64_t count, rt::u64* total) const {
  rt::tile_job job{.items = numbers, .count = count, .tile_count = 1};
  if (count > rt::tile_items) place_tiles(job);
  job.total = total;
  launch_on_tiles(kernels_.scan_tiles, job);
}

rt::tile_job support::count_kept(void* mask, std::int64_t rows, rt::u64* kept) const {
  rt::tile_job job{.items = mask, .count = rows, .kind = rt::item_kind::bits, .total = kept};
  place_tiles(job);
  return job;
}

row_selection support::select(rt::tile_job counted, std::int64_t kept) const {
  auto* const numbers = work_.temporary<rt::i64>(kept);
  counted.to = numbers;
  launch_on_tiles(kernels_.fill_selection, counted);
  return {kept, numbers};
}

rt::tile_job support::measure_text(void* texts, std::int64_t rows, std::int64_t width,
                                   rt::u64* counters) const {
  rt::tile_job job{.items = texts,
                   .count = rows,
                   .kind = width == 16 ? rt::item_kind::view_sizes : rt::item_kind::text_sizes,
                   .total = counters,
                   .largest = counters + 1,
                   .width = width};
  place_tiles(job);
  return job;
}

void support::fill_text(rt::tile_job measured, void* to, void* bytes) const {
  measured.to = to;
  measured.bytes = static_cast<char*>(bytes);
  launch_on_tiles(kernels_.fill_text, measured);
}

}  // namespace jitform::gpu

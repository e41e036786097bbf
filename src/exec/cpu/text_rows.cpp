#include "exec/cpu/text_rows.hpp"

#include "columns/for_each_cpu.hpp"
#include "columns/long_passes.hpp"
#include "columns/storage.hpp"
#include "columns/unaligned.hpp"

#include <algorithm>
#include <cstring>

namespace jitform::cpu {
namespace {

constexpr std::int64_t longest_inline = 12;
constexpr std::int64_t view_window = std::int64_t{1} << view_window_bits;
constexpr char nothing[text_slack]{};

struct view {
  std::int32_t size;
  char prefix[4];
  std::int32_t window;
  std::int32_t offset;

  // Without a branch on whether it is long.
  void move_on(std::int64_t bytes) {
    std::int32_t const is_long = -std::int32_t{size > longest_inline};
    std::int64_t const moved = (offset & is_long) + bytes;
    window += static_cast<std::int32_t>(moved >> view_window_bits) & is_long;
    offset ^= (offset ^ static_cast<std::int32_t>(moved & (view_window - 1))) & is_long;
  }
};

// Most text is short, and for that a few moves that overlap beat a call.
[[gnu::always_inline]] inline void copy(char* to, rt::text from) {
  auto const size = static_cast<std::size_t>(from.size);
  if (from.size > 32) {
    copy_stoppably(to, from.data, from.size);
  } else if (from.size >= 16) {
    std::memcpy(to, from.data, 16);
    std::memcpy(to + size - 16, from.data + size - 16, 16);
  } else if (from.size >= 4) {
    // Four moves cover 4 to 15 bytes, without a branch on which.
    std::size_t const step = size / 8 * 4;
    for (std::size_t const at : {std::size_t{0}, step, size - 4 - step, size - 4}) {
      std::memcpy(to + at, from.data + at, 4);
    }
  } else if (from.size > 0) {
    to[0] = from.data[0];
    to[size / 2] = from.data[size / 2];
    to[size - 1] = from.data[size - 1];
  }
}

[[gnu::always_inline]] inline std::int64_t address_of(char const* place) {
  return reinterpret_cast<std::intptr_t>(place);
}

// Whether `Width` bytes can be read from its start, and are all of it.
template <std::int64_t Width>
[[gnu::always_inline]] inline bool fits(rt::text const& row) {
  return (row.size <= Width) & (address_of(row.data) + Width <= address_of(row.limit));
}

// Without a branch, which the compiler might make of a choice.
[[gnu::always_inline]] inline std::int64_t start_if(bool is_read, rt::text const& row) {
  std::int64_t const chosen = -std::int64_t{is_read};
  return (address_of(row.data) & chosen) | (address_of(nothing) & ~chosen);
}

template <std::int64_t Width>
[[gnu::always_inline]] inline void copy_whole(char* to, std::int64_t from) {
  using bytes [[gnu::vector_size(Width)]] = char;
  bytes read;
  std::memcpy(&read, reinterpret_cast<char const*>(from), Width);  // NOLINT(*-no-int-to-ptr)
  std::memcpy(to, &read, Width);
}

template <class Offset>
[[gnu::always_inline]] inline text_extent write_ends(std::span<rt::text const> rows,
                                                     std::int64_t* __restrict starts,
                                                     std::int64_t position,
                                                     Offset* __restrict ends) {
  std::size_t const count = rows.size();
  std::int64_t bytes = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) {
    starts[i] = bytes;
    bytes += rows[i].size;
  }
  std::size_t first = 0;
  while (first < count && rows[first].size == 0) ++first;
  char const* const start = first < count ? rows[first].data : nullptr;
  std::int64_t sizes = 0;
  std::int64_t apart = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::int64_t const size = rows[i].size;
    apart |=
        (address_of(rows[i].data) ^ (address_of(start) + starts[i])) & -std::int64_t{size != 0};
    sizes |= size;
    ends[i] = static_cast<Offset>(position + starts[i] + size);
  }
  return {bytes, sizes, apart == 0 ? start : nullptr};
}

JITFORM_FOR_EACH_VECTOR_WIDTH text_extent write_offsets(std::span<rt::text const> rows,
                                                        std::int64_t* starts, std::int64_t position,
                                                        void* ends, std::int64_t width) {
  return width == 4 ? write_ends(rows, starts, position, static_cast<std::int32_t*>(ends))
                    : write_ends(rows, starts, position, static_cast<std::int64_t*>(ends));
}

// Each row is copied with whatever follows it, which the next one then overwrites. Those for which
// that will not do are left for last, so that no branch depends on a row.
template <std::int64_t Width>
[[gnu::always_inline]] inline void copy_rows(std::span<rt::text const> rows,
                                             std::int64_t const* starts, char* to) {
  std::array<std::int64_t, rows_with_offsets::most_rows> sources;
  std::int64_t left = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    sources[i] = start_if(fits<Width>(rows[i]), rows[i]);
    left |= rows[i].size & (std::int64_t{fits<Width>(rows[i])} - 1);
  }
  std::size_t const all = rows.size();
#pragma GCC unroll 4
  for (std::size_t i = 0; i < all; ++i) copy_whole<Width>(to + starts[i], sources[i]);
  if (left == 0) return;
  std::size_t count = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    bool const has_bytes = rows[i].size != 0;
    bool const is_left = (sources[i] == address_of(nothing)) & has_bytes;
    sources[count] = static_cast<std::int64_t>(i);
    count += is_left;
  }
  for (std::size_t i = 0; i < count; ++i)
    copy(to + starts[sources[i]], rows[static_cast<std::size_t>(sources[i])]);
}

// This and the next take the narrowest width that serves most rows.
JITFORM_FOR_EACH_VECTOR_WIDTH void copy_rows_of(std::int64_t sizes, std::span<rt::text const> rows,
                                                std::int64_t const* starts, char* to) {
  if (sizes < 16) {
    copy_rows<16>(rows, starts, to);
  } else if (sizes < 32) {
    copy_rows<32>(rows, starts, to);
  } else {
    copy_rows<text_slack>(rows, starts, to);
  }
}

// Short and long rows often come mixed. Each is copied, and a short one is then written over.
template <std::int64_t Width>
[[gnu::always_inline]] inline void make_views(view* views, std::span<rt::text const> rows,
                                              char* bytes, std::int64_t position) {
  static constexpr std::uint64_t ones_then_zeros[4] = {~std::uint64_t{0}, ~std::uint64_t{0}};
  // NOLINTNEXTLINE(*-loop-convert): Clang 22 does not emit a constructor that only clones call.
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rt::text const row = rows[i];
    bool const is_loose = fits<Width>(row);
    std::int64_t source = start_if(is_loose, row);
    if ((row.size & (std::int64_t{is_loose} - 1)) == 0) [[likely]] {
      copy_whole<Width>(bytes + position, source);
    } else {
      copy(bytes + position, row);
      source = address_of(bytes + position);
    }
    std::uint64_t const is_long = -static_cast<std::uint64_t>(row.size > longest_inline);
    char const* const used =
        reinterpret_cast<char const*>(ones_then_zeros + 2) - std::min(row.size, longest_inline);
    auto const* const read = reinterpret_cast<char const*>(source);  // NOLINT(*-no-int-to-ptr)
    std::uint64_t const prefix = load<std::uint32_t>(read) & load<std::uint32_t>(used);
    std::uint64_t const rest = load<std::uint64_t>(read + 4) & load<std::uint64_t>(used + 4);
    auto const place = static_cast<std::uint64_t>(position);
    store(views, 0, static_cast<std::uint64_t>(row.size) | prefix << 32);
    store(views++, 1,
          (rest & ~is_long) | ((place / view_window | place % view_window << 32) & is_long));
    position += row.size & static_cast<std::int64_t>(is_long);
  }
}

JITFORM_FOR_EACH_VECTOR_WIDTH void make_views_of(std::int64_t sizes, view* views,
                                                 std::span<rt::text const> rows, char* bytes,
                                                 std::int64_t position) {
  if (sizes < 16) {
    make_views<16>(views, rows, bytes, position);
  } else if (sizes < 32) {
    make_views<32>(views, rows, bytes, position);
  } else {
    make_views<text_slack>(views, rows, bytes, position);
  }
}

JITFORM_FOR_EACH_VECTOR_WIDTH text_extent long_rows_of(std::span<rt::text const> rows) {
  std::int64_t bytes = 0;
  std::int64_t sizes = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {  // NOLINT(*-loop-convert): as in `make_views`.
    rt::text const& row = rows[i];
    bytes += row.size & -static_cast<std::int64_t>(row.size > longest_inline);
    sizes |= row.size;
  }
  return {bytes, sizes};
}

}  // namespace

rows_with_offsets::rows_with_offsets(std::span<rt::text const> rows, std::int64_t position,
                                     void* ends, std::int64_t width)
    : rows_{rows} {
  extent_ = write_offsets(rows, starts_.data(), position, ends, width);
}

void rows_with_offsets::write_bytes(char* to) const {
  if (extent_.start != nullptr) {
    copy_stoppably(to, extent_.start, extent_.bytes);
  } else if (extent_.bytes > 0) {
    copy_rows_of(extent_.sizes, rows_, starts_.data(), to);
  }
}

text_extent extent_as_views(std::span<rt::text const> rows) { return long_rows_of(rows); }

void write_views(void* views, std::span<rt::text const> rows, std::int64_t sizes, char* bytes,
                 std::int64_t position) {
  make_views_of(sizes, static_cast<view*>(views), rows, bytes, position);
}

void rebase_rows(void* places, std::int64_t width, std::int64_t count, std::int64_t base) {
  auto const rows = static_cast<std::size_t>(count);
  if (width == 4) {
    for (auto& end : std::span{static_cast<std::int32_t*>(places), rows})
      end += static_cast<std::int32_t>(base);
  } else if (width == 8) {
    for (auto& end : std::span{static_cast<std::int64_t*>(places), rows}) end += base;
  } else {
    for (view& row : std::span{static_cast<view*>(places), rows}) row.move_on(base);
  }
}

}  // namespace jitform::cpu

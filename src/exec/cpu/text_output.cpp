#include "exec/cpu/text_output.hpp"

#include "columns/long_passes.hpp"
#include "columns/unaligned.hpp"
#include "exec/contract.hpp"
#include "exec/cpu/on_workers.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <type_traits>

namespace jitform::cpu {
namespace {

constexpr std::int64_t longest_inline = 12;
constexpr std::int64_t slack = 64;  // After the bytes of a piece.
constexpr std::int64_t view_window = std::int64_t{1} << view_window_bits;

struct view {
  std::int32_t size;
  char prefix[4];
  std::int32_t window;
  std::int32_t offset;

  void point_at(std::int64_t position) {
    window = static_cast<std::int32_t>(position / view_window);
    offset = static_cast<std::int32_t>(position % view_window);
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

// Copies `Width` bytes or more, without a branch on a size up to that, where whatever follows the
// text can be read too.
template <std::int64_t Width>
[[gnu::always_inline]] inline void copy_loosely(char* to, rt::text from) {
  static constexpr char nothing[Width]{};
  auto const chosen = [&](char const* if_any, char const* if_empty) {
    std::uintptr_t const is_empty = -static_cast<std::uintptr_t>(from.size == 0);
    return (reinterpret_cast<std::uintptr_t>(if_any) & ~is_empty) |
           (reinterpret_cast<std::uintptr_t>(if_empty) & is_empty);
  };
  std::uintptr_t const start = chosen(from.data, nothing);
  if (from.size <= Width && start + Width <= chosen(from.limit, nothing + Width)) [[likely]] {
    std::memcpy(to, reinterpret_cast<char const*>(start), Width);  // NOLINT(*-no-int-to-ptr)
  } else {
    copy(to, from);
  }
}

// What one pass over the rows finds.
struct extent {
  std::int64_t bytes = 0;  // That go into the column's buffer.
  std::int64_t sizes = 0;  // ORed together.
  // Where they all lie, if end to end, as the text that one function has made does.
  char const* start = nullptr;
};

template <class Offset>
extent write_offsets(Offset* ends, std::span<rt::text const> rows, std::int64_t position) {
  auto const first = std::ranges::find_if(rows, [](rt::text row) { return row.size != 0; });
  char const* const start = first != rows.end() ? first->data : nullptr;
  extent found;
  std::uintptr_t apart = 0;
  for (rt::text const& row : rows) {
    std::uintptr_t const expected =
        reinterpret_cast<std::uintptr_t>(start) + static_cast<std::uintptr_t>(found.bytes);
    apart |= (reinterpret_cast<std::uintptr_t>(row.data) ^ expected) &
             -static_cast<std::uintptr_t>(row.size != 0);
    found.bytes += row.size;
    found.sizes |= row.size;
    *ends++ = static_cast<Offset>(position + found.bytes);
  }
  if (apart == 0) found.start = start;
  return found;
}

extent extent_as_views(std::span<rt::text const> rows) {
  extent found;
  for (rt::text const& row : rows) {
    found.bytes += row.size & -static_cast<std::int64_t>(row.size > longest_inline);
    found.sizes |= row.size;
  }
  return found;
}

template <std::int64_t Width>
void write_bytes(std::span<rt::text const> rows, char* next) {
  for (rt::text const row : rows) {
    copy_loosely<Width>(next, row);
    next += row.size;
  }
}

// Short and long rows often come mixed. Each is copied, and a short one is then written over.
template <std::int64_t Width>
void write_views(view* views, std::span<rt::text const> rows, char* bytes, std::int64_t position) {
  static constexpr std::uint64_t ones_then_zeros[4] = {~std::uint64_t{0}, ~std::uint64_t{0}};
  for (rt::text const row : rows) {
    copy_loosely<Width>(bytes + position, row);
    std::uint64_t const is_long = -static_cast<std::uint64_t>(row.size > longest_inline);
    char const* const used =
        reinterpret_cast<char const*>(ones_then_zeros + 2) - std::min(row.size, longest_inline);
    auto const kept = [&]<class Word>(Word /*kind*/, std::int64_t at) -> std::uint64_t {
      return load<Word>(bytes + position + at) & load<Word>(used + at);
    };
    auto const place = static_cast<std::uint64_t>(position);
    std::uint64_t const words[] = {
        static_cast<std::uint32_t>(row.size) | kept(std::uint32_t{}, 0) << 32,
        (kept(std::uint64_t{}, 4) & ~is_long) |
            ((place / view_window | place % view_window << 32) & is_long)};
    std::memcpy(views++, words, sizeof words);
    position += row.size & static_cast<std::int64_t>(is_long);
  }
}

// Calls `visit` with the narrowest width that serves most rows.
template <class Visit>
void with_width_for(std::int64_t sizes, Visit const& visit) {
  if (sizes < 16) {
    visit(std::integral_constant<std::int64_t, 16>{});
  } else if (sizes < 32) {
    visit(std::integral_constant<std::int64_t, 32>{});
  } else {
    visit(std::integral_constant<std::int64_t, slack>{});
  }
}

}  // namespace

text_output::text_output(std::size_t index, transform_output_spec const& spec, std::size_t slot,
                         std::int64_t rows)
    : index_{index},
      spec_{&spec},
      slot_{slot},
      rows_{rows},
      values_{static_cast<std::size_t>((rows + !is_view(spec.type)) * bit_width(spec.type) / 8)} {
  if (!is_view(spec.type))
    std::memset(values_.data(), 0, static_cast<std::size_t>(bit_width(spec.type) / 8));
}

void text_output::cut(std::int64_t piece_rows) {
  piece_rows_ = piece_rows;
  pieces_.resize(static_cast<std::size_t>((rows_ + piece_rows - 1) / piece_rows));
}

void text_output::append(std::int64_t first, std::span<rt::text const> rows, run_budget& budget) {
  bool const as_views = is_view(spec_->type);
  piece& part = pieces_[static_cast<std::size_t>(first / piece_rows_)];
  extent found;
  if (as_views) {
    found = extent_as_views(rows);
  } else if (bit_width(spec_->type) == 32) {
    found = write_offsets(values_.as<std::int32_t>() + first + 1, rows, part.size);
  } else {
    found = write_offsets(values_.as<std::int64_t>() + first + 1, rows, part.size);
  }
  std::int64_t const needed = part.size + found.bytes;
  check_text_fits(index_, *spec_, needed, found.sizes);
  budget.take(found.bytes);

  if (part.bytes.data() == nullptr || std::cmp_greater(needed + slack, part.bytes.size())) {
    // The rows so far say how much the rest will need, so that the bytes seldom move. Pages that
    // are never touched cost nothing, but a few long rows at the start should not claim terabytes.
    std::int64_t const done = first % piece_rows_ + std::ssize(rows);
    std::int64_t const left = std::min(piece_rows_ - done, rows_ - first - std::ssize(rows));
    std::int64_t const guess = std::min(needed / done + 1, std::int64_t{256}) * left;
    buffer larger{static_cast<std::size_t>(
        needed + slack + (left == 0 ? 0 : std::max(guess + guess / 8, needed / 2)))};
    if (part.size > 0) copy_stoppably(larger.data(), part.bytes.data(), part.size);
    part.bytes = std::move(larger);
  }

  char* const bytes = part.bytes.as<char>();
  with_width_for(found.sizes, [&](auto width) {
    if (as_views) {
      write_views<width>(values_.as<view>() + first, rows, bytes, part.size);
    } else if (found.start != nullptr) {
      copy_stoppably(bytes + part.size, found.start, found.bytes);
    } else {
      write_bytes<width>(rows, bytes + part.size);
    }
  });
  part.size = needed;
}

void text_output::rebase(std::size_t index, std::int64_t base) {
  std::int64_t const first = static_cast<std::int64_t>(index) * piece_rows_;
  auto const count = static_cast<std::size_t>(std::min(piece_rows_, rows_ - first));
  if (is_view(spec_->type)) {
    for (view& row : std::span{values_.as<view>() + first, count}) {
      if (row.size > longest_inline) row.point_at(row.window * view_window + row.offset + base);
    }
  } else if (bit_width(spec_->type) == 32) {
    for (auto& end : std::span{values_.as<std::int32_t>() + first + 1, count})
      end += static_cast<std::int32_t>(base);
  } else {
    for (auto& end : std::span{values_.as<std::int64_t>() + first + 1, count}) end += base;
  }
}

void text_output::finish(column_buffers& buffers, int workers) {
  if (pieces_.size() == 1) {
    buffers.bytes = std::move(pieces_.front().bytes);
    buffers.bytes.shrink(static_cast<std::size_t>(pieces_.front().size));
  } else {
    std::vector<std::int64_t> bases{0};
    for (piece const& part : pieces_) bases.push_back(bases.back() + part.size);
    check_text_fits(index_, *spec_, bases.back());
    buffers.bytes = buffer{static_cast<std::size_t>(bases.back())};
    std::atomic<std::size_t> next{0};
    on_workers(std::min(workers, static_cast<int>(pieces_.size())), [&] {
      for (std::size_t i = next++; i < pieces_.size(); i = next++) {
        piece const part = std::move(pieces_[i]);
        copy_stoppably(buffers.bytes.data() + bases[i], part.bytes.data(), part.size);
        rebase(i, bases[i]);
      }
    });
  }
  buffers.values = std::move(values_);
}

}  // namespace jitform::cpu

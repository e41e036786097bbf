#include "exec/cpu/text_output.hpp"

#include <jitform/error.hpp>

#include "columns/long_passes.hpp"
#include "columns/uncached_copy.hpp"
#include "exec/contract.hpp"
#include "exec/cpu/on_workers.hpp"
#include "exec/cpu/text_rows.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <limits>
#include <utility>

namespace jitform::cpu {
namespace {

std::int64_t capacity_of(buffer const& bytes) { return static_cast<std::int64_t>(bytes.size()); }

// The rows so far say how much the rest will need, so that the bytes seldom move. Pages that are
// never touched cost nothing, but a few long rows at the start should not claim terabytes.
std::int64_t guess_for(std::int64_t rows, std::int64_t row_bytes) {
  std::int64_t const guess =
      std::min(row_bytes, std::max<std::int64_t>(256, (1 << 28) / (rows + 1))) * rows;
  return guess + guess / 8;
}

// The host's allocator may refuse a guess, and yet have what is needed.
buffer with_spare(std::int64_t needed, std::int64_t spare, run_budget const& budget) {
  spare = std::max<std::int64_t>(std::min(spare, budget.left()), 0);
  try {
    return buffer{static_cast<std::size_t>(needed + spare)};
  } catch (error const& refusal) {
    if (refusal.code() != error_code::limit) throw;
    return buffer{static_cast<std::size_t>(needed)};
  }
}

// A result should not hold on to a guess that was far too high.
buffer fitted(buffer bytes, std::int64_t size) {
  constexpr std::int64_t tolerated = 64 << 10;
  if (capacity_of(bytes) > 2 * size + tolerated) {
    buffer exact{static_cast<std::size_t>(size)};
    copy_stoppably(exact.data(), bytes.data(), size);
    return exact;
  }
  bytes.shrink(static_cast<std::size_t>(size));
  return bytes;
}

}  // namespace

text_output::text_output(std::size_t index, transform_output_spec const& spec, std::size_t slot,
                         std::int64_t rows, run_budget& budget)
    : index_{index},
      spec_{&spec},
      slot_{slot},
      rows_{rows},
      budget_{&budget},
      width_{bit_width(spec.type) / 8},
      values_{static_cast<std::size_t>((rows + !is_view(spec.type)) * width_)} {
  if (!is_view(spec.type)) std::memset(values_.data(), 0, static_cast<std::size_t>(width_));
}

void text_output::cut(std::int64_t piece_rows) {
  piece_rows_ = piece_rows;
  pieces_.resize(static_cast<std::size_t>((rows_ + piece_rows - 1) / piece_rows));
  if (pieces_.size() > 1) joined_ = std::make_unique<joined>();
}

text_output::piece& text_output::piece_at(std::int64_t row) {
  return pieces_[static_cast<std::size_t>(row / piece_rows_)];
}

// After so many from that row.
std::int64_t text_output::rows_left_in_piece(std::int64_t from_row, std::int64_t rows) const {
  return std::min(piece_rows_ - from_row % piece_rows_, rows_ - from_row) - rows;
}

// Of its view, or of the offset at which it ends.
std::byte* text_output::place_of(std::int64_t row) const {
  return values_.data() + (row + !is_view(spec_->type)) * width_;
}

void text_output::grow(piece& part, std::int64_t needed, std::int64_t spare) const {
  buffer larger = with_spare(needed + text_slack, spare, *budget_);
  if (part.size > 0) copy_stoppably(larger.data(), part.bytes.data(), part.size);
  part.bytes = std::move(larger);
}

std::span<char> text_output::lend(std::int64_t first, std::int64_t rows, std::int64_t row_bytes) {
  constexpr std::int64_t spare = 4 << 10;  // A function may reserve more than it keeps.
  piece& part = piece_at(first);
  if (part.bytes.data() == nullptr)
    grow(part, 0, guess_for(rows_left_in_piece(first, 0), row_bytes) + 2 * spare);
  std::int64_t const room = capacity_of(part.bytes) - text_slack - part.size;
  part.is_lent = room >= rows * row_bytes + spare;
  return {part.bytes.as<char>() + part.size, part.is_lent ? static_cast<std::size_t>(room) : 0};
}

std::int64_t text_output::append(std::int64_t first, std::span<rt::text const> rows) {
  piece& part = piece_at(first);
  std::int64_t const left = rows_left_in_piece(first, std::ssize(rows));
  // Gives where the bytes go.
  auto const make_room = [&](text_extent const& found) {
    std::int64_t const needed = part.size + found.bytes;
    if (needed + text_slack > capacity_of(part.bytes)) {
      std::int64_t const done = first % piece_rows_ + std::ssize(rows);
      grow(part, needed, left == 0 ? 0 : std::max(guess_for(left, needed / done + 1), needed / 2));
    }
    return part.bytes.as<char>() + part.size;
  };
  auto const count = [&](text_extent const& found) {
    check_text_fits(index_, *spec_, part.size + found.bytes, found.sizes);
    budget_->take(found.bytes);
    return found;
  };

  text_extent found;
  if (is_view(spec_->type)) {
    found = count(extent_as_views(rows));
    write_views(place_of(first), rows, found.sizes, make_room(found) - part.size, part.size);
  } else {
    rows_with_offsets const measured{rows, part.size, place_of(first), width_};
    found = count(measured.extent());
    if (!std::exchange(part.is_lent, false)) {
      measured.write_bytes(make_room(found));
    } else if (found.start != part.bytes.as<char>() + part.size) {
      // Some rows may lie where others are to go.
      buffer const apart{static_cast<std::size_t>(found.bytes + text_slack)};
      measured.write_bytes(apart.as<char>());
      copy_stoppably(make_room(found), apart.data(), found.bytes);
    }
  }
  part.size += found.bytes;
  if (left == 0 && joined_) complete(part);
  return found.start != nullptr ? found.bytes : 0;
}

// No thread waits for another's piece. Whoever completes the one that was missing moves them all.
void text_output::complete(piece& part) {
  std::unique_lock lock{joined_->mutex};
  part.is_complete = true;
  if (&part == &pieces_.front()) {
    std::int64_t const most =
        width_ == 4 ? std::numeric_limits<std::int32_t>::max() : run_budget::most;
    std::int64_t const guess = guess_for(rows_ - piece_rows_, part.size / piece_rows_ + 1);
    joined_->bytes = with_spare(part.size, std::min(guess, most - part.size), *budget_);
  }
  std::size_t const begin = joined_->pieces;
  std::size_t end = begin;
  for (; end < pieces_.size() && pieces_[end].is_complete &&
         joined_->size + pieces_[end].size <= capacity_of(joined_->bytes);
       ++end) {
    pieces_[end].base = std::exchange(joined_->size, joined_->size + pieces_[end].size);
  }
  joined_->pieces = end;
  lock.unlock();
  for (std::size_t i = begin; i < end; ++i) move_to_place(i);
}

void text_output::move_to_place(std::size_t index) {
  piece const& part = pieces_[index];
  buffer const own = std::move(pieces_[index].bytes);
  char* const to = joined_->bytes.as<char>() + part.base;
  if (uncached_copier const copier{capacity_of(joined_->bytes)}; copier.is_uncached()) {
    copier.copy(to, own.as<char>(), part.size, own.as<char>());
  } else {
    copy_stoppably(to, own.data(), part.size);
  }
  std::int64_t const first = static_cast<std::int64_t>(index) * piece_rows_;
  rebase_rows(place_of(first), width_, rows_left_in_piece(first, 0), part.base);
}

void text_output::finish(column_buffers& buffers, int workers) {
  if (!joined_) {
    buffers.bytes =
        pieces_.empty() ? buffer{0} : fitted(std::move(pieces_[0].bytes), pieces_[0].size);
    buffers.values = std::move(values_);
    return;
  }
  // Pieces are left over where the guess was too low.
  std::int64_t size = joined_->size;
  for (piece& part : std::span{pieces_}.subspan(joined_->pieces))
    part.base = std::exchange(size, size + part.size);
  if (size > capacity_of(joined_->bytes)) {
    check_text_fits(index_, *spec_, size);
    buffer const small = std::exchange(joined_->bytes, buffer{static_cast<std::size_t>(size)});
    std::atomic<std::size_t> next{joined_->pieces};
    on_workers(workers, [&] {
      for (std::size_t i = next++; i <= pieces_.size(); i = next++) {
        if (i == joined_->pieces) {
          copy_stoppably(joined_->bytes.data(), small.data(), joined_->size);
        } else {
          move_to_place(i - 1);
        }
      }
    });
  }
  buffers.bytes = fitted(std::move(joined_->bytes), size);
  buffers.values = std::move(values_);
}

}  // namespace jitform::cpu

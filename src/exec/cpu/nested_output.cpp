#include "exec/cpu/nested_output.hpp"

#include "columns/array_builder.hpp"
#include "columns/bitmap.hpp"
#include "columns/layout.hpp"
#include "columns/long_passes.hpp"
#include "exec/contract.hpp"
#include "exec/cpu/list_memory.hpp"
#include "exec/nested_checks.hpp"
#include "plan/machine_type.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>
#include <string>
#include <utility>

namespace jitform::cpu {
namespace {

// The output is asked for so many bytes before it is written.
constexpr std::size_t ahead = 1024;

// What the levels of one piece share.
struct growth {
  run_budget& budget;
  std::string place;     // The output, for messages.
  double remaining = 0;  // The rows still to come, for each that has been seen.
};

// A buffer that is written from its start, with room for a short copy to spill over.
class growing_buffer {
 public:
  static constexpr std::int64_t slack = 32;

  /// Adds so many bytes, and gives the first.
  char* extend(std::int64_t bytes, growth const& plan) {
    plan.budget.take(bytes);
    if (std::cmp_greater(size_ + bytes + slack, memory_.size())) {
      // Pages that are never touched cost nothing, but a few long rows should not claim terabytes.
      auto const needed = static_cast<double>(size_ + bytes);
      double const guess = std::min(1.1 * needed * plan.remaining, std::max(needed, 256e6));
      buffer larger{static_cast<std::size_t>(
                        needed + (plan.remaining > 0 ? std::max(guess, needed / 2) : 0)) +
                    slack};
      if (size_ > 0) copy_stoppably(larger.data(), memory_.data(), size_);
      memory_ = std::move(larger);
    }
    return data() + std::exchange(size_, size_ + bytes);
  }

  char* data() const noexcept { return memory_.as<char>(); }
  std::int64_t size() const noexcept { return size_; }

  buffer take() {
    if (memory_.data() == nullptr) return buffer{0};
    memory_.shrink(static_cast<std::size_t>(size_));
    return std::move(memory_);
  }

 private:
  buffer memory_;
  std::int64_t size_ = 0;
};

// Bits that are all set until one is cleared, and take no memory until then.
class growing_bitmap {
 public:
  void clear(std::int64_t bit, growth const& plan) {
    cover(bit + 1, plan);
    bytes_.data()[bit >> 3] = static_cast<char>(bytes_.data()[bit >> 3] & ~(1 << (bit & 7)));
    ++cleared_;
  }

  void add(growing_bitmap const& other, std::int64_t first, growth const& plan) {
    auto const* const bits = reinterpret_cast<std::uint8_t const*>(other.bytes_.data());
    add({bits, 0}, 8 * other.bytes_.size(), first, plan);
  }

  void add(bit_place from, std::int64_t count, std::int64_t first, growth const& plan) {
    for (std::int64_t done = 0; from.bitmap != nullptr && done < count; done += 64) {
      std::int64_t const some = std::min<std::int64_t>(64, count - done);
      for (std::uint64_t zeros = ~load_bits(from.bitmap, from.offset + done, some) & low_bits(some);
           zeros != 0; zeros &= zeros - 1)
        clear(first + done + std::countr_zero(zeros), plan);
    }
  }

  std::int64_t cleared() const noexcept { return cleared_; }

  buffer take(std::int64_t bits, growth const& plan) {
    cover(bits, plan);
    return bytes_.take();
  }

 private:
  void cover(std::int64_t bits, growth const& plan) {
    std::int64_t const more = (bits + 63) / 64 * 8 - bytes_.size();
    if (more > 0) std::memset(bytes_.extend(more, plan), 0xFF, static_cast<std::size_t>(more));
  }

  growing_buffer bytes_;
  std::int64_t cleared_ = 0;
};

// For each leaf, the lists whose items are the next rows of a level.
using leaf_runs = std::span<std::vector<rt::list> const>;

// One array of the output, with its children.
class level {
 public:
  explicit level(data_type const& type) : type_{type}, shape_{layout_of(type)} {
    leaves_ = has_items(type) ? 0 : 1;
    for (field const& part : type.fields()) {
      if (is_nested(type)) leaves_ += children_.emplace_back(part.type).leaves_;
    }
  }

  void append(leaf_runs runs, growth const& plan) {
    std::int64_t const first = rows_;
    for (rt::list const& run : runs.front()) {
      validity_.add(validity_of(run), run.size, rows_, plan);
      rows_ += run.size;
    }
    if (is_struct(type_)) {
      runs = runs.subspan(1);
      for (level& child : children_) {
        child.append(runs.first(child.leaves_), plan);
        runs = runs.subspan(child.leaves_);
      }
    } else if (!shape_.has_offsets()) {
      append_values(runs.front(), first, plan);
    } else if (shape_.width == 4) {
      append_sized<std::int32_t>(runs, first, plan);
    } else {
      append_sized<std::int64_t>(runs, first, plan);
    }
  }

  // The rows of another piece.
  void append(level const& other, growth const& plan) {
    validity_.add(other.validity_, rows_, plan);
    truths_.add(other.truths_, rows_, plan);
    if (!shape_.has_offsets()) {
      add_bytes(values_, other.values_, plan);
    } else if (shape_.width == 4) {
      add_offsets<std::int32_t>(other, plan);
    } else {
      add_offsets<std::int64_t>(other, plan);
    }
    add_bytes(bytes_, other.bytes_, plan);
    for (std::size_t i = 0; i < children_.size(); ++i)
      children_[i].append(other.children_[i], plan);
    rows_ += other.rows_;
  }

  column_view finish(std::string_view name, growth const& plan) {
    array_builder array{rows_, is_null(type_) ? rows_ : validity_.cleared()};
    if (shape_.has_validity())
      array.add_buffer(validity_.cleared() > 0 ? validity_.take(rows_, plan) : buffer{});
    if (shape_.has_offsets()) start_offsets(plan);
    if (shape_.has_values())
      array.add_buffer(is_boolean(type_) ? truths_.take(rows_, plan) : values_.take());
    if (is_bytes(type_)) array.add_buffer(bytes_.take());
    for (std::size_t i = 0; i < children_.size(); ++i) {
      field const& part = type_.fields()[i];
      check_part_nulls(plan.place, part, children_[i].validity_.cleared(),
                       is_struct(type_) ? validity_.cleared() : 0);
      array.add_child(children_[i].finish({}, plan));
    }
    return array.to_column(type_, name);
  }

 private:
  static void add_bytes(growing_buffer& to, growing_buffer const& from, growth const& plan) {
    if (from.size() > 0) copy_stoppably(to.extend(from.size(), plan), from.data(), from.size());
  }

  void start_offsets(growth const& plan) {
    if (values_.size() == 0)
      std::memset(values_.extend(shape_.width, plan), 0, static_cast<std::size_t>(shape_.width));
  }

  // The items or the bytes so far.
  std::int64_t extent() const { return is_bytes(type_) ? bytes_.size() : children_.front().rows_; }

  template <class Offset>
  Offset* more_offsets(std::int64_t count, growth const& plan) {
    start_offsets(plan);
    return reinterpret_cast<Offset*>(values_.extend(count * std::int64_t{sizeof(Offset)}, plan));
  }

  template <class Offset>
  void add_offsets(level const& other, growth const& plan) {
    check_offsets_reach(plan.place, type_, extent() + other.extent());
    auto const base = static_cast<Offset>(extent());
    auto const* const from = reinterpret_cast<Offset const*>(other.values_.data());
    auto* const to = more_offsets<Offset>(other.rows_, plan);
    for_each_index(other.rows_, [&](std::int64_t row) { to[row] = base + from[row + 1]; });
  }

  // Calls `visit` with each string or list in the runs, and with an empty one for a null.
  template <class T, class Visit>
  [[gnu::always_inline]] static void for_each_sized(std::vector<rt::list> const& runs,
                                                    Visit const& visit) {
    for (rt::list const run : runs) {
      if (run.validity == 0) {
        for_each_index(run.size, [&](std::int64_t i) { visit(value_at<T>(run, i)); });
        continue;
      }
      for_each_index(run.size, [&](std::int64_t i) {
        visit(is_valid_at(run, i) ? value_at<T>(run, i) : T{});
      });
    }
  }

  template <class Offset>
  void append_sized(leaf_runs runs, std::int64_t first, growth const& plan) {
    static_assert(offsetof(rt::list, size) == offsetof(rt::text, size) &&
                  sizeof(rt::list) == sizeof(rt::text));
    auto* ends = more_offsets<Offset>(rows_ - first, plan);
    std::int64_t end = extent();
    bool is_vast = false;
    for_each_sized<rt::list>(runs.front(), [&](rt::list const& value) {
      __builtin_prefetch(reinterpret_cast<char const*>(ends) + ahead, 1);
      is_vast |= __builtin_add_overflow(end, value.size, &end);
      *ends++ = static_cast<Offset>(end);
    });
    if (is_vast || end > run_budget::most) end = run_budget::most;
    check_offsets_reach(plan.place, type_, end);
    if (is_bytes(type_)) {
      append_bytes(runs.front(), end - extent(), plan);
    } else {
      append_items(runs, plan);
    }
  }

  void append_bytes(std::vector<rt::list> const& runs, std::int64_t bytes, growth const& plan) {
    char* to = bytes_.extend(bytes, plan);
    for_each_sized<rt::text>(runs, [&](rt::text const& text) {
      constexpr std::int64_t slack = growing_buffer::slack;
      __builtin_prefetch(to + ahead, 1);
      if (text.size <= slack && reinterpret_cast<std::uintptr_t>(text.data) + slack <=
                                    reinterpret_cast<std::uintptr_t>(text.limit)) {
        std::memcpy(to, text.data, slack);
      } else if (text.size > 0) {
        copy_stoppably(to, text.data, text.size);
      }
      to += text.size;
    });
  }

  // Lists that lie end to end, as a loop leaves them, are one run.
  void append_items(leaf_runs runs, growth const& plan) {
    level& child = children_.front();
    if (inner_.empty()) {
      inner_.resize(leaves_);
      child.add_leaf_widths(inner_widths_);
    }
    for (std::size_t leaf = 0; leaf < leaves_; ++leaf) {
      std::vector<rt::list>& items = inner_[leaf];
      items.clear();
      rt::list open;
      std::int64_t const each = inner_widths_[leaf];
      for_each_sized<rt::list>(runs[leaf], [&](rt::list const& next) {
        bool const follows =
            next.items == open.items + open.size * each &&
            next.validity ==
                (open.validity == 0 ? 0 : open.validity + static_cast<std::uint64_t>(open.size));
        if (follows || next.size == 0) {
          open.size += next.size;
        } else {
          items.push_back(std::exchange(open, next));
        }
      });
      items.push_back(open);
    }
    child.append(inner_, plan);
  }

  void add_leaf_widths(std::vector<std::int64_t>& widths) const {
    if (has_items(type_)) {
      widths.insert(widths.end(), leaves_, sizeof(rt::list));
      return;
    }
    widths.push_back(bytes_of(held_type(type_)));
    for (level const& child : children_) child.add_leaf_widths(widths);
  }

  void append_values(std::vector<rt::list> const& runs, std::int64_t first, growth const& plan) {
    if (is_null(type_)) return;
    char* to = values_.extend((rows_ - first) * shape_.width, plan);
    std::int64_t const held = bytes_of(held_type(type_));
    for (rt::list const& run : runs) {
      if (is_boolean(type_)) {
        for_each_index(run.size, [&](std::int64_t i) {
          if (run.items[i] == 0) truths_.clear(first + i, plan);
        });
      } else if (held != shape_.width) {
        convert_decimals(to, run, held);
      } else if (run.size > 0) {
        copy_stoppably(to, run.items, run.size * held);
      }
      first += run.size;
      to += run.size * shape_.width;
    }
  }

  // A kernel holds a decimal in 8 bytes or 16 by its digits, whatever its layout.
  void convert_decimals(char* to, rt::list const& run, std::int64_t held) const {
    for_each_index(run.size, [&](std::int64_t i) {
      int128 const value = held == 8 ? value_at<std::int64_t>(run, i) : value_at<int128>(run, i);
      std::memcpy(to + i * shape_.width, &value, static_cast<std::size_t>(shape_.width));
    });
  }

  data_type type_;
  layout shape_;
  std::size_t leaves_ = 0;
  std::int64_t rows_ = 0;
  growing_bitmap validity_;
  growing_bitmap truths_;
  growing_buffer values_;  // Or offsets.
  growing_buffer bytes_;
  std::vector<level> children_;
  std::vector<std::vector<rt::list>> inner_;  // The child's runs, kept for their memory.
  std::vector<std::int64_t> inner_widths_;
};

data_type computed_part(data_type const& type, planned_output const& output) {
  if (output.shared_fields.empty()) return type;
  std::vector<field> fields;
  for (std::size_t i = 0; i < type.fields().size(); ++i) {
    if (!output.shared_fields.contains(i)) fields.push_back(type.fields()[i]);
  }
  return structure(std::move(fields));
}

}  // namespace

class nested_output::piece {
 public:
  piece(run_state& run, std::size_t index)
      : plan{run.budget, place_name("output", index, run.program.outputs[index].name)},
        top{computed_part(run.program.outputs[index].type, run.steps.outputs[index])} {}

  growth plan;
  level top;
  std::vector<std::vector<rt::list>> runs;
  std::vector<std::uint8_t> bitmaps;
};

nested_output::nested_output(run_state& run, std::size_t index, std::int64_t rows)
    : run_{run}, index_{index}, rows_{rows} {}
nested_output::nested_output(nested_output&& other) noexcept = default;
nested_output::~nested_output() = default;

void nested_output::cut(std::int64_t piece_rows) {
  piece_rows_ = piece_rows;
  pieces_.resize(static_cast<std::size_t>((rows_ + piece_rows - 1) / piece_rows));
}

void nested_output::append(std::span<rt::argument const> slots, std::int64_t begin,
                           std::int64_t end) {
  std::unique_ptr<piece>& part = pieces_[static_cast<std::size_t>(begin / piece_rows_)];
  if (part == nullptr) part = std::make_unique<piece>(run_, index_);
  std::int64_t const start = begin / piece_rows_ * piece_rows_;
  part->plan.remaining = static_cast<double>(std::min(start + piece_rows_, rows_) - end) /
                         static_cast<double>(end - start);

  std::vector<std::size_t> const& leaves = run_.steps.outputs[index_].leaves;
  auto const rows = static_cast<std::size_t>(end - begin);
  part->runs.resize(leaves.size());
  part->bitmaps.assign(leaves.size() * bitmap_bytes(end - begin), 0);
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    rt::list run{rows_from<char>(slots[leaves[i]], begin, run_.steps.slots[leaves[i]].width),
                 end - begin};
    auto const* const valid = rows_from<std::uint8_t>(slots[leaves[i] + 1], begin);
    if (std::memchr(valid, 0, rows) != nullptr) {
      std::uint8_t* const bitmap = &part->bitmaps[i * bitmap_bytes(end - begin)];
      for (std::size_t row = 0; row < rows; ++row)
        bitmap[row / 8] |= static_cast<std::uint8_t>(valid[row] << row % 8);
      run.validity = address_of_bits(bitmap);
    }
    part->runs[i].assign(1, run);
  }
  part->top.append(part->runs, part->plan);
}

column_view nested_output::finish(std::span<column_view const> shared) {
  if (pieces_.empty()) pieces_.push_back(std::make_unique<piece>(run_, index_));
  piece& whole = *pieces_.front();
  // The pieces have been counted, and each is freed once it has been copied.
  run_budget uncounted{run_budget::most, {}};
  growth plan{uncounted, whole.plan.place};
  for (std::size_t i = 1; i < pieces_.size(); ++i) {
    plan.remaining = static_cast<double>(pieces_.size() - 1 - i) / static_cast<double>(i + 1);
    whole.top.append(std::exchange(pieces_[i], nullptr)->top, plan);
  }
  transform_output_spec const& spec = run_.program.outputs[index_];
  column_view computed = whole.top.finish(spec.name, plan);
  if (shared.empty()) return computed;
  array_builder record{rows_, computed.null_count(), 0, computed.owner()};
  record.add_buffer(computed.validity());
  for (std::size_t i = 0, taken = 0; i < spec.type.fields().size(); ++i) {
    bool const is_shared = run_.steps.outputs[index_].shared_fields.contains(i);
    record.add_child(is_shared ? shared[taken++] : computed.child(i - taken));
  }
  return record.to_column(spec.type, spec.name);
}

}  // namespace jitform::cpu

#include "exec/cpu/output_level.hpp"

#include "columns/array_builder.hpp"
#include "exec/nested_checks.hpp"
#include "plan/machine_type.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace jitform::cpu {
namespace {

// Calls `visit` with each string or list in the runs, and with an empty one for a null.
template <class T, class Visit>
[[gnu::always_inline]] inline void for_each_sized(std::vector<rt::list> const& runs,
                                                  Visit const& visit) {
  for (rt::list const run : runs) {
    if (run.validity == 0) {
      for_each_index(run.size, [&](std::int64_t i)
                                   __attribute__((always_inline)) { visit(value_at<T>(run, i)); });
      continue;
    }
    for_each_index(run.size, [&](std::int64_t i) __attribute__((always_inline)) {
      visit(is_valid_at(run, i) ? value_at<T>(run, i) : T{});
    });
  }
}

// Sizes may be vast, and many.
std::int64_t capped_sum(std::int64_t sum, std::int64_t size) {
  return std::min(sum + size, run_budget::most);
}

template <class From>
[[gnu::always_inline]] inline void rebase(char* to, std::int64_t width, From const* from,
                                          std::int64_t count, std::int64_t base) {
  auto const write = [=]<class Offset>(Offset* __restrict ends) __attribute__((always_inline)) {
    for_each_index(count, [=](std::int64_t row) __attribute__((always_inline)) {
      ends[row] = static_cast<Offset>(base + from[row]);
    });
  };
  if (width == 4) {
    write(reinterpret_cast<std::int32_t*>(to));
  } else {
    write(reinterpret_cast<std::int64_t*>(to));
  }
}

// Writes offsets of `width` bytes, from those of `from_width` plus `base`.
void rebase_offsets(char* to, std::int64_t width, void const* from, std::int64_t from_width,
                    std::int64_t count, std::int64_t base) {
  if (from_width == 4) {
    rebase(to, width, static_cast<std::int32_t const*>(from), count, base);
  } else {
    rebase(to, width, static_cast<std::int64_t const*>(from), count, base);
  }
}

// A kernel holds a decimal in 8 bytes or 16 by its digits, whatever its layout.
void convert_decimals(char* to, std::int64_t width, rt::list run, std::int64_t held) {
  for_each_index(run.size, [&](std::int64_t i) {
    int128 const value = held == 8 ? value_at<std::int64_t>(run, i) : value_at<int128>(run, i);
    if (width == sizeof value) {
      store(to, i, value);
    } else {
      std::memcpy(to + i * width, &value, static_cast<std::size_t>(width));
    }
  });
}

}  // namespace

output_level::output_level(data_type const& type) : type_{type}, shape_{layout_of(type)} {
  leaves_ = has_items(type) ? 0 : 1;
  for (field const& part : type.fields()) {
    if (is_nested(type)) leaves_ += children_.emplace_back(part.type).leaves_;
  }
}

std::int64_t output_level::extent() const {
  return is_bytes(type_) ? bytes_.size() : children_.front().rows_;
}

char* output_level::more_offsets(std::int64_t count, growth const& plan) {
  bool const is_first = values_.size() == 0;
  char* const added = values_.extend((count + (is_first ? 1 : 0)) * shape_.width, plan);
  if (!is_first) return added;
  std::memset(added, 0, static_cast<std::size_t>(shape_.width));
  return added + shape_.width;
}

void output_level::append(leaf_runs runs, growth const& plan) {
  std::int64_t count = 0;
  for (rt::list const& run : runs.front()) {
    if (run.validity != 0) validity_.add(validity_of(run), run.size, rows_ + count, plan);
    count += run.size;
  }
  if (is_struct(type_)) {
    runs = runs.subspan(1);
    for (output_level& child : children_) {
      child.append(runs.first(child.leaves_), plan);
      runs = runs.subspan(child.leaves_);
    }
  } else if (!shape_.has_offsets()) {
    append_values(runs.front(), count, plan);
  } else if (is_bytes(type_)) {
    shape_.width == 4 ? append_texts<std::int32_t>(runs.front(), count, plan)
                      : append_texts<std::int64_t>(runs.front(), count, plan);
  } else {
    shape_.width == 4 ? append_lists<std::int32_t>(runs, count, plan)
                      : append_lists<std::int64_t>(runs, count, plan);
  }
  rows_ += count;
}

// One pass writes the offsets and the bytes, a stretch of which is counted once it is full.
template <class Offset>
void output_level::append_texts(std::vector<rt::list> const& runs, std::int64_t count,
                                growth const& plan) {
  constexpr std::int64_t slack = growing_buffer::slack;
  constexpr std::int64_t longest_stretch = 64 << 10;
  auto* ends = reinterpret_cast<Offset*>(more_offsets(count, plan));
  // Counts the bytes up to `size`, and gives where a stretch of at least `bytes` more ends.
  auto const open_stretch = [&](std::int64_t size, std::int64_t bytes) __attribute__((noinline)) {
    check_stop();
    check_offsets_reach(plan.place, type_, size + bytes);
    bytes_.extend(size - bytes_.size(), plan);
    bytes_.reserve(bytes, plan);
    return size + std::max(bytes, std::min(bytes_.spare(), longest_stretch));
  };
  // The first rows say how much room the rest will need.
  if (bytes_.data() == nullptr) {
    std::int64_t bytes = 0;
    for_each_sized<rt::text>(runs, [&](rt::text text) { bytes = capped_sum(bytes, text.size); });
    check_offsets_reach(plan.place, type_, bytes);
    bytes_.reserve(bytes, plan);
  }
  std::int64_t size = bytes_.size();
  std::int64_t stop = open_stretch(size, 0);
  char* bytes = bytes_.data();
  for_each_sized<rt::text>(runs, [&](rt::text text) __attribute__((always_inline)) {
    if (size + text.size > stop) [[unlikely]] {
      stop = open_stretch(size, text.size);
      bytes = bytes_.data();
    }
    if (text.size <= slack && reinterpret_cast<std::uintptr_t>(text.data) + slack <=
                                  reinterpret_cast<std::uintptr_t>(text.limit)) [[likely]] {
      std::memcpy(bytes + size, text.data, slack);
    } else if (text.size > 0) {
      copy_stoppably(bytes + size, text.data, text.size);
    }
    size += text.size;
    *ends++ = static_cast<Offset>(size);
  });
  open_stretch(size, 0);
}

// Lists that lie end to end, as those that one function has made do, are one run.
template <class Offset>
void output_level::append_lists(leaf_runs runs, std::int64_t count, growth const& plan) {
  auto* ends = reinterpret_cast<Offset*>(more_offsets(count, plan));
  std::int64_t end = extent();
  for_each_sized<rt::list>(runs.front(), [&](rt::list next) __attribute__((always_inline)) {
    end = capped_sum(end, next.size);
    *ends++ = static_cast<Offset>(end);
  });
  check_offsets_reach(plan.place, type_, end);
  if (end == run_budget::most) plan.budget.refuse();

  if (inner_.empty()) {
    inner_.resize(leaves_);
    children_.front().add_leaf_widths(inner_widths_);
  }
  for (std::size_t leaf = 0; leaf < leaves_; ++leaf) {
    std::vector<rt::list>& items = inner_[leaf];
    items.clear();
    rt::list open;
    std::int64_t const each = inner_widths_[leaf];
    for_each_sized<rt::list>(runs[leaf], [&](rt::list next) __attribute__((always_inline)) {
      std::uint64_t const next_bit =
          open.validity == 0 ? 0 : open.validity + static_cast<std::uint64_t>(open.size);
      if ((next.items == open.items + open.size * each && next.validity == next_bit) ||
          next.size == 0) {
        open.size += next.size;
      } else {
        // Field by field: a copy in one would wait for the last store to `size`.
        rt::list& closed = items.emplace_back();
        closed.items = open.items;
        closed.size = open.size;
        closed.validity = open.validity;
        open = next;
      }
    });
    items.push_back(rt::list{open.items, open.size, open.validity});
  }
  children_.front().append(inner_, plan);
}

void output_level::add_leaf_widths(std::vector<std::int64_t>& widths) const {
  if (has_items(type_)) {
    widths.insert(widths.end(), leaves_, sizeof(rt::list));
    return;
  }
  widths.push_back(bytes_of(held_type(type_)));
  for (output_level const& child : children_) child.add_leaf_widths(widths);
}

void output_level::append_values(std::vector<rt::list> const& runs, std::int64_t count,
                                 growth const& plan) {
  if (is_null(type_)) return;
  if (is_boolean(type_)) {
    for (std::int64_t first = rows_; rt::list const& run : runs)
      truths_.add_flags(run.items, run.size, std::exchange(first, first + run.size), plan);
    return;
  }
  std::int64_t const width = shape_.width;
  std::int64_t const held = bytes_of(held_type(type_));
  char* to = values_.extend(count * width, plan);
  for (std::int64_t unchecked = 0; rt::list const& run : runs) {
    if (held != width) {
      convert_decimals(to, width, run, held);
    } else if (run.size > 0 && run.items != to) {
      move_items(to, run.items, run.size, width);
    }
    to += run.size * width;
    unchecked += run.size;
    if (unchecked < rows_between_stop_checks) continue;
    unchecked = 0;
    check_stop();
  }
}

char* output_level::room_for_items(std::size_t leaf, std::int64_t count, growth const& plan) {
  char* const room = children_.front().room_for(leaf, count, plan);
  check_offsets_reach(plan.place, type_, extent() + count);
  return room;
}

char* output_level::room_for(std::size_t leaf, std::int64_t count, growth const& plan) {
  if (is_struct(type_) && leaf-- > 0) {
    for (output_level& child : children_) {
      if (leaf < child.leaves_) return child.room_for(leaf, count, plan);
      leaf -= child.leaves_;
    }
  }
  if (is_nested(type_) || is_null(type_) || shape_.has_offsets() ||
      shape_.width != bytes_of(held_type(type_)))
    return nullptr;
  return values_.reserve(count * shape_.width, plan);
}

void output_level::append_divided(leaf_runs items, std::span<std::int64_t const> ends,
                                  bit_place validity, growth const& plan) {
  std::int64_t const count = std::ssize(ends);
  check_offsets_reach(plan.place, type_, extent() + ends.back());
  validity_.add(validity, count, rows_, plan);
  rebase_offsets(more_offsets(count, plan), shape_.width, ends.data(), sizeof ends[0], count,
                 extent());
  children_.front().append(items, plan);
  rows_ += count;
}

void output_level::await(std::span<output_level* const> pieces, growth const& plan) {
  std::int64_t extents = 0;
  for (output_level* const piece : pieces) {
    validity_.add(piece->validity_, piece->rows_, rows_, plan);
    truths_.add(piece->truths_, piece->rows_, rows_, plan);
    rows_ += piece->rows_;
    piece->place_.extent = extents;
    if (shape_.has_offsets()) extents += piece->extent();
  }
  if (shape_.has_offsets()) check_offsets_reach(plan.place, type_, extents);
  std::int64_t const width = shape_.has_values() ? shape_.width : 0;
  char* values =
      shape_.has_offsets() ? more_offsets(rows_, plan) : values_.extend(rows_ * width, plan);
  char* bytes = bytes_.extend(is_bytes(type_) ? extents : 0, plan);
  for (output_level* const piece : pieces) {
    piece->place_.values = std::exchange(values, values + piece->rows_ * width);
    piece->place_.bytes = std::exchange(bytes, bytes + piece->bytes_.size());
  }
  std::vector<output_level*> parts(pieces.size());
  for (std::size_t i = 0; i < children_.size(); ++i) {
    std::ranges::transform(pieces, parts.begin(),
                           [i](output_level* piece) { return &piece->children_[i]; });
    children_[i].await(parts, plan);
  }
}

void output_level::move_out() const {
  if (rows_ == 0) return;
  if (shape_.has_offsets()) {
    rebase_offsets(place_.values, shape_.width, values_.data() + shape_.width, shape_.width, rows_,
                   place_.extent);
  } else if (values_.size() > 0) {
    copy_stoppably(place_.values, values_.data(), values_.size());
  }
  if (bytes_.size() > 0) copy_stoppably(place_.bytes, bytes_.data(), bytes_.size());
  for (output_level const& child : children_) child.move_out();
}

column_view output_level::finish(std::string_view name, growth const& plan) {
  array_builder array{rows_, is_null(type_) ? rows_ : validity_.cleared()};
  if (shape_.has_validity())
    array.add_buffer(validity_.cleared() > 0 ? validity_.take(rows_, plan) : buffer{});
  if (shape_.has_offsets()) more_offsets(0, plan);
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

}  // namespace jitform::cpu

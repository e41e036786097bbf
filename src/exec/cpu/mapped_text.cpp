#include "exec/cpu/mapped_text.hpp"

#include "columns/bitmap.hpp"
#include "columns/for_each_cpu.hpp"
#include "columns/long_passes.hpp"
#include "columns/uncached_copy.hpp"
#include "columns/utf8.hpp"
#include "exec/cpu/arena.hpp"
#include "exec/cpu/on_workers.hpp"
#include "exec/cpu/stage_runner.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <limits>
#include <string_view>

namespace jitform::cpu {
namespace {

// A stretch is the rows of one call. It and what is made of it stay in the nearest cache.
constexpr std::int64_t aimed_stretch_bytes = 20 << 10;
constexpr std::int64_t most_stretch_rows = 4096;

JITFORM_FOR_EACH_CPU bool characters_start_alike(std::string_view text, char const* other) {
  unsigned char differs = 0;
  for (std::size_t i = 0; i < text.size(); ++i)
    differs |= is_utf8_continuation(text[i]) != is_utf8_continuation(other[i]);
  return differs == 0;
}

// Writes where `count` rows start, less `base`. False if one ends before it starts.
template <class From, class To>
[[gnu::always_inline]] inline bool copy_starts(void const* offsets, std::int64_t count,
                                               std::int64_t base, To* __restrict to) {
  From wrong = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    From const start = load<From>(offsets, i);
    wrong |= load<From>(offsets, i + 1) < start;
    to[i] = static_cast<To>(static_cast<std::uint64_t>(start) - static_cast<std::uint64_t>(base));
  }
  return wrong == 0;
}

JITFORM_FOR_EACH_CPU bool copy_offsets(void const* offsets, std::int64_t width, std::int64_t count,
                                       std::int64_t base, void* to, std::int64_t new_width) {
  auto* const narrow = static_cast<std::int32_t*>(to);
  auto* const wide = static_cast<std::int64_t*>(to);
  if (width == 4) {
    return new_width == 4 ? copy_starts<std::int32_t>(offsets, count, base, narrow)
                          : copy_starts<std::int32_t>(offsets, count, base, wide);
  }
  return new_width == 4 ? copy_starts<std::int64_t>(offsets, count, base, narrow)
                        : copy_starts<std::int64_t>(offsets, count, base, wide);
}

class column_mapper {
 public:
  column_mapper(run_state& run, std::size_t index, std::int64_t rows)
      : run_{run},
        output_{run.steps.outputs[index]},
        plan_{output_.mapped.value()},
        source_{run.slots[plan_.source]},
        width_{bit_width(run.arguments[run.steps.slots[plan_.source].path.input].type()) / 8},
        new_width_{bit_width(run.program.outputs[index].type) / 8},
        rows_{rows},
        base_{start_of(0)},
        size_{start_of(rows) - base_} {}

  /// False if the rows must be mapped one by one. That also names any limit that was in the way.
  bool map_into(column_buffers& buffers) {
    bool const fits = new_width_ == 8 || size_ <= std::numeric_limits<std::int32_t>::max();
    if (size_ <= 0 || !fits) return false;
    std::int64_t taken = 0;
    try {
      run_.budget.take(size_);
      taken = size_;
      values_ = buffer{static_cast<std::size_t>((rows_ + 1) * new_width_)};
      bytes_ = buffer{static_cast<std::size_t>(size_)};
      std::memcpy(values_.data() + rows_ * new_width_, &size_,
                  static_cast<std::size_t>(new_width_));
      // A byte takes a twentieth of a nanosecond.
      on_workers(workers_for(run_.program, {.cost = 0.05}, size_ + 4 * rows_), [&] { work(); });
    } catch (error const& why) {
      if (why.code() != error_code::limit) throw;
      is_given_up_ = true;
    }
    if (is_given_up_) {
      run_.budget.give_back(taken);
      return false;
    }
    buffers.values = std::move(values_);
    buffers.bytes = std::move(bytes_);
    return true;
  }

 private:
  std::int64_t start_of(std::int64_t row) const {
    return load_signed(source_.values, source_.offset + row, width_);
  }

  void work() {
    arena scratch{run_.budget};
    uncached_copier const copier{size_};
    stack_array<rt::argument> slots{run_.slots.size()};
    std::ranges::copy(run_.slots, slots.begin());
    std::int64_t usual =
        std::clamp<std::int64_t>(aimed_stretch_bytes / (size_ / rows_ + 1), 1, most_stretch_rows);
    if (usual > 16) usual -= usual % 16;  // Their offsets then fill lines of the cache.
    std::int64_t const morsel = 16 * usual;
    for (std::int64_t begin = 0; !is_given_up_ && (begin = next_.fetch_add(morsel)) < rows_;) {
      for (std::int64_t const end = std::min(begin + morsel, rows_); begin < end;) {
        std::int64_t rows = std::min(usual, end - begin);
        while (rows > 1 && start_of(begin + rows) > start_of(begin) + 3 * aimed_stretch_bytes)
          rows /= 2;
        if (!map_stretch(begin, begin + rows, slots, scratch, copier)) {
          is_given_up_ = true;
          return;
        }
        begin += rows;
      }
      run_.stop.check();  // A kernel that met the stop has given arbitrary bytes.
    }
  }

  bool map_stretch(std::int64_t begin, std::int64_t end, std::span<rt::argument> slots,
                   arena& scratch, uncached_copier const& copier) const {
    std::int64_t const start = start_of(begin);
    if (start < base_ || start_of(end) > base_ + size_ || !write_offsets(begin, end, copier) ||
        !nulls_are_empty(begin, end)) {
      return false;
    }
    std::int64_t const size = start_of(end) - start;
    if (size == 0) return true;
    char const* const given = static_cast<char const*>(source_.bytes) + start;
    std::string_view const made = call_kernel(start, size, slots, scratch);
    if (std::ssize(made) != size) return false;
    bool const is_ascii =
        copier.copy(bytes_.as<char>() + (start - base_), made.data(), size, given + size);
    // There are as many characters as there were, so if each is one byte, each was.
    if (!is_ascii && !(characters_start_alike(made, given) && rows_are_whole(begin, end)))
      return false;
    scratch.reset();
    return true;
  }

  bool write_offsets(std::int64_t begin, std::int64_t end, uncached_copier const& copier) const {
    std::array<std::int64_t, most_stretch_rows> starts;
    auto const* const given =
        reinterpret_cast<char const*>(element(source_.values, source_.offset + begin, width_));
    if (!copy_offsets(given, width_, end - begin, base_, starts.data(), new_width_)) return false;
    // The line of the cache in which the next stretch's offsets start has been read.
    char const* const next = given + (end - begin) * width_ + 64;
    copier.copy(values_.as<char>() + begin * new_width_,
                reinterpret_cast<char const*>(starts.data()), (end - begin) * new_width_, next);
    return true;
  }

  std::string_view call_kernel(std::int64_t start, std::int64_t size, std::span<rt::argument> slots,
                               arena& scratch) const {
    std::int64_t wide[] = {start, start + size};
    std::int32_t narrow[] = {static_cast<std::int32_t>(wide[0]),
                             static_cast<std::int32_t>(wide[1])};
    rt::text made;
    slots[plan_.source] = {.values = width_ == 4 ? static_cast<void*>(narrow) : wide,
                           .bytes = source_.bytes,
                           .limits = source_.limits};
    slots[output_.slot] = {.values = &made};
    run_.program.kernels.call(plan_.work->first_kernel,
                              {.arguments = slots.data(), .memory = &scratch}, 0, 1);
    scratch.check();
    return {made.data, static_cast<std::size_t>(made.size)};
  }

  // What lies under a null is not the output's to show.
  bool nulls_are_empty(std::int64_t begin, std::int64_t end) const {
    std::int64_t bytes = 0;
    for (std::int64_t first = begin; source_.validity != nullptr && first < end; first += 64) {
      std::int64_t const count = std::min<std::int64_t>(64, end - first);
      std::uint64_t nulls =
          ~load_bits(source_.validity, source_.offset + first, count) & low_bits(count);
      for (; nulls != 0; nulls &= nulls - 1) {
        std::int64_t const row = first + std::countr_zero(nulls);
        bytes |= start_of(row + 1) - start_of(row);
      }
    }
    return bytes == 0;
  }

  // In invalid text, a character may begin in one row and go on in the next.
  bool rows_are_whole(std::int64_t begin, std::int64_t end) const {
    auto const* const bytes = static_cast<char const*>(source_.bytes);
    std::int64_t const last = start_of(end);
    bool is_split = false;
    for (std::int64_t row = begin; row < end && start_of(row) < last; ++row)
      is_split |= is_utf8_continuation(bytes[start_of(row)]);
    return !is_split;
  }

  run_state& run_;
  planned_output const& output_;
  mapped_column const& plan_;
  rt::argument const& source_;
  std::int64_t width_;  // Of an offset of the source.
  std::int64_t new_width_;
  std::int64_t rows_;
  std::int64_t base_;  // The source's first offset.
  std::int64_t size_;
  buffer values_;
  buffer bytes_;
  std::atomic<std::int64_t> next_{0};
  std::atomic<bool> is_given_up_{false};
};

}  // namespace

void make_mapped_text(run_state& run, std::size_t index, std::int64_t rows,
                      column_buffers& buffers) {
  if (rows > 0 && column_mapper{run, index, rows}.map_into(buffers)) return;
  planned_output const& output = run.steps.outputs[index];
  stage const& work = *output.mapped.value().work;
  text_output text{index, run.program.outputs[index], output.slot, rows, run.budget};
  std::vector<buffer> kept;
  stage_failure const found =
      run_stage({.run = run, .work = work, .end = rows, .texts = {&text, 1}, .kept = kept});
  if (found.limit) std::rethrow_exception(found.limit);
  text.finish(buffers, workers_for(run.program, work, rows));
}

}  // namespace jitform::cpu

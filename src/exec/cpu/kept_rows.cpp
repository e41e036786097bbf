#include "exec/cpu/kept_rows.hpp"

#include "columns/bitmap.hpp"
#include "columns/long_passes.hpp"
#include "exec/cpu/chunk_runner.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace jitform::cpu {
namespace {

void pack_bits(void* to, void const* from, std::int64_t offset, jitform::selection rows,
               std::span<std::int64_t const> scattered) {
  auto const* const bits = static_cast<std::uint8_t const*>(from);
  auto* const words = static_cast<std::uint64_t*>(to);
  if (scattered.empty()) {
    copy_kept_bits(rows, bits, offset + rows.offset, words);
    return;
  }
  std::uint64_t word = 0;
  for (std::size_t i = 0; i < scattered.size(); ++i) {
    word = (i % 64 == 0 ? 0 : word) | std::uint64_t{test_bit(bits, offset + scattered[i])}
                                          << i % 64;
    words[i / 64] = word;
  }
}

void pack_values(std::byte* to, std::byte const* from, std::int64_t width, jitform::selection rows,
                 std::span<std::int64_t const> scattered) {
  if (scattered.empty()) {
    copy_kept_values(rows, from + rows.offset * width, width, to);
    return;
  }
  with_width(width, [&](auto each) {
    for (std::int64_t const row : scattered)
      std::memcpy(std::exchange(to, to + each), from + row * each, static_cast<std::size_t>(each));
  });
}

// It may lie in scratch memory, which the next chunk uses again.
void copy_text(rt::text* texts, std::span<std::int64_t const> rows, run_budget& budget,
               std::vector<buffer>& kept) {
  auto const size_of = [&](std::int64_t row) { return std::max<std::int64_t>(texts[row].size, 0); };
  std::int64_t total = 0;
  for (std::int64_t const row : rows) total += size_of(row);
  budget.take(total);
  char* next = kept.emplace_back(static_cast<std::size_t>(total + rt::scratch_slack)).as<char>();
  char const* const limit = next + total + rt::scratch_slack;
  for (std::int64_t const row : rows) {
    std::int64_t const size = size_of(row);
    if (size > 0) copy_stoppably(next, texts[row].data, size);
    texts[row] = {std::exchange(next, next + size), texts[row].size, limit};
  }
}

void pack(plan const& steps, stage const& work, std::span<rt::argument> slots,
          jitform::selection rows, std::span<std::int64_t const> scattered) {
  for (auto const& [column, to, as] : work.packed) {
    rt::argument const& source = slots[column];
    rt::argument& packed = slots[to];
    if (as == encoding::value_bits) {
      pack_bits(packed.values, source.values, source.offset, rows, scattered);
    } else if (as != encoding::validity_bits) {
      std::int64_t const width = steps.slots[to].width;
      pack_values(static_cast<std::byte*>(packed.values),
                  element(source.values, source.offset, width), width, rows, scattered);
    } else if (source.validity != nullptr) {
      packed.validity = static_cast<std::uint8_t*>(packed.values);
      pack_bits(packed.values, source.validity, source.offset, rows, scattered);
    }
  }
}

}  // namespace

void pack_columns(stage_job const& job, std::span<rt::argument> slots, jitform::selection rows,
                  std::int64_t const* listed) {
  std::span<std::int64_t const> scattered;
  if (listed != nullptr && is_scattered(rows))
    scattered = {listed, static_cast<std::size_t>(rows.kept)};
  pack(job.run.steps, job.work, slots, rows, scattered);
}

void pack_listed_rows(plan const& steps, stage const& work, std::span<rt::argument> slots,
                      std::span<std::int64_t const> listed) {
  pack(steps, work, slots, {}, listed);
}

void hand_on(stage_job const& job, std::span<rt::argument const> slots, std::int64_t begin,
             std::int64_t end, std::int64_t const* listed, std::vector<buffer>& kept) {
  auto const is_done = [&](handed_buffer handed) { return is_written_in_place(job, handed); };
  if (std::ranges::all_of(job.work.hands_on, is_done)) return;
  auto const* const mask = static_cast<std::uint8_t const*>(slots[job.work.mask.value()].values);
  jitform::selection const rows{mask, end - begin, count_set(mask, begin, end - begin), begin};
  if (rows.kept == 0) return;
  std::array<std::int64_t, longest_chunk> own;
  std::array<std::int64_t, longest_chunk> of_input;
  auto const count = static_cast<std::size_t>(rows.kept);
  list_kept_rows(rows, own.data());
  for (std::size_t i = 0; listed != nullptr && i < count; ++i) of_input[i] = listed[own[i] - begin];
  std::span const places{listed != nullptr ? of_input.data() : own.data(), count};

  for (auto const& [from, to] : job.work.hands_on) {
    if (is_written_in_place(job, {from, to})) continue;
    slot const& lasting = job.run.steps.slots[to];
    auto* const target = static_cast<std::byte*>(slots[to].values);
    auto const* const source = static_cast<std::byte const*>(slots[from].values);
    with_width(lasting.width, [&](auto each) {
      for (std::size_t i = 0; i < count; ++i) {
        std::memcpy(target + places[i] * each, source + (own[i] - begin) * each,
                    static_cast<std::size_t>(each));
      }
    });
    if (lasting.is_text && job.work.uses_scratch)
      copy_text(static_cast<rt::text*>(slots[to].values), places, job.run.budget, kept);
  }
}

}  // namespace jitform::cpu

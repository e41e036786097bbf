#include "exec/cpu/growing_buffer.hpp"

#include "columns/bitmap.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace jitform::cpu {

char* growing_buffer::reserve(std::int64_t bytes, growth const& plan) {
  plan.budget.take(bytes);
  plan.budget.give_back(bytes);
  make_room(bytes, plan);
  return data() + size_;
}

char* growing_buffer::extend(std::int64_t bytes, growth const& plan) {
  plan.budget.take(bytes);
  make_room(bytes, plan);
  return data() + std::exchange(size_, size_ + bytes);
}

std::int64_t growing_buffer::spare() const noexcept {
  return static_cast<std::int64_t>(memory_.size()) - size_ - slack;
}

void growing_buffer::make_room(std::int64_t bytes, growth const& plan) {
  if (bytes <= spare()) return;
  // Pages that are never touched cost nothing, but a few long rows should not claim terabytes.
  auto const needed = static_cast<double>(size_ + bytes);
  double const guess = std::min(1.1 * needed * plan.remaining, std::max(needed, 256e6));
  double const more = plan.remaining > 0 || size_ > 0 ? std::max(guess, needed / 2) : 0;
  buffer larger{static_cast<std::size_t>(needed + more) + slack};
  if (size_ > 0) copy_stoppably(larger.data(), memory_.data(), size_);
  memory_ = std::move(larger);
}

buffer growing_buffer::take() {
  if (memory_.data() == nullptr) return buffer{0};
  memory_.shrink(static_cast<std::size_t>(size_));
  return std::move(memory_);
}

void growing_bitmap::add(bit_place from, std::int64_t count, std::int64_t first,
                         growth const& plan) {
  for (std::int64_t done = 0; from.bitmap != nullptr && done < count; done += 64) {
    std::int64_t const some = std::min<std::int64_t>(64, count - done);
    clear(~load_bits(from.bitmap, from.offset + done, some) & low_bits(some), first + done, plan);
  }
}

void growing_bitmap::add_flags(void const* flags, std::int64_t count, std::int64_t first,
                               growth const& plan) {
  for_each_index((count + 63) / 64, [&](std::int64_t word) {
    std::int64_t const some = std::min<std::int64_t>(64, count - 64 * word);
    std::uint64_t const bits =
        flags_as_bits(static_cast<std::uint8_t const*>(flags) + 64 * word, some);
    clear(~bits & low_bits(some), first + 64 * word, plan);
  });
}

void growing_bitmap::add(growing_bitmap const& other, std::int64_t count, std::int64_t first,
                         growth const& plan) {
  auto const* const bits = reinterpret_cast<std::uint8_t const*>(other.bytes_.data());
  add({bits, 0}, std::min(count, 8 * other.bytes_.size()), first, plan);
}

buffer growing_bitmap::take(std::int64_t bits, growth const& plan) {
  cover(bits, plan);
  buffer words = bytes_.take();
  words.shrink(static_cast<std::size_t>((bits + 63) / 64 * 8));
  return words;
}

void growing_bitmap::clear(std::uint64_t zeros, std::int64_t first, growth const& plan) {
  if (zeros == 0) return;
  std::int64_t const last = first + 63 - std::countl_zero(zeros);
  cover(last + 1, plan);
  auto* const words = reinterpret_cast<std::uint64_t*>(bytes_.data());
  words[first / 64] &= ~(zeros << first % 64);
  words[last / 64] &= ~(zeros >> 1 >> (63 - first % 64));
  cleared_ += std::popcount(zeros);
}

// Some way ahead, so that the budget is seldom asked.
void growing_bitmap::cover(std::int64_t bits, growth const& plan) {
  std::int64_t const more = (bits + 511) / 512 * 64 - bytes_.size();
  if (more > 0) std::memset(bytes_.extend(more, plan), 0xFF, static_cast<std::size_t>(more));
}

std::uint64_t flags_as_bits(std::uint8_t const* flags, std::int64_t count) noexcept {
  constexpr std::uint64_t lowest_bits = 0x0101'0101'0101'0101;
  constexpr std::uint64_t into_top_byte = 0x0102'0408'1020'4080;
  std::uint64_t bits = 0;
  std::int64_t done = 0;
  for (; done + 8 <= count; done += 8)
    bits |= (load<std::uint64_t>(flags + done) & lowest_bits) * into_top_byte >> 56 << done;
  for (; done < count; ++done) bits |= std::uint64_t{flags[done] & 1U} << done;
  return bits;
}

}  // namespace jitform::cpu

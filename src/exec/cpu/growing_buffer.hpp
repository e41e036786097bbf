// The buffers of an output whose size is not known until it has been computed.
#pragma once

#include "columns/buffer.hpp"
#include "exec/cpu/list_memory.hpp"
#include "exec/run_budget.hpp"

#include <cstdint>
#include <string>

namespace jitform::cpu {

/// What the buffers of one piece of an output share.
struct growth {
  run_budget& budget;
  std::string place;     ///< The output, for messages.
  double remaining = 0;  ///< The rows still to come, for each that has been seen.
};

/// It is written from its start, and has room for a short copy to spill over.
class growing_buffer {
 public:
  static constexpr std::int64_t slack = 32;

  /// Where the next so many bytes will be. What is written there stays, if no more are added.
  char* reserve(std::int64_t bytes, growth const& plan);
  /// Adds so many bytes, and gives the first.
  char* extend(std::int64_t bytes, growth const& plan);

  char* data() const noexcept { return memory_.as<char>(); }
  std::int64_t size() const noexcept { return size_; }
  /// The bytes that it can add without moving.
  std::int64_t spare() const noexcept;
  buffer take();

 private:
  void make_room(std::int64_t bytes, growth const& plan);

  buffer memory_;
  std::int64_t size_ = 0;
};

/// Bits that are all set until one is cleared, and take no memory until then.
class growing_bitmap {
 public:
  /// These three copy so many to the bits from `first`.
  void add(bit_place from, std::int64_t count, std::int64_t first, growth const& plan);
  /// From a byte of 0 or 1 for each.
  void add_flags(void const* flags, std::int64_t count, std::int64_t first, growth const& plan);
  void add(growing_bitmap const& other, std::int64_t count, std::int64_t first, growth const& plan);

  std::int64_t cleared() const noexcept { return cleared_; }
  buffer take(std::int64_t bits, growth const& plan);

 private:
  void clear(std::uint64_t zeros, std::int64_t first, growth const& plan);
  void cover(std::int64_t bits, growth const& plan);

  growing_buffer bytes_;
  std::int64_t cleared_ = 0;
};

/// The bits of up to 64 bytes that are 0 or 1.
std::uint64_t flags_as_bits(std::uint8_t const* flags, std::int64_t count) noexcept;

}  // namespace jitform::cpu

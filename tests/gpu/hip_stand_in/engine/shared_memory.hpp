// The shared memory of one block, with bounds for each variable and a record of who touched what.
// Threads run one after another here, so a missing barrier is found by that record, not by luck.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace jitform::hip_stand_in {

enum class touch : std::uint8_t { load, store, atomic_load, atomic_update };

/// Where a thread stands among the synchronisations of its block and of its wave.
struct standing {
  std::uint32_t barriers = 0;  ///< Passed so far, plus one.
  std::uint32_t meetings = 0;  ///< Wave operations so far.
  std::uint16_t thread = 0;
  std::uint16_t wave = 0;
};

class shared_memory {
 public:
  /// No host address looks like these. Variable 0 is the memory that a launch asks for.
  static constexpr std::uintptr_t address_of(std::size_t variable) {
    return base + variable * stride + stride / 2;
  }
  static constexpr bool holds(std::uintptr_t address) { return address >> 32 == base >> 32; }

  shared_memory(std::span<std::size_t const> sizes, std::size_t dynamic_bytes);

  /// Makes the contents arbitrary, as they are when a block starts.
  void reset();
  /// Null unless all the bytes lie in one variable.
  std::byte* find(std::uintptr_t address, std::size_t size);
  /// Notes an access to bytes from find(), and returns a thread that it races with.
  std::optional<unsigned> note(std::byte const* bytes, std::size_t size, touch how, standing now);

 private:
  static constexpr std::uintptr_t base = std::uintptr_t{0x5EED} << 48;
  static constexpr std::size_t stride = std::size_t{1} << 20;

  /// The last access of one kind to a byte, and the last by another thread that is not before it.
  struct visitors {
    standing last, other;
  };
  struct history {
    visitors by_kind[4];
  };

  struct placement {
    std::size_t start, size;
  };

  std::vector<placement> variables_;
  std::vector<std::byte> bytes_;
  std::vector<history> histories_;
};

}  // namespace jitform::hip_stand_in

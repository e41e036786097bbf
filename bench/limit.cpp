// The limit of a workload: a loop that reads and writes the same bytes, and computes next to
// nothing. It is built with -O3 -march=native, and compare/peers/limit.py calls it.
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

// NOLINTNEXTLINE(misc-use-internal-linkage): the exported function takes it.
struct stream {
  std::byte* start;
  std::size_t size;
};

namespace {

using word [[gnu::vector_size(32)]] = std::uint64_t;

/// The share of `buffer` that belongs to one of 2^`shift` steps, in whole cache lines.
std::span<std::byte> share(stream buffer, std::size_t step, unsigned shift) {
  std::size_t const lines = buffer.size / 64;
  return {buffer.start + (lines * step >> shift) * 64,
          buffer.start + (lines * (step + 1) >> shift) * 64};
}

}  // namespace

/// Goes through all the buffers side by side, in 2^`shift` steps. What it writes depends on all
/// that it has read.
extern "C" [[gnu::visibility("default")]] void move_bytes(stream const* inputs,
                                                          std::size_t input_count,
                                                          stream const* outputs,
                                                          std::size_t output_count,
                                                          unsigned shift) {
  word low{};
  word high{};
  for (std::size_t step = 0; step >> shift == 0; ++step) {
    for (stream const input : std::span{inputs, input_count}) {
      std::span<std::byte> const bytes = share(input, step, shift);
      for (std::size_t at = 0; at < bytes.size(); at += 64) {
        word first;
        word second;
        std::memcpy(&first, &bytes[at], sizeof first);
        std::memcpy(&second, &bytes[at + sizeof first], sizeof second);
        low ^= first;
        high ^= second;
      }
    }
    for (stream const output : std::span{outputs, output_count}) {
      std::span<std::byte> const bytes = share(output, step, shift);
      for (std::size_t at = 0; at < bytes.size(); at += 64) {
        std::memcpy(&bytes[at], &low, sizeof low);
        std::memcpy(&bytes[at + sizeof low], &high, sizeof high);
      }
    }
  }
}

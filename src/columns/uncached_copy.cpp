#include "columns/uncached_copy.hpp"

#include "columns/compress.hpp"
#include "columns/for_each_cpu.hpp"
#include "columns/long_passes.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace jitform {

namespace {

JITFORM_FOR_EACH_CPU bool are_ascii(char const* bytes, std::int64_t count) {
  unsigned char all = 0;
  for (std::int64_t i = 0; i < count; ++i) all |= static_cast<unsigned char>(bytes[i]);
  return all < 0x80;
}

bool copy_plainly(char* to, char const* from, std::int64_t bytes) {
  if (bytes == 0) return true;
  copy_stoppably(to, from, bytes);
  return are_ascii(from, bytes);
}

#ifdef __x86_64__
constexpr std::int64_t line = 64;

// NOLINTBEGIN(portability-simd-intrinsics)
[[gnu::target("avx2")]] bool copy_lines(char* to, char const* from, std::int64_t bytes,
                                        char const* wanted_next) {
  __m256i all = _mm256_setzero_si256();
  for (std::int64_t at = 0; at < bytes; at += line) {
    __builtin_prefetch(wanted_next + at);
    for (std::int64_t const half : {at, at + line / 2}) {
      __m256i const read = _mm256_loadu_si256(reinterpret_cast<__m256i const*>(from + half));
      all = _mm256_or_si256(all, read);
      _mm256_stream_si256(reinterpret_cast<__m256i*>(to + half), read);
    }
  }
  return _mm256_movemask_epi8(all) == 0;
}
// NOLINTEND(portability-simd-intrinsics)
#endif

}  // namespace

uncached_copier::~uncached_copier() {
#ifdef __x86_64__
  if (is_uncached_) _mm_sfence();
#endif
}

bool uncached_copier::copy(char* to, char const* from, std::int64_t bytes,
                           [[maybe_unused]] char const* wanted_next) const {
  std::int64_t done = 0;
  bool is_ascii = true;
#ifdef __x86_64__
  if (is_uncached_ && bytes >= line && widest_vector_unit() != vector_unit::none) {
    __builtin_prefetch(to + bytes, 1);  // The last line is written in part, and so must be read.
    done = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(to) % line);
    is_ascii = copy_plainly(to, from, done);
    while (bytes - done >= line) {
      if (done >= line) check_stop();
      std::int64_t const slice = std::min((bytes - done) / line * line, bytes_between_stop_checks);
      is_ascii &= copy_lines(to + done, from + done, slice, wanted_next + done);
      done += slice;
    }
  }
#endif
  return copy_plainly(to + done, from + done, bytes - done) && is_ascii;
}

}  // namespace jitform

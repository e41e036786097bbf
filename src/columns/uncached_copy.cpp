#include "columns/uncached_copy.hpp"

#include "columns/compress.hpp"
#include "columns/long_passes.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace jitform {

#ifdef __x86_64__
namespace {

constexpr std::int64_t line = 64;

// NOLINTBEGIN(portability-simd-intrinsics)
[[gnu::target("avx2")]] void copy_lines(char* to, char const* from, std::int64_t bytes,
                                        char const* wanted_next) {
  for (std::int64_t at = 0; at < bytes; at += line) {
    __builtin_prefetch(wanted_next + at);
    for (std::int64_t const half : {at, at + line / 2}) {
      _mm256_stream_si256(reinterpret_cast<__m256i*>(to + half),
                          _mm256_loadu_si256(reinterpret_cast<__m256i const*>(from + half)));
    }
  }
}
// NOLINTEND(portability-simd-intrinsics)

}  // namespace
#endif

uncached_copier::~uncached_copier() {
#ifdef __x86_64__
  _mm_sfence();
#endif
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it needs the destructor to
// follow.
void uncached_copier::copy(char* to, char const* from, std::int64_t bytes,
                           [[maybe_unused]] char const* wanted_next) const {
  std::int64_t done = 0;
#ifdef __x86_64__
  if (bytes >= line && widest_vector_unit() != vector_unit::none) {
    done = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(to) % line);
    copy_stoppably(to, from, done);
    while (bytes - done >= line) {
      check_stop();
      std::int64_t const slice = std::min((bytes - done) / line * line, bytes_between_stop_checks);
      copy_lines(to + done, from + done, slice, wanted_next + done);
      done += slice;
    }
  }
#endif
  if (done < bytes) copy_stoppably(to + done, from + done, bytes - done);
}

}  // namespace jitform

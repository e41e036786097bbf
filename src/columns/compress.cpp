#include "columns/compress.hpp"

#include "columns/bitmap.hpp"

#include <array>
#include <bit>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>

// NOLINTBEGIN(portability-simd-intrinsics)
namespace jitform {
namespace {

#define JITFORM_AVX2 gnu::target("avx2,popcnt")
#define JITFORM_AVX512 gnu::target("avx512f,avx512bw,avx512vbmi2,popcnt")

// For each byte, the places of its set bits, a byte each.
constexpr auto places = [] {
  std::array<std::uint64_t, 256> table{};
  for (unsigned bits = 0; bits < table.size(); ++bits) {
    for (unsigned place = 8; place-- > 0;) {
      if ((bits >> place & 1) != 0) table[bits] = table[bits] << 8 | place;
    }
  }
  return table;
}();

// Each of four bits twice, for a value that fills two lanes.
constexpr std::array<std::uint8_t, 16> doubled{0x00, 0x03, 0x0C, 0x0F, 0x30, 0x33, 0x3C, 0x3F,
                                               0xC0, 0xC3, 0xCC, 0xCF, 0xF0, 0xF3, 0xFC, 0xFF};

// A step takes `lanes` values, and writes as many: first those whose bit is set.
template <int Width>
struct avx2_step {
  static constexpr int lanes = Width <= 4 ? 8 : 32 / Width;

  [[JITFORM_AVX2]] static void apply(std::byte const* from, std::uint64_t bits, std::byte* to) {
    if constexpr (Width == 8) bits = doubled[bits];
    if constexpr (Width == 16) bits = doubled[doubled[bits]];
    __m128i const order = _mm_cvtsi64_si128(static_cast<long long>(places[bits]));
    if constexpr (Width == 1) {
      _mm_storeu_si64(to, _mm_shuffle_epi8(_mm_loadu_si64(from), order));
    } else if constexpr (Width == 2) {
      __m128i const low = _mm_add_epi8(order, order);
      __m128i const pairs = _mm_unpacklo_epi8(low, _mm_add_epi8(low, _mm_set1_epi8(1)));
      __m128i const values = _mm_loadu_si128(reinterpret_cast<__m128i const*>(from));
      _mm_storeu_si128(reinterpret_cast<__m128i*>(to), _mm_shuffle_epi8(values, pairs));
    } else {
      __m256i const values = _mm256_loadu_si256(reinterpret_cast<__m256i const*>(from));
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(to),
                          _mm256_permutevar8x32_epi32(values, _mm256_cvtepu8_epi32(order)));
    }
  }
};

// In a register: straight to memory, Zen 4 takes over a hundred cycles.
template <int Width>
struct avx512_step {
  static constexpr int lanes = 64 / Width;

  [[JITFORM_AVX512]] static void apply(std::byte const* from, std::uint64_t bits, std::byte* to) {
    __m512i values = _mm512_loadu_si512(from);
    if constexpr (Width == 1) {
      values = _mm512_mask_compress_epi8(values, bits, values);
    } else if constexpr (Width == 2) {
      values = _mm512_mask_compress_epi16(values, static_cast<__mmask32>(bits), values);
    } else if constexpr (Width == 4) {
      values = _mm512_mask_compress_epi32(values, static_cast<__mmask16>(bits), values);
    } else {
      auto const words = static_cast<__mmask8>(Width == 8 ? bits : doubled[bits & 15]);
      values = _mm512_mask_compress_epi64(values, words, values);
    }
    _mm512_storeu_si512(to, values);
  }
};

template <class Step, int Width>
[[gnu::always_inline]] inline selection by_steps(selection rows, std::byte const* values,
                                                 std::byte* out) {
  for (; rows.size >= 64; rows.size -= 64, rows.offset += 64) {
    std::uint64_t const word = load_word(rows.mask, rows.offset, 0);
    int const kept = std::popcount(word);
    if (kept + Step::lanes > rows.kept) break;
    rows.kept -= kept;
#pragma GCC unroll 8
    for (int lane = 0; lane < 64;
         lane += Step::lanes, values += std::ptrdiff_t{Step::lanes} * Width) {
      std::uint64_t const bits = word >> lane & low_bits(Step::lanes);
      Step::apply(values, bits, out);
      out += std::ptrdiff_t{std::popcount(bits)} * Width;
    }
  }
  return rows;
}

template <int Width>
[[JITFORM_AVX2, gnu::flatten]] selection with_avx2(selection rows, std::byte const* values,
                                                   std::byte* out) {
  return by_steps<avx2_step<Width>, Width>(rows, values, out);
}

template <int Width>
[[JITFORM_AVX512, gnu::flatten]] selection with_avx512(selection rows, std::byte const* values,
                                                       std::byte* out) {
  return by_steps<avx512_step<Width>, Width>(rows, values, out);
}

template <int Width>
selection with(vector_unit unit, selection rows, std::byte const* values, std::byte* out) {
  if (unit == vector_unit::avx512) return with_avx512<Width>(rows, values, out);
  return unit == vector_unit::avx2 ? with_avx2<Width>(rows, values, out) : rows;
}

}  // namespace

vector_unit widest_vector_unit() noexcept {
  if (__builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512bw"))
    return vector_unit::avx512;
  return __builtin_cpu_supports("avx2") ? vector_unit::avx2 : vector_unit::none;
}

selection compress(selection rows, std::byte const* values, std::int64_t width, std::byte* out,
                   vector_unit unit) noexcept {
  switch (width) {
    case 1: return with<1>(unit, rows, values, out);
    case 2: return with<2>(unit, rows, values, out);
    case 4: return with<4>(unit, rows, values, out);
    case 8: return with<8>(unit, rows, values, out);
    case 16: return with<16>(unit, rows, values, out);
    default: return rows;
  }
}

}  // namespace jitform
// NOLINTEND(portability-simd-intrinsics)

#else

namespace jitform {

vector_unit widest_vector_unit() noexcept { return vector_unit::none; }

selection compress(selection rows, std::byte const*, std::int64_t, std::byte*,
                   vector_unit) noexcept {
  return rows;
}

}  // namespace jitform

#endif

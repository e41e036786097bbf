// Logic, shifts, bit fields and byte permutations. The logic also serves predicates.
#include <algorithm>

#include "cuda_stand_in/ptx/statement.hpp"
#include "cuda_stand_in/ptx/warp.hpp"

namespace ptx {
namespace {

word low_32(word a) { return static_cast<std::uint32_t>(a); }
word ones(word count) { return count >= 64 ? ~word{0} : (word{1} << count) - 1; }
word joined(word low, word high) { return low_32(low) | high << 32; }
word clamped(word count) { return std::min<word>(low_32(count), 32); }

word shift_left(word a, word count) { return count >= 64 ? 0 : a << count; }

word shift_right(op in, word a, word count) {
  word const extended = in.type.extend(a);
  if (in.type.is_signed()) return static_cast<std::int64_t>(extended) >> std::min<word>(count, 63);
  return count >= 64 ? 0 : extended >> count;
}

/// The position of the highest bit that differs from the sign, or -1.
int highest_bit(op in, word a) {
  word const extended = in.type.extend(a);
  bool const negative = in.type.is_signed() && extended >> 63;
  return 63 - std::countl_zero(negative ? ~extended : extended);
}

word reversed(op in, word a) {
  word result = 0;
  for (unsigned i = 0; i < in.type.bits; ++i) result = result << 1 | (a >> i & 1);
  return result;
}

word extract(op in, word a, word position, word length) {
  if (length == 0) return 0;
  scalar_type const field{in.type.what, static_cast<std::uint8_t>(std::min<word>(length, 64))};
  return field.extend(shift_right(in, a, position));
}

word insert(word field, word into, word position, word length) {
  word const mask = shift_left(ones(length), position);
  return (into & ~mask) | (shift_left(field, position) & mask);
}

word permute(word a, word b, word selectors) {
  word result = 0;
  for (int i = 0; i < 4; ++i, selectors >>= 4) {
    word byte = joined(a, b) >> (selectors & 7) * 8 & 0xff;
    if (selectors & 8) byte = byte >> 7 ? 0xff : 0;
    result |= byte << 8 * i;
  }
  return result;
}

/// A mode of `prmt` is a table of four selectors.
template <word table>
constexpr handler permute_by =
    lanewise([](op, word a, word b, word c) { return permute(a, b, table >> (c & 3) * 16); });

word look_up_truth(word a, word b, word c, word table) {
  word result = 0;
  for (int i = 0; i < 8; ++i)
    if (table >> i & 1) result |= (i & 4 ? a : ~a) & (i & 2 ? b : ~b) & (i & 1 ? c : ~c);
  return result;
}

constexpr plain_operation operations[] = {
    {"and", 2, lanewise([](op, word a, word b) { return a & b; })},
    {"or", 2, lanewise([](op, word a, word b) { return a | b; })},
    {"xor", 2, lanewise([](op, word a, word b) { return a ^ b; })},
    {"not", 1, lanewise([](op, word a) { return ~a; })},
    {"cnot", 1, lanewise([](op in, word a) { return in.type.truncate(a) == 0; })},
    {"lop3", 4,
     lanewise([](op, word a, word b, word c, word d) { return look_up_truth(a, b, c, d); })},
    {"shl", 2, lanewise([](op, word a, word b) { return shift_left(a, low_32(b)); })},
    {"shr", 2, lanewise([](op in, word a, word b) { return shift_right(in, a, low_32(b)); })},
    {"shf.l.wrap", 3,
     lanewise([](op, word a, word b, word c) { return joined(a, b) << (c & 31) >> 32; })},
    {"shf.r.wrap", 3,
     lanewise([](op, word a, word b, word c) { return joined(a, b) >> (c & 31); })},
    {"shf.l.clamp", 3,
     lanewise([](op, word a, word b, word c) { return joined(a, b) << clamped(c) >> 32; })},
    {"shf.r.clamp", 3,
     lanewise([](op, word a, word b, word c) { return joined(a, b) >> clamped(c); })},
    {"popc", 1, lanewise([](op in, word a) { return std::popcount(in.type.truncate(a)); })},
    {"clz", 1, lanewise([](op in, word a) { return in.type.bits - 1 - highest_bit(in, a); })},
    {"bfind", 1, lanewise([](op in, word a) { return highest_bit(in, a); })},
    {"bfind.shiftamt", 1, lanewise([](op in, word a) {
       int const position = highest_bit(in, a);
       return position < 0 ? position : in.type.bits - 1 - position;
     })},
    {"brev", 1, lanewise([](op in, word a) { return reversed(in, a); })},
    {"bfe", 3,
     lanewise([](op in, word a, word b, word c) { return extract(in, a, b & 255, c & 255); })},
    {"bfi", 4,
     lanewise([](op, word a, word b, word c, word d) { return insert(a, b, c & 255, d & 255); })},
    {"szext.wrap", 2, lanewise([](op in, word a, word b) { return extract(in, a, 0, b & 31); })},
    {"szext.clamp", 2,
     lanewise([](op in, word a, word b) { return extract(in, a, 0, clamped(b)); })},
    {"bmsk.wrap", 2, lanewise([](op, word a, word b) { return ones(b & 31) << (a & 31); })},
    {"bmsk.clamp", 2, lanewise([](op, word a, word b) { return ones(clamped(b)) << clamped(a); })},
    {"prmt", 3, lanewise([](op, word a, word b, word c) { return permute(a, b, c); })},
    {"prmt.f4e", 3, permute_by<0x6543'5432'4321'3210>},
    {"prmt.b4e", 3, permute_by<0x0123'7012'6701'5670>},
    {"prmt.rc8", 3, permute_by<0x3333'2222'1111'0000>},
    {"prmt.ecl", 3, permute_by<0x3333'3222'3211'3210>},
    {"prmt.ecr", 3, permute_by<0x3210'2210'1110'0000>},
    {"prmt.rc16", 3, permute_by<0x3232'1010'3232'1010>},
};

}  // namespace

bool decode_bits(statement& text, instruction& in) { return decode_from(operations, text, in); }

}  // namespace ptx

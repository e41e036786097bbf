// Integer arithmetic at every width, and the carry chains that 128-bit arithmetic is made of.
#include <algorithm>

#include "cuda_stand_in/ptx/statement.hpp"
#include "cuda_stand_in/ptx/warp.hpp"

namespace ptx {
namespace {

/// Holds any operand exactly, signed or not.
__int128_t value(op in, word a) {
  word const extended = in.type.extend(a);
  return in.type.is_signed() ? __int128_t{static_cast<std::int64_t>(extended)} : extended;
}

word high_product(op in, word a, word b) {
  return static_cast<word>(static_cast<__uint128_t>(value(in, a)) * value(in, b) >> in.type.bits);
}

word product_24(op in, word a, word b) {
  scalar_type const narrow{in.type.what, 24};
  return narrow.extend(a) * narrow.extend(b);
}

word saturate_32(__int128_t exact) {
  return static_cast<word>(std::clamp<__int128_t>(exact, INT32_MIN, INT32_MAX));
}

word smaller(op in, word a, word b) { return value(in, a) < value(in, b) ? a : b; }
word larger(op in, word a, word b) { return value(in, a) < value(in, b) ? b : a; }
word halves(word low, word high) { return (low & 0xffff) | high << 16; }

// The device's result for a divisor of 0 is unspecified, and is no fault.
word quotient(op in, word a, word b) {
  return value(in, b) == 0 ? ~word{0} : static_cast<word>(value(in, a) / value(in, b));
}
word remainder(op in, word a, word b) {
  return value(in, b) == 0 ? ~word{0} : static_cast<word>(value(in, a) % value(in, b));
}

/// The elements of `a`, each of `bits`, times the low bytes of `b`.
word dot_product(op in, std::uint8_t bits, word a, word b) {
  word sum = 0;
  for (int i = 0; i < 32 / bits; ++i)
    sum += scalar_type{in.type.what, bits}.extend(a >> bits * i) *
           scalar_type{in.from.what, 8}.extend(b >> 8 * i);
  return sum;
}

constexpr plain_operation operations[] = {
    {"add", 2, lanewise([](op, word a, word b) { return a + b; })},
    {"sub", 2, lanewise([](op, word a, word b) { return a - b; })},
    {"neg", 1, lanewise([](op, word a) { return -a; })},
    {"abs", 1, lanewise([](op in, word a) { return value(in, a) < 0 ? -a : a; })},
    {"add.sat", 2,
     lanewise([](op in, word a, word b) { return saturate_32(value(in, a) + value(in, b)); })},
    {"sub.sat", 2,
     lanewise([](op in, word a, word b) { return saturate_32(value(in, a) - value(in, b)); })},
    {"mul.lo", 2, lanewise([](op, word a, word b) { return a * b; })},
    {"mul.hi", 2, lanewise([](op in, word a, word b) { return high_product(in, a, b); })},
    {"mul.wide", 2,
     lanewise([](op in, word a, word b) { return in.type.extend(a) * in.type.extend(b); })},
    {"mad.lo", 3, lanewise([](op, word a, word b, word c) { return a * b + c; })},
    {"mad.hi", 3,
     lanewise([](op in, word a, word b, word c) { return high_product(in, a, b) + c; })},
    {"mad.hi.sat", 3, lanewise([](op in, word a, word b, word c) {
       return saturate_32(value(in, high_product(in, a, b)) + value(in, c));
     })},
    {"mad.wide", 3, lanewise([](op in, word a, word b, word c) {
       return in.type.extend(a) * in.type.extend(b) + c;
     })},
    {"mul24.lo", 2, lanewise([](op in, word a, word b) { return product_24(in, a, b); })},
    {"mul24.hi", 2, lanewise([](op in, word a, word b) { return product_24(in, a, b) >> 16; })},
    {"mad24.lo", 3,
     lanewise([](op in, word a, word b, word c) { return product_24(in, a, b) + c; })},
    {"mad24.hi", 3,
     lanewise([](op in, word a, word b, word c) { return (product_24(in, a, b) >> 16) + c; })},
    {"sad", 3, lanewise([](op in, word a, word b, word c) {
       return larger(in, a, b) - smaller(in, a, b) + c;
     })},
    {"div", 2, lanewise([](op in, word a, word b) { return quotient(in, a, b); })},
    {"rem", 2, lanewise([](op in, word a, word b) { return remainder(in, a, b); })},
    {"min", 2, lanewise([](op in, word a, word b) { return smaller(in, a, b); })},
    {"max", 2, lanewise([](op in, word a, word b) { return larger(in, a, b); })},
    {"min.relu", 2,
     lanewise([](op in, word a, word b) { return larger(in, smaller(in, a, b), 0); })},
    {"max.relu", 2,
     lanewise([](op in, word a, word b) { return larger(in, larger(in, a, b), 0); })},
    {"add.x2", 2,
     lanewise([](op, word a, word b) { return halves(a + b, (a >> 16) + (b >> 16)); })},
    {"min.x2", 2, lanewise([](op in, word a, word b) {
       return halves(smaller(in, a, b), smaller(in, a >> 16, b >> 16));
     })},
    {"max.x2", 2, lanewise([](op in, word a, word b) {
       return halves(larger(in, a, b), larger(in, a >> 16, b >> 16));
     })},
    {"dp4a", 3,
     lanewise([](op in, word a, word b, word c) { return dot_product(in, 8, a, b) + c; })},
    {"dp2a.lo", 3,
     lanewise([](op in, word a, word b, word c) { return dot_product(in, 16, a, b) + c; })},
    {"dp2a.hi", 3,
     lanewise([](op in, word a, word b, word c) { return dot_product(in, 16, a, b >> 16) + c; })},
};

enum class chain : std::uint8_t { add, subtract, multiply_low, multiply_high };

// The hardware subtracts by adding the complement, so its flag is the inverse of a borrow.
// NVIDIA's own division relies on that: it feeds `subc.cc` into `addc`.
template <bool reads_carry, bool writes_carry>
void run_chain(warp& self, instruction const& in, lane_mask lanes) {
  auto const step = static_cast<chain>(in.variant);
  for_each_lane(lanes, [&](int i) {
    word left = self.in(in.rows[1])[i];
    word right = self.in(in.rows[2])[i];
    if (step == chain::subtract) {
      right = ~right;
    } else if (step != chain::add) {
      left = step == chain::multiply_low ? left * right : high_product(in, left, right);
      right = self.in(in.rows[3])[i];
    }
    bool const carry = reads_carry ? (self.carry >> i & 1) != 0 : step == chain::subtract;
    __uint128_t const sum = __uint128_t{in.type.truncate(left)} + in.type.truncate(right) + carry;
    self.out(in.rows[0])[i] = static_cast<word>(sum);
    if constexpr (writes_carry)
      self.carry = (self.carry & ~(1U << i)) | static_cast<lane_mask>(sum >> in.type.bits) << i;
  });
}

bool decode_chain(statement& text, instruction& in) {
  std::string_view const stem = text.name.substr(0, 3);
  if (stem != "add" && stem != "sub" && stem != "mad") return false;
  bool const reads_carry = text.name.substr(3) == "c";
  if (!reads_carry && text.name != stem) return false;
  if (text.take("cc"))
    in.run = reads_carry ? run_chain<true, true> : run_chain<false, true>;
  else if (reads_carry)
    in.run = run_chain<true, false>;
  else
    return false;

  chain step = stem == "add" ? chain::add : chain::subtract;
  if (stem == "mad") {
    auto const half = text.take_one_of({"lo", "hi"});
    if (!half) text.refuse();
    step = *half == 0 ? chain::multiply_low : chain::multiply_high;
  }
  in.variant = static_cast<std::uint8_t>(step);
  text.bind(in, stem == "mad" ? 3 : 2);
  return true;
}

}  // namespace

bool decode_integer(statement& text, instruction& in) {
  return decode_from(operations, text, in) || decode_chain(text, in);
}

}  // namespace ptx

// `setp`, `set` and `testp`. A comparison is the set of outcomes for which it is true.
#include "cuda_stand_in/ptx/float_values.hpp"
#include "cuda_stand_in/ptx/statement.hpp"
#include "cuda_stand_in/ptx/warp.hpp"

namespace ptx {
namespace {

constexpr std::uint8_t less = 1;
constexpr std::uint8_t equal = 2;
constexpr std::uint8_t greater = 4;
constexpr std::uint8_t unordered = 8;

/// How the comparison is combined with a third, predicate operand. It is kept in `count`.
enum class combination : std::uint8_t { and_, or_, xor_, none };

template <class Value>
std::uint8_t outcome(Value a, Value b) {
  int const ordered = (a < b) * less | (a == b) * equal | (a > b) * greater;
  return ordered ? ordered : unordered;
}

std::uint8_t compare(op in, word a, word b) {
  if (in.from.is_float())
    return outcome(read_float(in.from, a, in.flush), read_float(in.from, b, in.flush));
  word const bias = word{in.from.is_signed()} << 63;
  return outcome(in.from.extend(a) ^ bias, in.from.extend(b) ^ bias);
}

bool combine(op in, bool value, bool other) {
  switch (combination{in.count}) {
    case combination::and_: return value && other;
    case combination::or_: return value || other;
    case combination::xor_: return value != other;
    default: return value;
  }
}

/// True is `offset`: 1 for a predicate, and all ones or 1.0 for `set`.
void run_comparison(warp& self, instruction const& current, lane_mask lanes) {
  instruction const in = current;
  row& result = self.out(in.rows[0]);
  row& opposite = self.out(in.rows[1]);
  row const& a = self.in(in.rows[2]);
  row const& b = self.in(in.rows[3]);
  row const& c = self.in(in.rows[4]);
  for_each_lane(lanes, [&](int i) {
    bool const holds = (compare(in, a[i], b[i]) & in.variant) != 0;
    bool const other = ((c[i] & 1) != 0) != in.operand_negated;
    result[i] = combine(in, holds, other) ? in.offset : 0;
    opposite[i] = combine(in, !holds, other);
  });
}

std::uint8_t take_outcomes(statement& text) {
  // Each name's place in the list, from 1, is its set of outcomes.
  auto place = text.take_one_of(
      {"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"});
  if (!place) place = text.take_one_of({"lo", "eq", "ls", "hi", "ne", "hs"});
  if (!place) text.refuse();
  return *place + 1;
}

int classify(op in, word a) {
  if (in.type.encoding == format::f64) return std::fpclassify(std::bit_cast<double>(a));
  return std::fpclassify(std::bit_cast<float>(static_cast<std::uint32_t>(a)));
}

template <int... classes>
constexpr handler is_one_of =
    lanewise([](op in, word a) { return ((classify(in, a) == classes) || ...); });

constexpr plain_operation tests[] = {
    {"testp.finite", 1, is_one_of<FP_ZERO, FP_SUBNORMAL, FP_NORMAL>},
    {"testp.infinite", 1, is_one_of<FP_INFINITE>},
    {"testp.number", 1, is_one_of<FP_ZERO, FP_SUBNORMAL, FP_NORMAL, FP_INFINITE>},
    {"testp.notanumber", 1, is_one_of<FP_NAN>},
    {"testp.normal", 1, is_one_of<FP_ZERO, FP_NORMAL>},  // PTX counts zero as normal.
    {"testp.subnormal", 1, is_one_of<FP_SUBNORMAL>},
};

}  // namespace

bool decode_comparison(statement& text, instruction& in) {
  if (text.name == "testp") return decode_from(tests, text, in);
  if (text.name != "setp" && text.name != "set") return false;
  if (text.types.empty() || in.from.pair) text.refuse();
  in.variant = take_outcomes(text);
  in.flush = text.take("ftz");
  auto const combined = text.take_one_of({"and", "or", "xor"});
  in.count = combined.value_or(static_cast<std::uint8_t>(combination::none));
  in.offset = 1;
  if (text.name == "set")
    in.offset = in.type.is_float() ? encode(in.type.encoding, 1.0, in.round) : ~word{0};

  text.expect_operands(combined ? 4 : 3);
  text.bind_two_results(in);
  for (std::size_t i = 1; i < text.operands.size(); ++i)
    in.rows[i + 1] = text.source(text.at(i), in.from);
  in.operand_negated = text.operands.back().negated;
  in.run = run_comparison;
  return true;
}

}  // namespace ptx

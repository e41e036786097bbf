// Floating-point arithmetic in each of the four rounding modes, by the host's IEEE unit.
// An `.approx` instruction gives the rounded true value, which is within its documented error.
#include <algorithm>
#include <cfenv>
#include <cmath>

#include "cuda_stand_in/ptx/float_values.hpp"
#include "cuda_stand_in/ptx/statement.hpp"
#include "cuda_stand_in/ptx/warp.hpp"

namespace ptx {
namespace {

/// Applies `Function` as `Real`. A 16-bit format is computed in double, and rounded from there.
template <class Real, class Function>
[[gnu::noinline]] void apply(warp& self, instruction const& in, lane_mask lanes) {
  row& result = self.out(in.rows[0]);
  row const& a = self.in(in.rows[1]);
  row const& b = self.in(in.rows[2]);
  row const& c = self.in(in.rows[3]);
  auto const read = [&](word bits) {
    return static_cast<Real>(read_float(in.type, bits, in.flush));
  };
  for_each_lane(lanes, [&](int i) {
    Real exact;
    if constexpr (std::is_invocable_v<Function, Real>)
      exact = Function{}(read(a[i]));
    else if constexpr (std::is_invocable_v<Function, Real, Real>)
      exact = Function{}(read(a[i]), read(b[i]));
    else
      exact = Function{}(read(a[i]), read(b[i]), read(c[i]));
    result[i] = write_float(in, exact);
  });
}

template <class Function>
constexpr handler floating(Function) {
  return [](warp& self, instruction const& in, lane_mask lanes) {
    static constexpr int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    bool const directed = in.round != rounding::nearest_even;
    if (directed) std::fesetround(modes[static_cast<int>(in.round)]);
    if (in.type.encoding == format::f32)
      apply<float, Function>(self, in, lanes);
    else
      apply<double, Function>(self, in, lanes);
    if (directed) std::fesetround(FE_TONEAREST);
  };
}

// A NaN gives way to the other operand, and -0 is less than +0.
template <class Real>
Real smaller(Real a, Real b) {
  return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
}
template <class Real>
Real larger(Real a, Real b) {
  return std::isnan(b) || a > b || (a == b && !std::signbit(a)) ? a : b;
}

word sign_bit(op in) { return word{1} << (in.type.bits - 1); }

constexpr handler divide = floating([](auto a, auto b) { return a / b; });
constexpr handler fuse = floating([](auto a, auto b, auto c) { return std::fma(a, b, c); });
constexpr handler reciprocal = floating([](auto a) { return 1 / a; });
constexpr handler root = floating([](auto a) { return std::sqrt(a); });

constexpr plain_operation operations[] = {
    {"add", 2, floating([](auto a, auto b) { return a + b; })},
    {"sub", 2, floating([](auto a, auto b) { return a - b; })},
    {"mul", 2, floating([](auto a, auto b) { return a * b; })},
    {"fma", 3, fuse},
    {"mad", 3, fuse},
    {"div", 2, divide},
    {"div.full", 2, divide},
    {"div.approx", 2, divide},
    {"rcp", 1, reciprocal},
    {"rcp.approx", 1, reciprocal},
    {"sqrt", 1, root},
    {"sqrt.approx", 1, root},
    {"rsqrt.approx", 1, floating([](double a) { return 1 / std::sqrt(a); })},
    {"sin.approx", 1, floating([](double a) { return std::sin(a); })},
    {"cos.approx", 1, floating([](double a) { return std::cos(a); })},
    {"ex2.approx", 1, floating([](double a) { return std::exp2(a); })},
    {"lg2.approx", 1, floating([](double a) { return std::log2(a); })},
    {"tanh.approx", 1, floating([](double a) { return std::tanh(a); })},
    {"abs", 1, floating([](auto a) { return std::fabs(a); })},
    {"neg", 1, floating([](auto a) { return -a; })},
    {"min", 2, floating([](auto a, auto b) { return smaller(a, b); })},
    {"max", 2, floating([](auto a, auto b) { return larger(a, b); })},
    {"min.NaN", 2,
     floating([](auto a, auto b) { return std::isunordered(a, b) ? a + b : smaller(a, b); })},
    {"max.NaN", 2,
     floating([](auto a, auto b) { return std::isunordered(a, b) ? a + b : larger(a, b); })},
    {"copysign", 2,
     lanewise([](op in, word a, word b) { return (a & sign_bit(in)) | (b & ~sign_bit(in)); })},
};

/// The first guesses for doubles read, and give, only the upper 32 bits.
template <bool of_root>
constexpr handler first_guess = lanewise([](op, word a) {
  constexpr word upper = 0xffff'ffff'0000'0000;
  auto const flush = [](double x) { return std::fabs(x) < 0x1p-1022 ? std::copysign(0.0, x) : x; };
  double const x = flush(std::bit_cast<double>(a & upper));
  double const guess = flush(1 / (of_root ? std::sqrt(x) : x));
  return (std::isnan(guess) ? ~word{0} >> 1 : std::bit_cast<word>(guess)) & upper;
});

constexpr plain_operation first_guesses[] = {{"rcp.approx.ftz", 1, first_guess<false>},
                                             {"rsqrt.approx.ftz", 1, first_guess<true>}};

}  // namespace

bool decode_float(statement& text, instruction& in) {
  if (in.type.encoding == format::f64 && decode_from(first_guesses, text, in)) return true;
  // Rounding this through a double would not be exact.
  if (in.type.encoding == format::bf16 && text.name == "fma") return false;
  in.round = rounding{text.take_one_of({"rn", "rz", "rm", "rp"}).value_or(0)};
  in.flush = text.take("ftz");
  in.saturate = text.take("sat");
  return decode_from(operations, text, in);
}

}  // namespace ptx

// Integers and floats on any bits, against wider arithmetic and the C library.
#include "ops/arithmetic.hpp"
#include "ops/bits.hpp"
#include "ops/casts.hpp"
#include "ops/comparison.hpp"
#include "ops/logic.hpp"
#include "ops/reductions.hpp"
#include "ops/rounding.hpp"
#include "samples.hpp"

#include <bit>
#include <cmath>

namespace jitform::rt {
namespace {

template <class Each>
void for_integers(Each const& each) {
  for_types<i8, i16, i32, i64, u8, u16, u32, u64>(each);
}

template <class T, class Each>
void for_pairs(Each const& each) {
  auto const all = samples<T>();
  for (T const a : all) {
    for (T const b : all) each(a, b);
  }
}

/// Whether it is the true value, or says that the true value does not fit.
template <class T>
bool gives(result<T> found, i128 truth) {
  return found.overflow ? truth != T(truth) : found.value == truth;
}

TEST(runtime_integers, arithmetic_is_exact_or_overflows) {
  for_integers([]<class T> {
    for_pairs<T>([](T a, T b) {
      i128 product = 0;
      if (__builtin_mul_overflow(a, b, &product)) product = max_of<i128>;
      expect(gives(add(a, b), i128{a} + b), {a, b});
      expect(gives(subtract(a, b), i128{a} - b), {a, b});
      expect(gives(multiply(a, b), product), {a, b});
      expect(gives(negate(a), -i128{a}) && gives(abs(a), i128{a} * sign(a)), {a});
    });
  });
}

TEST(runtime_integers, no_division_traps) {
  for_integers([]<class T> {
    for_pairs<T>([](T a, T b) {
      result<T> const found[] = {integer_divide(a, b), remainder(a, b), floor_div(a, b),
                                 floor_mod(a, b)};
      for (result<T> const& each : found) expect(each.valid == (b != 0), {a, b});
      if (b == 0) return;
      i128 const rest = (i128{a} % b + b) % b;
      expect(gives(found[0], i128{a} / b) && gives(found[1], i128{a} % b), {a, b});
      expect(gives(found[2], (a - rest) / b) && gives(found[3], rest), {a, b});
    });
  });
}

TEST(runtime_integers, a_shift_takes_any_count) {
  for_integers([]<class T> {
    for_pairs<T>([](T x, T places) {
      result<T> const left = shift_left(x, places);
      result<T> const right = shift_right(x, places);
      result<T> const wrapped = wrapping_shl(x, places);
      expect(left.invalid == (x < 0 || places < 0) && right.invalid == (places < 0), {x, places});
      if (places < 0) return;
      int const count = i128{places} < 64 ? int(places) : 64;
      expect(right.value == i128{x} >> count && wrapped.value == T(u128(x) << count), {x, places});
      expect(x < 0 || gives(left, static_cast<i128>(u128(x) << count)), {x, places});
      expect(bit_count(x) == std::popcount(std::make_unsigned_t<T>(x)), {x});
      expect(bit_xor(x, places) == bit_and(bit_or(x, places), bit_not(T(x & places))), {x, places});
    });
  });
}

TEST(runtime_integers, rounding_takes_any_places) {
  for_integers([]<class T> {
    for (T const x : samples<T>()) {
      for (i32 const places : {min_of<i32>, -21, -19, -18, -10, -2, -1, 0, 1, max_of<i32>}) {
        i128 unit = 1;
        for (i32 i = places; i < 0 && unit < ten_to<i128, 30>; ++i) unit *= 10;
        i128 const half = x < 0 ? -unit / 2 : unit / 2;
        expect(gives(trunc(x, places), x / unit * unit), {x, places});
        // The type rule makes a signed integer of any other.
        expect(!is_signed<T> || gives(round(x, places), (x + half) / unit * unit), {x, places});
      }
    }
  });
}

TEST(runtime_casts, are_exact_or_overflow) {
  for_integers([]<class To> {
    for_types<i8, i64, u32, u64, i128>([]<class From> {
      for (From const x : samples<From>()) expect(gives(cast<To>(x), x), {x});
    });
    for_types<f32, f64>([]<class From> {
      for (From const x : samples<From>()) {
        result<To> const found = cast<To>(x);
        bool const is_near = x >= From(min_of<To>) && x < 1e30;
        expect(gives(found, is_near ? i128(std::nearbyint(x)) : max_of<i128>), {x});
        expect(found.invalid == std::isnan(x), {x});
      }
    });
  });
  for (f64 const x : samples<f64>()) {
    expect(cast<f32>(x).overflow == (std::isfinite(x) && std::abs(x) >= 0x1.ffffffp127), {x});
  }
}

TEST(runtime_floats, rounding_takes_any_places) {
  for (f64 const x : samples<f64>()) {
    for (i32 const places : samples<i32>()) {
      for (f64 const found : {round(x, places), trunc(x, places)}) {
        f64 const reach = std::pow(10.0, -static_cast<f64>(places)) + std::abs(x) * 0x1p-50;
        expect(std::isnan(x) ? std::isnan(found) : found == x || std::abs(found - x) <= reach,
               {x, places});
      }
    }
  }
}

TEST(runtime_floats, are_ordered_with_nan_on_top) {
  for_types<f32, f64>([]<class T> {
    for_pairs<T>([](T a, T b) {
      bool const is_less = !std::isnan(a) && (std::isnan(b) || a < b);
      expect(less(a, b) == is_less && greater_equal(a, b) != is_less, {a, b});
      expect(less(a, b) + equal(a, b) + greater(a, b) == 1, {a, b});
      T const larger = is_less ? b : a;
      expect(equal(greater_of<T>({a, true}, {b, true}).value, larger), {a, b});
      expect(equal(lesser_of<T>({a, false}, {b, true}).value, b), {a, b});
      using fold = reduce_max<T>;
      expect(equal(fold::finish(fold::merge(fold::lift(a), fold::lift(b))), larger), {a, b});
    });
  });
}

// With null between false and true, AND is the least and OR the greatest.
TEST(runtime_logic, has_three_values) {
  constexpr maybe<bool> all[] = {{false, true}, {false, false}, {true, false}, {true, true}};
  auto const rank = [](auto x) { return x.valid ? 2 * x.value : 1; };
  for (maybe<bool> const a : all) {
    for (maybe<bool> const b : all) {
      EXPECT_EQ(rank(logical_and(a, b)), std::min(rank(a), rank(b)));
      EXPECT_EQ(rank(logical_or(a, b)), std::max(rank(a), rank(b)));
      EXPECT_EQ(rank(if_null(a, b)), rank(a.valid ? a : b));
      EXPECT_EQ(rank(if_else(a, b, a)), rank(rank(a) == 2 ? b : a));
      EXPECT_EQ(is_distinct(a, b), rank(a) != rank(b));
    }
  }
}

}  // namespace
}  // namespace jitform::rt

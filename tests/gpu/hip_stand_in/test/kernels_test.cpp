// Correct kernels give the results that the host computes, at both widths of a wave.
#include "test/client.hpp"

#include <algorithm>
#include <cfenv>
#include <climits>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

namespace jitform::hip_stand_in {
namespace {

// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest's way to give a fixture parameters.
class kernels : public client, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    client::SetUp();
    load("kernels.hip", GetParam());
  }
};

INSTANTIATE_TEST_SUITE_P(on, kernels, testing::Values("gfx90a", "gfx942", "gfx1100"),
                         [](auto const& each) { return each.param; });

TEST_P(kernels, write_a_bitmap_by_ballot_and_find_the_lowest_failing_row) {
  constexpr long rows = 10'003;
  std::vector<int> a(rows);
  std::iota(a.begin(), a.end(), -5000);
  std::vector<int> b(rows, 7);
  std::vector<int> sums(rows);
  std::vector<unsigned> fits(rows / 32 + 1);
  for (long row = 0; row < rows; ++row) {
    if (row > 6000 && row % 37 == 0) b[row] = INT_MAX;
    fits[row / 32] |= unsigned{!__builtin_add_overflow(a[row], b[row], &sums[row])} << row % 32;
  }
  struct {
    char tag;
    int const *a, *b;
    __int128 unused;
    int* sum;
    unsigned* fits;
    long rows;
  } const in{'x', upload(a), upload(b), 0, zeros<int>(rows), zeros<unsigned>(fits.size()), rows};
  int* const first = upload<int>({INT_MAX});

  ASSERT_EQ(run("checked_add", {5, 256}, 'y', in, first), hipSuccess);
  EXPECT_EQ(download(in.sum, rows), sums);
  EXPECT_EQ(download(in.fits, fits.size()), fits);
  EXPECT_EQ(download(first, 1)[0], 6031);
}

TEST_P(kernels, scan_by_lane_exchange_and_shared_memory) {
  std::vector<int> values(3072);
  std::iota(values.begin(), values.end(), 1);
  int* const on_device = upload(values);
  for (auto block = values.begin(); block != values.end(); block += 1024)
    std::inclusive_scan(block, block + 1024, block);
  ASSERT_EQ(run("block_scan", {3, 1024}, on_device), hipSuccess);
  EXPECT_EQ(download(on_device, values.size()), values);
}

TEST_P(kernels, count_only_lanes_that_exist_and_have_not_returned) {
  auto* const seen = zeros<std::uint64_t>(3);
  ASSERT_EQ(run("late_lanes", {1, 40}, seen), hipSuccess);
  std::uint64_t const present = GetParam() == "gfx1100" ? 0xFFFF'FFF8 : 0xFF'FFFF'FFF8;
  EXPECT_EQ(download(seen, 3), (std::vector<std::uint64_t>{present, 30, 50}));
}

TEST_P(kernels, use_the_shared_memory_that_the_launch_asks_for) {
  int* const values = upload<int>({1, 2, 3, 4, 5});
  ASSERT_EQ(run("reverse", {1, 5, 20}, values), hipSuccess);
  EXPECT_EQ(download(values, 5), (std::vector{5, 4, 3, 2, 1}));
  EXPECT_EQ(run("reverse", {1, 5, 19}, values), hipErrorIllegalAddress);
  expect_violation("thread 4: an access is outside its shared variable");
}

TEST_P(kernels, poll_for_another_wave) {
  int* const seen = zeros<int>(1);
  ASSERT_EQ(run("wait_for_last", {1, 128}, seen), hipSuccess);
  EXPECT_EQ(download(seen, 1)[0], 7);
}

TEST_P(kernels, divide_128_bits_and_build_text_in_private_memory) {
  char* const text = zeros<char>(41);
  ASSERT_EQ(run("quotient_as_text", {}, upload<__int128>({__int128{1} << 120, 1 << 20}), text),
            hipSuccess);
  EXPECT_STREQ(download(text, 41).data(), "1267650600228229401496703205376");
}

TEST_P(kernels, visit_each_point_of_three_dimensions_once) {
  int* counts = zeros<int>(576);
  void* parameters[] = {static_cast<void*>(&counts)};
  ASSERT_EQ(hipModuleLaunchKernel(function("coordinates"), 4, 2, 3, 2, 3, 4, 0, {}, parameters, {}),
            hipSuccess);
  EXPECT_EQ(download(counts, 576), std::vector(576, 1));
}

TEST_F(client, fuses_a_multiply_and_an_add_unless_that_is_forbidden) {
  for (auto const& [options, expected] : {std::pair{"-ffp-contract=off", 0.0}, {"", -0x1p-60}}) {
    load("kernels.hip", "gfx942", options);
    auto* const x = upload<double>({1 + 0x1p-30, 1 - 0x1p-30, 1});
    ASSERT_EQ(run("multiply_add", {}, x), hipSuccess);
    EXPECT_EQ(download(x, 1)[0], expected) << options;
  }
}

TEST_F(client, rounds_to_nearest_whatever_the_waiting_thread_does) {
  load("kernels.hip", "gfx942");
  auto* const x = upload<double>({1, 1, -0x1p-60});
  std::fesetround(FE_UPWARD);
  EXPECT_EQ(run("multiply_add", {}, x), hipSuccess);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(download(x, 1)[0], 1);
}

/// A correctly rounded result is compared in its own type: a wider one would be rounded twice.
template <class T, int Allowed>
using reference_type = std::conditional_t<Allowed == 0, T, long double>;

class math_library : public client {
 protected:
  /// Each pair of special values, then pairs of small numbers and of any magnitude.
  template <class T>
  static std::pair<std::vector<T>, std::vector<T>> operands() {
    using limits = std::numeric_limits<T>;
    std::vector<T> special{0,
                           1,
                           2,
                           0.5,
                           limits::denorm_min(),
                           limits::min(),
                           limits::max(),
                           limits::infinity(),
                           limits::quiet_NaN()};
    for (T const each : std::vector{special}) special.push_back(-each);
    std::vector<T> x;
    std::vector<T> y;
    for (T const each : special) {
      x.insert(x.end(), special.size(), each);
      y.insert(y.end(), special.begin(), special.end());
    }
    std::mt19937_64 random{1};  // NOLINT(bugprone-random-generator-seed): the same in every run.
    std::uniform_real_distribution<T> unit{-1, 1};
    std::uniform_int_distribution any{limits::min_exponent - limits::digits, limits::max_exponent};
    while (x.size() < 2048) {
      for (auto* const list : {&x, &y}) {
        list->push_back(std::ldexp(unit(random), static_cast<int>(random() % 6)));
        list->push_back(std::ldexp(unit(random), any(random)));
      }
    }
    return {x, y};
  }

  template <class T>
  void compare(char const* name, int allowed, T (*reference)(T, T)) {
    auto const [x, y] = operands<T>();
    T* const out = zeros<T>(x.size());
    ASSERT_EQ(run(name, {8, 256}, upload(x), upload(y), out), hipSuccess)
        << stand_in_last_violation();
    for (std::size_t i = 0; T const got : download(out, x.size())) {
      T const expected = reference(x[i], y[i]);
      T const unit = std::abs(expected - std::nextafter(expected, expected == 0 ? T{1} : T{0}));
      bool const close = std::isfinite(expected) && std::abs(got - expected) <= allowed * unit;
      ASSERT_TRUE(close || got == expected || (std::isnan(got) && std::isnan(expected)))
          << name << "(" << x[i] << ", " << y[i] << ") = " << got << ", not " << expected;
      ++i;
    }
  }
};

TEST_F(math_library, agrees_with_the_host) {
  for (char const* const target : {"gfx942", "gfx1100"}) {
    load("math.hip", target);
#define BOTH(name, allowed, ...)                         \
  {                                                      \
    auto const reference = []<class T>(T a, T b) {       \
      reference_type<T, allowed> x = a;                  \
      [[maybe_unused]] reference_type<T, allowed> y = b; \
      return static_cast<T>(std::name(__VA_ARGS__));     \
    };                                                   \
    compare<float>(#name "_f32", allowed, reference);    \
    compare<double>(#name "_f64", allowed, reference);   \
  }
#define ONE(name, allowed) BOTH(name, allowed, x)
#define TWO(name, allowed) BOTH(name, allowed, x, y)
#include "math_functions.def"
  }
}

TEST_F(math_library, is_needed_for_the_remainder_of_a_large_quotient) {
  load("math.hip", "gfx942");
  auto* const small = upload<double>({7.5, 2});
  auto* const large = upload<double>({1e300, 7});
  ASSERT_EQ(run("rough_fmod", {}, small), hipSuccess);
  ASSERT_EQ(run("rough_fmod", {}, large), hipSuccess);
  EXPECT_EQ(download(small, 1)[0], 1.5);
  EXPECT_NE(download(large, 1)[0], std::fmod(1e300, 7));
}

}  // namespace
}  // namespace jitform::hip_stand_in

// What belongs to the host: its signals, its locale and its floating-point mode. jitform leaves
// them as they are, and its results do not depend on them.
#include "process/children.hpp"
#include "process/scenes.hpp"

#include <algorithm>
#include <cfenv>
#include <clocale>
#include <csignal>
#include <locale>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace jitform::testing {
namespace {

// Its rounding, whether it flushes subnormals, and which exceptions trap.
std::uint64_t float_mode() {
#ifdef __x86_64__
  return _mm_getcsr() & ~_MM_EXCEPT_MASK;
#else
  return __builtin_aarch64_get_fpcr();
#endif
}

void flush_to_zero() {
#ifdef __x86_64__
  _mm_setcsr(_mm_getcsr() | 0x8040);
#else
  __builtin_aarch64_set_fpcr(__builtin_aarch64_get_fpcr() | 1 << 24);
#endif
}

std::vector<std::uintptr_t> signal_settings() {
  std::vector<std::uintptr_t> settings;
  sigset_t blocked;
  pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    settings.push_back(reinterpret_cast<std::uintptr_t>(action.sa_handler));
    settings.push_back(sigismember(&blocked, number) == 1);
  }
  stack_t spare{};
  sigaltstack(nullptr, &spare);
  settings.push_back(spare.ss_size);
  return settings;
}

TEST(host_state, signals_the_locale_and_the_handlers_of_the_language_are_left_alone) {
  in_new_process([] {
    struct commas : std::numpunct<char> {
     protected:
      char do_decimal_point() const override { return ','; }
      char do_thousands_sep() const override { return '.'; }
      std::string do_grouping() const override { return "\1"; }
    };
    std::locale const foreign{std::locale::classic(), new commas};
    std::locale::global(foreign);
    ASSERT_NE(std::setlocale(LC_ALL, "C.UTF-8"), nullptr);
    auto const signals = signal_settings();
    auto const on_terminate = std::get_terminate();

    for (scene const& each : scenes()) EXPECT_TRUE(each.is_run_by(each.build()));
    memory_only_cache const cold;
    std::vector const x{1234.5};
    transform_program const program{{column_view{x}},
                                    sql{.select = "(c0 + 1.25e3 + '0.25'::DOUBLE)::VARCHAR"}};
    EXPECT_THAT(rows_of(load(program.save()).run({x}).column(0)), ElementsAre("'2484.75'"));
    EXPECT_THAT(program.explain({.assembly = true}), HasSubstr("launch_0"));
    EXPECT_THAT(error_of([&] { transform({x}, {{"y", int32}}, udf{.source = "void f(int*) {"}); }),
                ::testing::StartsWith("compile: "));

    EXPECT_EQ(signal_settings(), signals);
    EXPECT_EQ(std::get_terminate(), on_terminate);
    EXPECT_EQ(std::get_new_handler(), nullptr);
    EXPECT_EQ(std::locale{}, foreign);
    EXPECT_STREQ(std::setlocale(LC_ALL, nullptr), "C.UTF-8");
  });
}

// It goes first in a new process, so that the compiler and the workers start under the host's mode.
void expect_usual_results_after(void (*set_mode)()) {
  constexpr double least = std::numeric_limits<double>::denorm_min();
  constexpr std::size_t rows = 200'000;
  std::vector const tenths(rows, 0.1);
  std::vector const tiny(rows, 3 * least);
  std::vector<double> out(rows);
  // Nearest is down for the first and up for the second. The next two are rounded by the build.
  std::vector const expected{0.1 / 7, 0.1 * 3, 0.3, 0.1, 6 * least, HUGE_VAL};
  std::vector<table> results;
  std::string refusal;

  set_cache_settings({});
  set_mode();
  std::uint64_t const mode = float_mode();
  transform_program const program{
      {tenths, tiny},
      sql{.select = "c0 / 7, c0 * 3, 3e-1, 1e-1, c1 + c1, 1 / (c0 - c0)"},
      {.threads = 2}};
  for (std::int64_t const count : {std::int64_t{1}, std::ssize(tiny)}) {
    results.push_back(
        program.run({column_view{tenths}.slice(0, count), column_view{tiny}.slice(0, count)}));
  }
  transform_program const root{{column_view{tiny}}, sql{.select = "sqrt(c0 / 3)"}, {.threads = 1}};
  refusal = error_of([&] { root.run({std::vector{-3.0}}); });
  root.run_into({tiny}, {out});
  std::uint64_t const mode_after = float_mode();
  std::fesetenv(FE_DFL_ENV);

  EXPECT_EQ(mode_after, mode);
  EXPECT_THAT(refusal, ::testing::StartsWith("invalid_value: "));
  EXPECT_EQ(out.back(), 0x1p-537);
  for (table const& result : results) {
    for (std::size_t i = 0; i < expected.size(); ++i) {
      EXPECT_EQ(std::ranges::count(result.column(i).values<double>(), expected[i]),
                result.num_rows())
          << "output " << i;
    }
  }
}

TEST(host_state, results_are_the_same_under_any_rounding) {
  in_new_process([] { expect_usual_results_after([] { std::fesetround(FE_UPWARD); }); });
  in_new_process([] { expect_usual_results_after([] { std::fesetround(FE_TOWARDZERO); }); });
}

TEST(host_state, results_are_the_same_under_flush_to_zero) {
  in_new_process([] { expect_usual_results_after(flush_to_zero); });
}

TEST(host_state, nothing_traps_where_the_host_has_floating_point_exceptions_do_so) {
  in_new_process([] {
    expect_usual_results_after([] { feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW); });
  });
}

}  // namespace
}  // namespace jitform::testing

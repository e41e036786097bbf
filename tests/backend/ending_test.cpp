// However a compile is ended, the error says why, its process is gone, and the next compile works.
#include "kernels.hpp"
#include "types/stop.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

namespace jitform::testing {
namespace {

using namespace std::chrono_literals;

void expect_a_fresh_start() {
  EXPECT_TRUE(eventually([] { return own_compilers().empty(); }));
  EXPECT_EQ(compile_and_run(), "right");
}

TEST(ending, by_a_signal_names_it) {
  for (auto const& ending : {std::pair{SIGKILL, "was killed (SIGKILL)"},
                             {SIGTERM, "was killed (SIGTERM)"},
                             {SIGSEGV, "crashed (SIGSEGV)"}}) {
    in_child([&] {
      background_compile compile;
      kill(busy_compiler(), ending.first);
      EXPECT_THAT(compile.outcome(),
                  AllOf(StartsWith("compile: the compiler process, "), EndsWith(ending.second)));
      expect_a_fresh_start();
    });
  }
}

TEST(ending, of_the_keeper_ends_the_compiler) {
  in_child([] {
    background_compile compile;
    kill(parent_of(busy_compiler()), SIGKILL);
    EXPECT_THAT(compile.outcome(), StartsWith("compile: the compiler process, "));
    expect_a_fresh_start();
  });
}

TEST(ending, by_source_that_overflows_the_compilers_stack) {
  in_child([] {
    EXPECT_THAT(compile_and_run("int n = " + std::string(1'000'000, '~') + "1;"),
                AllOf(StartsWith("compile: "), HasSubstr("crashed (SIGSEGV)")));
    expect_a_fresh_start();
  });
}

TEST(ending, at_a_struct_that_swifts_convention_would_lose) {
  in_child([] {
    std::string const function = "[[clang::swiftcall]] parts f(short x) { return {x}; }";
    EXPECT_EQ(compile_and_run("struct parts { short x[4]; };" + function), "right");
    EXPECT_THAT(compile_and_run("struct parts { short x[3]; };" + function),
                HasSubstr("f(short) takes or returns a struct that does not fill a word"));
  });
}

TEST(ending, at_compile_seconds) {
  in_child([] {
    EXPECT_EQ(compile_and_run(endless_source(), {.compile_seconds = 0.2}),
              "limit: the compile took more than 0.2 seconds (limits.compile_seconds)");
    expect_a_fresh_start();
  });
}

TEST(ending, at_compile_seconds_of_a_process_that_was_stopped_before_it_read_a_large_request) {
  in_child([] {
    ASSERT_EQ(compile_and_run(), "right");
    kill(own_compilers().at(0), SIGSTOP);
    EXPECT_THAT(compile_and_run(std::string(8 << 20, ' '), {.compile_seconds = 0.1}),
                EndsWith("(limits.compile_seconds)"));
    expect_a_fresh_start();
  });
}

TEST(ending, at_compile_bytes) {
  in_child([] {
    EXPECT_EQ(compile_and_run(greedy_source(), {.compile_bytes = 150'000'000}),
              "limit: the compile took more than 150000000 bytes of memory (limits.compile_bytes)");
    expect_a_fresh_start();
    EXPECT_THAT(compile_and_run("", {.compile_bytes = 1000}), EndsWith("(limits.compile_bytes)"));
  });
}

TEST(ending, where_the_system_starves_the_process) {
  in_child([] {
    ASSERT_EQ(compile_and_run(), "right");
    rlimit const little{64 << 20, 64 << 20};
    ASSERT_EQ(prlimit(own_compilers().at(0), RLIMIT_DATA, &little, nullptr), 0);
    EXPECT_EQ(compile_and_run(greedy_source()),
              "limit: out of memory: the system gives the compiler process no more");
    expect_a_fresh_start();
  });
}

TEST(ending, by_a_stop_even_if_the_process_cannot_run) {
  for (int const signal : {SIGCONT, SIGSTOP}) {
    in_child([&] {
      background_compile compile;
      kill(busy_compiler(), signal);
      compile.stop();
      EXPECT_EQ(compile.outcome(), "cancelled: cancelled: a stop was requested");
      expect_a_fresh_start();
    });
  }
}

TEST(ending, by_a_timeout_at_any_stage_of_the_start) {
  in_child([] {
    for (auto const timeout : {0us, 100us, 1000us, 5000us, 30'000us}) {
      stop_condition const condition{{}, timeout};
      stop_scope const scope{condition};
      EXPECT_THAT(compile_and_run(endless_source()), StartsWith("cancelled: "));
    }
    expect_a_fresh_start();
  });
}

TEST(ending, of_one_compile_leaves_another) {
  in_child([] {
    background_compile other;
    pid_t const busy = busy_compiler();
    EXPECT_THAT(compile_and_run(endless_source(), {.compile_seconds = 0.05}),
                StartsWith("limit: "));
    EXPECT_TRUE(eventually([&] { return own_compilers() == std::vector{busy}; }));
    other.stop();
    EXPECT_THAT(other.outcome(), StartsWith("cancelled: "));
  });
}

}  // namespace
}  // namespace jitform::testing

// `run_into` allocates nothing and takes no lock. This program stands between the library and the
// C library's functions for both, and counts.
#include "support/test_columns.hpp"

#include <dlfcn.h>
#include <pthread.h>

namespace {

thread_local int calls = 0;

}  // namespace

// NOLINTBEGIN: these are the C library's names and signatures.
#define JITFORM_COUNTED(result, name, parameters, call)                               \
  extern "C" __attribute__((visibility("default"))) result name parameters noexcept { \
    ++calls;                                                                          \
    return call;                                                                      \
  }
#define JITFORM_NEXT(name) reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name))

extern "C" void* __libc_malloc(std::size_t);
extern "C" void* __libc_calloc(std::size_t, std::size_t);
extern "C" void* __libc_memalign(std::size_t, std::size_t);
JITFORM_COUNTED(void*, malloc, (std::size_t size), __libc_malloc(size))
JITFORM_COUNTED(void*, calloc, (std::size_t count, std::size_t size), __libc_calloc(count, size))
JITFORM_COUNTED(void*, aligned_alloc, (std::size_t to, std::size_t size), __libc_memalign(to, size))
JITFORM_COUNTED(int, pthread_mutex_lock, (pthread_mutex_t * mutex),
                JITFORM_NEXT(pthread_mutex_lock)(mutex))
JITFORM_COUNTED(int, pthread_rwlock_rdlock, (pthread_rwlock_t * lock),
                JITFORM_NEXT(pthread_rwlock_rdlock)(lock))
// NOLINTEND

namespace jitform::testing {
namespace {

template <class Work>
int calls_during(Work const& work) {
  int const before = calls;
  work();
  return calls - before;
}

TEST(hot_path, run_into_allocates_nothing_and_takes_no_lock) {
  transform_program const charge{
      {{"p", float64}, {"d", float64}, {.name = "t", .type = float64, .is_scalar = true}},
      sql{.select = "p * (1 - d) * (1 + $t)"},
      {.threads = 1}};
  for (std::size_t const rows : {1, 1 << 10, 1 << 20}) {
    std::vector const halves(rows, 0.5);
    std::vector<double> out(rows);
    std::vector<std::uint8_t> const some_nulls(rows / 8 + 1, 0x7F);
    std::vector<std::uint8_t> validity(rows / 8 + 1);
    EXPECT_EQ(calls_during([&] { charge.run_into({halves, halves, 1.0}, {out}); }), 0) << rows;
    EXPECT_EQ(calls_during([&] {
                charge.run_into({{halves, some_nulls.data()}, halves, 1.0},
                                {{out, validity.data()}});
              }),
              0)
        << rows;
    EXPECT_EQ(out.back(), 0.5);
    EXPECT_GT(calls_during([&] { charge.run({halves, halves, 1.0}); }), 0)
        << "the count sees the library's calls";
  }
}

}  // namespace
}  // namespace jitform::testing

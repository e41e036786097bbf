// The pages that hold kernels: never writable and executable at once, and gone with their program.
#include "process/children.hpp"
#include "process/scenes.hpp"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

namespace jitform::testing {
namespace {

constexpr unsigned both_rights = PROT_WRITE | PROT_EXEC;
std::sig_atomic_t volatile requests_for_both = 0;

// From now on the kernel stops each call that asks for both rights, on this thread and its own.
void count_requests_for_both() {
  std::array<sock_filter, 9> rules{{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mmap, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 1, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_pkey_mprotect, 0, 4),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
      BPF_STMT(BPF_ALU | BPF_AND | BPF_K, both_rights),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, both_rights, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  }};
  sock_fprog const filter{rules.size(), rules.data()};
  std::signal(SIGSYS, [](int) { requests_for_both = requests_for_both + 1; });
  ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
  ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
}

// Bytes that can be executed and belong to no file.
std::size_t code_bytes() {
  std::ifstream maps{"/proc/self/maps"};
  std::size_t bytes = 0;
  for (std::string line; std::getline(maps, line);) {
    if (line[line.find(' ') + 3] != 'x' || line.find_first_of("/[") != std::string::npos) continue;
    bytes +=
        std::stoull(line.substr(line.find('-') + 1), nullptr, 16) - std::stoull(line, nullptr, 16);
  }
  return bytes;
}

// `rights` are a section's, as the assembler spells them.
table add_from_variable_with(std::string const& rights) {
  std::string const source = R"(asm(".pushsection .mine, \")" + rights + R"(\"\n"
                                    ".balign 4\nstep: .long 4\n.popsection");
      extern "C" __attribute__((visibility("hidden"))) int step;
      void f(int* out, int a) { *out = a + step; })";
  return transform({std::vector{1}}, {{"x", int32}}, udf{.source = source, .entry = "f"});
}

TEST(code_pages, are_never_asked_to_be_writable_and_executable_at_once) {
  in_new_process([] {
    count_requests_for_both();
    for (scene const& each : scenes()) EXPECT_TRUE(each.is_run_by(each.build()));
    memory_only_cache const cold;
    EXPECT_THAT(add_from_variable_with("aw").column(0).values<int>(), ElementsAre(5));
    EXPECT_THAT(error_of([] { add_from_variable_with("awx"); }),
                HasSubstr("both writable and executable"));
    EXPECT_EQ(requests_for_both, 0);

    mprotect(nullptr, 0, both_rights);
    EXPECT_EQ(requests_for_both, 1) << "the count sees such a call";
  });
}

TEST(code_pages, go_with_the_last_program_that_uses_them) {
  memory_only_cache const cold;
  scene const fresh = new_scene();
  std::size_t const before = code_bytes();
  std::optional first{fresh.build()};
  std::size_t const with_one = code_bytes();
  EXPECT_GT(with_one, before);
  {
    transform_program const second = fresh.build();
    first.reset();
    EXPECT_EQ(code_bytes(), with_one);
    EXPECT_TRUE(fresh.is_run_by(second));
  }
  EXPECT_EQ(code_bytes(), before);
}

}  // namespace
}  // namespace jitform::testing

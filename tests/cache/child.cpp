#include "child.hpp"

#include <grp.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

namespace jitform::cache::testing {
namespace {

[[noreturn]] void run_as_child(std::function<void()> const& body) {
  // A deadlock then fails the test, instead of hanging it.
  ::alarm(120);
  int status = 0;
  try {
    body();
  } catch (std::exception const& failure) {
    std::fprintf(stderr, "child: %s\n", failure.what());
    status = 1;
  }
  std::fflush(nullptr);
  ::_exit(::testing::Test::HasFailure() ? 1 : status);
}

pid_t fork_flushed() {
  std::fflush(nullptr);
  return ::fork();
}

}  // namespace

child::child(std::function<void()> const& body) : pid_{fork_flushed()} {
  if (pid_ < 0) throw std::runtime_error{"cannot fork"};
  if (pid_ == 0) run_as_child(body);
}

child::~child() {
  if (pid_ == 0) return;
  ::kill(pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

int child::wait() {
  int status = 0;
  if (::waitpid(pid_, &status, WUNTRACED) != pid_) throw std::runtime_error{"cannot wait"};
  if (WIFSTOPPED(status)) return -WSTOPSIG(status);
  pid_ = 0;
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

std::shared_ptr<std::atomic<int>> shared_counter() {
  constexpr auto size = sizeof(std::atomic<int>);
  void* const page =
      ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) throw std::runtime_error{"cannot map"};
  return {new (page) std::atomic<int>{0}, [](void* mapped) { ::munmap(mapped, size); }};
}

void await(std::atomic<int> const& counter, int value) {
  while (counter < value) ::usleep(500);
}

void become(uid_t user, gid_t group) {
  if (::setgroups(1, &group) != 0 || ::setgid(user) != 0 || ::setuid(user) != 0)
    throw std::runtime_error{"cannot change user"};
}

}  // namespace jitform::cache::testing

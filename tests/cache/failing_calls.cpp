#include "failing_calls.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>

namespace jitform::cache::testing {
namespace {

struct run {
  sabotage plan;
  std::vector<std::string_view> calls;
};

thread_local run* current = nullptr;

/// Counts a call, and says what is to happen to it.
mishap fate_of(std::string_view call) {
  if (!current) return mishap::none;
  auto const index = current->calls.size();
  auto const& plan = current->plan;
  current->calls.push_back(call);
  if (plan.what == mishap::fail_onward && index >= plan.at) return mishap::fail;
  if (plan.what == mishap::cut_and_fail && index == plan.at + 1) return mishap::fail;
  if (plan.what == mishap::cut_and_fail && index == plan.at) return mishap::cut;
  return index == plan.at ? plan.what : mishap::none;
}

bool strikes(mishap fate) {
  if (fate == mishap::kill) ::raise(SIGKILL);
  if (fate == mishap::fail) errno = current->plan.error_number;
  return fate == mishap::fail;
}

bool fails(std::string_view call) { return strikes(fate_of(call)); }

}  // namespace

std::vector<std::string_view> run_with(sabotage const& plan, std::function<void()> const& action) {
  run state{.plan = plan};
  current = &state;
  try {
    action();
  } catch (...) {
    current = nullptr;
    throw;
  }
  current = nullptr;
  return state.calls;
}

// The linker fixes these names, and POSIX the variable arguments.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming,
// misc-use-internal-linkage, modernize-avoid-variadic-functions)
extern "C" {

decltype(::close) __real_close;
decltype(::fcntl) __real_fcntl;
decltype(::fdopendir) __real_fdopendir;
decltype(::fstat) __real_fstat;
decltype(::fstatat) __real_fstatat;
decltype(::futimens) __real_futimens;
decltype(::mkdir) __real_mkdir;
decltype(::openat) __real_openat;
decltype(::pread) __real_pread;
decltype(::readdir) __real_readdir;
decltype(::renameat) __real_renameat;
decltype(::unlinkat) __real_unlinkat;
decltype(::write) __real_write;

int __wrap_close(int fd) {
  // Linux frees the descriptor even when close fails.
  int const result = __real_close(fd);
  return fails("close") ? -1 : result;
}

int __wrap_fcntl(int fd, int command, ...) {
  va_list rest;
  va_start(rest, command);
  void* const argument = va_arg(rest, void*);
  va_end(rest);
  return fails("fcntl") ? -1 : __real_fcntl(fd, command, argument);
}

int __wrap_openat(int at, char const* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  mode_t const mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return fails("openat") ? -1 : __real_openat(at, path, flags, mode);
}

ssize_t __wrap_pread(int fd, void* data, size_t size, off_t offset) {
  auto const fate = fate_of("pread");
  if (strikes(fate)) return -1;
  return __real_pread(fd, data, fate == mishap::cut ? size / 2 : size, offset);
}

ssize_t __wrap_write(int fd, void const* data, size_t size) {
  auto const fate = fate_of("write");
  if (fate == mishap::none) return __real_write(fd, data, size);
  ssize_t const written = fate == mishap::fail ? 0 : __real_write(fd, data, size / 2);
  if (strikes(fate)) return -1;
  return fate == mishap::tear ? static_cast<ssize_t>(size) : written;
}

DIR* __wrap_fdopendir(int fd) { return fails("fdopendir") ? nullptr : __real_fdopendir(fd); }

dirent* __wrap_readdir(DIR* stream) { return fails("readdir") ? nullptr : __real_readdir(stream); }

int __wrap_fstat(int fd, struct stat* out) { return fails("fstat") ? -1 : __real_fstat(fd, out); }

int __wrap_fstatat(int at, char const* path, struct stat* out, int flags) {
  return fails("fstatat") ? -1 : __real_fstatat(at, path, out, flags);
}

int __wrap_futimens(int fd, timespec const* times) {
  return fails("futimens") ? -1 : __real_futimens(fd, times);
}

int __wrap_mkdir(char const* path, mode_t mode) {
  return fails("mkdir") ? -1 : __real_mkdir(path, mode);
}

int __wrap_renameat(int from_at, char const* from, int to_at, char const* to) {
  return fails("renameat") ? -1 : __real_renameat(from_at, from, to_at, to);
}

int __wrap_unlinkat(int at, char const* path, int flags) {
  return fails("unlinkat") ? -1 : __real_unlinkat(at, path, flags);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming, misc-use-internal-linkage,
// modernize-avoid-variadic-functions)

}  // namespace jitform::cache::testing

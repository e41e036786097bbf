#include "backend/hip/helper_process.hpp"

#include "backend/hip/helper_protocol.hpp"
#include "types/fail.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <optional>

asm(".pushsection .rodata\n"
    "jitform_hiprtc_helper: .incbin \"" JITFORM_HIPRTC_HELPER
    "\"\n"
    "jitform_hiprtc_helper_end:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] char const jitform_hiprtc_helper[];
extern "C" [[gnu::visibility("hidden")]] char const jitform_hiprtc_helper_end[];

namespace jitform::hip {
namespace {

void expect(bool succeeded, int code = 0) {
  if (succeeded) return;
  fail(error_code::device, "the process that runs hiprtc cannot start: {}",
       std::strerror(code != 0 ? code : errno));
}

// Unlike a pipe, it never fills and never raises a signal.
class memory_file {
 public:
  explicit memory_file(unsigned flags = 0) {
    int made = memfd_create("jitform-hiprtc", MFD_CLOEXEC | flags);
    if (made < 0 && errno == EINVAL) made = memfd_create("jitform-hiprtc", MFD_CLOEXEC);
    expect(made >= 0);
    // Above those that the helper is given, so that setting one up cannot replace another.
    descriptor_ = fcntl(made, F_DUPFD_CLOEXEC, reply_descriptor + 1);
    close(made);
    expect(descriptor_ >= 0);
  }
  memory_file(memory_file const&) = delete;
  memory_file& operator=(memory_file const&) = delete;
  ~memory_file() { close(descriptor_); }

  int descriptor() const noexcept { return descriptor_; }

  std::string contents() const {
    std::string text(static_cast<std::size_t>(lseek(descriptor_, 0, SEEK_END)), '\0');
    expect(pread(descriptor_, text.data(), text.size(), 0) == std::ssize(text));
    return text;
  }

 private:
  int descriptor_;
};

std::optional<std::string> take_string(std::string_view& message) {
  std::size_t size = 0;
  if (message.size() <= sizeof size) return std::nullopt;
  std::memcpy(&size, message.data(), sizeof size);
  if (size >= message.size() - sizeof size) return std::nullopt;
  std::string text{message.substr(sizeof size, size)};
  message.remove_prefix(sizeof size + size + 1);
  return text;
}

// Returns how it ended, which is 0 too where the application ignores or reaps its children.
int run_helper(memory_file const& request, memory_file const& reply, memory_file const& printed) {
  constexpr unsigned executable = 0x10;  // MFD_EXEC, which older headers and kernels lack.
  memory_file const program{executable};
  expect(write_all(program.descriptor(), jitform_hiprtc_helper,
                   static_cast<std::size_t>(jitform_hiprtc_helper_end - jitform_hiprtc_helper)));

  std::string path = fmt::format("/proc/self/fd/{}", program.descriptor());
  std::array<char*, 2> const arguments{const_cast<char*>("jitform-hiprtc"), nullptr};
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, request.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, printed.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, printed.descriptor(), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&files, reply.descriptor(), reply_descriptor);
  pid_t child = 0;
  int const problem = posix_spawn(&child, path.c_str(), &files, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  expect(problem == 0, problem);

  int ending = 0;
  while (waitpid(child, &ending, 0) < 0 && errno == EINTR) {
  }
  return ending;
}

}  // namespace

helper_reply ask_helper(std::vector<std::string_view> const& request) {
  memory_file const input;
  memory_file const reply;
  memory_file const printed;
  for (std::string_view const text : request)
    expect(write_string(input.descriptor(), text.data(), text.size()));
  int const ending = run_helper(input, reply, printed);

  std::string const message = reply.contents();
  std::string_view rest = message;
  std::optional<std::string> kind = take_string(rest);
  std::optional<std::string> text = take_string(rest);
  if (kind && text) {
    if (*kind == reply_log && text->empty()) text = printed.contents();
    return {std::move(*kind), std::move(*text)};
  }
  constexpr std::size_t most_shown = 2000;
  return {reply_log,
          fmt::format("hiprtc {}. It does so for an architecture that it does not know\n{}",
                      WIFSIGNALED(ending) ? fmt::format("crashed ({})", strsignal(WTERMSIG(ending)))
                                          : "ended its process",
                      printed.contents().substr(0, most_shown))};
}

}  // namespace jitform::hip

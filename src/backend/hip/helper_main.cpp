// The program in which hiprtc runs, once for each compile. hiprtc ends its process on some input,
// and its LLVM cannot share one with every other; here neither can harm the application.
#include "helper_protocol.hpp"
#include "hip_calls.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

namespace {

using namespace jitform::hip;

// Nothing is worth tidying, and hiprtc's exit handlers are one more thing that can crash.
[[noreturn]] void reply(char const* kind, std::string const& text) {
  bool const sent = write_string(reply_descriptor, kind, std::strlen(kind)) &&
                    write_string(reply_descriptor, text.data(), text.size());
  _exit(sent ? 0 : 1);
}

class request {
 public:
  request() {
    auto const size = static_cast<std::size_t>(lseek(STDIN_FILENO, 0, SEEK_END));
    void* const mapped = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, STDIN_FILENO, 0);
    if (mapped == MAP_FAILED) _exit(1);
    next_ = static_cast<char const*>(mapped);
    end_ = next_ + size;
  }

  /// Null for an empty string, and at the end.
  char const* string() {
    if (next_ == end_) return nullptr;
    std::size_t size = 0;
    std::memcpy(&size, next_, sizeof size);
    char const* const text = next_ + sizeof size;
    next_ = text + size + 1;
    return size > 0 ? text : nullptr;
  }

  std::vector<char const*> list() {
    std::vector<char const*> items;
    while (char const* const item = string()) items.push_back(item);
    return items;
  }

 private:
  char const* next_;
  char const* end_;
};

void* open_first(std::vector<char const*> const& candidates) {
  std::string reason;
  for (char const* const candidate : candidates) {
    if (void* const library = dlopen(candidate, RTLD_NOW)) return library;
    std::string const why = dlerror();
    if (reason.empty() || !why.starts_with(std::string{candidate} + ": cannot open")) reason = why;
  }
  reply(reply_missing, reason);
}

}  // namespace

int main() {
  rlimit const no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  request given;
  void* const library = open_first(given.list());
// NOLINTBEGIN(bugprone-macro-parentheses): `parameters` is part of a type.
#define JITFORM_FIND(name, symbol, parameters)                                    \
  auto const name = reinterpret_cast<int(*) parameters>(dlsym(library, #symbol)); \
  if ((name) == nullptr) reply(reply_missing, "the library has no " #symbol);
  // NOLINTEND(bugprone-macro-parentheses)
  JITFORM_HIPRTC_CALLS(JITFORM_FIND)

  auto const options = given.list();
  auto const names = given.list();
  auto const texts = given.list();
  char const* const source = given.string();
  if (source == nullptr) {
    // hiprtcVersion numbers the interface. The release is in the file's real name.
    int major = 0;
    int minor = 0;
    version(&major, &minor);
    Dl_info file{};
    char real[4096] = "";
    dladdr(reinterpret_cast<void*>(version), &file);
    char const* const release =
        realpath(file.dli_fname, real) != nullptr ? std::strstr(real, ".so.") : nullptr;
    reply(reply_version, release != nullptr ? std::string{release + 4}
                                            : std::to_string(major) + "." + std::to_string(minor));
  }

  void* program = nullptr;
  int const count = static_cast<int>(names.size());
  if (create(&program, source, "kernel.hip", count, texts.data(), names.data()) != 0)
    reply(reply_log, "hiprtc refuses the source");
  bool const compiled = compile(program, static_cast<int>(options.size()), options.data()) == 0;
  std::size_t size = 0;
  (compiled ? code_size : log_size)(program, &size);
  std::string text(size, '\0');
  if (size > 0 && (compiled ? get_code : get_log)(program, text.data()) != 0)
    reply(reply_log, "hiprtc does not give up its result");
  reply(compiled ? reply_code : reply_log, text);
}

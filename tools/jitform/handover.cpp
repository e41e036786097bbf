#include "handover.hpp"

#include "types/fail.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

namespace jitform::cli {

void hand_over(std::vector<std::string> arguments) {
  std::string name = "jitform-run";
  std::vector<char*> words{name.data()};
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);

  std::error_code unknown;
  auto const self = std::filesystem::read_symlink("/proc/self/exe", unknown);
  errno = ENOENT;
  if (!unknown) ::execv((self.parent_path() / name).c_str(), words.data());
  if (errno == ENOENT) ::execvp(name.c_str(), words.data());
  if (errno != ENOENT) fail(error_code::io, "cannot start {}: {}", name, std::strerror(errno));
  fail(error_code::io,
       "reading a data file needs `{}`, which is neither beside this program nor on PATH. "
       "Install the jitform wheel with pip, which brings it",
       name);
}

}  // namespace jitform::cli

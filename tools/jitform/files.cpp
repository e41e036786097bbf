#include "files.hpp"

#include "cache/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace jitform::cli {
namespace {

cache::file open_file(std::string const& path, int flags, std::string_view verb) {
  int const descriptor = ::open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor < 0) cache::fail_io(verb, path, errno);
  return {descriptor, path};
}

}  // namespace

std::vector<std::byte> read_file(std::string const& path,
                                 std::function<bool(cache::byte_span)> const& wants_more) {
  constexpr std::size_t block = std::size_t{1} << 16;
  auto const in = open_file(path, O_RDONLY, "open");
  std::vector<std::byte> data;
  while (data.size() < block || wants_more(data)) {
    auto const size = data.size();
    data.resize(size + block);
    auto const got = ::read(in.descriptor(), &data[size], block);
    if (got < 0) cache::fail_io("read", path, errno);
    data.resize(size + static_cast<std::size_t>(got));
    if (got == 0) break;
  }
  return data;
}

void write_file(std::string const& path, cache::byte_span contents) {
  auto const write = [&](cache::file out) {
    out.append(contents);
    out.close();
  };
  if (struct stat status{}; ::lstat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    write(open_file(path, O_WRONLY | O_CREAT | O_TRUNC, "write"));
    return;
  }
  auto const temporary = fmt::format("{}.{}.tmp", path, ::getpid());
  auto out = open_file(temporary, O_WRONLY | O_CREAT | O_EXCL, "create");
  try {
    write(std::move(out));
    if (::rename(temporary.c_str(), path.c_str()) != 0) cache::fail_io("write", path, errno);
  } catch (...) {
    ::unlink(temporary.c_str());
    throw;
  }
}

}  // namespace jitform::cli

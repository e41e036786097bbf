#include "cache/file.hpp"

#include "types/fail.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace jitform::cache {

void fail_io(std::string_view verb, std::string_view path, int error_number) {
  fail(error_code::io, "cannot {} {}: {}", verb, path,
       std::generic_category().message(error_number));
}

file::~file() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

struct stat file::status() const {
  struct stat result{};
  if (::fstat(descriptor_, &result) != 0) fail_io("examine", path_, errno);
  return result;
}

std::vector<std::byte> file::read(std::size_t size) const {
  std::vector<std::byte> data(size);
  std::size_t done = 0;
  while (done < size) {
    auto const got = ::pread(descriptor_, &data[done], size - done, static_cast<off_t>(done));
    if (got == 0) break;
    if (got > 0) {
      done += static_cast<std::size_t>(got);
    } else if (errno != EINTR) {
      fail_io("read", path_, errno);
    }
  }
  data.resize(done);
  return data;
}

void file::append(byte_span data) const {
  // A write past `ulimit -f` does not just fail: it kills the process with SIGXFSZ.
  if (rlimit limit{}; ::getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
                      static_cast<rlim_t>(status().st_size) + data.size() > limit.rlim_cur)
    fail_io("write", path_, EFBIG);

  while (!data.empty()) {
    auto const put = ::write(descriptor_, data.data(), data.size());
    if (put == 0) fail_io("write", path_, ENOSPC);
    if (put > 0) {
      data = data.subspan(static_cast<std::size_t>(put));
    } else if (errno != EINTR) {
      fail_io("write", path_, errno);
    }
  }
}

void file::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR)
    fail_io("write", path_, errno);
}

}  // namespace jitform::cache

// An open file descriptor, and whole reads and writes on it.
// Every failure is an `io` error that names the file.
#pragma once

#include "cache/digest.hpp"

#include <sys/stat.h>

#include <utility>
#include <vector>

namespace jitform::cache {

/// Throws `io`, as "cannot `verb` `path`: reason".
[[noreturn]] void fail_io(std::string_view verb, std::string_view path, int error_number);

class file {
 public:
  /// Takes ownership of `descriptor`; `path` is for messages.
  file(int descriptor, std::string path) : descriptor_{descriptor}, path_{std::move(path)} {}
  file(file&& other) noexcept
      : descriptor_{std::exchange(other.descriptor_, -1)}, path_{std::move(other.path_)} {}
  file& operator=(file&&) = delete;
  ~file();

  int descriptor() const { return descriptor_; }
  std::string const& path() const { return path_; }

  struct stat status() const;
  /// Up to `size` bytes from the start; fewer if the file is shorter.
  std::vector<std::byte> read(std::size_t size) const;
  void append(byte_span data) const;
  /// Closes now, because a network file system may report a failed write only here.
  void close();

 private:
  int descriptor_;
  std::string path_;
};

}  // namespace jitform::cache

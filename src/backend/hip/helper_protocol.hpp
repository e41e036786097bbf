// What the library and its hiprtc helper say to each other. A message is a list of strings, each
// led by its size in 8 bytes. The request is the helper's standard input.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstddef>

namespace jitform::hip {

/// Where the helper writes its reply. Its standard output and error hold what hiprtc prints.
inline constexpr int reply_descriptor = 3;

// A request is four lists, each ended by an empty string: the libraries to try; the options; the
// headers' names; their texts, which are never empty. Then comes the source, unless only the
// version is wanted. A reply is one of these, and then one string.
inline constexpr char const* reply_missing = "missing";  ///< Why no library would open.
inline constexpr char const* reply_version = "version";
inline constexpr char const* reply_log = "log";
inline constexpr char const* reply_code = "code";

inline bool write_all(int descriptor, void const* data, std::size_t size) {
  for (auto const* next = static_cast<char const*>(data); size > 0;) {
    ssize_t const written = write(descriptor, next, size);
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) return false;
    next += written;
    size -= static_cast<std::size_t>(written);
  }
  return true;
}

/// A string is followed by a zero byte, so that it can be used where it lies.
inline bool write_string(int descriptor, char const* data, std::size_t size) {
  return write_all(descriptor, &size, sizeof size) && write_all(descriptor, data, size) &&
         write_all(descriptor, "", 1);
}

}  // namespace jitform::hip

#include "cache/key_lock.hpp"

#include <jitform/error.hpp>

#include <fcntl.h>

#include <cerrno>

namespace jitform::cache {

key_lock::~key_lock() {
  // Removed while still held, so that whoever locks this file next sees that it is obsolete.
  try {
    if (held_ && place_.holds(name_, *held_)) place_.remove(name_);
  } catch (std::exception const&) {  // NOLINT(bugprone-empty-catch): it is reused, or swept.
  }
}

bool key_lock::try_acquire() {
  auto opened = place_.open_or_create(name_);
  struct flock whole_file{};
  whole_file.l_type = F_WRLCK;
  whole_file.l_whence = SEEK_SET;
  if (::fcntl(opened.descriptor(), F_SETLK, &whole_file) != 0) {
    if (errno == EAGAIN || errno == EACCES || errno == EINTR) return false;
    fail_io("lock", opened.path(), errno);
  }
  if (!place_.holds(name_, opened)) return false;
  held_.emplace(std::move(opened));
  return true;
}

}  // namespace jitform::cache

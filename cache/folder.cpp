#include "cache/folder.hpp"

#include "types/fail.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <tuple>

namespace jitform::cache {
namespace {

// A planted link is not followed, a FIFO does not block, and a terminal does not become ours.
constexpr int wary = O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;

// A shared mode is set again after creation, because the umask may have cut it.
void make_folder(std::string const& path, sharing shared) {
  mode_t const mode = shared == sharing::group ? 02770 : 0700;
  int result = ::mkdir(path.c_str(), mode);
  if (auto const slash = path.rfind('/', path.find_last_not_of('/'));
      result != 0 && errno == ENOENT && slash != std::string::npos && slash > 0) {
    make_folder(path.substr(0, slash), shared);
    result = ::mkdir(path.c_str(), mode);
  }
  if (result != 0) {
    if (errno != EEXIST) fail_io("create", path, errno);
  } else if (shared == sharing::group && ::chmod(path.c_str(), mode) != 0) {
    fail_io("share", path, errno);
  }
}

std::chrono::system_clock::time_point modified(struct stat const& status) {
  // Clamped to what the clock can hold, with room to subtract.
  std::chrono::seconds const seconds{std::clamp<std::int64_t>(status.st_mtim.tv_sec, 0, 1LL << 33)};
  return std::chrono::system_clock::time_point{} + seconds +
         std::chrono::nanoseconds{status.st_mtim.tv_nsec};
}

}  // namespace

std::optional<folder> folder::open(std::string const& path, sharing shared) {
  int const descriptor = ::openat(AT_FDCWD, path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) {
    if (errno == ENOENT) return std::nullopt;
    fail_io("open", path, errno);
  }
  file handle{descriptor, path};
  if (auto const reason = reason_to_distrust(handle.status(), shared))
    fail(error_code::io, "cannot trust {}: {}", path, *reason);
  return folder{std::move(handle), shared};
}

folder folder::create(std::string const& path, sharing shared) {
  if (auto existing = open(path, shared)) return std::move(*existing);
  make_folder(path, shared);
  if (auto made = open(path, shared)) return std::move(*made);
  fail_io("create", path, ENOENT);
}

std::string folder::path_of(std::string_view name) const {
  return (path() + (path().ends_with('/') ? "" : "/")).append(name);
}

std::optional<entry> folder::read(digest const& id, reading purpose) const {
  auto const name = entry_name(id);
  int const descriptor = ::openat(handle_.descriptor(), name.c_str(), O_RDONLY | wary);
  if (descriptor < 0) {
    int const cause = errno;
    if (cause == ENOENT) return std::nullopt;
    if (cause == ELOOP || cause == ENXIO) fail(error_code::format, "it is not a regular file");
    fail_io("open", path_of(name), cause);
  }
  file const opened{descriptor, path_of(name)};
  auto const status = opened.status();
  auto const size = static_cast<std::uint64_t>(status.st_size);
  if (!S_ISREG(status.st_mode)) fail(error_code::format, "it is not a regular file");
  if (auto const reason = reason_to_distrust(status, shared_))
    fail(error_code::format, "{}", *reason);
  if (size > max_entry_bytes) fail(error_code::format, "{} bytes are too many for an entry", size);

  auto result = decode_entry(opened.read(size));
  if (auto const own = result.key.id(); own != id)
    fail(error_code::format, "it holds the entry of another key, {}", own.hex());
  // Fails in a folder that we may only read, where nothing is evicted either.
  if (purpose == reading::use) ::futimens(descriptor, nullptr);
  return result;
}

void folder::write(digest const& id, byte_span encoded) const {
  auto const name = entry_name(id);
  auto const temporary = temporary_name(id);
  int const here = handle_.descriptor();
  try {
    auto out = create_file(temporary);
    if (!out) fail_io("create", path_of(temporary), EEXIST);
    out->append(encoded);
    // No fsync: a file torn by a power cut fails its checksum, and costs one compile.
    out->close();
    if (::renameat(here, temporary.c_str(), here, name.c_str()) != 0) {
      int const cause = errno;
      fail_io("publish", path_of(name), cause);
    }
  } catch (...) {
    ::unlinkat(here, temporary.c_str(), 0);
    throw;
  }
}

std::vector<listed_file> folder::list() const {
  // A descriptor of its own, because a listing moves the position.
  int const descriptor = ::openat(handle_.descriptor(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) fail_io("list", path(), errno);
  std::unique_ptr<DIR, int (*)(DIR*)> const stream{::fdopendir(descriptor), ::closedir};
  if (!stream) {
    int const cause = errno;
    ::close(descriptor);
    fail_io("list", path(), cause);
  }

  std::vector<listed_file> files;
  while (true) {
    errno = 0;
    dirent const* const item = ::readdir(stream.get());
    if (!item) break;
    auto const parsed = parse_file_name(item->d_name);
    if (!parsed) continue;
    if (auto const status = status_of(item->d_name))
      files.push_back({.name = item->d_name,
                       .id = parsed->id,
                       .kind = parsed->kind,
                       .bytes = static_cast<std::uint64_t>(status->st_size),
                       .used = modified(*status)});
  }
  if (errno != 0) fail_io("list", path(), errno);
  std::ranges::sort(files, [](listed_file const& a, listed_file const& b) {
    return a.used != b.used ? a.used < b.used : a.name < b.name;
  });
  return files;
}

bool folder::remove(std::string const& name) const {
  if (::unlinkat(handle_.descriptor(), name.c_str(), 0) == 0) return true;
  // Only an empty folder goes: what is inside one is not ours.
  if (errno == EISDIR && ::unlinkat(handle_.descriptor(), name.c_str(), AT_REMOVEDIR) == 0)
    return true;
  int const cause = errno;
  if (cause == ENOENT) return false;
  fail_io("remove", path_of(name), cause);
}

file folder::open_or_create(std::string const& name) const {
  // Others create and remove the file too, so either step can lose a race.
  for (int attempt = 0; attempt < 100; ++attempt) {
    int const descriptor = ::openat(handle_.descriptor(), name.c_str(), O_RDWR | O_APPEND | wary);
    int const cause = errno;
    if (descriptor >= 0) {
      file opened{descriptor, path_of(name)};
      if (S_ISREG(opened.status().st_mode)) return opened;
      remove(name);
    } else if (cause == ELOOP || cause == EISDIR || cause == ENXIO || cause == EACCES) {
      remove(name);
    } else if (cause != ENOENT) {
      fail_io("open", path_of(name), cause);
    }
    if (auto made = create_file(name)) return std::move(*made);
  }
  fail_io("open", path_of(name), EBUSY);
}

bool folder::holds(std::string const& name, file const& opened) const {
  auto const named = status_of(name);
  auto const own = opened.status();
  return named && named->st_dev == own.st_dev && named->st_ino == own.st_ino;
}

std::optional<struct stat> folder::status_of(std::string const& name) const {
  struct stat status{};
  if (::fstatat(handle_.descriptor(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0)
    return status;
  int const cause = errno;
  if (cause == ENOENT) return std::nullopt;
  fail_io("examine", path_of(name), cause);
}

std::optional<file> folder::create_file(std::string const& name) const {
  auto location = path_of(name);
  mode_t const mode = shared_ == sharing::group ? 0660 : 0600;
  int const descriptor = ::openat(handle_.descriptor(), name.c_str(),
                                  O_RDWR | O_APPEND | O_CREAT | O_EXCL | wary, mode);
  if (descriptor < 0) {
    if (errno == EEXIST) return std::nullopt;
    fail_io("create", location, errno);
  }
  file made{descriptor, std::move(location)};
  if (shared_ == sharing::group) {
    // The folder's group, even where the folder does not hand it down. A user who owns the folder
    // but is not in its group keeps their own.
    std::ignore = ::fchown(descriptor, static_cast<uid_t>(-1), handle_.status().st_gid);
    if (::fchmod(descriptor, mode) != 0) fail_io("share", made.path(), errno);
  }
  return made;
}

}  // namespace jitform::cache

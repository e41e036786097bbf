// The right to compile one key, among processes. It only saves work: no result depends on it.
// It is a POSIX record lock, which dies with its process; flock would live on in a forked child.
#pragma once

#include "cache/folder.hpp"

namespace jitform::cache {

/// Record locks do not tell a process's threads apart; `memory` lets only one get this far.
class key_lock {
 public:
  key_lock(folder place, digest const& id) : place_{std::move(place)}, name_{lock_name(id)} {}
  key_lock(key_lock const&) = delete;
  key_lock& operator=(key_lock const&) = delete;
  ~key_lock();

  /// Never blocks. Throws `io` where locks do not work.
  bool try_acquire();

 private:
  folder place_;
  std::string name_;
  std::optional<file> held_;
};

}  // namespace jitform::cache

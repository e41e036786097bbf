// A compiled pattern, as the calls of kernels use it.
#pragma once

#include "threads/fork_guard.hpp"

#include <re2/re2.h>

#include <atomic>
#include <cstdint>
#include <memory>

namespace jitform::host {

using piece = re2::StringPiece;

class regex {
 public:
  regex(piece pattern, std::int64_t given);
  regex(regex const&) = delete;
  ~regex();

  /// Fills the first `count` of `groups`.
  bool search(piece s, std::size_t start, piece* groups, int count) const;

  RE2 const& engine;
  std::int64_t flags;

 private:
  // RE2 builds its automaton under a lock while it matches, and fork() may have come just then. So
  // a child neither matches with its parent's engine nor frees it.
  bool is_inherited() const { return generation_ != fork_generation(); }
  regex const& heir() const;

  int generation_ = fork_generation();
  mutable std::atomic<regex const*> heir_{nullptr};
};

/// RE2 bounds what it compiles, but not what it parses and expands before that.
bool is_too_large(piece pattern, std::int64_t flags);

/// From the patterns that this thread used last, of which bad ones are kept too.
std::shared_ptr<regex const> const& recent_regex(piece pattern, std::int64_t flags);

}  // namespace jitform::host

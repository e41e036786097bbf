// A compiled pattern, as the calls of kernels use it.
#pragma once

#include "regex/program.hpp"
#include "threads/fork_guard.hpp"

#include <re2/re2.h>

#include <atomic>
#include <cstdint>
#include <memory>

namespace jitform::host {

using piece = re2::StringPiece;

/// RE2's own default, and the most that any pattern is given.
inline constexpr std::int64_t most_regex_bytes = 8 << 20;

/// Kernels know it by the address of its program.
class regex : public rt::regexes::program {
 public:
  /// The compiled form and the automata, which are built during searches, take at most `bytes`; or
  /// if that is too little to compile it, up to twice what is enough. With less, RE2 is slower.
  regex(piece pattern, std::int64_t given, std::int64_t bytes);
  regex(regex const&) = delete;
  ~regex();

  /// Makes one that a search on another thread can keep alive, through `shared()`.
  static std::shared_ptr<regex const> make(piece pattern, std::int64_t given, std::int64_t bytes);
  std::shared_ptr<regex const> shared() const { return std::shared_ptr{self_}; }

  /// Fills the first `count` of `groups`.
  bool search(piece s, std::size_t start, piece* groups, int count) const;

  RE2 const& engine;
  std::int64_t flags;
  /// About how many steps a search takes for a byte at worst, each of a few nanoseconds.
  std::int64_t steps_per_byte;

 private:
  // RE2 builds its automaton under a lock while it matches, and fork() may have come just then. So
  // a child neither matches with its parent's engine nor frees it.
  bool is_inherited() const { return generation_ != fork_generation(); }
  regex const& heir() const;

  bool matches_bytes_;  // It may have `\C`, which can end inside a character.
  std::weak_ptr<regex const> self_;
  int generation_ = fork_generation();
  mutable std::atomic<regex const*> heir_{nullptr};
};

inline regex const& regex_at(void const* address) {
  return static_cast<regex const&>(*static_cast<rt::regexes::program const*>(address));
}

/// RE2 bounds what it compiles, but not what it parses and expands before that.
bool is_too_large(piece pattern, std::int64_t flags);

/// From the patterns that this thread used last, of which bad ones are kept too. It is a
/// `cancelled` error if the thread's stop comes first.
std::shared_ptr<regex const> const& recent_regex(piece pattern, std::int64_t flags);

}  // namespace jitform::host

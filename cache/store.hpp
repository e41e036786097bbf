// The kernel cache: keys in, code out, compiled at most once among threads and processes.
// No fault of a file reaches the caller: it is a counted, logged miss, and the entry is made again.
#pragma once

#include "cache/entry.hpp"
#include "cache/event.hpp"

#include <jitform/cache.hpp>
#include <jitform/process.hpp>

#include <memory>

namespace jitform::cache {

/// What a compile yields.
struct artifact {
  /// For people: `jitform cache list` reads "program", "specs" and "target"; `show` prints all.
  std::vector<field> description;
  std::vector<std::byte> code;
};

/// The callbacks run on the calling thread, with no mutex held.
struct request {
  /// The keys that would do, best first; at least one.
  std::span<key const> candidates;
  /// Compiles the first candidate. What it throws reaches this caller alone.
  std::function<artifact()> make;
  /// Optional: links an entry, and throws if it cannot. For a cached entry that is a fault, and the
  /// search goes on. For one just made the exception reaches the caller, and nothing is kept.
  /// A `limit` error or std::bad_alloc always reaches the caller, and a cached entry stays.
  /// The last call is for the entry that `fetch` returns.
  std::function<void(entry const&)> link;
  /// Optional: whether an entry on disk, though sound, should be made again. Not asked under
  /// `strict`.
  std::function<bool(entry const&)> is_outdated;
  /// Optional: the description that `make` would give, with which a strict miss is explained.
  std::function<std::vector<field>()> describe;
};

enum class origin : std::uint8_t { memory, disk, compiled };

struct fetched {
  /// In this process's own memory: nothing that happens on disk can change it.
  std::shared_ptr<cache::entry const> entry;
  /// The index of its key among the candidates.
  std::size_t candidate;
  origin from;
};

/// Any number of threads may use one store, and a child of fork() may go on using it.
class store {
 public:
  /// Touches no file.
  explicit store(cache_settings settings, event_handler on_event = {});
  ~store();

  /// Returns the first candidate in memory; else the first in a layer or the folder; else makes the
  /// first and publishes it, or under `strict` throws `compile`. A wait for another's compile ends
  /// with `cancelled` once `current_stop()` is met.
  fetched fetch(request const& wanted);

  /// With absolute paths.
  cache_settings const& settings() const;
  statistics stats() const;

 private:
  class state;
  std::unique_ptr<state> state_;
};

}  // namespace jitform::cache

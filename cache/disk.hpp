// The read-only layers and the writable folder, as one place that never fails.
// This is where every fault of a file becomes a counted, logged miss.
#pragma once

#include "cache/event.hpp"
#include "cache/key_lock.hpp"

#include <atomic>
#include <deque>
#include <memory>

namespace jitform::cache {

class disk {
 public:
  /// Why the caller cannot use a verified entry, or none if it can.
  using objection = std::function<std::optional<std::string>(entry const&)>;

  disk(cache_settings settings, event_handler on_event);

  cache_settings const& settings() const { return settings_; }
  std::int64_t faults() const { return faults_; }
  void say(level severity, std::string_view message) const;
  void count_fault(level severity, std::string_view message);

  class visit;

 private:
  struct tier {
    std::string path;
    bool writable;
    /// A folder that cannot be used is worth one warning, however many kernels meet it.
    std::atomic<bool> warned{false};

    level next_severity() { return warned.exchange(true) ? level::debug : level::warning; }
  };

  cache_settings settings_;
  event_handler on_event_;
  /// In the order searched; the writable one, if any, is last.
  std::deque<tier> tiers_;
  std::atomic<std::int64_t> faults_{0};
};

/// One thread's fetch of one kernel. A fault is counted once, however often the fetch meets it.
class disk::visit {
 public:
  visit(disk& owner, objection object, std::function<bool(entry const&)> is_outdated = {})
      : disk_{owner}, object_{std::move(object)}, is_outdated_{std::move(is_outdated)} {}

  /// The first usable entry of this key in any tier.
  std::optional<entry> find(key const& wanted, digest const& id);
  /// Waits for the right to compile, which lasts as long as the visit. Returns the entry if another
  /// process published it meanwhile, and gives up at the deadline.
  std::optional<entry> wait_for_turn(key const& wanted, digest const& id);
  void keep(entry const& made, digest const& id);

 private:
  tier* writable() const;
  std::optional<entry> read(tier& where, key const& wanted, digest const& id);
  std::optional<entry> read(tier& where, folder const& place, key const& wanted, digest const& id);
  void folder_fault(tier& where, std::string_view cause);
  bool is_new(std::string const& subject);

  disk& disk_;
  objection object_;
  std::function<bool(entry const&)> is_outdated_;
  std::vector<std::string> faulted_;
  std::optional<key_lock> lock_;
};

}  // namespace jitform::cache

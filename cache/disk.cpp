#include "cache/disk.hpp"

#include "cache/upkeep.hpp"
#include "types/fail.hpp"
#include "types/out_of_memory.hpp"
#include "types/stop.hpp"

#include <algorithm>
#include <filesystem>
#include <thread>

namespace jitform::cache {
namespace {

using namespace std::chrono_literals;

/// So that the cache stays where it is when the process changes its working folder.
void make_absolute(std::string& path) {
  std::error_code failure;
  if (auto const absolute = std::filesystem::absolute(path, failure); !failure) path = absolute;
}

}  // namespace

disk::disk(cache_settings settings, event_handler on_event)
    : settings_{std::move(settings)}, on_event_{std::move(on_event)} {
  for (auto& layer : settings_.layers) {
    make_absolute(layer);
    tiers_.emplace_back(layer, false);
  }
  if (settings_.folder) {
    make_absolute(*settings_.folder);
    tiers_.emplace_back(*settings_.folder, true);
  }
}

void disk::say(level severity, std::string_view message) const {
  if (on_event_) on_event_(severity, message);
}

void disk::count_fault(level severity, std::string_view message) {
  ++faults_;
  say(severity, message);
}

std::optional<entry> disk::visit::find(key const& wanted, digest const& id) {
  for (auto& where : disk_.tiers_)
    if (auto found = read(where, wanted, id)) return found;
  return std::nullopt;
}

std::optional<entry> disk::visit::wait_for_turn(key const& wanted, digest const& id) {
  tier* const where = writable();
  if (!where) return std::nullopt;
  auto const start = std::chrono::steady_clock::now();
  // Polled, because only a signal can end a blocking wait, and a library owns no signal.
  for (auto pause = 500us;; pause = std::min<std::chrono::microseconds>(2 * pause, 8ms)) {
    bool acquired = false;
    try {
      lock_.emplace(folder::create(where->path, sharing_of(disk_.settings_)), id);
      acquired = lock_->try_acquire();
    } catch (std::exception const& failure) {
      folder_fault(*where, failure.what());
      return std::nullopt;
    }
    if (auto found = read(*where, wanted, id)) return found;
    if (acquired) return std::nullopt;

    auto const waited =
        std::chrono::floor<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);
    if (waited >= disk_.settings_.lock_wait) {
      disk_.say(level::warning,
                fmt::format("waited {} ms for another process to compile kernel {}; compiling it "
                            "here as well",
                            waited.count(), id.hex()));
      return std::nullopt;
    }
    check_stop();
    std::this_thread::sleep_for(pause);
  }
}

void disk::visit::keep(entry const& made, digest const& id) {
  tier* const where = writable();
  if (!where) return;
  try {
    auto const encoded = encode_entry(made);
    if (!fits(encoded.size(), disk_.settings_)) {
      disk_.say(level::debug, fmt::format("kernel {} is not kept: {} bytes exceed the disk bounds",
                                          id.hex(), encoded.size()));
      return;
    }
    // Opened afresh, since the folder may have been removed during the compile.
    publish(folder::create(where->path, sharing_of(disk_.settings_)), id, encoded, disk_.settings_);
  } catch (std::exception const& failure) {
    folder_fault(*where, failure.what());
  }
}

disk::tier* disk::visit::writable() const {
  return disk_.settings_.folder ? &disk_.tiers_.back() : nullptr;
}

std::optional<entry> disk::visit::read(tier& where, key const& wanted, digest const& id) {
  try {
    if (auto const place = folder::open(where.path, sharing_of(disk_.settings_)))
      return read(where, *place, wanted, id);
    if (!where.writable && where.next_severity() == level::warning)
      disk_.say(level::warning, fmt::format("the cache layer {} does not exist", where.path));
  } catch (std::exception const& failure) {
    if (is_shortage(failure)) throw;
    check_stop();
    folder_fault(where, failure.what());
  }
  return std::nullopt;
}

std::optional<entry> disk::visit::read(tier& where, folder const& place, key const& wanted,
                                       digest const& id) {
  try {
    auto found = place.read(id, where.writable ? reading::use : reading::inspect);
    if (!found) return std::nullopt;
    if (found->key != wanted) fail(error_code::format, "it holds another key of the same digest");
    if (is_outdated_ && is_outdated_(*found)) {
      if (where.writable) place.remove(entry_name(id));
      return std::nullopt;
    }
    if (auto const reason = object_(*found))
      fail(error_code::format, "its code does not link: {}", *reason);
    return found;
  } catch (error const& failure) {
    if (is_shortage(failure) || failure.code() == error_code::cancelled) throw;
    auto const name = entry_name(id);
    if (auto const path = place.path_of(name); is_new(path))
      disk_.count_fault(level::warning,
                        fmt::format("ignoring the cache entry {}: {}", path, failure.what()));
    // After an I/O error the entry itself may be sound.
    if (where.writable && failure.code() != error_code::io) place.remove(name);
    return std::nullopt;
  }
}

void disk::visit::folder_fault(tier& where, std::string_view cause) {
  if (!is_new(where.path)) return;
  disk_.count_fault(where.next_severity(),
                    where.writable
                        ? fmt::format("{}; new kernels may be kept in memory only", cause)
                        : fmt::format("{}; skipping this cache layer", cause));
}

bool disk::visit::is_new(std::string const& subject) {
  if (std::ranges::find(faulted_, subject) != faulted_.end()) return false;
  faulted_.push_back(subject);
  return true;
}

}  // namespace jitform::cache

#include "cache/upkeep.hpp"

#include <jitform/error.hpp>

#include <exception>

namespace jitform::cache {
namespace {

bool within_bounds(usage const& total, cache_settings const& settings) {
  return total.bytes <= settings.max_disk_bytes && total.files <= settings.max_disk_files;
}

/// Counts the folder, and sweeps it. A full one is cut to nine tenths of its bounds, so that the
/// next listing is many entries away.
void recount(folder const& place, digest const& newest, cache_settings const& settings) {
  reset_tally(place);
  auto const files = place.list();
  auto const before = usage_of(files);
  prune_limits limits;
  if (!within_bounds(before, settings))
    limits = {.max_bytes = settings.max_disk_bytes - settings.max_disk_bytes / 10,
              .max_files = settings.max_disk_files - settings.max_disk_files / 10};

  // File times are coarse, and may come from another host's clock: never evict what was just made.
  std::vector<listed_file> others;
  for (auto const& each : files) {
    if (each.kind == file_kind::entry && each.id == newest) {
      limits.max_bytes -= std::min(limits.max_bytes, each.bytes);
      --limits.max_files;
    } else {
      others.push_back(each);
    }
  }
  auto const victims = choose_victims(others, limits);
  remove_files(place, victims);
  auto const freed = usage_of(victims);
  record_count(place, {.bytes = before.bytes - freed.bytes, .files = before.files - freed.files});
}

}  // namespace

usage usage_of(std::span<listed_file const> files) {
  usage total;
  for (auto const& each : files) {
    if (each.kind != file_kind::entry) continue;
    total.bytes += each.bytes;
    ++total.files;
  }
  return total;
}

std::vector<listed_file> choose_victims(std::span<listed_file const> files,
                                        prune_limits const& limits) {
  auto const now = std::chrono::system_clock::now();
  auto left = usage_of(files);
  std::vector<listed_file> victims;
  for (auto const& each : files) {
    auto const age = std::chrono::ceil<std::chrono::milliseconds>(now - each.used);
    if (each.kind != file_kind::entry) {
      if (age > leftover_age) victims.push_back(each);
    } else if (left.bytes > limits.max_bytes || left.files > limits.max_files ||
               (limits.max_age && age > *limits.max_age)) {
      victims.push_back(each);
      left.bytes -= each.bytes;
      --left.files;
    }
  }
  return victims;
}

void remove_files(folder const& place, std::span<listed_file const> files) {
  std::exception_ptr first_failure;
  for (auto const& each : files) {
    try {
      place.remove(each.name);
    } catch (error const&) {
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  if (first_failure) std::rethrow_exception(first_failure);
}

std::vector<listed_file> clear(folder const& place) {
  auto files = place.list();
  remove_files(place, files);
  reset_tally(place);
  return files;
}

bool fits(std::uint64_t entry_bytes, cache_settings const& settings) {
  return entry_bytes <= max_entry_bytes &&
         within_bounds({.bytes = entry_bytes, .files = 1}, settings);
}

void publish(folder const& place, digest const& id, byte_span encoded,
             cache_settings const& settings) {
  place.write(id, encoded);
  std::optional<usage> total;
  try {
    total = add_to_tally(place, encoded.size());
  } catch (error const&) {
    // The bounds must hold without a tally too, above all when the disk is too full to extend it.
    recount(place, id, settings);
    throw;
  }
  if (!total || !within_bounds(*total, settings)) recount(place, id, settings);
}

std::optional<inspected_entry> inspect(folder const& place, listed_file const& listed) {
  inspected_entry result{.file = listed};
  try {
    result.contents = place.read(listed.id, reading::inspect);
    if (!result.contents) return std::nullopt;
  } catch (error const& failure) {
    result.problem = failure.what();
    switch (failure.code()) {
      case error_code::format: result.state = health::damaged; break;
      case error_code::unsupported: result.state = health::other_version; break;
      default: result.state = health::unreadable; break;
    }
  }
  return result;
}

}  // namespace jitform::cache

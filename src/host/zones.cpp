#include "host/zones.hpp"

#include <jitform/scalar.hpp>

#include "threads/fork_guard.hpp"
#include "time/reader.hpp"
#include "time/zone_table.hpp"
#include "types/fail.hpp"
#include "types/names.hpp"

#include <cctz/time_zone.h>
#include <dirent.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <map>
#include <mutex>

namespace jitform::host {
namespace {

namespace fs = std::filesystem;
using rt::times::zone_span;

fs::path database_folder() {
  char const* const chosen = std::getenv("TZDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/usr/share/zoneinfo";
}

[[noreturn]] void refuse(std::string_view zone) {
  constexpr std::size_t most_shown = 64;
  fail(error_code::invalid_value,
       "unknown time zone {}. A zone is UTC, an offset like +05:30, or a name from the system's "
       "database (the tzdata package) like America/New_York",
       to_string(scalar{zone.substr(0, most_shown)}));
}

// No name that starts with a dot is found, so none leads out of the folder. It does without
// std::filesystem's iterator, which ends the process if an allocation fails.
std::optional<fs::path> entry_named(fs::path const& folder, std::string const& wanted) {
  std::unique_ptr<DIR, decltype([](DIR* open) { closedir(open); })> const listing{
      opendir(folder.c_str())};
  if (!listing && errno == ENOMEM) throw std::bad_alloc{};
  if (!listing || wanted.starts_with('.')) return std::nullopt;
  while (dirent const* const entry = readdir(listing.get())) {
    if (folded(entry->d_name) == wanted) return entry->d_name;
  }
  return std::nullopt;
}

cctz::time_zone load(std::string_view zone) {
  fs::path const folder = database_folder();
  fs::path found;
  for (std::size_t start = 0; start <= zone.size();) {
    std::size_t const end = std::min(zone.find('/', start), zone.size());
    std::string const wanted = folded(zone.substr(start, end - start));
    // "localtime" is a link to the machine's own setting, on which no result may depend.
    auto const entry = wanted == "localtime" ? std::nullopt : entry_named(folder / found, wanted);
    if (!entry) refuse(zone);
    found /= *entry;
    start = end + 1;
  }
  std::error_code failure;
  cctz::time_zone loaded;
  if (!fs::is_regular_file(folder / found, failure) || !cctz::load_time_zone(found, &loaded)) {
    refuse(zone);
  }
  return loaded;
}

cctz::time_point<cctz::seconds> new_year(int year) {
  return cctz::convert(cctz::civil_second{year}, cctz::utc_time_zone());
}

// cctz lists a zone's recorded changes, and then those that its standing rule makes in 400 years.
std::vector<zone_span> spans_of(cctz::time_zone const& zone, zone_key key) {
  std::vector<zone_span> spans;
  auto at = new_year(1);
  std::int64_t offset = zone.lookup(at).offset;
  for (cctz::time_zone::civil_transition change; zone.next_transition(at, &change);) {
    auto const next = zone.lookup(change.to).trans;
    if (next <= at) break;
    at = next;
    std::int64_t const after = zone.lookup(at).offset;
    std::int64_t const end = at.time_since_epoch().count() + (key == zone_key::local ? after : 0);
    if (after != offset) spans.push_back({.end = end, .offset = offset});
    offset = after;
  }
  spans.push_back({.end = std::numeric_limits<std::int64_t>::max(), .offset = offset});
  return spans;
}

prepared_data table_of(std::vector<zone_span> const& spans) {
  bool const changes = spans.size() > 1;
  std::int64_t const first = changes ? spans.front().end - 1 : 0;
  std::int64_t const last = changes ? spans[spans.size() - 2].end : 0;
  // No change is recorded this far ahead, so one that is listed came from a standing rule.
  bool const repeats = last > new_year(2300).time_since_epoch().count();

  // Where a zone's rule was new in its last recorded year, its 400 years begin before `first`.
  constexpr std::int64_t cycle = rt::times::days_per_cycle * rt::times::seconds_per_day;
  std::int64_t const start = repeats ? std::min(first, last - cycle) : first;
  std::vector<std::int64_t> table{start, last, repeats, std::ssize(spans)};
  for (zone_span const& span : spans) table.insert(table.end(), {span.end, span.offset});
  auto span = spans.begin();
  for (std::int64_t at = start; at <= last; at += 1 << rt::times::zone_index_shift) {
    while (at >= span->end) ++span;
    table.push_back(span - spans.begin());
  }
  return prepared_array(std::move(table));
}

}  // namespace

std::optional<std::int64_t> fixed_offset(std::string_view zone) {
  std::string const name = folded(zone);
  if (name == "utc" || name == "etc/utc" || name == "gmt" || name == "z") return 0;
  rt::times::time_reader in{{zone.data(), std::ssize(zone)}};
  std::int64_t const seconds = in.utc_offset();
  return in.finish() ? std::optional{seconds} : std::nullopt;
}

std::string database_name(std::string_view zone) {
  fork_guard const guard;  // cctz keeps its zones under a lock.
  return load(zone).name();
}

// A table has tens of kilobytes, and a program may convert in thousands of places. So all share
// one, for as long as any uses it.
prepared_data zone_table(std::string_view zone, zone_key key) {
  struct shared_table {
    std::weak_ptr<void const> address;
    std::size_t bytes = 0;
  };
  fork_guard const guard;
  static std::mutex mutex;
  static auto* const tables = new std::map<std::pair<std::string, zone_key>, shared_table>;
  cctz::time_zone const loaded = load(zone);
  std::scoped_lock const lock{mutex};
  shared_table& shared = (*tables)[{loaded.name(), key}];
  if (auto address = shared.address.lock()) return {std::move(address), shared.bytes};
  prepared_data made = table_of(spans_of(loaded, key));
  shared = {made.address, made.bytes};
  return made;
}

}  // namespace jitform::host

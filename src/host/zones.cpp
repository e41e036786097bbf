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
#include <array>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <map>
#include <mutex>
#include <span>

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
       "unknown time zone {}. A zone is UTC, an offset like +05:30 or UTC+05:30, or a name from "
       "the system's database (the tzdata package) like America/New_York",
       to_string(scalar{zone.substr(0, most_shown)}));
}

// For a name in another case than the database's. It does without std::filesystem's iterator, which
// ends the process if an allocation fails.
std::optional<fs::path> entry_named(fs::path const& folder, std::string const& wanted) {
  std::unique_ptr<DIR, decltype([](DIR* open) { closedir(open); })> const listing{
      opendir(folder.c_str())};
  if (!listing && errno == ENOMEM) throw std::bad_alloc{};
  if (!listing) return std::nullopt;
  while (dirent const* const entry = readdir(listing.get())) {
    if (folded(entry->d_name) == wanted) return entry->d_name;
  }
  return std::nullopt;
}

// Whether it can be tried as a path: it stays inside the folder, and means nothing special to cctz.
bool is_plain(std::string_view part) {
  return !part.empty() && std::ranges::all_of(part, [](char c) {
    return static_cast<unsigned char>((c | ' ') - 'a') < 26 || (c >= '0' && c <= '9') || c == '_' ||
           c == '+' || c == '-';
  });
}

cctz::time_zone load(std::string_view zone) {
  fs::path const folder = database_folder();
  fs::path found;
  std::error_code failure;
  for (std::size_t start = 0; start <= zone.size();) {
    std::size_t const end = std::min(zone.find('/', start), zone.size());
    std::string_view const part = zone.substr(start, end - start);
    // "localtime" is a link to the machine's own setting, on which no result may depend.
    if (!is_plain(part) || folded(part) == "localtime") refuse(zone);
    auto const entry = fs::exists(folder / found / part, failure)
                           ? fs::path{part}
                           : entry_named(folder / found, folded(part));
    if (!entry) refuse(zone);
    found /= *entry;
    start = end + 1;
  }
  cctz::time_zone loaded;
  if (!fs::is_regular_file(folder / found, failure) || !cctz::load_time_zone(found, &loaded)) {
    refuse(zone);
  }
  return loaded;
}

constexpr cctz::civil_second epoch{1970};
constexpr std::int64_t usual_shift = 22;  // 49 days, which seldom hold a change.

// cctz lists a zone's recorded changes, and then those that its standing rule makes in 400 years.
std::vector<zone_span> spans_of(cctz::time_zone const& zone, zone_key key) {
  using instant = cctz::time_point<cctz::seconds>;
  std::vector<zone_span> spans;
  std::int64_t at = cctz::civil_second{1} - epoch;
  std::int64_t before = zone.lookup(instant{cctz::seconds{at}}).offset;
  for (cctz::time_zone::civil_transition change;
       zone.next_transition(instant{cctz::seconds{at}}, &change);) {
    std::int64_t const next = change.from - epoch - before;
    if (next <= at) break;
    at = next;
    std::int64_t const after = change.to - epoch - at;
    std::int64_t const ahead = key == zone_key::local ? after : before;
    if (after != before)
      spans.push_back({.end = at + (key == zone_key::utc ? 0 : ahead), .offset = before});
    before = after;
  }
  spans.push_back({.end = std::numeric_limits<std::int64_t>::max(), .offset = before});
  return spans;
}

// The longest stretch, as a power of two, that is no longer than the time between any two changes.
std::int64_t shift_for(std::vector<zone_span> const& spans) {
  constexpr std::int64_t least = 13;
  std::int64_t shift = usual_shift;
  for (std::size_t i = 1; i + 1 < spans.size(); ++i) {
    while (shift >= least && spans[i].end - spans[i - 1].end < std::int64_t{1} << shift) --shift;
  }
  if (shift < least)
    fail(error_code::unsupported, "the time zone changes its offset twice within three hours");
  return shift;
}

std::int64_t entry_of(std::int64_t until_change, std::int64_t before, std::int64_t after) {
  using rt::times::zone_change_bits;
  using rt::times::zone_offset_bits;
  return until_change | (before & ((1 << zone_offset_bits) - 1)) << zone_change_bits |
         after << (zone_change_bits + zone_offset_bits);
}

prepared_data table_of(std::vector<zone_span> const& spans, bool keeps_spans) {
  bool const changes = spans.size() > 1;
  std::int64_t const first = changes ? spans.front().end - 1 : 0;
  // Past all the local times that the last change skips.
  std::int64_t const last =
      changes ? spans[spans.size() - 2].end + 2 * rt::times::seconds_per_day : 0;
  // No change is recorded this far ahead, so one that is listed came from a standing rule.
  bool const repeats = last > cctz::civil_second{2300} - epoch;

  // Where a zone's rule was new in its last recorded year, its 400 years begin before `first`.
  constexpr std::int64_t cycle = rt::times::days_per_cycle * rt::times::seconds_per_day;
  std::int64_t const start = repeats ? std::min(first, last - cycle) : first;
  std::int64_t const shift = keeps_spans ? usual_shift : shift_for(spans);
  std::int64_t const stretch = std::int64_t{1} << shift;
  std::int64_t const kept = keeps_spans ? std::ssize(spans) : 0;
  std::vector<std::int64_t> table{start, last, repeats, kept, shift};
  table.reserve(table.size() + static_cast<std::size_t>(2 * kept + 1 + (last - start) / stretch));
  for (zone_span const& span : std::span{spans}.first(static_cast<std::size_t>(kept)))
    table.insert(table.end(), {span.end, span.offset});
  auto span = spans.begin();
  for (std::int64_t at = start; at <= last; at += stretch) {
    while (at >= span->end) ++span;
    std::int64_t const end = std::min(span->end, at + stretch);
    table.push_back(keeps_spans ? span - spans.begin()
                                : entry_of(end - at, span->offset, span[end == span->end].offset));
  }
  return prepared_array(std::move(table));
}

// The zones that programs have named. A table has tens of kilobytes, so each is shared while it is
// in use, and only the newest outlive their programs.
class zone_registry {
 public:
  static zone_registry& get() {
    static auto* const registry = new zone_registry;
    return *registry;
  }

  void check(std::string_view zone) {
    std::scoped_lock const lock{mutex_};
    find(zone);
  }

  prepared_data table(std::string_view zone, zone_key key) {
    std::scoped_lock const lock{mutex_};
    known_zone& known = find(zone);
    shared_table& shared = known.tables.at(static_cast<std::size_t>(key));
    if (auto address = shared.address.lock()) return {std::move(address), shared.bytes};
    prepared_data made = table_of(spans_of(known.rules, key), key == zone_key::first_local);
    shared = {made.address, made.bytes};
    newest_.at(made_++ % newest_.size()) = made.address;
    return made;
  }

 private:
  struct shared_table {
    std::weak_ptr<void const> address;
    std::size_t bytes = 0;
  };
  struct known_zone {
    cctz::time_zone rules;
    std::array<shared_table, 3> tables;  // By `zone_key`.
  };

  known_zone& find(std::string_view zone) {
    std::string name = folded(zone);
    if (auto const found = zones_.find(name); found != zones_.end()) return found->second;
    return zones_.emplace(std::move(name), known_zone{.rules = load(zone)}).first->second;
  }

  std::mutex mutex_;
  std::map<std::string, known_zone> zones_;
  std::array<std::shared_ptr<void const>, 32> newest_;
  std::size_t made_ = 0;
};

}  // namespace

std::optional<std::int64_t> fixed_offset(std::string_view zone) {
  std::string name = folded(zone);
  if (name == "utc" || name == "etc/utc" || name == "gmt" || name == "z") return 0;
  if (name.starts_with("utc") || name.starts_with("gmt")) {
    name.erase(0, 3);
    if (name.size() == 2 || name.find(':') == 2) name.insert(1, 1, '0');  // UTC+3, GMT+5:30
  }
  rt::times::time_reader in{{name.data(), std::ssize(name)}};
  std::int64_t const seconds = in.utc_offset();
  return in.finish() ? std::optional{seconds} : std::nullopt;
}

void check_zone(std::string_view zone) {
  fork_guard const guard;  // For the registry's lock, and for cctz's.
  zone_registry::get().check(zone);
}

prepared_data zone_table(std::string_view zone, zone_key key) {
  fork_guard const guard;
  return zone_registry::get().table(zone, key);
}

}  // namespace jitform::host

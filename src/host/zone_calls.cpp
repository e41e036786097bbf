// Zones that are named in the data. Kernels ask in every row and from many threads, so what a name
// means is kept in a table that is read without a lock, and to which entries are only ever added.
#include <jitform/error.hpp>

#include "host/symbols.hpp"
#include "host/zones.hpp"
#include "host_zones.hpp"
#include "ops/time_zones.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace jitform::host {
namespace {

constexpr std::size_t longest_name = 64;

struct named_zone {
  named_zone(std::string_view written, zone_key by)
      : name{written}, key{by}, fixed{fixed_offset(name)} {
    try {
      if (!fixed) table = zone_table(name, key);
    } catch (error const& cause) {
      if (cause.code() != error_code::invalid_value) throw;
    }
  }

  bool read(std::int64_t seconds, std::int64_t& offset) const {
    if (table.address && key == zone_key::first_local) {
      rt::result const first = rt::first_from_local(table.address.get(), 1, seconds);
      offset = first.overflow ? 0 : seconds - first.value;
    } else if (table.address) {
      offset = rt::times::offset_at(table.address.get(), seconds);
    }
    if (fixed) offset = *fixed;
    return exists();
  }
  bool exists() const { return fixed || table.address; }

  std::string name;
  zone_key key;
  std::optional<std::int64_t> fixed;
  prepared_data table;  // Neither is set for a name that is no zone.
};

// Several times what the database holds. A name that finds no place is looked up each time.
constexpr std::size_t places = 4096;
constexpr std::size_t most_probes = 16;
constinit std::array<std::array<std::atomic<named_zone const*>, places>, 3> known_zones{};
// Names that are no zone are kept too, but must not crowd out those that are.
constexpr int most_unknown = 256;
constinit std::atomic<int> unknown_names{0};

bool read_offset(std::string_view name, zone_key key, std::int64_t seconds, std::int64_t& offset) {
  if (name.size() > longest_name) return false;
  std::size_t const hash = std::hash<std::string_view>{}(name);
  for (std::size_t probe = 0; probe < most_probes; ++probe) {
    std::atomic<named_zone const*>& place =
        known_zones[static_cast<std::size_t>(key)][(hash + probe) % places];
    named_zone const* found = place.load(std::memory_order_acquire);
    if (found == nullptr) {
      auto made = std::make_unique<named_zone const>(name, key);
      if (!made->exists()) {
        if (unknown_names >= most_unknown) return false;
        ++unknown_names;
      }
      if (place.compare_exchange_strong(found, made.get())) found = made.release();
    }
    if (found->name == name) return found->read(seconds, offset);
  }
  return named_zone{name, key}.read(seconds, offset);
}

}  // namespace

std::span<symbol const> zone_symbols() {
  static symbol const symbols[] = {symbol_of("jitform_zone_offset", rt::jitform_zone_offset)};
  return symbols;
}

}  // namespace jitform::host

bool jitform::rt::jitform_zone_offset(scratch& memory, text zone, i64 key, i64 seconds,
                                      i64& offset) noexcept {
  try {
    std::string_view const name{zone.data, static_cast<std::size_t>(zone.size)};
    return host::read_offset(name, static_cast<host::zone_key>(std::clamp<i64>(key, 0, 2)), seconds,
                             offset);
  } catch (...) {
    memory.refill(memory, i64{1} << 56);  // A request that cannot be met ends the run.
    return true;
  }
}

#include "cache/key.hpp"

#include "cache/entry.hpp"
#include "cache/wire.hpp"

namespace jitform::cache {

std::string_view value_of(std::span<field const> fields, std::string_view name) {
  for (auto const& each : fields)
    if (each.name == name) return each.value;
  return {};
}

key& key::add(std::string_view name, std::string_view value) {
  parts_.push_back({std::string{name}, std::string{value}});
  return *this;
}

key& key::note(std::string_view name, std::string_view value) {
  notes_.push_back({std::string{name}, std::string{value}});
  return *this;
}

digest key::id() const { return begin_entry(parts_).checksum(); }

}  // namespace jitform::cache

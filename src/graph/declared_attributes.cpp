#include "graph/declared_attributes.hpp"

#include "types/fail.hpp"

#include <algorithm>
#include <array>

namespace jitform {
namespace {

// In the order of the variant.
constexpr auto kind_names = std::to_array<std::string_view>(
    {"flag", "integer", "text", "type", "scalar", "integers", "scalars", "types", "udf"});
static_assert(kind_names.size() == std::variant_size_v<attribute>);

std::optional<std::string_view> declared_kind(operation const& row, std::string_view name) {
  for (std::string_view rest = row.attributes; !rest.empty();) {
    std::string_view const entry = rest.substr(0, rest.find(','));
    auto const colon = entry.find(':');
    if (entry.substr(0, colon) == name) return entry.substr(colon + 1);
    rest.remove_prefix(std::min(entry.size() + 1, rest.size()));
  }
  return std::nullopt;
}

}  // namespace

std::string_view kind_name(attribute const& value) noexcept { return kind_names[value.index()]; }

void check_attributes(operation const& row, attribute_map const& attributes, error_code code) {
  for (auto const& [name, value] : attributes) {
    auto const kind = declared_kind(row, name);
    if (!kind) {
      fail(code, "unknown attribute `{:.64}`: `{}` declares {}", name, row.name,
           row.attributes.empty() ? "none" : row.attributes);
    }
    if (*kind != kind_name(value)) {
      fail(code, "the attribute `{}` of `{}` is of the kind {}, got {}", name, row.name, *kind,
           kind_name(value));
    }
  }
}

}  // namespace jitform

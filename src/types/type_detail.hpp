// The parameters of a type that do not fit in a `data_type`: its zone, fields or Arrow format.
#pragma once

#include <jitform/data_type.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace jitform {

inline constexpr std::string_view tensor_extension = "arrow.fixed_shape_tensor";

struct type_detail {
  std::string zone;           ///< Of a timestamp.
  std::vector<field> fields;  ///< Children; for a dictionary, its indices and then its values.
  std::string format;         ///< Arrow's format string, for a list, a map or `type_id::other`.
  std::int64_t flags = 0;     ///< Arrow's flags for an ordered dictionary and for sorted keys.
  /// Of an extension type, which is `type_id::other` with its storage as the one field.
  std::string extension_name;
  std::string extension_metadata;
  /// Of a tensor. The members above say how Arrow lays it out, as they would for `type_id::other`.
  std::vector<std::int64_t> shape;
  data_type element;
};

/// Producers disagree on what to call a list's items and a map's entries, keys and values, and the
/// names mean nothing, so they are kept for export but not compared.
inline bool operator==(type_detail const& a, type_detail const& b) noexcept {
  if (!a.shape.empty() || !b.shape.empty()) {
    return a.shape == b.shape && a.element == b.element && a.extension_name == b.extension_name;
  }
  if (a.zone != b.zone || a.format != b.format || a.flags != b.flags ||
      a.extension_name != b.extension_name || a.extension_metadata != b.extension_metadata) {
    return false;
  }
  auto const alike = [](field const& x, field const& y) {
    return x.nullable == y.nullable && x.type == y.type;
  };
  if (a.format == "+m") {
    return std::ranges::equal(a.fields[0].type.fields(), b.fields[0].type.fields(), alike);
  }
  bool const names_matter = a.format.empty() || a.format.starts_with("+u");  // Structs and unions.
  return names_matter ? a.fields == b.fields : std::ranges::equal(a.fields, b.fields, alike);
}

}  // namespace jitform

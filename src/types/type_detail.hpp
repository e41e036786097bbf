// The parameters of a type that do not fit in a `data_type`: its zone, fields or Arrow format.
#pragma once

#include <jitform/data_type.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace jitform {

struct type_detail {
  std::string zone;           ///< Of a timestamp.
  std::vector<field> fields;  ///< Children; for a dictionary, its indices and then its values.
  std::string format;         ///< Arrow's format string, for `type_id::other`.
  std::int64_t flags = 0;     ///< Arrow's flags for an ordered dictionary and for sorted keys.
  /// Of an extension type, which is `type_id::other` with its storage as the one field.
  std::string extension_name;
  std::string extension_metadata;
  friend bool operator==(type_detail const&, type_detail const&) = default;
};

}  // namespace jitform

// A record of all that shapes a piece of code, as named parts.
// Its digest only finds an entry: a load compares the parts themselves.
#pragma once

#include "cache/digest.hpp"

#include <vector>

namespace jitform::cache {

/// Named bytes, usually text.
struct field {
  std::string name;
  std::string value;

  bool operator==(field const&) const = default;
};

/// The value of the first field of that name, or "".
std::string_view value_of(std::span<field const> fields, std::string_view name);

class key {
 public:
  /// Adds a part that shapes the code. Order matters, and a name may repeat.
  key& add(std::string_view name, std::string_view value);
  key& add(std::string_view name, byte_span value) { return add(name, as_text(value)); }
  /// Adds a part that is stored with the entry, but neither hashed nor compared.
  key& note(std::string_view name, std::string_view value);

  std::span<field const> parts() const { return parts_; }
  std::span<field const> notes() const { return notes_; }
  /// Hashes the parts, at each call.
  digest id() const;

  bool operator==(key const& other) const { return parts_ == other.parts_; }

 private:
  std::vector<field> parts_;
  std::vector<field> notes_;
};

}  // namespace jitform::cache

// The keys that a struct is read from, prepared for looking members up.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jitform::host {

class json_keys {
 public:
  explicit json_keys(std::vector<std::string> names);

  std::size_t size() const noexcept { return names_.size(); }
  /// Members mostly come in the order of the keys, so the `likely` place is tried first.
  std::optional<std::size_t> place_of(std::string_view key, std::size_t likely) const noexcept;

 private:
  std::vector<std::string> names_;
  std::vector<std::size_t> sorted_;  // The places, by the size of their names and then the bytes.
};

}  // namespace jitform::host

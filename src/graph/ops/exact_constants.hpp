// Turns the items of an IN list into constants of one type, so that the list can be data.
// It rounds nothing and reports no failure: whatever is not plain is left to the kernel's own
// casts.
#pragma once

#include <jitform/expr.hpp>

#include "text.hpp"
#include "types/prepared_data.hpp"

#include <memory>
#include <optional>

namespace jitform::ops {

/// Text as the runtime's functions take it.
inline rt::text text_of(std::string_view text) {
  return {std::to_address(text.begin()), std::ssize(text)};
}

class exact_constants {
 public:
  /// `type` is a logical type.
  explicit exact_constants(data_type type) : type_{std::move(type)} {}

  /// What a kernel's cast of `item` to the type would give, if it is a constant or a cast of one.
  /// Nothing for a null, and wherever that cast would fail or lose digits.
  std::optional<scalar> of(expr const& item);

 private:
  std::optional<scalar> of_text(expr const& item, std::string_view text);
  std::optional<scalar> of_time(scalar const& time);

  data_type type_;
  prepared_data clocks_;  // The table of the type's zone, once a local time has needed it.
};

}  // namespace jitform::ops

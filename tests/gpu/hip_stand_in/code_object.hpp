// An AMD code object with its bitcode in one more section, and the target that it was built for.
// The result is still a valid ELF file, so the client, its cache and a real device all accept it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace jitform::hip_stand_in {

/// A processor and its two features, each '+', '-' or 0 for "any" and for "not supported".
struct target_id {
  std::string processor;
  char sramecc = 0;
  char xnack = 0;

  /// Reads `gfx90a:sramecc+:xnack-`.
  static target_id parse(std::string_view text);
  std::string text() const;
  bool runs_on(target_id const& device) const;
};

struct code_object {
  target_id target;
  std::string_view bitcode;  ///< Empty if it came straight from the real hiprtc.
};

std::string with_bitcode(std::string image, std::string_view bitcode);

/// Nothing, if `image` is not an AMD code object.
std::optional<code_object> read_code_object(void const* image);

}  // namespace jitform::hip_stand_in

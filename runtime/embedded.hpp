// The other files of this folder, as the library carries them. This one is for the host alone.
#pragma once

#include <span>
#include <string_view>

namespace jitform {

struct embedded_file {
  std::string_view name;    ///< Relative to runtime/.
  std::string_view digest;  ///< Of the text, for the cache's keys.
  std::string_view text;
};

std::span<embedded_file const> embedded_files() noexcept;

}  // namespace jitform

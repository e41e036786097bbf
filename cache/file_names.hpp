// The names of the files that the cache makes. It never deletes a file of any other name.
#pragma once

#include "cache/digest.hpp"

#include <cstdint>

namespace jitform::cache {

enum class file_kind : std::uint8_t { entry, temporary, lock };

struct file_name {
  digest id;
  file_kind kind;
};

inline constexpr char tally_name[] = "usage.jfk-tally";

std::string entry_name(digest const& id);
std::string lock_name(digest const& id);
/// Different at each call, in each process.
std::string temporary_name(digest const& id);

/// None unless one of the three functions above could have returned `name`.
std::optional<file_name> parse_file_name(std::string_view name);

}  // namespace jitform::cache

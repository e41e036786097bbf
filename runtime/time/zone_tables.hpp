// All that a function needs to go both ways between instants and a zone's local times.
#pragma once

#include "abi.hpp"

namespace jitform::rt::times {

struct zone_tables {
  void const* by_utc = nullptr;  ///< Both are null for a fixed offset, and where there is no zone.
  void const* by_local = nullptr;
  i64 fixed_seconds = 0;
  bool is_zone = false;
};

}  // namespace jitform::rt::times

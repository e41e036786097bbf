// Time zones that are named in the data, which the library looks up for CPU kernels.
#pragma once

#include "abi.hpp"

namespace jitform::rt {

/// Whether there is such a zone. `key` is a `host::zone_key`: `seconds` count UTC for 0, and else
/// local time. If memory runs out, it says so through `scratch::refill`.
extern "C" bool jitform_zone_offset(scratch& memory, text zone, i64 key, i64 seconds,
                                    i64& offset) noexcept;

}  // namespace jitform::rt

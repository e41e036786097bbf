// LLVM ends the process when an allocation fails, so we look before we call it. It is
// no reservation: another thread may take the room next.
#pragma once

#include <cstddef>
#include <string_view>

namespace jitform {

/// Whether the system would now map so many more bytes, under RLIMIT_AS and its other limits.
bool has_headroom(std::size_t bytes) noexcept;

/// A `limit` error unless it would. `work` is what needs them, like "a compile".
void check_headroom(std::size_t bytes, std::string_view work);

}  // namespace jitform

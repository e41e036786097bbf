// Turns std::bad_alloc into a `limit` error, so that callers have one kind of exception to catch.
#pragma once

#include <new>

namespace jitform {

/// Throws the error without allocating.
[[noreturn, gnu::cold]] void fail_for_memory();

/// For a handler that would take any other failure for damage: std::bad_alloc, or a `limit` error.
bool is_shortage(std::exception const& failure) noexcept;

}  // namespace jitform

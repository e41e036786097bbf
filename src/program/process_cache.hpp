// The one kernel cache that all of a process's programs share.
#pragma once

#include "cache/store.hpp"

#include <memory>

namespace jitform {

/// Made from the environment on first use.
std::shared_ptr<cache::store> process_cache();
/// Counts a program that found its code already loaded, and so never asked the cache.
void count_shared_code() noexcept;

}  // namespace jitform

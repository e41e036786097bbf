// What the process keeps only for speed, and how it is given back.
#include <jitform/process.hpp>

#include "backend/gpu/device.hpp"
#include "columns/block_pool.hpp"
#include "host/regex.hpp"
#include "program/transform.hpp"
#include "types/fail.hpp"

#include <malloc.h>

namespace jitform {

std::int64_t idle_memory() { return static_cast<std::int64_t>(idle_bytes()); }

std::int64_t idle_memory_limit() { return static_cast<std::int64_t>(most_idle_bytes()); }

void set_idle_memory_limit(std::optional<std::int64_t> bytes) {
  if (bytes.value_or(0) < 0)
    fail(error_code::spec, "the limit on idle memory is {} bytes; it should be 0 or more", *bytes);
  set_most_idle_bytes(bytes);
}

void release_memory() {
  forget_recent_calls();
  set_cache_settings(get_cache_settings());
  host::forget_recent_regexes();
  release_idle_blocks();
  gpu::device::release_spare_memory();
  malloc_trim(0);  // Programs and patterns are many small blocks, which the allocator would keep.
}

}  // namespace jitform

// A copy into a buffer that is too large to stay in the cache. An ordinary store would first read
// each line that it is about to replace.
#pragma once

#include <cstdint>

namespace jitform {

/// From so many bytes, a buffer's start has left the cache before its end is written.
inline constexpr std::int64_t least_uncached_bytes = std::int64_t{8} << 20;

/// Other threads see what it has copied only once it is destroyed.
class uncached_copier {
 public:
  uncached_copier() = default;
  uncached_copier(uncached_copier const&) = delete;
  uncached_copier& operator=(uncached_copier const&) = delete;
  ~uncached_copier();

  /// As `memcpy`. Meanwhile it asks for as many bytes from `wanted_next`, which may be any address.
  void copy(char* to, char const* from, std::int64_t bytes, char const* wanted_next) const;
};

}  // namespace jitform

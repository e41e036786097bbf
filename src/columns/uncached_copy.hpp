// Copies text into a buffer that may be too large to stay in the cache. An ordinary store would
// then first read each line that it is about to replace.
#pragma once

#include <cstdint>

namespace jitform {

/// Other threads see what it has copied only once it is destroyed.
class uncached_copier {
 public:
  explicit uncached_copier(std::int64_t buffer_bytes) : is_uncached_{buffer_bytes >= (8 << 20)} {}
  uncached_copier(uncached_copier const&) = delete;
  uncached_copier& operator=(uncached_copier const&) = delete;
  ~uncached_copier();

  bool is_uncached() const noexcept { return is_uncached_; }
  /// As `memcpy`, and says whether all was ASCII. Meanwhile it asks for as many bytes from
  /// `wanted_next`, which may be any address.
  bool copy(char* to, char const* from, std::int64_t bytes, char const* wanted_next) const;

 private:
  bool is_uncached_;
};

}  // namespace jitform

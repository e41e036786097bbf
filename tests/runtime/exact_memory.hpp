// Memory for the runtime's functions in which every text and every reservation is a block of its
// own, with no byte more than was promised, so that AddressSanitizer sees any step outside it.
#pragma once

#include "abi.hpp"

#include <algorithm>
#include <string_view>
#include <vector>

namespace jitform::rt {

inline std::string_view view_of(text s) { return {s.data, static_cast<std::size_t>(s.size)}; }

class exact_memory : public scratch {
 public:
  /// A larger reservation is refused, as it would be at a run's limit.
  static constexpr i64 most = 1 << 20;

  exact_memory() : scratch{.refill = refill_exactly} { refill_exactly(*this, 0); }
  exact_memory(exact_memory const&) = delete;
  exact_memory& operator=(exact_memory const&) = delete;
  ~exact_memory() = default;

  /// `padding` more of the text's own bytes follow it, which `text::limit` lets a function read.
  text copy_of(std::string_view bytes, std::size_t padding = 0) {
    std::vector<char>& block = blocks_.emplace_back(bytes.size() + padding);
    for (std::size_t i = 0; i < block.size() && !bytes.empty(); ++i)
      block[i] = bytes[i % bytes.size()];
    return {block.data(), std::ssize(bytes), padding > 0 ? block.data() + block.size() : nullptr};
  }

  bool has_refused() const { return has_refused_; }

 private:
  static bool refill_exactly(scratch& memory, i64 bytes) {
    auto& self = static_cast<exact_memory&>(memory);
    self.has_refused_ |= bytes > most;
    if (bytes > most) return false;
    self.next = self.blocks_.emplace_back(bytes + scratch_slack).data();
    self.end = self.next + bytes;
    return true;
  }

  std::vector<std::vector<char>> blocks_;
  bool has_refused_ = false;
};

}  // namespace jitform::rt

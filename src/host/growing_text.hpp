// Text of a size not known beforehand, written straight into scratch memory.
#pragma once

#include "text.hpp"

#include <iterator>
#include <string_view>

namespace jitform::host {

class growing_text {
 public:
  explicit growing_text(rt::scratch& memory) : memory_{memory} {}

  void append(std::string_view part) {
    rt::i64 const size = size_ + std::ssize(part);
    if (part.empty() || (memory_.end - memory_.next < size && !move_to(size + size / 2))) return;
    rt::copy_bytes(memory_.next + size_, part.data(), std::ssize(part));
    size_ = size;
  }

  rt::i64 size() const { return size_; }
  /// The text so far starts at its `next`.
  rt::scratch& memory() const { return memory_; }
  bool is_refused() const { return is_refused_; }

  rt::text keep() {
    memory_.next += size_;
    return {memory_.next - size_, size_};
  }

 private:
  bool move_to(rt::i64 room) {
    char const* const old = memory_.next;
    is_refused_ = is_refused_ || !memory_.refill(memory_, room);
    if (!is_refused_ && size_ > 0) rt::copy_bytes(memory_.next, old, size_);
    return !is_refused_;
  }

  rt::scratch& memory_;
  rt::i64 size_ = 0;
  bool is_refused_ = false;
};

}  // namespace jitform::host

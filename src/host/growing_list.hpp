// A list of strings whose number is not known beforehand, written straight into scratch memory.
#pragma once

#include "host/growing_text.hpp"
#include "list.hpp"

#include <cstring>

namespace jitform::host {

class growing_list {
 public:
  explicit growing_list(rt::scratch& memory) : items_{memory} {}

  /// One without data is null.
  void append(rt::text const& item) {
    items_.append({reinterpret_cast<char const*>(&item), sizeof item});
    has_nulls_ = has_nulls_ || item.data == nullptr;
  }

  bool is_refused() const { return items_.is_refused(); }

  rt::list keep() {
    rt::text const bytes = items_.keep();
    rt::list made{bytes.data, bytes.size / rt::i64{sizeof(rt::text)}};
    // A copy that was stopped has left some unwritten.
    if (bytes.size >= rt::step_poll::interval && rt::native::is_stopped(made.size)) return {};
    if (!has_nulls_) return made;
    rt::i64 const bitmap_bytes = (made.size + 7) / 8;
    auto* const bitmap = reinterpret_cast<rt::u8*>(rt::reserve(items_.memory(), bitmap_bytes));
    if (bitmap == nullptr) return {};
    std::memset(bitmap, 0, static_cast<std::size_t>(rt::keep(items_.memory(), bitmap_bytes).size));
    for (rt::i64 i = 0; i < made.size; ++i) {
      if (rt::value_at<rt::text>(made, i).data != nullptr)
        bitmap[i / 8] |= static_cast<rt::u8>(1 << i % 8);
    }
    made.validity = rt::address_of_bit(bitmap, 0);
    return made;
  }

 private:
  growing_text items_;
  bool has_nulls_ = false;
};

}  // namespace jitform::host

// A parsed JSON value, as bytes that a kernel holds like any binary data: its kind, the size of its
// contents in 32 bits, and the contents. A string has no escapes there, a number is as it was
// written, an array has its elements, and an object has each key before its value.
//
// A saved program can pass any bytes for one, so sizes are checked and depth is bounded.
#pragma once

#include "host/growing_text.hpp"
#include "host_json.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <iterator>
#include <optional>
#include <string_view>

namespace jitform::host {

using rt::json_header_bytes;
using rt::json_kind;

/// Of a document. Whatever walks a value recurses, on a thread whose stack may be small.
inline constexpr int deepest_json = 256;

inline std::string_view view_of(rt::text const& s) {
  return {s.data, static_cast<std::size_t>(s.size)};
}

/// `part` lies in `whole`, unless it stands for damaged bytes.
inline rt::text part_of(rt::text const& whole, std::string_view part) {
  bool const is_inside =
      !std::less{}(part.data(), whole.data) && !std::less{}(whole.data + whole.size, part.data());
  return {part.data(), std::ssize(part), is_inside ? whole.limit : nullptr};
}

/// Gives the place of the contents.
inline char* put_json_header(char* at, json_kind kind, std::size_t size) {
  auto const narrow = static_cast<std::uint32_t>(size);
  *at = static_cast<char>(kind);
  std::memcpy(at + 1, &narrow, sizeof narrow);
  return at + json_header_bytes;
}

class json_value {
 public:
  /// The first value in `bytes`. Too few are a null.
  explicit json_value(std::string_view bytes, int depth = 0) noexcept : depth_{depth} {
    if (bytes.size() < json_header_bytes) return;
    first_ = bytes.data();
    std::memcpy(&size_, first_ + 1, sizeof size_);
    if (size_ > bytes.size() - json_header_bytes) [[unlikely]] {
      first_ = null_bytes;
      size_ = 0;
    }
  }

  json_kind kind() const noexcept { return static_cast<json_kind>(*first_); }
  bool has_parts() const noexcept {
    return kind() == json_kind::array || kind() == json_kind::object;
  }
  std::string_view contents() const noexcept { return {first_ + json_header_bytes, size_}; }
  std::string_view bytes() const noexcept { return {first_, json_header_bytes + size_}; }

  /// Calls `visit(key, value)` for each member or element, until that gives false. Gives false
  /// then.
  template <class Visit>
  [[gnu::always_inline]] bool each_part(Visit const& visit) const {
    if (!has_parts() || depth_ > deepest_json + 1) return true;
    for (std::string_view rest = contents(); !rest.empty();) {
      std::string_view const key = kind() == json_kind::object ? take(rest).contents() : "";
      if (!visit(key, take(rest))) return false;
    }
    return true;
  }

  /// Of members with the same key, the first counts.
  template <class Names>
  std::optional<json_value> first_part(Names const& is_wanted) const {
    std::optional<json_value> found;
    each_part([&](std::string_view key, json_value const& part) {
      if (is_wanted(key)) found = part;
      return !found;
    });
    return found;
  }

  std::uint64_t count_parts() const noexcept {
    std::uint64_t count = 0;
    each_part([&](std::string_view, json_value const&) { return ++count > 0; });
    return count;
  }

 private:
  json_value take(std::string_view& rest) const noexcept {
    json_value const first{rest, depth_ + 1};
    rest.remove_prefix(std::min(first.bytes().size(), rest.size()));
    return first;
  }

  static constexpr char const* null_bytes = "\0\0\0\0\0";

  char const* first_ = null_bytes;  // It fits two registers.
  std::uint32_t size_ = 0;
  int depth_;
};

/// Ends the run in a `limit` error, as any request does that cannot be met.
inline void refuse_json_memory(rt::scratch& memory) { memory.refill(memory, rt::i64{1} << 56); }

/// Appends a value whose contents `fill` appends.
template <class Fill>
void append_json(growing_text& out, json_kind kind, Fill const& fill) {
  auto const start = static_cast<std::size_t>(out.size());
  out.append("     ");
  fill();
  std::size_t const size = static_cast<std::size_t>(out.size()) - start;
  if (size > UINT32_MAX) refuse_json_memory(out.memory());
  if (size > UINT32_MAX || out.is_refused()) return;
  put_json_header(out.memory().next + start, kind, size - json_header_bytes);
}

}  // namespace jitform::host

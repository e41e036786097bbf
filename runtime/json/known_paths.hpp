// Follows a path of plain keys and indices. For a constant one, the code is written out.
#pragma once

#include "host_json.hpp"
#include "known.hpp"
#include "text/views.hpp"
#include "wide_bytes.hpp"

namespace jitform::rt::json {

/// The bytes of the first value, with its header; more than there are if they are damaged.
JITFORM_INLINE i64 size_of_value(text parsed) {
  constexpr i64 header = json_header_bytes;
  if (parsed.size < header) return header;
  return header + reinterpret_cast<cell<u32> const*>(parsed.data + 1)->value;
}

/// Replaces a whole value by the first part that `is_wanted(key, place)`. Damaged bytes are
/// `invalid`, and left to the host.
template <json_kind Kind, class Test>
JITFORM_INLINE json_outcome find_part(text& value, Test const& is_wanted) {
  if (json_kind(*value.data) != Kind) return json_outcome::absent;
  text rest = from(value, json_header_bytes);
  for (i64 place = 0; rest.size > 0; ++place) {
    text key;
    if constexpr (Kind == json_kind::object) {
      i64 const size = size_of_value(rest);
      if (size > rest.size) return json_outcome::invalid;
      key = from(before(rest, size), json_header_bytes);
      rest = from(rest, size);
    }
    i64 const size = size_of_value(rest);
    if (size > rest.size) return json_outcome::invalid;
    if (is_wanted(key, place)) {
      value = before(rest, size);
      return json_outcome::found;
    }
    rest = from(rest, size);
  }
  return json_outcome::absent;
}

/// From 0, or from -1 at the end.
JITFORM_INLINE json_outcome find_element(text& value, i64 index) {
  i64 count = 0;
  if (index < 0) {
    find_part<json_kind::array>(value, [&](text, i64) JITFORM_LAMBDA { return ++count < 0; });
  }
  return find_part<json_kind::array>(
      value, [&](text, i64 place) JITFORM_LAMBDA { return place == count + index; });
}

template <class Known, int First>
JITFORM_INLINE json_outcome descend(text& value) {
  constexpr i64 step = i64(Known::words[First]);
  if constexpr (step < 0) {
    return find_element(value, ~step);
  } else {
    return find_part<json_kind::object>(value, [](text key, i64) JITFORM_LAMBDA {
      return key.size == step && __builtin_memcmp(key.data, Known::words + First + 1, step) == 0;
    });
  }
}

/// The specifics have `json_step_words` for each step, after one word that is not read.
template <class Known>
JITFORM_INLINE json_outcome follow(text& value) {
  if (size_of_value(value) != value.size) return json_outcome::invalid;
  json_outcome outcome = json_outcome::found;
  unrolled<0, Known::size / json_step_words>([&]<int I>() JITFORM_LAMBDA {
    if (outcome == json_outcome::found) outcome = descend<Known, 1 + I * json_step_words>(value);
  });
  return outcome;
}

/// A short path of plain keys, like `$.a.b`, `/a/b` or `a`. Any other is `invalid`.
JITFORM_INLINE json_outcome follow_keys(text& value, text path) {
  if (u64(path.size - 1) >= wide_chunk::width - 1 || size_of_value(value) != value.size)
    return json_outcome::invalid;
  wide_chunk const bytes{path};
  bool const has_dollar = *path.data == '$';
  bool const is_pointer = *path.data == '/';
  u64 const marks = has_dollar ? bytes.equal_to('.') : bytes.equal_to('/') & -u64{is_pointer};
  u64 ends = marks | u64{1} << path.size;
  u64 const unusual = bytes.equal_to('[') | bytes.equal_to('"') | bytes.equal_to('*') |
                      bytes.equal_to('~') | (marks & ends >> 1) | (u64{has_dollar} << 1 & ~ends);
  if (unusual != 0) return json_outcome::invalid;
  i64 start = i64{is_pointer} + 2 * i64{has_dollar};
  json_outcome outcome = json_outcome::found;
  for (ends &= ~u64{0} << start; ends != 0 && outcome == json_outcome::found; ends &= ends - 1) {
    // A pointer's step may be an index too.
    if (is_pointer && json_kind(*value.data) == json_kind::array) return json_outcome::invalid;
    text const wanted = from(before(path, lowest_in(ends)), start);
    outcome = find_part<json_kind::object>(value, [&](text key, i64) JITFORM_LAMBDA {
      return key.size == wanted.size && wide_chunk{key}.starts_with(wide_chunk{wanted});
    });
    start = lowest_in(ends) + 1;
  }
  return outcome;
}

}  // namespace jitform::rt::json

// Follows a constant path of plain keys and indices, in code that is written out for it.
#pragma once

#include "host_json.hpp"
#include "known.hpp"
#include "text/views.hpp"

namespace jitform::rt::json {

/// The bytes of the first value, with its header; more than there are if they are damaged.
JITFORM_INLINE i64 size_of_value(text parsed) {
  constexpr i64 header = json_header_bytes;
  if (parsed.size < header) return header;
  return header + reinterpret_cast<cell<u32> const*>(parsed.data + 1)->value;
}

/// Replaces a whole value by its part. Damaged bytes are `invalid`, and left to the host.
template <class Known, int First>
JITFORM_INLINE json_outcome descend(text& value) {
  constexpr i64 step = i64(Known::words[First]);
  constexpr bool is_key = step >= 0;
  if (json_kind(*value.data) != (is_key ? json_kind::object : json_kind::array))
    return json_outcome::absent;
  text rest = from(value, json_header_bytes);
  for (i64 place = 0; rest.size > 0; ++place) {
    bool is_wanted = place == ~step;
    if constexpr (is_key) {
      i64 const size = size_of_value(rest);
      if (size > rest.size) return json_outcome::invalid;
      is_wanted =
          size == step + i64{json_header_bytes} &&
          __builtin_memcmp(rest.data + json_header_bytes, Known::words + First + 1, step) == 0;
      rest = from(rest, size);
    }
    i64 const size = size_of_value(rest);
    if (size > rest.size) return json_outcome::invalid;
    if (is_wanted) {
      value = before(rest, size);
      return json_outcome::found;
    }
    rest = from(rest, size);
  }
  return json_outcome::absent;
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

}  // namespace jitform::rt::json

// JSON. The host parses, searches and writes it, but for the short cuts here.
#pragma once

#include "json/known_paths.hpp"
#include "json/plain_values.hpp"
#include "json/short_documents.hpp"
#include "list.hpp"
#include "text/digits.hpp"

namespace jitform::rt {

template <class T>
JITFORM_INLINE result<T> if_found(json_outcome outcome, T value) {
  return {.value = value,
          .valid = outcome != json_outcome::absent,
          .invalid = outcome == json_outcome::invalid};
}

JITFORM_INLINE text json_parse(scratch& memory, text document) {
  maybe<text> const quick = json::parsed_if_short(memory, document);
  if (quick.valid) [[likely]]
    return quick.value;
  text parsed;
  jitform_parse_json(memory, text{document}, parsed);
  return parsed;
}

JITFORM_INLINE result<text> json_at(void const* path, text parsed) {
  text found;
  json_outcome const outcome = jitform_find_json(path, text{parsed}, found);
  return if_found(outcome, found);
}

template <class Known>
JITFORM_INLINE result<text> json_at(Known, void const* path, text parsed) {
  text found = parsed;
  json_outcome const outcome = json::follow<Known>(found);
  if (outcome == json_outcome::invalid) [[unlikely]]
    return json_at(path, parsed);
  return if_found(outcome, outcome == json_outcome::found ? found : text{});
}

JITFORM_INLINE result<text> varying_json_at(text parsed, text path) {
  text found = parsed;
  json_outcome outcome = json::follow_keys(found, path);
  if (outcome == json_outcome::invalid) [[unlikely]] {
    text other;
    outcome = jitform_find_json_by_text(text{path}, text{parsed}, other);
    found = other;
  }
  return if_found(outcome, outcome == json_outcome::found ? found : text{});
}

JITFORM_INLINE result<text> json_element(text parsed, i64 index) {
  if (json::size_of_value(parsed) != parsed.size) return {.invalid = true};
  json_outcome const outcome = json::find_element(parsed, index);
  return if_found(outcome, outcome == json_outcome::found ? parsed : text{});
}

JITFORM_INLINE result<list> json_all_at(scratch& memory, void const* path, text parsed) {
  list found;
  json_outcome const outcome = jitform_match_json(memory, path, parsed, found);
  return if_found(outcome, found);
}

JITFORM_INLINE result<list> json_parts(scratch& memory, i64 part, i64 is_strict, text parsed) {
  list found;
  json_outcome const outcome =
      jitform_json_parts(memory, json_part(part), is_strict != 0, parsed, found);
  return if_found(outcome, found);
}

JITFORM_INLINE result<list> json_fields(scratch& memory, void const* keys, i64 strictness,
                                        text parsed) {
  list found;
  json_outcome const outcome =
      jitform_json_fields(memory, keys, json_strictness(strictness), parsed, found);
  return if_found(outcome, found);
}

JITFORM_INLINE result<f64> json_to_float(text parsed) {
  f64 value = 0;
  bool const is_found = jitform_json_to_float(parsed, value);
  return {.value = value, .valid = is_found};
}

JITFORM_INLINE result<text> json_write(scratch& memory, i64 form, text parsed) {
  if (form <= i64(json_form::scalar) && json::size_of_value(parsed) == parsed.size) {
    auto const kind = json_kind(*parsed.data);
    text const contents = from(parsed, json_header_bytes);
    if ((kind == json_kind::string && form == i64(json_form::string)) ||
        (kind == json_kind::number && json::is_integer_as_written(contents)) ||
        kind == json_kind::boolean) {
      return {.value = contents};
    }
    if (kind == json_kind::null && form != i64(json_form::json)) return {.valid = false};
    if (form != i64(json_form::scalar) || kind < json_kind::array) {
      if (text const made = json::written_if_plain<false>(memory, parsed); made.size > 0)
        return {.value = made};
    }
  }
  if (form == i64(json_form::pretty) && json::size_of_value(parsed) == parsed.size) {
    if (text const made = json::written_if_plain<true>(memory, parsed); made.size > 0)
      return {.value = made};
  }
  if (form >= i64(json_form::text) && json::size_of_value(parsed) == parsed.size) {
    auto const kind = json_kind(*parsed.data);
    text const contents = from(parsed, json_header_bytes);
    if (kind == json_kind::string ||
        (kind == json_kind::number && json::is_integer_as_written(contents)))
      return {.value = contents};
  }
  text written;
  json_outcome const outcome = jitform_write_json(memory, json_form(form), text{parsed}, written);
  return if_found(outcome, written);
}

JITFORM_INLINE u64 json_count(text parsed) { return jitform_count_json(parsed); }

/// An integer other than 0 equals only the same digits. No key is a number, so to look for one is
/// to go through all values in the order in which they lie.
JITFORM_INLINE bool json_holds(text whole, text part) {
  if (json::size_of_value(part) != part.size || json_kind(*part.data) != json_kind::number ||
      u64(whole.size) > json::longest_plain ||
      !json::is_integer_as_written(from(part, json_header_bytes)) ||
      part.data[json_header_bytes] == '0')
    return jitform_json_contains(text{whole}, text{part});
  wide_chunk const wanted{part};
  bool is_found = false;
  for (text rest = whole; rest.size >= part.size;) {
    is_found |= wide_chunk{rest}.starts_with(wanted);
    bool const has_parts = json_kind(*rest.data) >= json_kind::array;
    i64 const size = has_parts ? i64{json_header_bytes} : json::size_of_value(rest);
    rest = from(rest, size < rest.size ? size : rest.size);
  }
  return is_found;
}

JITFORM_INLINE text json_patch(scratch& memory, text parsed, text patch) {
  text patched;
  jitform_patch_json(memory, parsed, patch, patched);
  return patched;
}

JITFORM_INLINE text json_of_string(scratch& memory, text value) {
  if (u64(value.size) <= json::longest_plain) {
    char* const out = reserve(memory, value.size + 2);
    if (out == nullptr) return {};
    if (json::put_string(out, value) != nullptr) return keep(memory, value.size + 2);
  }
  text written;
  jitform_json_of_string(memory, value, written);
  return written;
}

template <class T>
JITFORM_INLINE text json_of_integers(scratch& memory, list items) {
  constexpr int digits = sizeof(T) == 4 ? 10 : 20;
  char* out = reserve(memory, 2 + size_of_copies(digits + 2, items.size));
  if (out == nullptr) return {};
  *out++ = '[';
  step_poll poll;
  for (i64 i = 0; i < items.size && poll.goes_on(i); ++i) {
    if (is_valid_at(items, i)) {
      T const x = value_at<T>(items, i);
      *out = '-';
      out = put_whole_number(out + (x < 0), u64{magnitude(x)}, digits);
    } else {
      out = put_text(out, {"null", 4});
    }
    *out++ = ',';
  }
  out += items.size <= 0;
  out[-1] = ']';
  return keep_until(memory, out);
}

JITFORM_INLINE text json_of_float(scratch& memory, double value) {
  if (is_printed_plainly(value)) {
    char* const out = reserve(memory, 24);
    return out != nullptr ? keep_until(memory, put_shortest(out, value)) : text{};
  }
  text written;
  jitform_json_of_float(memory, value, written);
  return written;
}

}  // namespace jitform::rt

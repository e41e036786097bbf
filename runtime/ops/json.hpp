// JSON, which the host parses, searches and writes.
#pragma once

#include "core.hpp"
#include "host_json.hpp"

namespace jitform::rt {

JITFORM_INLINE result<text> if_found(json_outcome outcome, text value) {
  return {.value = value,
          .valid = outcome != json_outcome::absent,
          .invalid = outcome == json_outcome::invalid};
}

JITFORM_INLINE text json_parse(scratch& memory, text document) {
  text parsed;
  jitform_parse_json(memory, document, parsed);
  return parsed;
}

JITFORM_INLINE result<text> json_at(void const* path, text parsed) {
  text found;
  json_outcome const outcome = jitform_find_json(path, parsed, found);
  return if_found(outcome, found);
}

JITFORM_INLINE result<text> varying_json_at(text parsed, text path) {
  text found;
  json_outcome const outcome = jitform_find_json_by_text(path, parsed, found);
  return if_found(outcome, found);
}

JITFORM_INLINE result<text> json_all_at(scratch& memory, void const* path, text parsed) {
  text found;
  json_outcome const outcome = jitform_match_json(memory, path, parsed, found);
  return if_found(outcome, found);
}

JITFORM_INLINE result<text> json_write(scratch& memory, i64 form, text parsed) {
  text written;
  json_outcome const outcome = jitform_write_json(memory, json_form(form), parsed, written);
  return if_found(outcome, written);
}

JITFORM_INLINE u64 json_count(text parsed) { return jitform_count_json(parsed); }

JITFORM_INLINE bool json_holds(text whole, text part) { return jitform_json_contains(whole, part); }

JITFORM_INLINE text json_patch(scratch& memory, text parsed, text patch) {
  text patched;
  jitform_patch_json(memory, parsed, patch, patched);
  return patched;
}

JITFORM_INLINE text json_of_string(scratch& memory, text value) {
  text written;
  jitform_json_of_string(memory, value, written);
  return written;
}

JITFORM_INLINE text json_of_float(scratch& memory, double value) {
  text written;
  jitform_json_of_float(memory, value, written);
  return written;
}

}  // namespace jitform::rt

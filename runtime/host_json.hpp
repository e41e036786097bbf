// What the library implements of JSON for CPU kernels. Both sides include this file. A `parsed`
// value is binary data in the form of src/host/json_value.hpp, and is safe to read whatever it
// holds.
#pragma once

#include "list_abi.hpp"

namespace jitform::rt {

enum class json_kind : u8 { null, boolean, number, string, array, object };
/// A value's kind, and the size of its contents.
inline constexpr u64 json_header_bytes = 5;

/// What is written of a value.
enum class json_form : u8 {
  json,    ///< Without blanks.
  string,  ///< The same, but a string is unquoted, and a null is absent.
  scalar,  ///< As JSON, but an array, an object and a null are absent.
  pretty,
  type,
  structure,
  // What casts start from.
  text,     ///< As `string`, but a float is printed as a cast prints it.
  integer,  ///< A string's contents, or an integer. Anything else is absent.
  number,   ///< The same for any number, as it was written.
};

enum class json_part : u8 { elements, keys, values };

/// What makes a value unfit for a type, rather than null.
enum class json_strictness : u8 {
  lenient,
  strict,  ///< Another kind of value, or a key that is missing or repeated.
  exact,   ///< A further key too.
};

/// A step in the specifics of a path is a key's size and its bytes, or an index's complement.
inline constexpr int json_step_words = 5;

enum class json_outcome : u8 { found, absent, invalid };

extern "C" {

/// Empty if the document is not JSON.
void jitform_parse_json(scratch& memory, text const& document, text& parsed) noexcept;

/// `path` is a `host::prepared_json_path`, or its text. `found` is a part of `parsed`.
json_outcome jitform_find_json(void const* path, text const& parsed, text& found) noexcept;
json_outcome jitform_find_json_by_text(text const& path, text const& parsed, text& found) noexcept;
/// All that a prepared path matches.
json_outcome jitform_match_json(scratch& memory, void const* path, text const& parsed,
                                list& found) noexcept;

/// For these two, JSON's null is absent, and is a null item. `keys` is a `host::json_keys`.
json_outcome jitform_json_parts(scratch& memory, json_part part, bool is_strict, text const& parsed,
                                list& found) noexcept;
json_outcome jitform_json_fields(scratch& memory, void const* keys, json_strictness strictness,
                                 text const& parsed, list& found) noexcept;
/// Whether it is a number or a boolean.
bool jitform_json_to_float(text const& parsed, double& value) noexcept;

json_outcome jitform_write_json(scratch& memory, json_form form, text const& parsed,
                                text& written) noexcept;
u64 jitform_count_json(text const& parsed) noexcept;
bool jitform_json_contains(text const& whole, text const& part) noexcept;
void jitform_patch_json(scratch& memory, text const& parsed, text const& patch,
                        text& patched) noexcept;

void jitform_json_of_string(scratch& memory, text const& value, text& written) noexcept;
void jitform_json_of_float(scratch& memory, double value, text& written) noexcept;
}

}  // namespace jitform::rt

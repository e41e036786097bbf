// What the groups on JSON share, and what casts need of them. types/json_type.hpp has the type.
#pragma once

#include <jitform/expr.hpp>

#include "graph/operation.hpp"
#include "host_json.hpp"
#include "types/json_type.hpp"

#include <optional>
#include <string_view>

namespace jitform::ops {

inline constexpr std::string_view json_title = "JSON";
inline constexpr std::string_view json_runtime = "ops/json.hpp";

constexpr operation json_primitive(operation row) {
  row.is_costly = row.needs_host = true;
  row.since = 4;
  return row;
}

constexpr operation json_function(std::string_view spellings, signature types, expansion expand,
                                  std::string_view doc, std::string_view example) {
  return {.name = spellings.substr(0, spellings.find(',')),
          .spellings = spellings,
          .signature = types,
          .expand = expand,
          .needs_host = true,
          .doc = doc,
          .example = example};
}

// json.cpp

/// As src/host/json_value.hpp has it. It is empty, and does not fail, if the text is not JSON. A
/// nested value stands for its `to_json`.
expr parsed_json(expr const& json);
/// The same, but it fails then.
expr checked_json(expr const& text);
expr written_json(expr const& parsed, rt::json_form form);

// json_marks.cpp

using jitform::is_json;
bool is_json(expr const& value);
/// A string that is JSON as `json_write` writes it.
expr marked_as_json(expr const& text);
/// One that has only been checked, and may have blanks.
expr marked_as_given(expr const& text);
/// The operand of either, if that is what it is.
std::optional<expr> under_mark(expr const& json);
bool is_written_json(expr const& json);
/// The same value, with plain strings for all the JSON in it.
expr unmarked(expr const& value);

// json_making.cpp

/// Null for null.
expr to_json(expr const& value);

// json_reading.cpp

/// A list of parsed values, or of keys. It is null for another kind of value.
expr json_parts(expr const& parsed, rt::json_part part, bool is_strict = false);
/// Nothing unless the cast is to JSON, or from it.
std::optional<expr> json_cast(expr const& value, data_type const& type,
                              attribute_map const& attributes);

}  // namespace jitform::ops

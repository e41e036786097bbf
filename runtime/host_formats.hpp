// Formats that are data, which the library reads for CPU kernels. Both sides include this file.
#pragma once

#include "abi.hpp"

namespace jitform::rt {

/// A width or a precision. Each member is -1 where the format does not give it.
struct field_count {
  i64 value;
  i64 argument;
};

/// Plain text, and the field that follows it. src/host/format_strings.hpp describes the members.
struct format_part {
  text plain;
  text filled;   ///< Empty, for the kernel to put the field's text in.
  i64 argument;  ///< -1 in the last part, which has no field.
  field_count width;
  field_count precision;
  char fill;
  char align;
  char plus;
  char separator;
  char style;
  bool is_alternate;
};

/// The parts lie in `memory`. Null for a bad format, or if memory has run out.
extern "C" format_part* jitform_read_format(scratch& memory, bool is_printf, text format) noexcept;

}  // namespace jitform::rt

// Reads the format strings of `printf` and `format` into one form. It knows no argument's type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jitform::host {

/// A width or a precision, which is written out or given by an argument.
struct format_count {
  std::int32_t value = 0;
  std::optional<std::size_t> argument;
};

struct format_field {
  std::string written;       ///< For messages.
  std::size_t argument = 0;  ///< From 0, after the format.
  char fill = ' ';
  char align = 0;  ///< One of "<>^=", or 0 for the type's usual one.
  char plus = 0;   ///< What stands before a number that is not negative.
  bool is_alternate = false;
  char separator = 0;  ///< Of thousands.
  std::optional<format_count> width;
  std::optional<format_count> precision;
  char style = 0;  ///< The letter, if there is one.
};

/// Plain text, and the field that follows it, which only the last piece lacks.
struct format_piece {
  std::string text;
  std::optional<format_field> field;
};

/// These give a `syntax` error for a bad format.
std::vector<format_piece> read_printf(std::string_view format);
std::vector<format_piece> read_format(std::string_view format);

}  // namespace jitform::host

// Reads just enough of a UDF's text to call it. It cannot ask Clang, because a process that finds
// the kernel in the cache never starts Clang.
#pragma once

#include <jitform/udf.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace jitform {

/// "C++", "PTX" or "LTO-IR".
std::string_view name_of(udf_language language);

struct source_outline {
  std::vector<std::string>
      functions;  ///< Defined outside classes, in order, with their namespaces.
  std::vector<std::string> macros;
  std::vector<std::string> includes;
};

source_outline outline_of(std::string_view source);

/// `code.entry`, else `transform`, else the first function. A `compile` error if there is none.
std::string entry_of(udf const& code);

/// For messages: each parameter as written, like `int const& n`, of each overload of the entry in
/// the source. Only words and the marks of types are kept.
std::vector<std::vector<std::string>> declared_parameters(udf const& code);

/// Whether a UDF may take it with its unit, or as a bare count: a decimal, a date or a time.
bool has_unit(data_type const& type);

/// Whether the text shows that every overload takes a plain number in that place, counted from 0.
bool declares_number(udf const& code, std::size_t place);
/// False only if the type of that parameter cannot be a deduced one.
bool may_deduce(udf const& code, std::size_t place);

}  // namespace jitform

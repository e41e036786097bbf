// How types and constants are written in a kernel.
#pragma once

#include <jitform/scalar.hpp>

#include <string>
#include <string_view>

namespace jitform {

/// The C++ type of a value in a kernel, whatever its layout. A decimal is its unscaled integer and
/// a time its count. A cell is one element. A type that is only tested for null is a `bool` that
/// nothing reads.
std::string_view value_type_name(data_type const& type);
int value_bytes(data_type const& type);
/// The C++ type in which a column of this fixed-width type is stored.
std::string_view stored_type_name(data_type const& type);

/// The class that reads a column's values, and that writes them; not for booleans, which are bits.
std::string reader_name(data_type const& type, bool by_row = false);
std::string writer_name(data_type const& type, std::size_t tag);

/// An expression for exactly these bits. Text becomes octal escapes, so it can never be a token.
std::string constant_text(scalar const& constant);

}  // namespace jitform

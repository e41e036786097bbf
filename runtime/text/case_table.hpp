// The layout of a case-mapping table, which is generated when the library is built. It is an array
// of u16: for each page of code points where its entries start, then the entries of distinct pages.
#pragma once

namespace jitform::rt::case_table {

/// No code point from here on has another case.
inline constexpr unsigned end = 0x20000;
/// An entry is what to XOR its code point with.
inline constexpr unsigned page_size = 64;

}  // namespace jitform::rt::case_table

// The layout of a case-mapping table, which is generated when the library is built. It is an array
// of u16: for each page of code points where its entries start, then the pairs, and then the
// entries of distinct pages.
#pragma once

namespace jitform::rt::case_table {

/// No code point from here on has another case.
inline constexpr unsigned end = 0x20000;
/// An entry is what to XOR its code point with.
inline constexpr unsigned page_size = 64;
/// Here each character of two bytes has the two of its other case, or 0 if that has not two. Its
/// place is the low five bits of its first byte, and above them the low six of its second.
inline constexpr unsigned pairs = end / page_size;
inline constexpr unsigned pair_count = 0x800;

}  // namespace jitform::rt::case_table

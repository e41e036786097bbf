// A list as a kernel holds it. The library makes and reads these too.
#pragma once

#include "abi.hpp"

namespace jitform::rt {

/// Items of one machine type, end to end: numbers, a byte for each boolean, `text`s, or `list`s.
/// They lie in an input, in prepared data or in scratch memory, and never change. As with `text`,
/// every one that a kernel holds can be read, even in a null or failed row.
struct list {
  char const* items = nullptr;
  i64 size = 0;
  /// Eight times the address of the first item's byte of a bitmap, plus the number of its bit. It
  /// is 0 if no item is null.
  u64 validity = 0;
};

}  // namespace jitform::rt

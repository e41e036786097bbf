// Reading and writing narrow floats. Each moves as its bits: a copy of a struct would lose the tag.
#pragma once

#include "columns.hpp"
#include "narrow_floats.hpp"

namespace jitform::rt {

template <narrow_float T>
class reader<T> {
 public:
  JITFORM_INLINE explicit reader(argument const& column) : bits_{column} {}
  JITFORM_INLINE T operator[](i64 row) const { return from_bits<T>(bits_[row]); }

 private:
  reader<typename T::format::bits> bits_;
};

template <narrow_float T, int Tag>
class writer<T, Tag> {
 public:
  JITFORM_INLINE explicit writer(argument const& column) : bits_{column} {}
  JITFORM_INLINE void put(i64 row, T value) const { bits_.put(row, value.bits); }

 private:
  writer<typename T::format::bits, Tag> bits_;
};

}  // namespace jitform::rt

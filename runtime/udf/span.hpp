// `span<T>` for UDFs. A text output with supplied offsets is a `span<char>` to fill.
#pragma once

#include "core.hpp"

namespace jitform::udf_library {

template <class T>
class span {
 public:
  using element_type = T;

  constexpr span() = default;
  constexpr span(T* data, rt::u64 size) : data_{data}, size_{size} {}
  template <rt::u64 Size>
  constexpr span(T (&items)[Size]) : data_{items}, size_{Size} {}
  constexpr operator span<T const>() const { return {data_, size_}; }

  constexpr T* data() const { return data_; }
  constexpr rt::u64 size() const { return size_; }
  constexpr rt::u64 size_bytes() const { return size_ * sizeof(T); }
  constexpr bool empty() const { return size_ == 0; }
  constexpr T* begin() const { return data_; }
  constexpr T* end() const { return data_ + size_; }
  constexpr T& operator[](rt::u64 index) const { return data_[index]; }
  constexpr T& front() const { return data_[0]; }
  constexpr T& back() const { return data_[size_ - 1]; }

  constexpr span first(rt::u64 count) const { return {data_, count}; }
  constexpr span last(rt::u64 count) const { return {end() - count, count}; }
  constexpr span subspan(rt::u64 start) const { return {data_ + start, size_ - start}; }
  constexpr span subspan(rt::u64 start, rt::u64 count) const { return {data_ + start, count}; }

 private:
  T* data_ = nullptr;
  rt::u64 size_ = 0;
};

}  // namespace jitform::udf_library

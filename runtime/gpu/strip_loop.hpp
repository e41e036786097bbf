// A GPU's loop over rows of a fixed width. A thread takes `Size` neighbouring rows at a time: it
// loads them from every column, computes them, and only then stores.
#pragma once

#include "loop.hpp"
#include "strip.hpp"

namespace jitform::rt {

// Each follower is told `load(first, count)` if the thread has rows, and always `store(first,
// count)`.

template <class T, int Size>
class strip_reader {
 public:
  JITFORM_INLINE explicit strip_reader(argument const& column)
      : cells_{static_cast<cell<T> const*>(column.values) + column.offset} {}
  JITFORM_INLINE void load(i64 first, int count) { rows_.load(cells_ + first, count); }
  JITFORM_INLINE T operator[](row at) const { return rows_[at.place]; }
  JITFORM_INLINE void store(i64 /*first*/, int /*count*/) const {}

 private:
  cell<T> const* cells_;
  strip<T, Size> rows_;
};

template <class T, int Size>
class strip_writer {
 public:
  JITFORM_INLINE explicit strip_writer(argument const& column)
      : cells_{static_cast<cell<T>*>(column.values) + column.offset} {}
  JITFORM_INLINE void load(i64 /*first*/, int /*count*/) {}
  JITFORM_INLINE void put(row at, T value) { rows_.put(at.place, value); }
  JITFORM_INLINE void store(i64 first, int count) {
    rows_.store(cells_ + first, count);
    rows_.clear();
  }

 private:
  cell<T>* cells_;
  strip<T, Size> rows_;
};

/// Without a bitmap, every bit is set.
template <int Size>
class strip_bit_reader {
 public:
  JITFORM_INLINE strip_bit_reader(void const* bits, i64 offset)
      : bytes_{static_cast<u8 const*>(bits)}, offset_{offset} {}

  JITFORM_INLINE void load(i64 first, int count) {
    shift_ = int((offset_ + first) & 7);
    count_ = count;
#pragma unroll
    for (int i = 0; i < most_bytes; ++i) {
      bool const is_read = bytes_ != nullptr && 8 * i < shift_ + count;
      loaded_[i] = is_read ? bytes_[((offset_ + first) >> 3) + i] : 0xFF;
    }
  }

  // The bytes are put together only here, so that nothing waits until all loads are under way.
  JITFORM_INLINE bool operator[](row at) const {
    u32 word = 0;
#pragma unroll
    for (int i = 0; i < most_bytes; ++i) word |= loaded_[i] << 8 * i;
    // The sign repeats the last row's bit.
    return (i32(word << (32 - shift_ - count_)) >> (32 - count_) >> at.place & 1) != 0;
  }
  JITFORM_INLINE void store(i64 /*first*/, int /*count*/) const {}

 private:
  static constexpr int most_bytes = (Size + 14) / 8;

  u8 const* bytes_;
  i64 offset_;
  u32 loaded_[most_bytes]{};
  int shift_ = 0;
  int count_ = Size;
};

/// Without a bitmap, the bits are dropped.
template <int Size>
class strip_bit_writer {
 public:
  JITFORM_INLINE explicit strip_bit_writer(void* bits) : bytes_{static_cast<u8*>(bits)} {}
  JITFORM_INLINE void load(i64 /*first*/, int /*count*/) {}
  JITFORM_INLINE void put(row at, bool value) { bits_ |= u32{value} << at.place; }

  /// Neighbouring lanes that share a byte leave it to the first of them.
  JITFORM_INLINE void store(i64 first, int count) {
    u32 bits = bits_ & ((1U << count) - 1);
    bits_ = 0;
    if (bytes_ == nullptr) return;
#pragma unroll
    for (int step = 1; step * Size < 8; step *= 2)
      bits |= native::word_of_lane(bits, lane() ^ step) << step * Size;
#pragma unroll
    for (int i = 0; i < Size; i += 8) {
      if (i < count && first % 8 == 0) bytes_[(first + i) >> 3] = u8(bits >> i);
    }
  }

 private:
  u8* bytes_;
  u32 bits_ = 0;
};

/// As `for_each_row`. A short strip computes its last row again in the places that are left, so no
/// row needs a branch, and no operation meets a value that is not in the data.
template <int Size, class Compute, class... Followers>
JITFORM_INLINE fault for_each_strip(thread_launch const& run, i64 begin, i64 end,
                                    Compute const& compute, Followers&... followers) {
  auto const input_row = [&](i64 index) JITFORM_LAMBDA {
    return run.selection != nullptr ? run.selection[index - begin] : index;
  };
  fault found{.row = run.stop, .code = 0};
#pragma unroll 1
  for (i64 start = begin + wave_start() * Size; start < end; start += run.threads * Size) {
    i64 const first = start + lane() * Size;
    i64 const left = first < end ? end - first : 0;
    int count = left < Size ? int(left) : Size;
    if (found.row != i64(no_fault >> fault_code_bits)) {
#pragma unroll 1
      while (count > 0 && input_row(first + count - 1) >= found.row) --count;
    }
    if (count > 0) {
      (followers.load(first, count), ...);
      u32 first_code = 0;
      int failed_place = 0;
#pragma unroll
      for (int place = 0; place < Size; ++place) {
        u32 code = 0;
        bool const fails = compute(row{first + (place < count ? place : count - 1), place}, code);
        if (fails && first_code == 0) {
          first_code = code;
          failed_place = place;
        }
      }
      if (first_code != 0) found = {input_row(first + failed_place), first_code};
    }
    (followers.store(first, count), ...);
  }
  return found;
}

}  // namespace jitform::rt

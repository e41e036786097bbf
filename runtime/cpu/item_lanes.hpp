// Up to `few_items` of a list in one vector. Most lists are that short, and the end of a loop over
// their items would be mispredicted in nearly every row.
#pragma once

#include "list.hpp"
#include "wide_bytes.hpp"

namespace jitform::rt {

#ifdef __AVX2__
template <class T>
inline constexpr bool fits_lanes = !__is_class(T) && (sizeof(T) == 4 || sizeof(T) == 8);
#else
template <class T>
inline constexpr bool fits_lanes = false;  // They would take too many vectors.
#endif
template <>
inline constexpr bool fits_lanes<bool> = true;

JITFORM_INLINE i64 ones_among(u32 mask) { return __builtin_popcountg(mask); }
JITFORM_INLINE i64 lowest_among(u32 mask) { return __builtin_ctzg(mask, 32); }

/// Its masks have a bit for each item, the first item's lowest, and never one that is not
/// `present`.
template <class T>
class item_lanes {
 public:
  JITFORM_INLINE item_lanes(list l, u32 present) : present_{present} {
    ask_ahead(l.items);
#ifdef __AVX512F__
    if constexpr (sizeof(T) > 1) {
      values_ = __builtin_masked_load(__builtin_bit_cast(lanes<bool>, u16(present)),
                                      reinterpret_cast<T const*>(l.items), lanes<T>{});
      return;
    }
#endif
    // Other masked loads are slow, or missing. What shares a page with an item can be read, though.
    constexpr u64 page = 4096;
    alignas(lanes<lane>) static constexpr char nothing[sizeof values_]{};
    char const* from = present != 0 ? l.items : nothing;
    asm("" : "+r"(from));  // Or the compiler reads it in two branches.
    if (reinterpret_cast<u64>(from) % page <= page - sizeof values_) [[likely]] {
      __builtin_memcpy(&values_, from, sizeof values_);
    } else {
      lane some[few_items]{};
      copy_present(some, from, present);
      __builtin_memcpy(&values_, some, sizeof values_);
    }
  }

  /// These three order floats as `equal` and `less` do.
  JITFORM_INLINE u32 equal_to(T x) const {
    return floating<T> && x != x ? nans() : mask_of(values_ == lane(x));
  }
  JITFORM_INLINE u32 less_than(T x) const { return present_ & ~(mask_of(values_ >= x) | nans()); }
  JITFORM_INLINE u32 nans() const { return floating<T> ? mask_of(values_ != values_) : 0; }

  /// Where it is the other's item plus `gap`.
  JITFORM_INLINE u32 beyond(item_lanes const& other, T gap) const {
    using bits = lanes<modular<T>>;
    return mask_of(__builtin_bit_cast(bits, values_) - __builtin_bit_cast(bits, other.values_) ==
                   modular<T>(gap));
  }

  /// Of the offsets of strings that lie within two wide chunks from `near`, which is at the offset
  /// `first`: those that would have `wanted`'s first and last bytes if they had its size. That is
  /// not 0, and as many bytes more can be read.
  JITFORM_INLINE u32 with_ends_of(text wanted, char const* near, T first) const {
    auto const places = __builtin_convertvector(
        __builtin_bit_cast(lanes<modular<T>>, values_) - modular<T>(first), lanes<u32>);
    char const head = wanted.data[0];
    char const tail = wanted.data[wanted.size - 1];
#ifdef __AVX512VBMI__
    using chars = char __attribute__((vector_size(wide_chunk::width)));
    lanes<u32> const both = places | (places + u32(wanted.size - 1)) << 8;
    chars const found = __builtin_ia32_vpermi2varqi512(
        __builtin_bit_cast(chars, wide_chunk{near}.all()), __builtin_bit_cast(chars, both),
        __builtin_bit_cast(chars, wide_chunk{near + wide_chunk::width}.all()));
    return mask_of((__builtin_bit_cast(lanes<u32>, found) & 0xFFFF) ==
                   (u32{u8(head)} | u32{u8(tail)} << 8));
#else
    auto const alike = [&](char const* at) JITFORM_LAMBDA {
      return wide_chunk{at}.equal_to(head) & wide_chunk{at + wanted.size - 1}.equal_to(tail);
    };
    u64 const low = alike(near);
    u64 const high = alike(near + wide_chunk::width);
    lanes<u32> const lower = (places & 32) != 0 ? lanes<u32>(u32(low >> 32)) : u32(low);
    lanes<u32> const upper = (places & 32) != 0 ? lanes<u32>(u32(high >> 32)) : u32(high);
    return mask_of((((places & 64) != 0 ? upper : lower) >> (places & 31) & 1) != 0);
#endif
  }

  /// Writes `few_items` of `from`, first those at these places, which count from 1.
  template <class Item>
  JITFORM_INLINE void take(list from, void* to) const {
    lanes<T> const places = filled(1);
#pragma clang loop unroll(full)
    for (int i = 0; i < few_items; ++i)
      static_cast<cell<Item>*>(to)[i].value = value_at<Item>(from, places[i] - 1);
  }

  /// Floats are added from the left.
  template <class Sum>
  JITFORM_INLINE Sum total() const {
    lanes<lane> const all = filled(0);
    if constexpr (floating<T>) {
      Sum sum = 0;
#pragma clang loop unroll(full)
      for (int i = 0; i < few_items; ++i) sum += all[i];
      return sum;
    } else if constexpr (is_same<T, bool>) {
      return __builtin_popcountg(equal_to(true));
    } else if constexpr (sizeof(T) == 4) {
      return __builtin_reduce_add(__builtin_convertvector(all, lanes<i64>));
    } else {
      return Sum(__builtin_reduce_add(all >> 32)) * (Sum{1} << 32) +
             __builtin_reduce_add(all & 0xFFFF'FFFF);
    }
  }

  /// Of two zeros it gives either, and with a NaN anything.
  JITFORM_INLINE T extreme(bool is_greatest) const {
    if constexpr (floating<T>) {
      return is_greatest
                 ? folded(-infinity<T>, [](auto a, auto b) JITFORM_LAMBDA { return a > b ? a : b; })
                 : folded(infinity<T>, [](auto a, auto b) JITFORM_LAMBDA { return a < b ? a : b; });
    } else {
      return T(is_greatest ? __builtin_reduce_max(filled(min_of<lane>))
                           : __builtin_reduce_min(filled(max_of<lane>)));
    }
  }

  /// Combines vectors in any order, with `neutral` for each item that is not present.
  template <class Combine>
  JITFORM_INLINE T folded(T neutral, Combine const& combine) const {
    lanes<T> const all = filled(neutral);
    auto const eight = combine(all.lo, all.hi);
    auto const four = combine(eight.lo, eight.hi);
    auto const two = combine(four.lo, four.hi);
    return combine(two.x, two.y);
  }

  /// Writes `few_items`.
  JITFORM_INLINE void store(char* to) const { __builtin_memcpy(to, &values_, sizeof values_); }

  /// The same, but first those that are present, end to end.
  JITFORM_INLINE void pack(void* start) const {
    auto* to = static_cast<char*>(start);
#ifdef __AVX512F__
    using part = either<sizeof(T) == 4, int __attribute__((vector_size(64))),
                        long long __attribute__((vector_size(64)))>;
    part parts[sizeof values_ / sizeof(part)];
    __builtin_memcpy(parts, &values_, sizeof parts);
    if constexpr (sizeof(T) == 4) {
      part const packed = __builtin_ia32_compresssi512_mask(parts[0], part{}, u16(present_));
      __builtin_memcpy(to, &packed, sizeof packed);
    } else {
      for (int i = 0; i < 2; ++i) {
        u8 const kept = u8(present_ >> 8 * i);
        part const packed = __builtin_ia32_compressdi512_mask(parts[i], part{}, kept);
        __builtin_memcpy(to, &packed, sizeof packed);
        to += sizeof(T) * __builtin_popcountg(kept);
      }
    }
#else
#pragma clang loop unroll(full)
    for (int i = 0; i < few_items; ++i) {
      reinterpret_cast<cell<T>*>(to)->value = values_[i];
      to += sizeof(T) * (present_ >> i & 1);
    }
#endif
  }

 private:
  template <class Lane>
  using lanes = Lane __attribute__((ext_vector_type(few_items)));
  using lane = either<is_same<T, bool>, u8, T>;

  using flag = either<sizeof(T) == 1, char, either<sizeof(T) == 4, int, long long>>;

  // With `filler` for each item that is not present.
  JITFORM_INLINE lanes<lane> filled(lane filler) const {
#ifndef __AVX512F__
    // Clang would take a mask of 16 booleans apart bit by bit, so it must not see one.
    if constexpr (sizeof(T) > 1) {
      using part = flag __attribute__((vector_size(32)));
      constexpr int each = sizeof(part) / sizeof(T);
      struct parts {
        part all[few_items / each];
      };
      auto made = __builtin_bit_cast(parts, values_);
#pragma clang loop unroll(full)
      for (int i = 0; i < few_items / each; ++i) {
        part bits{};
        for (int k = 0; k < each; ++k) bits[k] = 1 << (i * each + k);
        part keeps = (bits & flag(present_)) == bits;
        asm("" : "+x"(keeps));
        made.all[i] = (made.all[i] & keeps) | (__builtin_bit_cast(flag, filler) & ~keeps);
      }
      return __builtin_bit_cast(lanes<lane>, made);
    }
#endif
    auto const flags = __builtin_bit_cast(lanes<bool>, u16(present_));
    return __builtin_convertvector(flags, lanes<flag>) != 0 ? values_ : filler;
  }

  template <class Tests>
  JITFORM_INLINE u32 mask_of(Tests const& tests) const {
    return __builtin_bit_cast(u16, __builtin_convertvector(tests, lanes<bool>)) & present_;
  }
  JITFORM_OUTLINE static void copy_present(lane* to, char const* from, u32 present) {
    for (; present != 0; present &= present - 1)
      to[lowest_among(present)] = value_at<lane>({from}, lowest_among(present));
  }

  lanes<lane> values_;  // Anything where an item is not present.
  u32 present_;
};

}  // namespace jitform::rt

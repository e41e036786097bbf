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
inline constexpr bool fits_lanes = false;  // There is no masked load.
#endif
template <>
inline constexpr bool fits_lanes<bool> = true;

template <class T>
#ifdef __AVX512F__
inline constexpr bool can_pack_lanes = fits_lanes<T>;
#else
inline constexpr bool can_pack_lanes = false;
#endif

JITFORM_INLINE i64 ones_among(u32 mask) { return __builtin_popcountg(mask); }
JITFORM_INLINE i64 lowest_among(u32 mask) { return __builtin_ctzg(mask, 32); }

/// Its masks have a bit for each item, the first item's lowest, and never one that is not
/// `present`.
template <class T>
class item_lanes {
 public:
  JITFORM_INLINE item_lanes(list l, u32 present) : present_{present} {
    ask_ahead(l.items);
    if constexpr (is_same<T, bool>) {
      // Bytes have no masked load. Those that share a page with an item can be read, though.
      constexpr u64 page = 4096;
      if (reinterpret_cast<u64>(l.items) % page <= page - few_items && l.size > 0) [[likely]] {
        __builtin_memcpy(&values_, l.items, few_items);
      } else {
        values_ = copied(l);
      }
    } else {
      values_ =
          __builtin_masked_load(flags_of(present), reinterpret_cast<T const*>(l.items), lanes<T>{});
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

  /// Floats are added from the left.
  template <class Sum>
  JITFORM_INLINE Sum total() const {
    if constexpr (floating<T>) {
      Sum sum = 0;
#pragma clang loop unroll(full)
      for (int i = 0; i < few_items; ++i) sum += values_[i];
      return sum;
    } else if constexpr (is_same<T, bool>) {
      return __builtin_popcountg(equal_to(true));
    } else if constexpr (sizeof(T) == 4) {
      return __builtin_reduce_add(__builtin_convertvector(values_, lanes<i64>));
    } else {
      return Sum(__builtin_reduce_add(values_ >> 32)) * (Sum{1} << 32) +
             __builtin_reduce_add(values_ & 0xFFFF'FFFF);
    }
  }

  /// Among floats it takes -0 to be below 0, and puts a NaN at either end.
  JITFORM_INLINE T extreme(bool is_greatest) const {
    using key = either<floating<T>, either<sizeof(T) == 4, i32, i64>, lane>;
    auto const ordered = [](auto bits) JITFORM_LAMBDA {
      return floating<T> ? bits ^ (bits >> (8 * sizeof(T) - 1) & max_of<key>) : bits;
    };
    lanes<key> const keys = ordered(__builtin_bit_cast(lanes<key>, values_));
    auto const filled = [&](key filler) JITFORM_LAMBDA {
      return __builtin_convertvector(flags_of(present_), lanes<key>) != 0 ? keys : filler;
    };
    key const best = is_greatest ? __builtin_reduce_max(filled(key(~max_of<key>)))
                                 : __builtin_reduce_min(filled(max_of<key>));
    return __builtin_bit_cast(T, key(ordered(best)));
  }

#ifdef __AVX512F__
  /// Writes the items that are present end to end, and anything into the rest of `few_items`.
  JITFORM_INLINE void pack(char* to) const {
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
  }
#endif

 private:
  template <class Lane>
  using lanes = Lane __attribute__((ext_vector_type(few_items)));
  using lane = either<is_same<T, bool>, u8, T>;

  JITFORM_INLINE static lanes<bool> flags_of(u32 mask) {
    return __builtin_bit_cast(lanes<bool>, u16(mask));
  }
  template <class Tests>
  JITFORM_INLINE u32 mask_of(Tests const& tests) const {
    return __builtin_bit_cast(u16, __builtin_convertvector(tests, lanes<bool>)) & present_;
  }
  JITFORM_OUTLINE static lanes<u8> copied(list l) {
    lanes<u8> bytes{};
    for (i64 i = 0; i < l.size; ++i) bytes[i] = u8(l.items[i]);
    return bytes;
  }

  lanes<lane> values_;
  u32 present_;
};

}  // namespace jitform::rt

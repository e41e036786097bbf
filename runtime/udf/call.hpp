// Between a kernel and a UDF: arguments on the way in, outputs and the status on the way out.
#pragma once

#include "udf/aliases.hpp"
#include "udf/parameters.hpp"
#include "udf/string_builder.hpp"

namespace jitform::rt {

namespace lib = udf_library;

template <class T>
JITFORM_INLINE lib::optional<T> optional_if(bool valid, T value) {
  return valid ? lib::optional<T>{value} : lib::optional<T>{};
}

/// The place that the caller's offsets give a row.
JITFORM_INLINE lib::span<char> room_of(text place) {
  return {const_cast<char*>(place.data), u64(place.size)};
}

template <class T>
concept decimal_value = requires(T x) { x.scale(); };
template <class T>
concept time_value = requires(T x) { x.time_since_epoch(); };
template <class T>
concept duration_value = requires(T x) { x.count(); };

/// A column's number as the `T` that a UDF takes. `scale` is Arrow's.
template <class T, class Held>
JITFORM_INLINE T from_count(Held count, int scale) {
  if constexpr (decimal_value<T>) {
    using rep = T::rep;
    return T{lib::numeric::scaled_integer<rep>{rep(count), lib::numeric::scale_type(-scale)}};
  } else if constexpr (time_value<T>) {
    return T{typename T::duration{count}};
  } else {
    return T(count);
  }
}

template <class Call>
JITFORM_INLINE lib::errc returned_by(Call const& call) {
  using returned = decltype(call());
  if constexpr (is_same<returned, void>) {
    call();
    return lib::errc::SUCCESS;
  } else if constexpr (is_same<returned, int>) {
    u32 const status = call();
    return status <= 1 ? lib::errc(status) : lib::errc::DIVISION_BY_ZERO;
  } else {
    static_assert(is_same<returned, lib::errc>, "a UDF returns void or cudf::errc, or an int");
    return call();
  }
}

/// A failure that a decimal has noted comes first. Where none can, all this compiles to nothing.
template <class Call>
JITFORM_INLINE lib::errc status_of(Call const& call) {
  lib::errc& noted = native::udf_failure();
  lib::errc const outer = noted;
  noted = lib::errc::SUCCESS;
  lib::errc const returned = returned_by(call);
  lib::errc const status = noted != lib::errc::SUCCESS ? noted : returned;
  noted = outer;
  return status;
}

/// An output as a `T`. `Digits` and `Scale` are a decimal's, or 0.
template <class T, int Digits, int Scale, class Output>
JITFORM_INLINE result<T> from_udf(lib::errc status, Output const& output) {
  result<T> made{.overflow = status == lib::errc::ARITHMETIC_OVERFLOW};
  made.invalid = status != lib::errc::SUCCESS && !made.overflow;
  if constexpr (is_same<Output, lib::string_view>) {
    made.value = output.operator text();  // NVRTC takes `text(output)` for a list of its fields.
  } else if constexpr (time_value<Output>) {
    made.value = output.time_since_epoch().count();
  } else if constexpr (duration_value<Output>) {
    made.value = output.count();
  } else if constexpr (decimal_value<Output>) {
    // Half is rounded away from zero, as in a cast.
    using lib::numeric::scale_type;
    Output const kept = output.rescaled(scale_type(-Scale));
    if (status == lib::errc::SUCCESS) status = kept.status();
    if (status != lib::errc::SUCCESS) return from_udf<T, Digits, Scale>(status, T{});
    auto count = kept.value();
    if (output.scale() < -Scale) count += output.rescaled(scale_type(-Scale - 1)).value() % 10 / 5;
    return from_udf<T, Digits, Scale>(status, count);
  } else if constexpr (!is_same<Output, lib::span<char>>) {
    made.value = T(output);
    if constexpr (Digits != 0)
      made.overflow |= !made.invalid & (magnitude(output) >= ten_to<u128, Digits>);
  }
  return made;
}

template <class T, int Digits, int Scale, class Output>
JITFORM_INLINE result<T> from_udf(lib::errc status, lib::optional<Output> const& output) {
  result<T> made = from_udf<T, Digits, Scale>(status, output.value_or(Output{}));
  made.valid = output.has_value();
  return made;
}

template <bool GivesNulls>
JITFORM_INLINE result<text> from_builder(lib::errc status, string_builder& output) {
  maybe<text> const built = output.finish();
  result<text> made =
      from_udf<text, 0, 0>(status, lib::string_view{built.valid ? built.value : text{}});
  if constexpr (GivesNulls) {
    made.valid = built.valid;
  } else {
    made.invalid |= !built.valid && !made.overflow;
  }
  return made;
}

}  // namespace jitform::rt

// A number is stored as a string, since tools that rewrite JSON pass its numbers through a double.
#include "serde/stored_forms.hpp"
#include "types/fail.hpp"
#include "types/type_traits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

namespace jitform::serde {
namespace {

constexpr std::string_view bits_prefix = "0x";

[[noreturn]] void refuse(std::string_view text, data_type const& type) {
  fail(error_code::format, "{} is not a value of {}", shown(text), to_string(type));
}

scalar from_bytes(std::string_view bytes, data_type const& type) {
  return scalar::from_bytes(std::as_bytes(std::span{bytes}), type);
}

// The shortest digits that read back the same. Digits cannot tell one NaN from another.
std::string float_text(scalar const& value) {
  if (is_float(value.type()) && !std::isnan(value.real())) {
    return value.type() == float32 ? fmt::format("{}", static_cast<float>(value.real()))
                                   : fmt::format("{}", value.real());
  }
  return fmt::format("{}{:0{}x}", bits_prefix, std::bit_cast<uint128>(value.bits()),
                     bit_width(value.type()) / 4);
}

template <class Real>
scalar read_digits(std::string_view text, data_type const& type) {
  Real real{};
  auto const [end, problem] = std::from_chars(text.data(), text.data() + text.size(), real);
  if (problem != std::errc{} || end != text.data() + text.size()) refuse(text, type);
  return scalar{real};
}

scalar read_float(std::string_view text, data_type const& type) {
  if (text.starts_with(bits_prefix)) {
    std::string bytes = from_hex(text.substr(bits_prefix.size()));
    std::ranges::reverse(bytes);
    return from_bytes(bytes, type);
  }
  if (!is_float(type)) refuse(text, type);
  return type == float32 ? read_digits<float>(text, type) : read_digits<double>(text, type);
}

std::string count_text(scalar const& value) {
  auto const scale = static_cast<std::size_t>(value.type().scale());
  std::string text = fmt::format("{:0{}}", value.count(), scale + (value.count() < 0 ? 2 : 1));
  return scale == 0 ? text : text.insert(text.size() - scale, ".");
}

// A decimal has exactly as many digits after its point as its scale.
scalar read_count(std::string_view text, data_type const& type) {
  bool const is_negative = text.starts_with('-');
  std::string digits{text.substr(is_negative ? 1 : 0)};
  if (auto const scale = static_cast<std::size_t>(type.scale()); scale > 0) {
    if (digits.size() <= scale || digits[digits.size() - scale - 1] != '.') refuse(text, type);
    digits.erase(digits.size() - scale - 1, 1);
  }
  if (digits.empty()) refuse(text, type);
  int128 count = 0;
  for (char const digit : digits) {
    if (digit < '0' || digit > '9' || count >= power_of_ten(max_decimal_digits - 1)) {
      refuse(text, type);
    }
    count = 10 * count + (digit - '0');
  }
  return {is_negative ? -count : count, type};
}

}  // namespace

json write_value(scalar const& value) {
  data_type const& type = value.type();
  if (value.is_null()) return {};
  if (is_boolean(type)) return value.count() != 0;
  if (is_binary(type) || is_tensor(type)) return to_hex(value.text());
  if (is_interval(type) || is_uuid(type))
    return to_hex({reinterpret_cast<char const*>(value.bits().data()), value.bits().size()});
  if (is_float(type) || is_narrow_float(type)) return float_text(value);
  return is_text(type) ? write_text(value.text()) : count_text(value);
}

scalar read_value(json const& stored, data_type const& type) {
  if (!is_flat(type) && !is_tensor(type)) {
    fail(error_code::format, "a scalar cannot be {:.200}", to_string(type));
  }
  if (stored.find<std::monostate>() != nullptr) return scalar{type};
  if (is_boolean(type)) return scalar{stored.as<bool>()};
  if (is_text(type)) return scalar{read_text(stored), type};
  auto const& text = stored.as<std::string>();
  if (is_binary(type)) return scalar{from_hex(text), type};
  if (is_tensor(type) || is_interval(type) || is_uuid(type))
    return from_bytes(from_hex(text), type);
  if (is_float(type) || is_narrow_float(type)) return read_float(text, type);
  return read_count(text, type);
}

}  // namespace jitform::serde

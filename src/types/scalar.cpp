#include <jitform/scalar.hpp>

#include "narrow_floats.hpp"
#include "types/fail.hpp"
#include "types/type_traits.hpp"
#include "wide_values.hpp"

#include <fmt/format.h>

#include <bit>
#include <chrono>
#include <cmath>
#include <vector>

namespace jitform {
namespace {

static_assert(std::endian::native == std::endian::little, "a value is kept in the low bytes");

std::string decimal_text(int128 count, int scale) {
  auto const width = static_cast<std::size_t>(scale);
  uint128 const magnitude = count < 0 ? -static_cast<uint128>(count) : static_cast<uint128>(count);
  std::string digits = fmt::format("{:0{}}", magnitude, width + 1);
  if (scale > 0) digits.insert(digits.size() - width, ".");
  return count < 0 ? "-" + digits : digits;
}

std::string float_text(scalar const& value) {
  double const real = value.real();
  if (!std::isfinite(real)) return fmt::format("'{}'::DOUBLE", std::isnan(real) ? NAN : real);
  std::string const text = value.type() == float64 ? fmt::format("{}", real)
                                                   : fmt::format("{}", static_cast<float>(real));
  return text.find('e') == std::string::npos ? text + "e0" : text;
}

std::string quoted(std::string_view text, bool is_binary_data) {
  std::string result = "'";
  for (char const c : text) {
    auto const byte = static_cast<unsigned char>(c);
    if (byte < ' ' || byte == 0x7F || (is_binary_data && byte > 0x7F)) {
      result += fmt::format("\\x{:02X}", byte);
    } else {
      result.append(c == '\'' ? 2 : 1, c);
    }
  }
  return result + "'";
}

std::string clock_text(int128 ticks, time_unit unit) {
  int128 const second = ticks_per_second(unit);
  std::string text = fmt::format("{:02}:{:02}:{:02}", ticks / second / 3600,
                                 ticks / second / 60 % 60, ticks / second % 60);
  if (ticks % second == 0) return text;
  return text + decimal_text(ticks % second, 3 * static_cast<int>(unit)).substr(1);
}

std::string temporal_text(data_type const& type, int128 count) {
  auto const raw = [&] { return fmt::format("{}({})", to_string(type), count); };
  if (is_duration(type) || (is_time_of_day(type) && count < 0)) return raw();
  if (is_time_of_day(type)) return fmt::format("TIME '{}'", clock_text(count, type.unit()));

  int128 day = int128{86'400} * ticks_per_second(type.unit());
  if (is_date(type)) day = type == date32 ? 1 : 86'400'000;
  int128 const within_day = (count % day + day) % day;
  int128 const days = (count - within_day) / day;
  if (days < -719'162 || days > 2'932'896) return raw();  // Outside the years 1 to 9999.
  std::chrono::year_month_day const date{
      std::chrono::sys_days{std::chrono::days{static_cast<int>(days)}}};
  std::string const text =
      fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                  static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  if (is_date(type)) return fmt::format("DATE '{}'", text);
  return fmt::format(
      fmt::runtime(type.zone().empty() ? "TIMESTAMP '{} {}'" : "TIMESTAMPTZ '{} {}Z'"), text,
      clock_text(within_day, type.unit()));
}

std::string interval_text(rt::interval length) {
  std::vector<std::string> parts;
  if (length.months != 0) parts.push_back(fmt::format("{} months", length.months));
  if (length.days != 0) parts.push_back(fmt::format("{} days", length.days));
  if (int128 const nanos = length.nanos; nanos != 0 || parts.empty())
    parts.push_back((nanos < 0 ? "-" : "") +
                    clock_text(nanos < 0 ? -nanos : nanos, time_unit::nanosecond));
  return fmt::format("INTERVAL '{}'", fmt::join(parts, " "));
}

std::string uuid_text(rt::uuid id) {
  return fmt::format("UUID '{:08x}-{:04x}-{:04x}-{:04x}-{:012x}'", id.high() >> 32,
                     id.high() >> 16 & 0xFFFF, id.high() & 0xFFFF, id.low() >> 48,
                     id.low() << 16 >> 16);
}

}  // namespace

scalar::scalar(std::string_view text, data_type type)
    : type_{std::move(type)}, valid_{true}, text_{std::make_shared<std::string>(text)} {
  if (!is_bytes(type_)) fail(error_code::type, "text cannot be a scalar of {}", to_string(type_));
}

scalar::scalar(int128 count, data_type type) : type_{std::move(type)}, valid_{true} {
  if (!range_of(type_).holds(count)) {
    fail(error_code::overflow, "{} does not fit {}", decimal_text(count, type_.scale()),
         to_string(type_));
  }
  std::memcpy(bits_.data(), &count, static_cast<std::size_t>(bit_width(type_) + 7) / 8);
}

scalar scalar::from_bytes(std::span<std::byte const> bytes, data_type type) {
  if (is_bytes(type) || (!is_flat(type) && !is_tensor(type)) ||
      bit_width(type.element_type()) < 8 || std::ssize(bytes) != row_bits(type) / 8) {
    fail(error_code::type, "{} bytes cannot be a scalar of {}", bytes.size(), to_string(type));
  }
  scalar made{std::move(type)};
  made.valid_ = true;
  if (is_tensor(made.type_)) {
    made.text_ =
        std::make_shared<std::string>(reinterpret_cast<char const*>(bytes.data()), bytes.size());
  } else {
    std::memcpy(made.bits_.data(), bytes.data(), bytes.size());
  }
  return made;
}

int128 scalar::count() const {
  // Kernels compare and look up these two by such a number.
  if (is_interval(type_)) return static_cast<int128>(std::bit_cast<rt::interval>(bits_));
  if (is_uuid(type_)) return static_cast<int128>(std::bit_cast<rt::uuid>(bits_));
  auto const bits = std::bit_cast<uint128>(bits_);
  if (range_of(type_).min == 0) return static_cast<int128>(bits);
  int const unused = 128 - bit_width(type_);
  return static_cast<int128>(bits << unused) >> unused;
}

double scalar::real() const {
  auto const bits = static_cast<std::uint64_t>(std::bit_cast<uint128>(bits_));
  auto const low = static_cast<std::uint32_t>(bits);
  switch (type_.id()) {
    case type_id::float64: return std::bit_cast<double>(bits);
    case type_id::float32: return std::bit_cast<float>(low);
    case type_id::float16: return static_cast<double>(rt::from_bits<rt::f16>(low));
    case type_id::bfloat16: return static_cast<double>(rt::from_bits<rt::bf16>(low));
    case type_id::float8_e4m3fn: return static_cast<double>(rt::from_bits<rt::e4m3>(low));
    case type_id::float8_e5m2: return static_cast<double>(rt::from_bits<rt::e5m2>(low));
    case type_id::float8_e8m0fnu: return static_cast<double>(rt::from_bits<rt::e8m0>(low));
    default: fail(error_code::type, "{} is not a float", to_string(type_));
  }
}

std::string to_string(scalar const& value) {
  data_type const& type = value.type();
  if (value.is_null()) return "NULL";
  if (is_tensor(type)) return "<" + to_string(type) + ">";
  if (is_boolean(type)) return value.count() != 0 ? "true" : "false";
  if (is_float(type) || is_narrow_float(type)) return float_text(value);
  if (is_bytes(type)) return quoted(value.text(), is_binary(type));
  if (is_interval(type)) return interval_text(std::bit_cast<rt::interval>(value.bits()));
  if (is_uuid(type)) return uuid_text(std::bit_cast<rt::uuid>(value.bits()));
  if (is_temporal(type)) return temporal_text(type, value.count());
  return decimal_text(value.count(), type.scale());
}

}  // namespace jitform

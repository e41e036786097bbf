#include "host/json_scalars.hpp"

#include "stopping.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

namespace jitform::host {
namespace {

std::size_t skip_digits(std::string_view& s) {
  std::size_t count = 0;
  while (count < s.size() && s[count] >= '0' && s[count] <= '9') ++count;
  s.remove_prefix(count);
  return count;
}

bool skip_either(std::string_view& s, char a, char b) {
  if (!s.starts_with(a) && !s.starts_with(b)) return false;
  s.remove_prefix(1);
  return true;
}

template <class Integer>
bool fits(std::string_view token) {
  constexpr std::size_t always_fitting = 18;
  Integer value = 0;
  return token.size() <= always_fitting ||
         std::from_chars(token.data(), token.data() + token.size(), value).ec == std::errc{};
}

// As JavaScript lays it out, but a whole number keeps ".0", and an exponent has no plus.
void write_float(growing_text& out, double x) {
  std::array<char, 40> buffer{};
  auto const printed = [&](auto value, auto... format) {
    char* const first = buffer.data();
    return std::string_view{first,
                            std::to_chars(first, first + buffer.size(), value, format...).ptr};
  };
  if (std::signbit(x)) out.append("-");
  std::string_view const scientific = printed(std::abs(x), std::chars_format::scientific);
  std::size_t const mark = scientific.find('e');
  int exponent = 0;
  std::from_chars(scientific.data() + mark + 2, scientific.data() + scientific.size(), exponent);
  if (scientific[mark + 1] == '-') exponent = -exponent;
  if (exponent < -6 || exponent > 20) {
    out.append(scientific.substr(0, mark + 1));
    out.append(printed(exponent));
    return;
  }
  if (mark > 1) buffer[1] = buffer[0];  // Over the point, so that the digits are together.
  std::string_view const digits = scientific.substr(mark > 1, mark - (mark > 1));
  constexpr std::string_view zeros = "00000000000000000000";
  auto const whole = static_cast<std::size_t>(std::max(exponent + 1, 0));
  out.append(whole == 0 ? "0" : digits.substr(0, whole));
  out.append(zeros.substr(0, whole - std::min(whole, digits.size())));
  out.append(".");
  out.append(zeros.substr(0, static_cast<std::size_t>(std::max(-exponent - 1, 0))));
  out.append(whole < digits.size() ? digits.substr(whole) : "0");
}

std::string_view without_minus_zero(std::string_view token) { return token == "-0" ? "0" : token; }

}  // namespace

json_number classify_json_number(std::string_view token) noexcept {
  std::string_view rest = token;
  bool const is_negative = skip_either(rest, '-', '-');
  bool const starts_with_zero = rest.starts_with('0');
  std::size_t const whole = skip_digits(rest);
  if (whole == 0 || (whole > 1 && starts_with_zero)) return json_number::malformed;
  if (rest.empty()) {
    if (is_negative) return fits<std::int64_t>(token) ? json_number::negative : json_number::other;
    return fits<std::uint64_t>(token) ? json_number::natural : json_number::other;
  }
  if (skip_either(rest, '.', '.') && skip_digits(rest) == 0) return json_number::malformed;
  if (skip_either(rest, 'e', 'E')) {
    skip_either(rest, '+', '-');
    if (skip_digits(rest) == 0) return json_number::malformed;
  }
  return rest.empty() ? json_number::other : json_number::malformed;
}

double json_number_value(std::string_view token) noexcept {
  double value = 0;
  fast_float::from_chars(token.data(), token.data() + token.size(), value);
  return value;
}

std::optional<double> finite_json_float(std::string_view token) noexcept {
  if (std::ranges::none_of(token, [](char c) { return c == '.' || c == 'e' || c == 'E'; }))
    return std::nullopt;
  double const value = json_number_value(token);
  return std::isfinite(value) ? std::optional{value} : std::nullopt;
}

bool is_same_json_number(std::string_view a, std::string_view b) noexcept {
  std::optional const y = finite_json_float(b);
  std::optional const x = y ? finite_json_float(a) : std::nullopt;
  if (x && y) return *x == *y && std::signbit(*x) == std::signbit(*y);
  return without_minus_zero(a) == without_minus_zero(b);
}

void write_json_float(growing_text& out, double x) {
  if (std::isfinite(x)) {
    write_float(out, x);
  } else if (std::isnan(x)) {
    out.append("NaN");
  } else {
    out.append(x < 0 ? "-Infinity" : "Infinity");
  }
}

void write_json_number(growing_text& out, std::string_view token) {
  if (std::optional const value = finite_json_float(token)) {
    write_float(out, *value);
  } else {
    out.append(without_minus_zero(token));
  }
}

void write_json_string(growing_text& out, std::string_view text) {
  constexpr std::string_view named = "\"\\\b\f\n\r\t";
  constexpr std::string_view names = "\"\\bfnrt";
  constexpr std::string_view digits = "0123456789ABCDEF";
  out.append("\"");
  std::size_t written = 0;
  rt::step_poll poll;
  for (std::size_t at = 0; at < text.size() && poll.goes_on(static_cast<rt::i64>(at)); ++at) {
    auto const byte = static_cast<unsigned char>(text[at]);
    if (byte >= ' ' && byte != '"' && byte != '\\') continue;
    out.append(text.substr(written, at - written));
    written = at + 1;
    std::size_t const place = named.find(text[at]);
    bool const is_named = place != std::string_view::npos;
    std::array const escape{'\\', is_named ? names[place] : 'u', '0',
                            '0',  digits[byte / 16 % 16],        digits[byte % 16]};
    out.append({escape.data(), is_named ? 2 : escape.size()});
  }
  out.append(text.substr(written));
  out.append("\"");
}

}  // namespace jitform::host

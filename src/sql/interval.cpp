#include "sql/interval.hpp"

#include "sql/keywords.hpp"
#include "sql/literals.hpp"

#include <array>

namespace jitform::parser {
namespace {

struct interval_unit {
  std::string_view singular;
  std::string_view plural;
  bool keeps_fraction = false;  // DuckDB truncates the counts of the others.
};

constexpr auto units = std::to_array<interval_unit>({{"millennium", "millennia"},
                                                     {"century", "centuries"},
                                                     {"decade", "decades"},
                                                     {"year", "years"},
                                                     {"quarter", "quarters"},
                                                     {"month", "months"},
                                                     {"week", "weeks"},
                                                     {"day", "days"},
                                                     {"hour", "hours"},
                                                     {"minute", "minutes"},
                                                     {"second", "seconds", true},
                                                     {"millisecond", "milliseconds", true},
                                                     {"microsecond", "microseconds"}});

interval_unit const* unit_of(token const& word) {
  for (interval_unit const& unit : units) {
    if (word.is(unit.singular) || word.is(unit.plural)) return &unit;
  }
  return nullptr;
}

bool is_literal(token const& value) {
  return value.kind == token_kind::number || value.kind == token_kind::string;
}

interval_unit const& read_unit(token_stream& tokens) {
  interval_unit const* const unit = unit_of(tokens.peek());
  if (unit == nullptr) tokens.unexpected("a unit, such as DAY");
  tokens.take();
  if (tokens.at({"to"})) {
    tokens.fail(tokens.peek(), error_code::unsupported,
                "ranges of interval units are not supported");
  }
  return *unit;
}

// The count as it was written, with its sign.
std::string read_count(token_stream& tokens) {
  token const& first = tokens.peek();
  if (first.is("-") || first.is("+")) tokens.unexpected("a count, in parentheses if it has a sign");
  if (!first.is("(") && !is_literal(first))
    tokens.unexpected("a count, in parentheses if it is no literal");
  bool const in_parentheses = tokens.accept("(");
  std::string count;
  if (tokens.at({"-"}) || tokens.at({"+"})) count = tokens.take().text;
  token const& value = tokens.take();
  if (in_parentheses) tokens.expect(")");
  count += tokens.located(value, [&] { return unquoted(value); });
  if (value.kind == token_kind::number) std::erase(count, '_');
  return count;
}

// Digits with an optional minus sign and fraction, or nothing if `count` is no plain number.
std::string plain_count(std::string_view count, interval_unit const& unit) {
  while (count.starts_with(' ')) count.remove_prefix(1);
  while (count.ends_with(' ')) count.remove_suffix(1);
  bool const negative = count.starts_with('-');
  if (negative || count.starts_with('+')) count.remove_prefix(1);
  std::string_view const whole = count.substr(0, count.find('.'));
  std::string_view const fraction = count.substr(std::min(whole.size() + 1, count.size()));
  if ((whole.empty() && fraction.empty()) || !std::ranges::all_of(whole, is_digit) ||
      !std::ranges::all_of(fraction, is_digit)) {
    return "";
  }
  std::string const text = fmt::format("{}{}", negative ? "-" : "", whole.empty() ? "0" : whole);
  return unit.keeps_fraction && !fraction.empty() ? fmt::format("{}.{}", text, fraction) : text;
}

}  // namespace

bool at_interval(token_stream const& tokens) {
  if (!tokens.at({"interval"})) return false;
  token const& next = tokens.peek(1);
  if (next.kind == token_kind::number || next.kind == token_kind::string || next.is("(")) {
    return true;
  }
  // `INTERVAL -3 DAY` and `INTERVAL n DAY` are mistakes that deserve their own messages.
  if (next.is("-") || next.is("+")) return unit_of(tokens.peek(3)) != nullptr;
  bool const is_operand = next.kind == token_kind::scalar_name ||
                          (next.is_name() && !is_reserved(next) && !next.is("between"));
  return is_operand && unit_of(tokens.peek(2)) != nullptr;
}

bool at_computed_interval(token_stream const& tokens) {
  if (!tokens.at({"interval", "("})) return false;
  std::size_t const count = tokens.peek(2).is("-") || tokens.peek(2).is("+") ? 3 : 2;
  return !is_literal(tokens.peek(count)) || !tokens.peek(count + 1).is(")");
}

std::string_view read_interval_unit(token_stream& tokens) { return read_unit(tokens).singular; }

std::string read_interval(token_stream& tokens) {
  tokens.expect("interval");
  token const& first = tokens.peek();
  std::string written = read_count(tokens);
  if (first.kind == token_kind::string && unit_of(tokens.peek()) == nullptr) return written;
  interval_unit const& unit = read_unit(tokens);
  std::string const count = plain_count(written, unit);
  if (count.empty()) {
    tokens.fail(first, error_code::syntax, "expected a count of {} in digits, found {}",
                unit.plural, shown(written));
  }
  return fmt::format("{} {}", count, unit.singular);
}

}  // namespace jitform::parser

#include "graph/ops/interval.hpp"

#include "graph/ops/time_rules.hpp"
#include "ops/time_parse.hpp"

namespace jitform::ops {
namespace {

constexpr int128 million = 1'000'000;

std::optional<interval> length_of(times::part unit) {
  switch (unit) {
    case times::millennium: return interval{.months = 12'000};
    case times::century: return interval{.months = 1200};
    case times::decade: return interval{.months = 120};
    case times::year: return interval{.months = 12};
    case times::quarter: return interval{.months = 3};
    case times::month: return interval{.months = 1};
    case times::week: return interval{.days = 7};
    case times::day: return interval{.days = 1};
    case times::hour: return interval{.micros = 3600 * million};
    case times::minute: return interval{.micros = 60 * million};
    case times::second: return interval{.micros = million};
    case times::millisecond: return interval{.micros = 1000};
    case times::microsecond: return interval{.micros = 1};
    default: return std::nullopt;
  }
}

std::string read_word(times::time_reader& in) {
  std::string word;
  for (char c = in.peek(); (c | ' ') >= 'a' && (c | ' ') <= 'z'; c = in.peek()) {
    word += c;
    in.accept(c);
  }
  return word;
}

// A count and its unit, or a clock. Part of a day is hours; part of a month has no length.
interval read_term(times::time_reader& in) {
  int const sign = in.accept('-') ? -1 : 1;
  int128 const whole = in.number(18);
  if (in.peek() == ':') {
    return interval{.micros = whole * 3600 * million + times::read_after_hours(in) / 1000} * sign;
  }
  int128 const fraction = in.accept('.') ? in.fraction(rt::max_of<rt::i64>) / 1000 : 0;
  in.skip_blanks();
  auto const unit = find_part(read_word(in));
  auto const length = unit ? length_of(*unit) : std::nullopt;
  interval const scaled = length.value_or(interval{}) * (whole * million + fraction);
  in.require(length && scaled.months % million == 0 &&
             (unit != times::microsecond || fraction == 0));
  int128 const micros = (scaled.days % million * micros_per_day + scaled.micros) / million;
  return interval{scaled.months / million, scaled.days / million, micros} * sign;
}

}  // namespace

bool interval::fits() const {
  return range_of(int32).holds(months) && range_of(int32).holds(days) &&
         range_of(int64).holds(micros) && range_of(int64).holds(days * micros_per_day + micros);
}

std::optional<interval> parse_interval(std::string_view text) {
  times::time_reader in{{text.data(), std::ssize(text)}};
  in.skip_blanks();
  in.accept('@');
  in.skip_blanks();
  interval sum;
  do {
    sum = sum + read_term(in);
    in.skip_blanks();
  } while (in.at_digit() || in.peek() == '-');
  if (in.accept("ago", 3)) sum = sum * -1;
  return in.finish() ? std::optional{sum} : std::nullopt;
}

interval interval_from(std::string_view text) {
  if (auto const length = parse_interval(text)) return *length;
  fail(error_code::invalid_value,
       "{} is not an interval. Write counts and units, like '1 year 2 days' or '1.5 hours', with "
       "whole months and whole microseconds",
       to_string(scalar{text.substr(0, 64)}));
}

expr interval_value(interval const& length) {
  if (!length.fits()) fail(error_code::overflow, "the interval is too long");
  scalar const rest{length.days * micros_per_day + length.micros, duration(time_unit::microsecond)};
  expr fixed = jitform::bind(
      "constant", {}, {{"value", rest}, {"days", static_cast<std::int64_t>(length.days)}})[0];
  if (length.months == 0) return fixed;
  return jitform::bind("with_months", {fixed},
                       {{"months", static_cast<std::int64_t>(length.months)}})[0];
}

std::optional<interval> interval_of(expr const& value) {
  if (value.primitive() == "with_months") {
    auto const rest = interval_of(value.operands().front());
    interval const months{.months = get_attribute<std::int64_t>(value.attributes(), "months")};
    return rest ? std::optional{*rest + months} : rest;
  }
  scalar const* const constant = constant_of(value);
  auto const* const days = find_attribute<std::int64_t>(value.attributes(), "days");
  if (constant == nullptr || days == nullptr || constant->is_null() ||
      constant->type() != duration(time_unit::microsecond)) {
    return std::nullopt;
  }
  interval const length{.days = *days,
                        .micros = constant->count() - int128{*days} * micros_per_day};
  return length.fits() ? std::optional{length} : std::nullopt;
}

}  // namespace jitform::ops

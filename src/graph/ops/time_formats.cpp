// strftime and strptime. A format is checked and turned into steps when the program is built. The
// steps are data for the interpreter, and specifics for a compiled kernel.
#include "graph/nested.hpp"
#include "graph/ops/constant_texts.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/time_rules.hpp"
#include "time/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

namespace jitform::ops {
namespace {

using times::format_step;

struct dialect {
  std::string_view function;
  std::string_view letters;
  bool reads;
};

constexpr dialect writing{"strftime", "aAbBcdfgGhHIjmMnpSTuUVwWxXyYzZ%", false};
constexpr dialect reading{"strptime", "aAbBcdfgGhHIjmMnpSTuUVwWxXyYzZ%", true};

std::string_view abbreviated(char letter) {
  switch (letter) {
    case 'c': return "%Y-%m-%d %H:%M:%S";
    case 'x': return "%Y-%m-%d";
    case 'X':
    case 'T': return "%H:%M:%S";
    case 'h': return "%b";
    default: return {};
  }
}

// In reading, a run of blanks stands for any run of blanks.
void append_plain(std::vector<format_step>& steps, char c, dialect const& rules) {
  if (rules.reads && times::time_reader::is_blank(c)) {
    if (!steps.empty() && steps.back().code == '%' && steps.back().argument == ' ') return;
    c = ' ';
  }
  steps.push_back({'%', c});
}

void append_steps(std::vector<format_step>& steps, std::string_view format, dialect const& rules,
                  std::string_view zone) {
  for (std::size_t i = 0; i < format.size(); ++i) {
    if (format[i] != '%') {
      append_plain(steps, format[i], rules);
      continue;
    }
    bool const is_bare = format.substr(i).starts_with("%-");
    std::string_view const written = format.substr(i, is_bare ? 3 : 2);
    i += is_bare ? 2 : 1;
    char const letter = written.back();
    if (i >= format.size() ||
        (is_bare ? "dmyHIMSj" : rules.letters).find(letter) == std::string_view::npos) {
      fail(error_code::unsupported,
           "`{}` has no specifier {}. It takes % before one of {}, and %- before one of dmyHIMSj",
           rules.function, to_string(scalar{written}), rules.letters);
    }
    if (letter == 'Z' && !rules.reads) {
      for (char const c : zone) append_plain(steps, c, rules);
    } else if (letter == '%') {
      append_plain(steps, '%', rules);
    } else if (abbreviated(letter).empty()) {
      steps.push_back({letter, is_bare ? '-' : '0'});
    } else {
      append_steps(steps, abbreviated(letter), rules, zone);
    }
  }
}

std::vector<format_step> steps_of(attribute_map const& attributes, dialect const& rules) {
  auto const* const zone = find_attribute<std::string>(attributes, "zone");
  constexpr std::size_t longest_zone = 64;  // Each %Z repeats it.
  if (zone != nullptr && zone->size() > longest_zone) {
    fail(error_code::type, "a time zone's name has at most {} bytes, got {}", longest_zone,
         zone->size());
  }
  std::vector<format_step> steps;
  append_steps(steps, get_attribute<std::string>(attributes, "format"), rules,
               zone != nullptr ? *zone : "");
  steps.push_back({});
  return steps;
}

std::vector<std::int64_t> specifics_of(std::span<format_step const> steps) {
  constexpr std::size_t most_written_out = 48;
  std::vector<std::int64_t> words;
  if (steps.size() > most_written_out) return words;
  for (format_step const step : steps.first(steps.size() - 1))
    words.push_back(step.code | static_cast<unsigned char>(step.argument) << 8);
  return words;
}

template <dialect const& Rules>
prepared_data prepare_steps(attribute_map const& attributes) {
  return prepared_array(steps_of(attributes, Rules));
}

// A local time, and the offset of the zone that it is from.
std::optional<typed_call> format_rule(operand_list operands, attribute_map const& attributes) {
  data_type const type = calendar_type(operands[0]);
  if (!is_dated(type) || is_zoned(type)) return std::nullopt;
  std::vector<format_step> const steps = steps_of(attributes, writing);
  return typed_call{.operands = {type, int64},
                    .results = {string},
                    .numbers = {ticks_per_day(type), std::ssize(steps)},
                    .specifics = specifics_of(steps)};
}

std::optional<expr> formatted(expr const& given, std::string const& format) {
  expr const value = null_as_timestamp(given);
  data_type const type = logical_type(value);
  if (!is_dated(type)) return std::nullopt;
  attribute_map attributes{{"format", format}};
  if (is_zoned(type)) attributes["zone"] = std::string{type.zone()};
  return jitform::bind("format_time", {local_time(value), utc_offset(value)}, attributes)[0];
}

std::optional<expr> write_time(operand_list operands, attribute_map const&) {
  // Either may come first.
  std::size_t const at = is_text(logical_type(operands[0])) || is_dated(logical_type(operands[1]));
  if (!is_dated(logical_type(null_as_timestamp(operands[at])))) return std::nullopt;
  if (is_null(logical_type(operands[1 - at]))) return null_of(string);
  return formatted(operands[at], literal_text(operands[1 - at], "the format"));
}

// Specifiers of which DuckDB refuses or silently drops one where they meet.
using clash = std::pair<std::string_view, std::string_view>;
constexpr auto clashes =
    std::to_array<clash>({{"j", "dmbBGUVW"}, {"G", "dmbByYUW"}, {"V", "yYUW"}, {"U", "W"}});
constexpr auto clashes_without_a_date = std::to_array<clash>({{"GV", "aAw"}, {"UW", "aAu"}});

[[noreturn]] void refuse_together(std::string_view first, std::string_view second) {
  fail(error_code::unsupported,
       "`strptime` cannot read %{} together with %{}. A date goes by %Y %m %d, %Y %j, %G %V %u, "
       "%Y %U %w or %Y %W %w",
       fmt::join(first, " or %"), fmt::join(second, " or %"));
}

std::optional<typed_call> scan_rule(operand_list operands, attribute_map const& attributes) {
  data_type const from = logical_type(operands[0]);
  if (!is_text(from) && !is_null(from)) return std::nullopt;
  std::vector<format_step> const steps = steps_of(attributes, reading);
  auto const has = [&](std::string_view codes) {
    return std::ranges::any_of(
        steps, [&](format_step step) { return codes.find(step.code) != std::string_view::npos; });
  };
  for (auto const& [first, second] : clashes) {
    if (has(first) && has(second)) refuse_together(first, second);
  }
  for (auto const& [first, second] : clashes_without_a_date) {
    if (has(first) && has(second) && !has("dmbB")) refuse_together(first, second);
  }
  data_type const result =
      timestamp(has("n") ? time_unit::nanosecond : time_unit::microsecond, has("z") ? "UTC" : "");
  return typed_call{.operands = {string},
                    .results = {result},
                    .numbers = {ticks_per_day(result)},
                    .fails = cast_failure(attributes),
                    .specifics = specifics_of(steps)};
}

// An offset says more than the name of a zone.
expr scanned(expr const& text, std::string const& format, bool tries) {
  attribute_map const plain{{"format", format}};
  attribute_map attributes = plain;
  if (tries) attributes["try"] = true;
  expr time = jitform::bind("scan_time", {text}, attributes)[0];
  std::vector<format_step> const steps = steps_of(plain, reading);
  if (is_zoned(time.type()) || std::ranges::count(steps, 'Z', &format_step::code) == 0) return time;
  expr instant = call("timezone", {jitform::bind("scan_zone", {text}, plain)[0], time});
  if (!tries) return instant;
  // The test keeps a failure of the text itself from being caught.
  return call("if", {call("is null", {time}), std::nullopt, call("try", {instant})});
}

expr scanned_by_any(expr const& text, std::vector<std::string> const& formats, bool tries) {
  std::vector<expr> attempts;
  attempts.reserve(formats.size());
  for (std::string const& format : formats)
    attempts.push_back(scanned(text, format, tries || &format != &formats.back()));
  data_type const type = common_type(attempts).value();
  for (expr& time : attempts) time = tries ? try_cast(time, type) : time;
  return call("coalesce", attempts);
}

template <bool Tries>
std::optional<expr> read_time(operand_list operands, attribute_map const&) {
  data_type const from = logical_type(operands[0]);
  if (!is_text(from) && !is_null(from)) return std::nullopt;
  if (is_null(logical_type(operands[1]))) return null_of(timestamp(time_unit::microsecond));
  if (is_list(operands[1].type()))
    return scanned_by_any(operands[0], constant_texts(operands[1], "the formats"), Tries);
  return scanned(operands[0], literal_text(operands[1], "the format"), Tries);
}

constexpr operation rows[] = {
    {.name = "strftime",
     .spellings = "strftime",
     .signature = "(x: date|timestamp, format: constant string) -> string; "
                  "(format: constant string, x: date|timestamp) -> string",
     .expand = write_time,
     .doc = "The time as text, in English. The specifiers are `%a %A %b %B %c %d %f %g %G %h %H %I "
            "%j %m "
            "%M %n %p %S %T %u %U %V %w %W %x %X %y %Y %z %Z %%`; `%-d` and the like drop the "
            "padding.",
     .example = "strftime(DATE '2024-02-03', '%-d %b %Y') = '3 Feb 2024'"},
    {.name = "dayname",
     .spellings = "dayname",
     .signature = "(x: date|timestamp) -> string",
     .expand = [](operand_list x, attribute_map const&) { return formatted(x[0], "%A"); },
     .doc = "Its day of the week, in English.",
     .example = "dayname(DATE '2024-02-03') = 'Saturday'"},
    {.name = "monthname",
     .spellings = "monthname",
     .signature = "(x: date|timestamp) -> string",
     .expand = [](operand_list x, attribute_map const&) { return formatted(x[0], "%B"); },
     .doc = "Its month, in English.",
     .example = "monthname(DATE '2024-02-03') = 'February'"},
    {.name = "format_time",
     .form = "strftime({}, {format})",
     .signature = "(x: date|timestamp, offset: integer) -> string where it has no time zone",
     .attributes = "format:text,zone:text",
     .rule = format_rule,
     .prepare = prepare_steps<writing>,
     .is_costly = true,
     .uses_scratch = true,
     .cost = 50},
    {.name = "strptime",
     .spellings = "strptime",
     .signature = "(text: string, format: constant string) -> timestamp; "
                  "(text: string, formats: constant list) -> timestamp",
     .expand = read_time<false>,
     .doc = "The timestamp that the text spells: in UTC with `%z` or `%Z`, in nanoseconds with "
            "`%n`. It takes the specifiers of `strftime`. `%Z` is a time zone's name, and needs a "
            "CPU. Of several formats, the first that fits is used.",
     .example = "strptime('03/02/2024', '%d/%m/%Y') = TIMESTAMP '2024-02-03 00:00:00'"},
    {.name = "try_strptime",
     .spellings = "try_strptime",
     .signature = "(text: string, format: constant string) -> timestamp; "
                  "(text: string, formats: constant list) -> timestamp",
     .expand = read_time<true>,
     .doc = "`strptime`, but null where that fails.",
     .example = "try_strptime('30/02/2024', '%d/%m/%Y') IS NULL"},
    {.name = "scan_time",
     .form = "strptime({}, {format})",
     .signature = "(text: string) -> timestamp",
     .attributes = "format:text,try:flag",
     .rule = scan_rule,
     .prepare = prepare_steps<reading>,
     .is_costly = true,
     .cost = 50,
     .invalid = "the text is not a time in that format"},
    {.name = "scan_zone",
     .form = "strptime({}, {format})",
     .signature = "(text: string) -> string",
     .attributes = "format:text",
     .prepare = prepare_steps<reading>,
     .is_costly = true,
     .cost = 50,
     .since = 4},
};

}  // namespace

constinit operation_group const time_formats{
    .title = time_title, .runtime_file = "ops/time_formats.hpp", .rows = rows};

}  // namespace jitform::ops

// Casts between times and text. A literal that reads well becomes a constant at once; one that
// does not is left to fail in the rows that reach it, like any other cast.
#include "graph/ops/groups.hpp"
#include "graph/ops/interval.hpp"
#include "graph/ops/time_rules.hpp"
#include "host/zones.hpp"
#include "ops/time_parse.hpp"

namespace jitform::ops {
namespace {

data_type const& target_of(attribute_map const& attributes) {
  return get_attribute<data_type>(attributes, "to");
}

bool reads_time(operand_list operands, attribute_map const& attributes) {
  return is_text(logical_type(operands[0])) && is_temporal(target_of(attributes));
}

bool is_zone(std::string_view name) try {
  host::check_zone(name);
  return true;
} catch (error const& why) {
  if (why.code() != error_code::invalid_value) throw;
  return false;
}

// A local time, a blank and the name of a zone.
std::optional<expr> literal_in_zone(std::string_view text, data_type const& to) {
  std::size_t const blank = text.rfind(' ');
  if (!is_zoned(to) || blank == std::string_view::npos) return std::nullopt;
  std::string_view const local = text.substr(0, blank);
  std::string_view const zone = text.substr(blank + 1);
  auto const read = times::read_iso({local.data(), std::ssize(local)}, false);
  if (read.day.invalid || read.has_offset || local.find(':') == std::string_view::npos ||
      !is_zone(zone))
    return std::nullopt;
  return cast(zoned_time(cast(local, timestamp(to.unit())), zone), to);
}

std::optional<expr> literal_time(operand_list operands, attribute_map const& attributes) {
  scalar const* const literal = constant_of(operands[0]);
  if (!reads_time(operands, attributes) || literal == nullptr) return std::nullopt;
  data_type const& to = target_of(attributes);
  std::int64_t const day = ticks_per_day(to);
  int128 ticks = 0;
  if (is_duration(to)) {
    auto const length = parse_interval(literal->text());
    if (!length || length->months != 0 || !length->fits()) return std::nullopt;
    if (to.unit() == time_unit::nanosecond) return std::nullopt;
    ticks = (length->days * micros_per_day + length->micros) * day / micros_per_day;
  } else {
    auto const read =
        times::read_iso({literal->text().data(), std::ssize(literal->text())}, is_time_of_day(to));
    bool const needs_clocks = is_zoned(to) && !read.has_offset && to.zone() != "UTC";
    if (read.day.invalid) return literal_in_zone(literal->text(), to);
    if (read.day.overflow || needs_clocks) return std::nullopt;
    if (!is_date(to)) ticks = int128{read.nanos} * day / (int128{1000} * micros_per_day);
    if (is_dated(to)) ticks += int128{read.day.value} * day;
    if (is_zoned(to)) ticks -= int128{read.offset} * ticks_per_second(to.unit());
  }
  return range_of(to).holds(ticks) ? std::optional<expr>{scalar{ticks, to}} : std::nullopt;
}

// The primitive reads text without an offset as UTC, unless it is told to give null for that.
std::optional<typed_call> parse_rule(operand_list operands, attribute_map const& attributes) {
  if (!reads_time(operands, attributes)) return std::nullopt;
  data_type const& to = target_of(attributes);
  bool const needs_offset = has_flag(attributes, "needs_offset");
  if (is_zoned(to) && to.zone() != "UTC" && !needs_offset) return std::nullopt;
  return typed_call{.operands = {string},
                    .results = {to},
                    .type_arguments = {to},
                    .numbers = {kind_of(to), ticks_per_day(to), is_zoned(to), needs_offset},
                    .fails = cast_failure(attributes),
                    .adds_nulls = needs_offset};
}

std::optional<expr> parse_in_zone(operand_list operands, attribute_map const& attributes) {
  if (!reads_time(operands, attributes)) return std::nullopt;
  data_type const& to = target_of(attributes);
  attribute_map with_offset = attributes;
  with_offset["needs_offset"] = true;
  attribute_map without = attributes;
  without["to"] = timestamp(to.unit());
  expr const exact = jitform::bind("text_to_time", operands, with_offset)[0];
  return call("coalesce",
              {exact, zoned_time(call("cast", operands, without), to.zone(), attributes)});
}

// A second operand is the offset of the zone whose local time the first is.
std::optional<typed_call> print_rule(operand_list operands, attribute_map const& attributes) {
  data_type const type = calendar_type(operands[0]);
  if (!is_temporal(type) || is_zoned(type) || !is_text(target_of(attributes))) return std::nullopt;
  typed_call typed{
      .operands = {type}, .results = {string}, .numbers = {kind_of(type), ticks_per_day(type)}};
  if (operands.size() == 2) typed.operands.push_back(int64);
  return typed;
}

std::optional<expr> print_in_zone(operand_list operands, attribute_map const& attributes) {
  data_type const type = logical_type(operands[0]);
  if (!is_zoned(type) || !is_text(target_of(attributes))) return std::nullopt;
  expr const local = local_time(operands[0], type.zone(), attributes);
  expr const offset = epoch_count(local - local_time(operands[0], "UTC"), time_unit::second);
  return jitform::bind("time_to_text", {local, offset}, attributes)[0];
}

constexpr operation parsing_rows[] = {
    {.name = "literal_time",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .signature = "(x: string) -> temporal",
     .expand = literal_time},
    {.name = "text_to_time",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .form = "CAST({} AS type)",
     .signature = "(x: string) -> temporal",
     .attributes = "to:type,try:flag,implicit:flag,saturate:flag,needs_offset:flag",
     .rule = parse_rule,
     .is_costly = true,
     .cost = 25,
     .invalid = "the text is not a time of that type, written like 2024-02-03 04:05:06.5+01:00 or, "
                "for a duration, 2 days 03:04:05 or 90 minutes",
     .doc =
         "Also `DATE '2024-02-03'` and the like. It reads ISO 8601, with a T or a blank, and dates "
         "like `2024/02/03`; a duration is an interval without months. Only a zoned timestamp "
         "heeds an offset, and without one it is in its zone.",
     .example = "CAST('2024-02-03T04:05' AS TIMESTAMP) = make_timestamp(2024, 2, 3, 4, 5, 0)"},
    {.name = "parse_in_zone",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .signature = "(x: string) -> timestamp",
     .expand = parse_in_zone},
};

constexpr operation printing_rows[] = {
    {.name = "time_to_text",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .form = "CAST({} AS type)",
     .signature = "(x: temporal, offset: integer?) -> string",
     .attributes = cast_attributes,
     .rule = print_rule,
     .is_costly = true,
     .uses_scratch = true,
     .cost = 30,
     .doc = "ISO 8601, with a blank for its T. A zoned time is local, with its offset; a duration "
            "is days and a clock.",
     .example = "CAST(TIMESTAMP '2024-02-03T04:05:06.50' AS VARCHAR) = '2024-02-03 04:05:06.5'"},
    {.name = "print_in_zone",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .signature = "(x: timestamp) -> string",
     .expand = print_in_zone},
};

}  // namespace

constinit operation_group const time_parsing{
    .title = time_title, .runtime_file = "ops/time_parse.hpp", .rows = parsing_rows};
constinit operation_group const time_printing{
    .title = time_title, .runtime_file = "ops/time_print.hpp", .rows = printing_rows};

}  // namespace jitform::ops

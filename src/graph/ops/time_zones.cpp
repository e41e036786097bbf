// Between instants and local times. A fixed offset is one addition; a named zone is a table that
// is read from the system's database when the program is built, and is never compiled in.
#include "graph/ops/groups.hpp"
#include "graph/ops/time_rules.hpp"
#include "host/zones.hpp"

namespace jitform::ops {
namespace {

std::string const& zone_of(attribute_map const& attributes) {
  return get_attribute<std::string>(attributes, "zone");
}

// A zoned operand gives a local time, and a local one a time in the zone.
typed_call crossing(data_type const& from, attribute_map const& attributes, std::int64_t argument) {
  if (zone_of(attributes).empty()) fail(error_code::type, "a time zone's name cannot be empty");
  return {.operands = {from},
          .results = {timestamp(from.unit(), is_zoned(from) ? "" : zone_of(attributes))},
          .numbers = {argument},
          .fails = cast_failure(attributes, argument != 0)};
}

template <bool TakesZoned>
std::optional<typed_call> named_rule(operand_list operands, attribute_map const& attributes) {
  data_type const from = logical_type(operands[0]);
  if (!is_timestamp(from) || is_zoned(from) != TakesZoned) return std::nullopt;
  host::check_zone(zone_of(attributes));
  return crossing(from, attributes, ticks_per_second(from.unit()));
}

std::optional<typed_call> fixed_rule(operand_list operands, attribute_map const& attributes) {
  data_type const from = logical_type(operands[0]);
  auto const offset = host::fixed_offset(zone_of(attributes));
  if (!is_timestamp(from) || !offset) return std::nullopt;
  return crossing(from, attributes,
                  (is_zoned(from) ? 1 : -1) * *offset * ticks_per_second(from.unit()));
}

template <host::zone_key Key>
prepared_data table_of(attribute_map const& attributes) {
  return host::zone_table(zone_of(attributes), Key);
}

expr cross(std::string_view by_table, expr const& value, std::string_view zone,
           attribute_map flags) {
  flags.erase("to");
  flags["zone"] = std::string{zone};
  return jitform::bind(host::fixed_offset(zone) ? "fixed_zone" : by_table, {value}, flags)[0];
}

std::optional<expr> at_time_zone(operand_list operands, attribute_map const&) {
  data_type const type = logical_type(operands[1]);
  if (!is_dated(type)) return std::nullopt;
  expr const value = cast(operands[1], timestamp(working_unit(type), type.zone()));
  if (!constant_text(operands[0]))
    return jitform::bind("varying_time_zone", {value, operands[0]})[0];
  std::string_view const zone = *constant_text(operands[0]);
  if (is_zoned(type)) return local_time(value, zone);
  return cast(zoned_time(value, zone), timestamp(working_unit(type), "UTC"));
}

std::optional<typed_call> varying_rule(operand_list operands, attribute_map const& attributes) {
  data_type const from = logical_type(operands[0]);
  if (!is_timestamp(from)) return std::nullopt;
  using enum host::zone_key;
  host::zone_key const by_local = has_flag(attributes, "first") ? first_local : local;
  return typed_call{.operands = {from, string},
                    .results = {timestamp(from.unit(), is_zoned(from) ? "" : "UTC")},
                    .numbers = {static_cast<std::int64_t>(is_zoned(from) ? utc : by_local),
                                ticks_per_second(from.unit())},
                    .fails = failure::raised};
}

// A cast passes its flags on to its steps.
constexpr std::string_view zone_attributes = "zone:text,try:flag,implicit:flag,saturate:flag";

constexpr operation rows[] = {
    {.name = "at_time_zone",
     .spellings = "timezone",
     .signature = "(zone: string, x: date|timestamp) -> timestamp",
     .expand = at_time_zone,
     .doc = "Also `x AT TIME ZONE zone`. Of a zoned time, what that zone's clocks show; of a local "
            "one, the instant at which they show it, in UTC. A skipped local time has the offset "
            "from before the change, and a repeated one is the later. A zone that is no "
            "literal needs a CPU.",
     .example = "timezone('America/New_York', TIMESTAMPTZ '2024-07-01 12:00:00Z') = "
                "TIMESTAMP '2024-07-01 08:00:00'"},
    {.name = "to_local",
     .form = "{} AT TIME ZONE {zone}",
     .signature = "(x: timestamp) -> timestamp where it has a time zone",
     .attributes = zone_attributes,
     .sample_texts = "UTC",
     .rule = named_rule<true>,
     .prepare = table_of<host::zone_key::utc>,
     .cost = 2},
    {.name = "from_local",
     .form = "{} AT TIME ZONE {zone}",
     .signature = "(x: timestamp) -> timestamp where it has no time zone",
     .attributes = zone_attributes,
     .sample_texts = "UTC",
     .rule = named_rule<false>,
     .prepare = table_of<host::zone_key::local>,
     .cost = 2},
    {.name = "first_from_local",
     .form = "{} AT TIME ZONE {zone}",
     .signature = "(x: timestamp) -> timestamp where it has no time zone",
     .attributes = zone_attributes,
     .sample_texts = "UTC",
     .rule = named_rule<false>,
     .prepare = table_of<host::zone_key::first_local>,
     .cost = 2,
     .since = 4},
    {.name = "fixed_zone",
     .form = "{} AT TIME ZONE {zone}",
     .signature = "(x: timestamp) -> timestamp where the zone is an offset",
     .attributes = zone_attributes,
     .sample_texts = "UTC",
     .rule = fixed_rule},
};

constexpr operation varying_rows[] = {
    {.name = "varying_time_zone",
     .form = "{} AT TIME ZONE {}",
     .signature = "(x: timestamp, zone: string) -> timestamp",
     .attributes = "first:flag",
     .rule = varying_rule,
     .is_costly = true,
     .uses_scratch = true,
     .needs_host = true,
     .cost = 20,
     .since = 4,
     .invalid = "there is no time zone of that name"},
};

}  // namespace

expr local_time(expr const& zoned, std::string_view zone, attribute_map conversion) {
  return cross("to_local", zoned, zone, std::move(conversion));
}

expr local_time(expr const& value) {
  data_type const type = logical_type(value);
  return is_zoned(type) ? local_time(value, type.zone(), {{"implicit", true}}) : value;
}

expr zoned_time(expr const& local, std::string_view zone, attribute_map conversion) {
  return cross("from_local", local, zone, std::move(conversion));
}

expr first_zoned_time(expr const& local, std::string_view zone) {
  return cross("first_from_local", local, zone, {{"implicit", true}});
}

expr in_zone_of(expr const& value, data_type const& type) {
  data_type const own = logical_type(value);
  if (is_zoned(own) || !is_zoned(type)) return value;
  return convert(value, timestamp(is_date(own) ? time_unit::second : own.unit(), type.zone()));
}

expr utc_offset(expr const& value) {
  if (!is_zoned(logical_type(value))) return scalar{std::int64_t{0}};
  return epoch_count(local_time(value) - local_time(value, "UTC"), time_unit::second);
}

constinit operation_group const time_zones{
    .title = time_title, .runtime_file = "ops/time_zones.hpp", .rows = rows};
constinit operation_group const varying_zones{
    .title = time_title, .runtime_file = "ops/varying_zones.hpp", .rows = varying_rows};

}  // namespace jitform::ops

// `range` and `generate_series` of times.
#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/time_rules.hpp"
#include "host/zones.hpp"
#include "time/zone_tables.hpp"

#include <memory>
#include <string>

namespace jitform::ops {
namespace {

struct held_tables : times::zone_tables {
  prepared_data utc_table;
  prepared_data local_table;
};

prepared_data prepare_zone(attribute_map const& attributes) {
  auto const& zone = get_attribute<std::string>(attributes, "zone");
  auto const made = std::make_shared<held_tables>();
  made->is_zone = !zone.empty();
  if (auto const offset = made->is_zone ? host::fixed_offset(zone) : 0) {
    made->fixed_seconds = *offset;
  } else {
    made->utc_table = host::zone_table(zone, host::zone_key::utc);
    made->local_table = host::zone_table(zone, host::zone_key::local);
    made->by_utc = made->utc_table.address.get();
    made->by_local = made->local_table.address.get();
  }
  return {.address = std::shared_ptr<times::zone_tables const>{made}};
}

std::optional<typed_call> series_rule(operand_list operands, attribute_map const& attributes) {
  data_type const type = logical_type(operands[0]);
  if (!is_timestamp(type) || type.zone() != get_attribute<std::string>(attributes, "zone"))
    return std::nullopt;
  return typed_call{.operands = {type, type, month_day_nano_interval},
                    .results = {list_of(type)},
                    .numbers = {has_flag(attributes, "has_stop"), ticks_per_second(type.unit())},
                    .fails = failure::raised};
}

template <bool HasStop>
std::optional<expr> series(operand_list x, attribute_map const&) {
  auto const common = ordering_type(x.first(2));
  if (!common || !is_dated(*common)) return std::nullopt;
  data_type const type = timestamp(working_unit(*common), common->zone());
  attribute_map attributes{{"zone", std::string{type.zone()}}};
  if (HasStop) attributes.emplace("has_stop", true);
  return primitive(
      "time_series",
      {convert(x[0], type), convert(x[1], type), convert(x[2], month_day_nano_interval)},
      attributes);
}

constexpr signature bounds =
    "(start: date|timestamp, stop: date|timestamp, step: interval|duration) -> list or error";

constexpr operation rows[] = {
    {.name = "time_range",
     .spellings = "range",
     .signature = bounds,
     .expand = series<false>,
     .needs_host = true,
     .doc = "The timestamps from `start` up to but without `stop`, each the one before plus "
            "`step`. The months, days and time of the step must not differ in sign.",
     .example = "range(DATE '2024-01-31', DATE '2024-04-01', INTERVAL 1 MONTH)[3] = "
                "TIMESTAMP '2024-03-29'"},
    {.name = "generate_time_series",
     .spellings = "generate_series",
     .signature = bounds,
     .expand = series<true>,
     .needs_host = true,
     .doc = "`range` of timestamps, with `stop` too.",
     .example = "len(generate_series(DATE '2024-02-01', DATE '2024-03-01', INTERVAL 1 DAY)) = 30"},
    {.name = "time_series",
     .form = "range({}, {}, {})",
     .signature = "(start: timestamp, stop: timestamp, step: interval) -> list or error",
     .attributes = "zone:text,has_stop:flag",
     .rule = series_rule,
     .prepare = prepare_zone,
     .is_costly = true,
     .uses_scratch = true,
     .takes_a_size = true,
     .needs_host = true,
     .cost = 50,
     .since = 4,
     .invalid = "the step has both positive and negative parts, or lands in a day that the time "
                "zone skips and gets no further"},
};

}  // namespace

constinit operation_group const time_series{
    .title = time_title, .runtime_file = "ops/time_series.hpp", .rows = rows};

}  // namespace jitform::ops

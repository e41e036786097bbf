#include "graph/ops/run_values.hpp"

#include "graph/ops/groups.hpp"
#include "graph/ops/time_rules.hpp"
#include "ops/random.hpp"

#include <ranges>

namespace jitform::ops {
namespace {

expr now() { return jitform::bind("run_time", {})[0]; }

expr now_as(data_type const& type) { return cast(now(), type); }

// Each call has a number of its own, so two calls are two nodes, and one that an alias repeats is
// one. The node itself is then a function of its row, like any other.
expr drawn(std::string_view primitive, attribute_map attributes = {}) {
  std::int64_t number = 0;
  for (node const& made : graph::current().nodes() | std::views::reverse) {
    if (!reads_run_values(made) || made.operands.empty()) continue;
    number = get_attribute<std::int64_t>(made.attributes, "call") + 1;
    break;
  }
  attributes.emplace("call", number);
  // In a lambda, each item has a draw of its own.
  std::vector<expr> place = jitform::bind("row_index", {});
  for (value_id const index : graph::current().open_lambdas)
    place.push_back(graph::current().at(index));
  if (place.size() > 1) place = {cast(call("hash", place) >> 1, int64)};
  return jitform::bind(primitive, place, attributes)[0];
}

void pass_call(operand_list, attribute_map const& attributes, typed_call& typed) {
  auto const number = get_attribute<std::int64_t>(attributes, "call");
  if (!range_of(uint32).holds(number)) fail(error_code::type, "no call has the number {}", number);
  typed.numbers = {number};
  if (is_uuid(typed.results.front()))
    typed.numbers.push_back(has_flag(attributes, "timed") ? 7 : 4);
}

constexpr operation clock_rows[] = {
    {.name = "run_time",
     .spellings = "now,current_timestamp,get_current_timestamp,transaction_timestamp",
     .signature = "() -> timestamp",
     .refine =
         [](operand_list, attribute_map const&, typed_call& typed) {
           typed.results = {timestamp(time_unit::microsecond, "UTC")};
         },
     .prepare = no_run_yet,
     .since = 4,
     .doc = "The time of the run, in UTC. It is the same in every row, and the run's option `now` "
            "sets it. `current_timestamp` needs no parentheses.",
     .example = "now() = current_timestamp"},
    {.name = "current_date",
     .spellings = "current_date,today",
     .signature = "() -> date32",
     .expand = [](operand_list, attribute_map const&) { return std::optional{now_as(date32)}; },
     .doc = "The date of `now()` in UTC. `current_date` needs no parentheses.",
     .example = "current_date = CAST(now() AS DATE)"},
    {.name = "localtimestamp",
     .spellings = "current_localtimestamp,localtimestamp",
     .signature = "() -> timestamp",
     .expand =
         [](operand_list, attribute_map const&) {
           return std::optional{now_as(timestamp(time_unit::microsecond))};
         },
     .doc = "What the clocks of UTC show `now()`. `localtimestamp` needs no parentheses.",
     .example = "localtimestamp = CAST(now() AS TIMESTAMP)"},
    {.name = "localtime",
     .spellings = "current_localtime,localtime",
     .signature = "() -> time",
     .expand =
         [](operand_list, attribute_map const&) {
           return std::optional{now_as(time_of_day(time_unit::microsecond))};
         },
     .doc = "The time of day of `now()` in UTC. `localtime` needs no parentheses.",
     .example = "localtime = CAST(localtimestamp AS TIME)"},
    {.name = "ago",
     .spellings = "ago",
     .signature = "(length: interval) -> timestamp",
     .expand =
         [](operand_list x, attribute_map const&) {
           return std::optional{now() - convert(x[0], month_day_nano_interval)};
         },
     .doc = "`now() - length`.",
     .example = "ago('1 hour') + INTERVAL 1 HOUR = now()"},
};

constexpr operation random_rows[] = {
    {.name = "random",
     .spellings = "random",
     .signature = "() -> float64",
     .expand = [](operand_list,
                  attribute_map const&) { return std::optional{drawn("random_fraction")}; },
     .doc = "A number from 0 to below 1, drawn evenly for each row and each call. The run's option "
            "`seed` makes it repeatable.",
     .example = "random() BETWEEN 0 AND 1"},
    {.name = "random_fraction",
     .form = "random()",
     .signature = "(row: int64 as int64) -> float64",
     .attributes = "call:integer",
     .refine = pass_call,
     .prepare = no_run_yet,
     .cost = 3,
     .since = 4},
    {.name = "uuid",
     .spellings = "uuid,uuidv4,gen_random_uuid",
     .signature = "() -> uuid",
     .expand = [](operand_list,
                  attribute_map const&) { return std::optional{drawn("random_uuid")}; },
     .doc = "A random UUID of version 4, drawn like `random()`.",
     .example = "uuid_extract_version(uuid()) = 4"},
    {.name = "uuidv7",
     .spellings = "uuidv7",
     .signature = "() -> uuid",
     .expand =
         [](operand_list, attribute_map const&) {
           return std::optional{drawn("random_uuid", {{"timed", true}})};
         },
     .doc = "A UUID of version 7: the millisecond of `now()`, and then random bits.",
     .example = "uuid_extract_timestamp(uuidv7()) = date_trunc('millisecond', now())"},
    {.name = "random_uuid",
     .form = "uuid()",
     .signature = "(row: int64 as int64) -> uuid",
     .attributes = "call:integer,timed:flag",
     .refine = pass_call,
     .prepare = no_run_yet,
     .cost = 10,
     .since = 4},
};

}  // namespace

prepared_data no_run_yet(attribute_map const&) {
  return prepared_array(std::vector<rt::run_values>(1));
}

bool reads_run_values(node const& made) noexcept { return made.op->prepare == no_run_yet; }

constinit operation_group const clocks{
    .title = "Current time", .runtime_file = "ops/random.hpp", .rows = clock_rows};
constinit operation_group const random_values{
    .title = "Random values", .runtime_file = "ops/random.hpp", .rows = random_rows};

}  // namespace jitform::ops

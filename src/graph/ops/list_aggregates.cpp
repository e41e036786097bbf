// One value from a list's items, by the name of one of DuckDB's aggregates. Nulls are skipped.
#include "graph/attributes.hpp"
#include "graph/bind.hpp"
#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/interval.hpp"
#include "graph/ops/list_rules.hpp"
#include "graph/ops/rules.hpp"
#include "graph/promotion.hpp"
#include "types/names.hpp"

#include <array>
#include <limits>
#include <string>

namespace jitform::ops {
namespace {

std::optional<typed_call> total_rule(operand_list operands, attribute_map const&) {
  auto const item = items_of(operands[0]);
  if (!item || !(is_number(widened(*item)) || is_boolean(*item) || is_null(*item)))
    return std::nullopt;
  data_type const key = key_type(*item);
  data_type const sum = is_float(key) ? float64 : decimal128(max_decimal_digits, key.scale());
  return typed_call{.operands = {list_of(key)},
                    .results = {sum},
                    .type_arguments = {sum, key},
                    .fails = raised_if(held_bytes(key) > 8),
                    .adds_nulls = true};
}

std::optional<typed_call> extreme_rule(operand_list operands, attribute_map const& attributes) {
  auto const key = items_of(operands[0]);
  if (!key || !is_flat(*key) || key_type(*key) != *key) return std::nullopt;
  return typed_call{.operands = {list_of(*key)},
                    .results = {*key},
                    .type_arguments = {*key},
                    .numbers = {has_flag(attributes, "greatest")},
                    .adds_nulls = true};
}

std::optional<typed_call> bits_rule(operand_list operands, attribute_map const& attributes) {
  auto const key = items_of(operands[0]);
  if (!key || !is_integer(*key) || key_type(*key) != *key) return std::nullopt;
  return typed_call{.operands = {list_of(*key)},
                    .results = {*key},
                    .type_arguments = {*key},
                    .numbers = {has_flag(attributes, "all"), has_flag(attributes, "odd")},
                    .adds_nulls = true};
}

std::optional<typed_call> reals_rule(operand_list, attribute_map const&) {
  return typed_call{.operands = {list_of(float64)}, .results = {float64}, .adds_nulls = true};
}

expr choose(expr const& condition, expr const& a, expr const& b = std::nullopt) {
  return call("if", {condition, a, b});
}

expr reals_in(expr const& list) { return with_items(numbers_in(list), float64); }
expr real_count(expr const& list) { return cast(valid_count(list), float64); }
expr valid_items(expr const& list) {
  return kept(list, mapped(list, [](expr const& item) { return !is_absent(item); }));
}

expr sum(expr const& list) { return primitive("list_total", {numbers_in(list)}); }
expr mean(expr const& list) { return cast(sum(list), float64) / real_count(list); }
expr first(expr const& list) { return item_at(list, 1); }
expr last(expr const& list) { return item_at(list, size_of_list(list)); }
expr any_value(expr const& list) { return item_at(list, first_true(mapped(list, presence))); }
expr distinct_count(expr const& list) { return cast(call("list_unique", {list}), int64); }
expr comma_separated(expr const& list) {
  return primitive("list_joined", {cast(list, list_of(string)), ","});
}

template <bool Greatest>
expr extreme(expr const& list) {
  data_type const item = *items_of(list);
  if (!is_flat(item) || is_null(item))
    return first(call("list_sort", {list, Greatest ? "DESC" : "ASC"}));
  return cast(primitive("list_extreme", {keys_of(list)},
                        Greatest ? attribute_map{{"greatest", true}} : attribute_map{}),
              item);
}

template <bool Any>
expr truth(expr const& list) {
  return extreme<Any>(with_items(list, boolean));
}

expr product(expr const& list) { return primitive("list_multiplied", {reals_in(list)}); }

expr bits_of(expr const& list, attribute_map const& which) {
  data_type const item = *items_of(list);
  if (!is_integer(item) && !is_null(item)) {
    fail(error_code::type, "expected a list of integers, and `{}` is {}", to_string(list),
         to_string(list.type()));
  }
  return cast(primitive("list_bits", {keys_of(list)}, which), is_null(item) ? int64 : item);
}

expr bit_and(expr const& list) { return bits_of(list, {{"all", true}}); }
expr bit_or(expr const& list) { return bits_of(list, {}); }
expr bit_xor(expr const& list) { return bits_of(list, {{"odd", true}}); }

expr quotient(expr const& a, expr const& b) { return call("divide", {a - a % b, b, 0}); }

// What is left of the months goes to the days, at 30 each, and what is left of those to the rest.
expr mean_interval(expr const& list) {
  auto const total = [&](rt::times::part part) {
    return sum(mapped(list, [&](expr const& item) { return interval_field(item, part); }));
  };
  expr const n = valid_count(list);
  expr const months = total(rt::times::part::month);
  expr const days = total(rt::times::part::day);
  expr const more_days = months % n * 30;
  expr const micros = quotient(more_days % n * micros_per_day, n) +
                      quotient(days % n * micros_per_day, n) +
                      quotient(total(rt::times::part::nanosecond), n * 1000);
  return call("to_months", {cast(quotient(months, n), int32)}) +
         call("to_days", {cast(quotient(days, n) + quotient(more_days, n), int32)}) +
         call("to_microseconds", {cast(micros, int64)});
}

// In microseconds, to the nearest; of two, the one nearer to zero.
expr mean_time(expr const& list, data_type const& type) {
  auto const count_of = [](expr const& time) { return call("epoch_us", {time}); };
  expr const times = with_items(list, type);
  expr const n = valid_count(list);
  expr const total = sum(mapped(times, count_of));
  expr const rounded = quotient(2 * total + call("sign", {total}) * (n - 1), 2 * n);
  expr const least = extreme<false>(times);
  expr const above = cast(rounded - count_of(least), int64);
  return cast(least + call("to_microseconds", {above}), type);
}

expr average(expr const& list) {
  data_type const item = *items_of(list);
  if (item == month_day_nano_interval) return mean_interval(list);
  if (item.id() == type_id::duration)
    return mean_interval(with_items(list, month_day_nano_interval));
  if (!is_temporal(item)) return mean(list);
  constexpr time_unit unit = time_unit::microsecond;
  if (item == date32 || item == date64) return mean_time(list, timestamp(unit));
  return mean_time(list, is_timestamp(item) ? timestamp(unit, item.zone()) : time_of_day(unit));
}

expr finite(expr const& value) {
  return provided(call("isfinite", {value}), "the statistic is out of range", value);
}

template <bool OfSample>
expr variance(expr const& list) {
  expr const spread = primitive("list_spread", {reals_in(list)});
  expr const count = real_count(list);
  return finite(choose(count > 1, spread / (OfSample ? count - 1 : count),
                       OfSample ? expr{std::nullopt} : only_with(presence(spread), 0.0)));
}

template <bool OfSample>
expr deviation(expr const& list) {
  return call("sqrt", {variance<OfSample>(list)});
}

expr standard_error(expr const& list) {
  return deviation<false>(list) / call("sqrt", {real_count(list)});
}

// The mean of that power of the distances from the mean. Equal loops are not merged, so a caller
// makes each once.
expr moment(expr const& reals, int power) {
  expr const center = mean(reals);
  return mean(mapped(reals, [&](expr const& x) {
    expr const gap = x - center;
    expr result = gap;
    for (int i = 1; i < power; ++i) result = result * gap;
    return result;
  }));
}

// The mean of equal items may be rounded, and their second moment is then not 0.
expr is_level(expr const& reals, expr const& second) {
  return second == 0 ||
         (call("isfinite", {second}) && extreme<true>(reals) == extreme<false>(reals));
}

expr skewness(expr const& list) {
  expr const n = real_count(list);
  expr const reals = reals_in(list);
  expr const second = moment(reals, 2);
  expr const correction = call("sqrt", {n * (n - 1)}) / (n - 2);
  expr const ratio = correction * moment(reals, 3) / (second * call("sqrt", {second}));
  constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
  return choose(n > 2, choose(is_level(reals, second), not_a_number, finite(ratio)));
}

template <bool OfSample>
expr kurtosis(expr const& list) {
  expr const n = real_count(list);
  expr const reals = reals_in(list);
  expr const second = moment(reals, 2);
  expr const ratio = moment(reals, 4) / (second * second);
  expr const varies = !is_level(reals, second);
  if (!OfSample) return finite(choose(varies, ratio - 3));
  return finite(
      choose(n > 3 && varies, (n - 1) * ((n + 1) * ratio - 3 * (n - 1)) / ((n - 2) * (n - 3))));
}

// Between the two in the middle where that has a meaning, and otherwise the lower of them.
expr median(expr const& list) {
  data_type const item = *items_of(list);
  if (item == date32 || item == date64)
    return median(with_items(list, timestamp(time_unit::microsecond)));
  expr const sorted = call("list_sort", {list});
  expr const count = valid_count(list);
  expr low = item_at(sorted, plus(count, 1) >> 1);
  if (!is_number(item) && !is_temporal(item)) return low;
  expr const high = item_at(sorted, choose(count > 0, plus(count >> 1, 1)));
  if (is_temporal(item)) return cast(low + (high - low) / 2, item);
  if (is_decimal(item)) {
    // Rounded toward zero. Half of an odd count of the last digit needs one more.
    return cast(call("trunc", {(low + high) * scalar{5, decimal128(1, 1)}, item.scale()}), item);
  }
  data_type const real = item == float32 ? float32 : float64;
  expr const a = cast(low, float64);
  expr const b = cast(high, float64);
  return cast(choose((count & 1) == 1, a, a * 0.5 + b * 0.5), real);
}

// The share is a number from 0 to 1.
expr quantile(expr const& list, expr const& share, bool interpolates) {
  expr const part = cast(share, float64);
  expr const sorted = call("list_sort", {interpolates ? reals_in(list) : list});
  expr const n =
      provided(part >= 0 && part <= 1, "the quantile is not between 0 and 1", real_count(list));
  auto const at = [&](expr const& place) { return item_at(sorted, cast(place, int64)); };
  if (!interpolates) return at(call("greatest", {n - call("floor", {n - n * part}), 1}));
  expr const place = (n - 1) * part;
  expr const below = call("floor", {place});
  expr const rest = place - below;
  return choose(
      n > 0, choose(rest == 0, at(below + 1), at(below + 1) * (1 - rest) + at(below + 2) * rest));
}

expr median_deviation(expr const& list) {
  expr const center = median(numbers_in(list));
  return median(
      mapped(list, [&](expr const& x) { return cast(call("abs", {x - center}), center.type()); }));
}

// At the first place of each value, how often it occurs; 0 at the others.
expr tally(expr const& list) { return primitive("list_tally", {first_places(list)}); }

expr mode(expr const& list) {
  expr const counts = tally(list);
  expr const most = extreme<true>(counts);
  return item_at(list, primitive("list_find", {counts, choose(most > 0, most)}));
}

expr entropy(expr const& list) {
  expr const n = real_count(list);
  expr const terms = mapped(tally(list), [&](expr const& count) {
    return choose(count > 0, count / n * call("log2", {n / count}));
  });
  return only_with(presence(list), call("coalesce", {sum(terms), 0.0}));
}

expr histogram(expr const& list) {
  expr const sorted = valid_items(call("list_sort", {list}));
  expr const counts = tally(sorted);
  expr const entries = tabulate(size_of_list(sorted), [&](expr const& i) {
    return make_struct({"key", "value"},
                       std::array{item_at(sorted, i), cast(item_at(counts, i), uint64)});
  });
  expr const used = kept(entries, mapped(counts, [](expr const& count) { return count > 0; }));
  return choose(size_of_list(sorted) > 0, primitive("entries_as_map", {used}));
}

template <expr (*Aggregate)(expr const&)>
expr of_list(operand_list x) {
  return Aggregate(as_list(x[0]));
}

template <expr (*Aggregate)(expr const&)>
constexpr operation aggregate(std::string_view spellings, signature types, std::string_view doc,
                              std::string_view example) {
  return sugar<of_list<Aggregate>>(spellings, types, doc, example);
}

expr by_name(operand_list x);

constexpr signature gives_item = "(list: list) -> any";
constexpr signature gives_real = "(list: list) -> float64";

constexpr operation rows[] = {
    sugar<by_name>(
        "list_aggregate,list_aggr,array_aggregate,array_aggr,aggregate",
        "(list: list, name: constant string, option: string|number?) -> any",
        "The function `list_NAME`. With a share from 0 to 1 it may also be 'quantile_cont' "
        "or 'quantile_disc', and 'string_agg' takes a separator.",
        "list_aggregate([1, 2], 'sum') = 3"),
    aggregate<valid_count>("list_count", "(list: list) -> int64",
                           "The number of items that are not null.", "list_count([1, NULL]) = 1"),
    aggregate<sum>(
        "list_sum", "(list: list) -> decimal|float64",
        "The sum: exact for integers and decimals, and from the left for floats. Like the "
        "other statistics it skips nulls, and is null if nothing is left.",
        "list_sum([1, NULL, 2]) = 3"),
    aggregate<average>(
        "list_avg", gives_item,
        "The mean: a float64 of numbers; of times and intervals, to the microsecond.",
        "list_avg([1, 2]) = 1.5"),
    aggregate<extreme<false>>("list_min", gives_item, "The smallest item.",
                              "list_min([2, NULL, 1]) = 1"),
    aggregate<extreme<true>>("list_max", gives_item, "The largest item.",
                             "list_max(['a', 'b']) = 'b'"),
    aggregate<first>("list_first", gives_item, "The first item, even if it is null.",
                     "list_first([4, 5]) = 4"),
    aggregate<last>("list_last", gives_item, "The last item, even if it is null.",
                    "list_last([4, 5]) = 5"),
    aggregate<any_value>("list_any_value", gives_item, "The first item that is not null.",
                         "list_any_value([NULL, 5]) = 5"),
    aggregate<product>("list_product", gives_real, "The product.", "list_product([2, 3]) = 6"),
    aggregate<truth<false>>("list_bool_and", "(list: list) -> boolean", "Whether all are true.",
                            "NOT list_bool_and([true, false])"),
    aggregate<truth<true>>("list_bool_or", "(list: list) -> boolean", "Whether some item is true.",
                           "list_bool_or([true, false])"),
    aggregate<bit_and>("list_bit_and", "(list: list) -> integer", "The bits that all have.",
                       "list_bit_and([6, 3]) = 2"),
    aggregate<bit_or>("list_bit_or", "(list: list) -> integer", "The bits that some item has.",
                      "list_bit_or([6, 3]) = 7"),
    aggregate<bit_xor>("list_bit_xor", "(list: list) -> integer",
                       "The bits that an odd number have.", "list_bit_xor([6, 3]) = 5"),
    aggregate<variance<true>>("list_var_samp", gives_real, "The variance of a sample.",
                              "list_var_samp([1, 3]) = 2"),
    aggregate<variance<false>>("list_var_pop", gives_real, "The variance of a population.",
                               "list_var_pop([1, 3]) = 1"),
    aggregate<deviation<true>>("list_stddev_samp", gives_real,
                               "The standard deviation of a sample.",
                               "list_stddev_samp([1, 3, 5]) = 2"),
    aggregate<deviation<false>>("list_stddev_pop", gives_real,
                                "The standard deviation of a population.",
                                "list_stddev_pop([1, 3]) = 1"),
    aggregate<standard_error>("list_sem", gives_real,
                              "The standard error of the mean, from `list_stddev_pop`.",
                              "list_sem([1, 1, 3, 3]) = 0.5"),
    aggregate<skewness>("list_skewness", gives_real,
                        "The skewness of a sample; NaN if its items are equal.",
                        "list_skewness([1, 2, 3]) = 0"),
    aggregate<kurtosis<true>>("list_kurtosis", gives_real, "The excess kurtosis of a sample.",
                              "list_kurtosis([1, 1, 3, 3]) = -6"),
    aggregate<kurtosis<false>>("list_kurtosis_pop", gives_real,
                               "The excess kurtosis of a population.",
                               "list_kurtosis_pop([1, 3]) = -2"),
    aggregate<median>(
        "list_median", gives_item,
        "The middle item. Of an even count of numbers or times, the mean of the two; of other "
        "items, the lower.",
        "list_median([1, 2]) = 1.5"),
    aggregate<median_deviation>("list_mad", "(list: list) -> number",
                                "The median of the distances from the median.",
                                "list_mad([1, 2, 4]) = 1"),
    aggregate<mode>("list_mode", gives_item, "The commonest item; of several, the first.",
                    "list_mode([2, 1, 1]) = 1"),
    aggregate<entropy>("list_entropy", gives_real,
                       "The entropy of the items' frequencies, in bits.",
                       "list_entropy([1, 2]) = 1"),
    aggregate<histogram>("list_histogram", "(list: list) -> map",
                         "How often each item occurs, in the items' order.",
                         "list_histogram([2, 1, 2])[2] = 2"),
    aggregate<distinct_count>("list_approx_count_distinct", "(list: list) -> int64",
                              "The number of distinct items, which here is exact.",
                              "list_approx_count_distinct([1, 1]) = 1"),
    aggregate<comma_separated>("list_string_agg", "(list: list) -> string",
                               "The items as text, with commas between.",
                               "list_string_agg([1, 2]) = '1,2'"),
    {.name = "list_total",
     .form = "list_sum({})",
     .signature = "(list: list) -> decimal|float or null or error",
     .rule = total_rule,
     .is_costly = true,
     .cost = 5,
     .since = 4},
    {.name = "list_extreme",
     .signature = "(keys: list) -> any or null",
     .attributes = "greatest:flag",
     .rule = extreme_rule,
     .is_costly = true,
     .cost = 5,
     .since = 4},
    {.name = "list_multiplied",
     .form = "list_product({})",
     .signature = "(list: list) -> float64 or null",
     .rule = reals_rule,
     .is_costly = true,
     .cost = 10,
     .since = 4},
    {.name = "list_bits",
     .signature = "(keys: list) -> integer or null",
     .attributes = "all:flag,odd:flag",
     .rule = bits_rule,
     .is_costly = true,
     .cost = 5,
     .since = 4},
    {.name = "list_spread",
     .signature = "(list: list) -> float64 or null",
     .rule = reals_rule,
     .is_costly = true,
     .cost = 25,
     .since = 4},
};

expr by_name(operand_list x) {
  // clang-format off
  constexpr auto aliases = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"arbitrary", "first"}, {"group_concat", "string_agg"}, {"listagg", "string_agg"},
      {"mean", "avg"}, {"quantile", "quantile_disc"},
      {"stddev", "stddev_samp"}, {"variance", "var_samp"}});
  // clang-format on
  std::string name = folded(constant_text(x[1]).value_or(""));
  for (auto const& [alias, usual] : aliases) {
    if (name == alias) name = usual;
  }
  if ((name == "quantile_cont" || name == "quantile_disc") && x.size() == 3)
    return quantile(as_list(x[0]), x[2], name.ends_with("cont"));
  if (name == "string_agg" && x.size() == 3)
    return primitive("list_joined", {cast(as_list(x[0]), list_of(string)), x[2]});
  for (operation const& row : rows) {
    if (row.name == "list_" + name && !row.is_primitive() && row.signature.operands.max == 1 &&
        x.size() == 2)
      return call(row.name, {x[0]});
  }
  fail(error_code::type,
       "`list_aggregate` takes the name of a `list_` statistic, like 'sum', got `{}`{}",
       to_string(x[1]), x.size() == 3 ? " and an option" : "");
}

}  // namespace

expr numbers_in(expr const& list) {
  data_type const item = *items_of(list);
  if (is_number(widened(item)) || is_boolean(item) || is_null(item)) return list;
  fail(error_code::type, "expected a list of numbers, and `{}` is {}", to_string(list),
       to_string(list.type()));
}

constinit operation_group const list_aggregates{
    .title = "Statistics of a list", .runtime_file = "ops/list_aggregates.hpp", .rows = rows};

}  // namespace jitform::ops

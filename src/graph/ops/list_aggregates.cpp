// One value from a list's items, by the name of one of DuckDB's aggregates. Nulls are skipped.
#include "graph/attributes.hpp"
#include "graph/bind.hpp"
#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/list_rules.hpp"
#include "graph/ops/rules.hpp"
#include "graph/promotion.hpp"
#include "types/names.hpp"

#include <array>
#include <string>

namespace jitform::ops {
namespace {

std::optional<typed_call> total_rule(operand_list operands, attribute_map const& attributes) {
  auto const item = items_of(operands[0]);
  if (!item || !(is_number(widened(*item)) || is_boolean(*item) || is_null(*item)))
    return std::nullopt;
  data_type const key = key_type(*item);
  data_type sum = decimal128(max_decimal_digits, key.scale());
  if (is_float(key)) sum = has_flag(attributes, "keeps_type") ? key : float64;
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

std::optional<typed_call> spread_rule(operand_list, attribute_map const&) {
  return typed_call{.operands = {list_of(float64)}, .results = {float64}, .adds_nulls = true};
}

expr choose(expr const& condition, expr const& a, expr const& b = std::nullopt) {
  return call("if", {condition, a, b});
}

expr numbers_in(expr const& list) {
  data_type const item = *items_of(list);
  if (is_number(widened(item)) || is_boolean(item) || is_null(item)) return list;
  fail(error_code::type, "expected a list of numbers, and `{}` is {}", to_string(list),
       to_string(list.type()));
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

expr folded_with(std::string_view function, std::string_view operation, expr const& list) {
  return fold(function, size_of_list(list), null_of(*items_of(list)),
              [&](expr const& so_far, expr const& i) {
                expr const item = item_at(list, i);
                return call("coalesce", {call(operation, {so_far, item}), so_far, item});
              });
}

expr product(expr const& list) { return folded_with("list_product", "*", reals_in(list)); }
expr bit_and(expr const& list) { return folded_with("list_bit_and", "&", list); }
expr bit_or(expr const& list) { return folded_with("list_bit_or", "|", list); }
expr bit_xor(expr const& list) { return folded_with("list_bit_xor", "xor", list); }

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

// The mean of that power of the distances from the mean.
expr moment(expr const& list, int power) {
  expr const center = mean(reals_in(list));
  return mean(mapped(reals_in(list), [&](expr const& x) {
    expr const gap = x - center;
    expr result = gap;
    for (int i = 1; i < power; ++i) result = result * gap;
    return result;
  }));
}

expr skewness(expr const& list) {
  expr const n = real_count(list);
  expr const second = moment(list, 2);
  expr const correction = call("sqrt", {n * (n - 1)}) / (n - 2);
  return finite(
      choose(n > 2 && second > 0, correction * moment(list, 3) / call("pow", {second, 1.5})));
}

template <bool OfSample>
expr kurtosis(expr const& list) {
  expr const n = real_count(list);
  expr const second = moment(list, 2);
  expr const ratio = moment(list, 4) / (second * second);
  if (!OfSample) return finite(choose(second > 0, ratio - 3));
  return finite(
      choose(n > 3 && second > 0, (n - 1) * ((n + 1) * ratio - 3 * (n - 1)) / ((n - 2) * (n - 3))));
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

template <expr (*Aggregate)(expr const&)>
constexpr operation folding(std::string_view spellings, signature types, std::string_view doc,
                            std::string_view example) {
  operation row = aggregate<Aggregate>(spellings, types, doc, example);
  row.needs_host = true;
  return row;
}

expr by_name(operand_list x);

// Of two lists of floats, which must be equally long and hold no null.
template <expr (*Measure)(expr const&, expr const&)>
expr of_vectors(operand_list x) {
  auto const is_narrower = [](expr const& list) { return items_of(list) == float32; };
  expr a = numbers_in(as_list(x[0]));
  expr b = numbers_in(as_list(x[1]));
  auto const type = common_or_fail("list_distance", std::array{a, b});
  data_type const real =
      item_type(type) == float32 && (is_narrower(a) || is_narrower(b)) ? float32 : float64;
  a = with_items(a, real);
  b = with_items(b, real);
  expr const size = size_of_list(a);
  expr const result = only_with(presence(a), only_with(presence(b), Measure(a, b)));
  return provided(size == size_of_list(b), "the lists differ in length",
                  provided(plus(valid_count(a), valid_count(b)) == plus(size, size),
                           "a list holds a null", result));
}

expr sum_over_pairs(expr const& a, expr const& b, of_two const& term) {
  expr const terms =
      tabulate(size_of_list(a), [&](expr const& i) { return term(item_at(a, i), item_at(b, i)); });
  return call("coalesce", {primitive("list_total", {terms}, {{"keeps_type", true}}), 0});
}

expr inner_product(expr const& a, expr const& b) {
  return sum_over_pairs(a, b, [](expr const& x, expr const& y) { return x * y; });
}

expr negative_inner_product(expr const& a, expr const& b) { return -inner_product(a, b); }

expr distance(expr const& a, expr const& b) {
  expr const squares =
      sum_over_pairs(a, b, [](expr const& x, expr const& y) { return (x - y) * (x - y); });
  return cast(call("sqrt", {squares}), squares.type());
}

expr cosine_similarity(expr const& a, expr const& b) {
  expr const dot = inner_product(a, b);
  expr const cosine =
      dot / cast(call("sqrt", {inner_product(a, a) * inner_product(b, b)}), dot.type());
  expr const clamped =
      choose(call("isnan", {cosine}) || cosine < -1, -1, choose(cosine > 1, 1, cosine));
  return choose(size_of_list(a) > 0, cast(clamped, dot.type()));
}

expr cosine_distance(expr const& a, expr const& b) { return 1 - cosine_similarity(a, b); }

constexpr signature gives_item = "(list: list) -> any";
constexpr signature gives_real = "(list: list) -> float64";
constexpr signature two_vectors =
    "(a: list, b: list) -> float where they are equally long, and hold no null";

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
    aggregate<mean>("list_avg", gives_real, "The mean.", "list_avg([1, 2]) = 1.5"),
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
    folding<product>("list_product", gives_real, "The product.", "list_product([2, 3]) = 6"),
    aggregate<truth<false>>("list_bool_and", "(list: list) -> boolean", "Whether all are true.",
                            "NOT list_bool_and([true, false])"),
    aggregate<truth<true>>("list_bool_or", "(list: list) -> boolean", "Whether some item is true.",
                           "list_bool_or([true, false])"),
    folding<bit_and>("list_bit_and", "(list: list) -> integer", "The bits that all have.",
                     "list_bit_and([6, 3]) = 2"),
    folding<bit_or>("list_bit_or", "(list: list) -> integer", "The bits that some item has.",
                    "list_bit_or([6, 3]) = 7"),
    folding<bit_xor>("list_bit_xor", "(list: list) -> integer", "The bits that an odd number have.",
                     "list_bit_xor([6, 3]) = 5"),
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
    aggregate<skewness>("list_skewness", gives_real, "The skewness of a sample.",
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
    sugar<of_vectors<inner_product>>("list_inner_product,list_dot_product", two_vectors,
                                     "The sum of the products of the items, from the left.",
                                     "list_inner_product([1, 2], [3, 4]) = 11"),
    sugar<of_vectors<negative_inner_product>>(
        "list_negative_inner_product,list_negative_dot_product", two_vectors,
        "The inner product, negated.", "list_negative_inner_product([1, 2], [3, 4]) = -11"),
    sugar<of_vectors<distance>>("list_distance", two_vectors,
                                "The Euclidean distance. Also `a <-> b`.",
                                "list_distance([1, 1], [4, 5]) = 5"),
    sugar<of_vectors<cosine_similarity>>(
        "list_cosine_similarity", two_vectors,
        "The cosine of the angle between them; -1 if there is none.",
        "list_cosine_similarity([3, 4], [1, 0]) = 0.6"),
    sugar<of_vectors<cosine_distance>>("list_cosine_distance", two_vectors,
                                       "1 minus the cosine similarity. Also `a <=> b`.",
                                       "list_cosine_distance([3, 0], [0, 1]) = 1"),
    {.name = "list_total",
     .form = "list_sum({})",
     .signature = "(list: list) -> decimal|float or null or error",
     .attributes = "keeps_type:flag",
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
    {.name = "list_spread",
     .signature = "(list: list) -> float64 or null",
     .rule = spread_rule,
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

constinit operation_group const list_aggregates{
    .title = "Statistics of a list", .runtime_file = "ops/list_aggregates.hpp", .rows = rows};

}  // namespace jitform::ops

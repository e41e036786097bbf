#include "graph/unknown_function.hpp"

#include "graph/operation.hpp"
#include "types/fail.hpp"
#include "types/names.hpp"

#include <algorithm>
#include <array>
#include <string>

namespace jitform {
namespace {

// Those of DuckDB's aggregates and window functions that people reach for.
// clang-format off
constexpr auto aggregates = std::to_array<std::string_view>({
    "any_value", "approx_count_distinct", "approx_quantile", "arbitrary", "arg_max", "arg_min",
    "argmax", "argmin", "array_agg", "avg", "bit_and", "bit_or", "bit_xor", "bool_and", "bool_or",
    "corr", "count", "count_if", "count_star", "countif", "covar_pop", "covar_samp", "cume_dist",
    "dense_rank", "entropy", "favg", "first", "first_value", "fsum", "geomean", "group_concat",
    "histogram", "kurtosis", "lag", "last", "last_value", "lead", "list", "listagg", "mad", "max",
    "max_by", "mean", "median", "min", "min_by", "mode", "nth_value", "ntile", "percent_rank",
    "percentile_cont", "percentile_disc", "product", "quantile", "quantile_cont", "quantile_disc",
    "rank", "regr_intercept", "regr_r2", "regr_slope", "row_number", "sem", "skewness", "stddev",
    "stddev_pop", "stddev_samp", "string_agg", "sum", "var_pop", "var_samp", "variance", "wavg",
    "weighted_avg"});
// clang-format on
static_assert(std::ranges::is_sorted(aggregates));

std::string way_out(std::string_view name) {
  if (is_aggregate(name)) {
    bool const is_extreme = folded(name) == "max" || folded(name) == "min";
    return std::string{". jitform is row-wise, and has no aggregates or window functions: "} +
           (is_extreme ? "within a row, use `greatest` or `least`"
                       : "compute it first, and pass it as a scalar or a column");
  }
  if (folded(name) == "unnest")
    return ". jitform makes one row of each row: to work on a list's items, use `list_transform`";
  return did_you_mean(name, all_spellings());
}

}  // namespace

bool is_aggregate(std::string_view name) {
  return std::ranges::binary_search(aggregates, std::string_view{folded(name)});
}

void fail_unknown_function(std::string_view name) {
  fail(error_code::unsupported, "unknown function `{}`{}", name, way_out(name));
}

}  // namespace jitform

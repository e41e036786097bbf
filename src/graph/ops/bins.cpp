// The edges of a histogram's bins.
#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/time_rules.hpp"

namespace jitform::ops {
namespace {

std::optional<typed_call> edges_rule(operand_list operands, attribute_map const&) {
  data_type const type = logical_type(operands[0]);
  bool const is_time = type == timestamp(time_unit::microsecond);
  if (type != int64 && type != float64 && !is_time) return std::nullopt;
  return typed_call{.operands = {type, type, int64, boolean},
                    .results = {list_of(type)},
                    .numbers = {is_time},
                    .fails = failure::raised};
}

// As in DuckDB, the edges have the type of the upper end.
std::optional<expr> equi_width_bins(operand_list x, attribute_map const&) {
  auto const common = ordering_type(x.first(2));
  if (!common || is_zoned(*common) || !(is_number(*common) || is_dated(*common)))
    return std::nullopt;
  data_type type = is_integer(*common) && *common != uint64 ? int64 : float64;
  if (is_dated(*common)) type = timestamp(time_unit::microsecond);
  expr edges = primitive("bin_edges", {convert(x[0], type), convert(x[1], type), x[2], x[3]});
  data_type const given = logical_type(x[1]);
  return is_untyped(x[1]) || is_decimal(given) ? edges : cast(edges, list_of(given));
}

constexpr operation rows[] = {
    {.name = "equi_width_bins",
     .spellings = "equi_width_bins",
     .signature = "(min: number|date|timestamp, max: number|date|timestamp, bin_count: integer, "
                  "nice_rounding: boolean) -> list or error",
     .expand = equi_width_bins,
     .needs_host = true,
     .doc = "The upper edges of that many bins of equal width, up to a million. Nice rounding "
            "picks round edges, and so perhaps another number of them.",
     .example = "equi_width_bins(0, 100, 3, false) = [33, 66, 100]"},
    {.name = "bin_edges",
     .form = "equi_width_bins({}, {}, {}, {})",
     .signature = "(min: number|timestamp, max: number|timestamp, count: integer, is_nice: "
                  "boolean) -> list or error",
     .rule = edges_rule,
     .is_costly = true,
     .uses_scratch = true,
     .takes_a_size = true,
     .needs_host = true,
     .cost = 50,
     .since = 4,
     .invalid = "the ends must be finite and in order, and there are 1 to 1,000,000 bins"},
};

}  // namespace

constinit operation_group const bins{
    .title = "Lists", .runtime_file = "ops/bins.hpp", .rows = rows};

}  // namespace jitform::ops

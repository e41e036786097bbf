// IN. A short list is a chain of comparisons, which vectorises. A long run of constants becomes a
// table beside the kernel, so that its length costs neither compile time nor time a row.
#include "graph/bind.hpp"
#include "graph/ops/comparable.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/rules.hpp"
#include "graph/ops/tables.hpp"
#include "types/stop.hpp"

#include <algorithm>
#include <utility>

namespace jitform::ops {
namespace {

// The type in which a table holds the items. A decimal that might not fit the common type is
// looked up in its own, which is exact too.
data_type table_type(expr const& subject, data_type const& common) {
  if (!is_decimal(common)) return common;
  data_type const own = as_decimal(logical_type(subject));
  return own.precision() - own.scale() <= common.precision() - common.scale() ? common : own;
}

// Whether comparing with it cannot fail, so that it may wait until after its neighbours.
bool can_wait(expr const& item, data_type const& type) {
  scalar const* const constant = constant_of(item);
  return constant != nullptr &&
         (constant->is_null() || (is_number(constant->type()) && is_number(type)));
}

// A time in a coarser unit than the table's is clamped to it.
bool is_clamped(expr const& subject, data_type const& held) {
  return (is_timestamp(held) || is_duration(held)) && logical_type(subject) != held;
}

bool is_extreme(scalar const& time) {
  return time.count() == range_of(int64).min || time.count() == range_of(int64).max;
}

expr in_table(expr const& subject, data_type const& held, std::vector<scalar> constants) {
  bool const clamps = is_clamped(subject, held);
  // No coarser time equals these, and they are what the ones that do not fit become.
  if (clamps) std::erase_if(constants, is_extreme);
  attribute_map attributes;
  attributes.emplace("items", std::move(constants));  // Braces would copy them.
  return jitform::bind("in_set", {clamps ? clamped_to(subject, held) : convert(subject, held)},
                       attributes)[0];
}

std::optional<expr> in_list(operand_list operands, attribute_map const&) {
  auto const type = equality_type(operands);
  if (!type) return std::nullopt;
  expr const subject = brought_to(operands.front(), *type);
  data_type const held = table_type(subject, *type);
  std::vector<scalar> known(operands.size() - 1);
  if (known.size() > longest_chain(held)) known = constants_among(operands.subspan(1), *type, held);

  std::optional<expr> found;
  auto const or_else = [&](expr const& test) { found = found ? *found || test : test; };
  auto const compare_each = [&](operand_list items) {
    for (expr const& item : items) or_else(subject == brought_to(item, *type));
  };
  // Only neighbours are gathered, since a match hides the failures to its right and no others.
  for (operand_list rest = operands.subspan(1); !rest.empty();) {
    std::vector<scalar> constants;
    std::vector<expr> waiting;
    std::size_t length = 0;
    for (bool has_null = false; length < rest.size(); ++length) {
      check_stop();
      expr const& item = rest[length];
      if (scalar& constant = known[known.size() - rest.size() + length]; !constant.is_null()) {
        constants.push_back(std::move(constant));
      } else if (!can_wait(item, *type)) {
        break;
      } else if (!constant_of(item)->is_null() || !std::exchange(has_null, true)) {
        waiting.push_back(item);
      }
    }
    operand_list const run = rest.first(std::max<std::size_t>(length, 1));
    rest = rest.subspan(run.size());
    if (constants.size() > longest_chain(held)) {
      or_else(in_table(subject, held, std::move(constants)));
      compare_each(waiting);
    } else {
      compare_each(run);
    }
  }
  return found;
}

constexpr operation rows[] = {
    {.name = "in",
     .spellings = "in",
     .form = "{} IN ({})",
     .signature = "(x: T, item: T...) -> boolean for T: any",
     .expand = in_list,
     .doc = "Equal to an item. Otherwise null if an item is null, else false.",
     .example = "2 IN (1, 2, 3)"},
    {.name = "in_set",
     .form = "{} IN (...)",
     .signature = "(x: any) -> boolean where the items have its type",
     .attributes = "items:scalars",
     .rule = set_rule,
     .prepare = set_table,
     .cost = 1},
    // These three stand for a CASE over constants, and are made only by `with_lookups`.
    {.name = "key_number",
     .form = "{}",
     .signature = "(x: any) -> uint32 where the items have its type",
     .attributes = "items:scalars",
     .rule = key_rule,
     .prepare = key_table,
     .nulls = null_rule::never,
     .cost = 1,
     .since = 4},
    {.name = "is_key",
     .form = "{} IN (...)",
     .signature = "(number: uint32) -> boolean",
     .since = 4},
    {.name = "numbered_item",
     .form = "CASE {} WHEN ... END",
     .signature = "(number: uint32) -> any where the items have the result's type",
     .attributes = "items:scalars,to:type",
     .rule = item_rule,
     .prepare = item_table,
     .cost = 0.5,
     .since = 4},
};

}  // namespace

constinit operation_group const membership{
    .title = "Comparison", .runtime_file = "ops/membership.hpp", .rows = rows};

}  // namespace jitform::ops

// Comparisons of lists, structs and maps, item by item and field by field. As in DuckDB, a null
// inside one equals a null, and is above every other value.
#include <jitform/cells.hpp>

#include "graph/attributes.hpp"
#include "graph/bind.hpp"
#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/list_rules.hpp"
#include "graph/ops/rules.hpp"
#include "graph/promotion.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <vector>

namespace jitform::ops {
namespace {

struct sides {
  expr left;
  expr right;
};

bool is_nested_value(expr const& value) { return is_nested(logical_type(value)); }

// Two structs or two lists; or nothing for two flat values. Their parts keep their types, so that a
// literal among them can still take the other side's.
std::optional<sides> of_one_kind(expr a, expr b) {
  if (!is_nested_value(a) && !is_nested_value(b)) return std::nullopt;
  auto const like = [](expr const& x, expr const& other) {
    if (is_tensor(x.type())) return as_list(x);
    return is_nested_value(x) || !(is_untyped(x) || is_text(logical_type(x)))
               ? x
               : convert(x, logical_type(other));
  };
  a = like(a, b);
  b = like(b, a);
  data_type const left = logical_type(a);
  data_type const right = logical_type(b);
  if (left.id() != right.id())
    fail(error_code::type, "{} cannot be compared with {}", to_string(left), to_string(right));
  if (is_struct(left) && left.fields().size() != right.fields().size()) {
    fail(error_code::type, "structs that are compared need as many fields, got {} and {}",
         left.fields().size(), right.fields().size());
  }
  return is_struct(left) ? sides{a, b} : sides{as_list(a), as_list(b)};
}

std::vector<sides> paired_fields(sides const& both) {
  data_type const left = logical_type(both.left);
  data_type const right = logical_type(both.right);
  bool const by_name = has_field_names(left) && has_field_names(right) && left != right;
  auto const whole = [](expr const& part) { return is_tensor(part.type()) ? as_list(part) : part; };
  std::vector<sides> pairs;
  for (std::size_t i = 0; i < left.fields().size(); ++i) {
    pairs.push_back(
        {whole(field_at(both.left, i)),
         whole(field_at(both.right, by_name ? field_place(right, left.fields()[i].name) : i))});
  }
  return pairs;
}

expr differ(expr const& a, expr const& b);

// Among the places that both lists have.
expr first_difference(sides const& lists) {
  expr const size = call("least", {size_of_list(lists.left), size_of_list(lists.right)});
  return first_true(tabulate(size, [&](expr const& i) {
    return differ(item_at(lists.left, i), item_at(lists.right, i));
  }));
}

expr differ(expr const& a, expr const& b) {
  auto const both = of_one_kind(a, b);
  if (!both) return call("is distinct from", {a, b});
  if (is_list(logical_type(both->left))) {
    return call("is distinct from", {size_of_list(both->left), size_of_list(both->right)}) ||
           !is_absent(first_difference(*both));
  }
  expr found = is_absent(both->left) != is_absent(both->right);
  for (auto const& [left, right] : paired_fields(*both)) found = found || differ(left, right);
  return found;
}

// Never null.
expr precedes(expr const& a, expr const& b) {
  auto const both = of_one_kind(a, b);
  if (!both) return call("coalesce", {a < b, !is_absent(a) && is_absent(b)});
  expr inside = false;
  if (is_list(logical_type(both->left))) {
    expr const place = first_difference(*both);
    inside = call("if", {is_absent(place), size_of_list(both->left) < size_of_list(both->right),
                         precedes(item_at(both->left, place), item_at(both->right, place))});
  } else {
    std::vector<sides> const pairs = paired_fields(*both);
    for (auto const& [left, right] : pairs | std::views::reverse)
      inside = call("if", {differ(left, right), precedes(left, right), inside});
  }
  return !is_absent(both->left) && (is_absent(both->right) || inside);
}

expr null_with_either(expr const& a, expr const& b, expr const& result) {
  return call("if", {is_absent(a) || is_absent(b), std::nullopt, result});
}

expr equal(operand_list x) { return null_with_either(x[0], x[1], !differ(x[0], x[1])); }
expr not_equal(operand_list x) { return !equal(x); }

// As for flat values, a string that is no literal is read as the other side only for equality.
expr less(operand_list x) {
  for (expr const& side : x) {
    if (is_text(logical_type(side)) && !is_untyped(side))
      fail(error_code::type, "a string cannot be ordered against a nested value. Cast `{}`",
           to_string(side));
  }
  return null_with_either(x[0], x[1], precedes(x[0], x[1]));
}

expr greater(operand_list x) { return less(std::array{x[1], x[0]}); }
expr at_most(operand_list x) { return !greater(x); }
expr at_least(operand_list x) { return !less(x); }
expr distinct(operand_list x) { return differ(x[0], x[1]); }
expr not_distinct(operand_list x) { return !differ(x[0], x[1]); }
expr between(operand_list x) { return x[0] >= x[1] && x[0] <= x[2]; }
expr null_if(operand_list x) { return call("if", {equal(x), std::nullopt, x[0]}); }

expr is_among(operand_list x) {
  expr found = x[0] == x[1];
  for (expr const& item : x.subspan(2)) found = found || x[0] == item;
  return found;
}

template <bool Greatest>
expr extreme(operand_list x) {
  data_type const type = common_or_fail(Greatest ? "greatest" : "least", x);
  expr best = convert(x[0], type);
  for (expr const& operand : x.subspan(1)) {
    expr const next = convert(operand, type);
    best = call("if", {is_absent(best) || (Greatest ? next > best : next < best), next, best});
  }
  return best;
}

// A tensor is null as a whole or not at all, so one element that fails makes it null.
std::optional<expr> try_tensor(operand_list x, attribute_map const&) {
  if (!is_tensor(x[0].type())) return std::nullopt;
  expr const marks = reshape(cast(presence(x[0]), int8), {-1});
  expr const is_good = presence(call("try", {reduce_max(marks, 0)}));
  data_type const element = logical_type(x[0]);
  expr const zero = is_float(widened(element)) ? cast(0, element) : expr{scalar{0, element}};
  return only_with(is_good, call("if", {is_good, x[0], zero}));
}

// Tried before the row of the same spelling for flat values.
template <expr (*Expand)(operand_list)>
constexpr operation on_nested(std::string_view name, std::string_view spellings,
                              signature types = "(x: any, y: any) -> boolean") {
  return {.name = name,
          .spellings = spellings,
          .signature = types,
          .expand = [](operand_list x, attribute_map const&) {
            return std::ranges::any_of(x, is_nested_value) ? std::optional{Expand(x)}
                                                           : std::nullopt;
          }};
}

constexpr operation rows[] = {
    on_nested<equal>("nested_equal", "=,=="),
    on_nested<not_equal>("nested_not_equal", "<>,!="),
    on_nested<less>("nested_less", "<"),
    on_nested<at_most>("nested_less_equal", "<="),
    on_nested<greater>("nested_greater", ">"),
    on_nested<at_least>("nested_greater_equal", ">="),
    on_nested<distinct>("nested_is_distinct", "is distinct from"),
    on_nested<not_distinct>("nested_is_not_distinct", "is not distinct from"),
    on_nested<null_if>("nested_nullif", "nullif"),
    on_nested<between>("nested_between", "between", "(x: any, low: any, high: any) -> boolean"),
    on_nested<is_among>("nested_in", "in", "(x: any, item: any...) -> boolean"),
    on_nested<extreme<true>>("nested_greatest", "greatest", "(value: any...) -> any"),
    on_nested<extreme<false>>("nested_least", "least", "(value: any...) -> any"),
    {.name = "try_tensor",
     .spellings = "try",
     .signature = "(x: any) -> any",
     .expand = try_tensor},
};

}  // namespace

constinit operation_group const nested_comparison{.title = "Comparison", .rows = rows};

}  // namespace jitform::ops

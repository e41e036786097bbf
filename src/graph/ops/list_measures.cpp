// DuckDB's products and distances of two lists of numbers.
#include "graph/bind.hpp"
#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/list_rules.hpp"
#include "graph/ops/rules.hpp"
#include "graph/promotion.hpp"

#include <array>

namespace jitform::ops {
namespace {

std::optional<typed_call> measure_rule(operand_list operands, attribute_map const&) {
  auto const real = items_of(operands[0]);
  if ((real != float32 && real != float64) || items_of(operands[1]) != real) return std::nullopt;
  return typed_call{
      .operands = {list_of(*real), list_of(*real)}, .results = {*real}, .type_arguments = {*real}};
}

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
  return provided(size == size_of_list(b), "the lists differ in length",
                  provided(plus(valid_count(a), valid_count(b)) == plus(size, size),
                           "a list holds a null", Measure(a, b)));
}

expr inner_product(expr const& a, expr const& b) { return primitive("list_dot", {a, b}); }
expr negative_inner_product(expr const& a, expr const& b) { return -inner_product(a, b); }
expr distance(expr const& a, expr const& b) { return primitive("list_gap", {a, b}); }

expr cosine_similarity(expr const& a, expr const& b) {
  return call("if", {size_of_list(a) > 0, primitive("list_cosine", {a, b}), std::nullopt});
}

expr cosine_distance(expr const& a, expr const& b) { return 1 - cosine_similarity(a, b); }

constexpr signature two_vectors =
    "(a: list, b: list) -> float where they are equally long, and hold no null";

constexpr operation measure(std::string_view name, std::string_view form) {
  return {.name = name,
          .form = form,
          .signature = "(a: list, b: list) -> float where they hold floats of one type",
          .rule = measure_rule,
          .is_costly = true,
          .cost = 6,
          .since = 4};
}

constexpr operation rows[] = {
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
    measure("list_dot", "list_inner_product({}, {})"),
    measure("list_gap", "list_distance({}, {})"),
    measure("list_cosine", "list_cosine_similarity({}, {})"),
};

}  // namespace

constinit operation_group const list_measures{
    .title = "Statistics of a list", .runtime_file = "ops/list_measures.hpp", .rows = rows};

}  // namespace jitform::ops

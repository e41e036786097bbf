// A lambda is part of the one graph. Its only parameter is an index, its body is what depends on
// that, and whatever else the body reads is captured. A loop node closes it.
#include <jitform/lists.hpp>

#include "graph/attributes.hpp"
#include "graph/bind.hpp"
#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/list_rules.hpp"
#include "graph/ops/rules.hpp"
#include "graph/promotion.hpp"
#include "graph/written_call.hpp"

#include <array>

namespace jitform {
namespace ops {
namespace {

bool is_index(expr const& value) { return maker_of(value).is(operation_kind::lambda_index); }

bool is_item(data_type const& type) {
  return (is_flat(type) || is_nested(type)) && type == type_as_item(type);
}

std::optional<typed_call> index_rule(operand_list operands, attribute_map const& attributes) {
  constexpr std::int64_t most_loops = std::int64_t{1} << 48;
  auto const number = get_attribute<std::int64_t>(attributes, "loop");
  if (number > most_loops || is_tensor(operands[0].type())) return std::nullopt;
  return typed_call{.operands = {int64}, .results = {int64}};
}

std::optional<typed_call> tabulate_rule(operand_list operands, attribute_map const&) {
  data_type const item = logical_type(operands[1].type());
  if (!is_index(operands[0]) || !is_item(item)) return std::nullopt;
  return typed_call{.operands = {int64, item}, .results = {within_limits(list_of(item))}};
}

std::optional<typed_call> state_rule(operand_list operands, attribute_map const&) {
  data_type const type = logical_type(operands[1].type());
  std::vector<node_id> const& open = maker_of(operands[1]).open_loops;
  bool const comes_before = open.empty() || open.back() < maker_of(operands[0]).open_loops.back();
  if (!is_item(type) || !comes_before) return std::nullopt;
  return typed_call{.operands = {int64, type}, .results = {type}};
}

std::optional<typed_call> fold_rule(operand_list operands, attribute_map const& attributes) {
  get_attribute<std::string>(attributes, "function");
  node const& state = maker_of(operands[1]);
  data_type const& type = operands[1].type();
  if (!state.is(operation_kind::lambda_state) ||
      state.operands.front() != graph::id_in_owner(operands[0]) || is_tensor(operands[2].type()))
    return std::nullopt;
  return typed_call{.operands = {int64, type, type}, .results = {type}};
}

// The parser and the builders make these calls themselves, since a lambda is not a value.
std::optional<expr> lacks_lambda(operand_list, attribute_map const&) { return std::nullopt; }

constexpr operation rows[] = {
    {.name = "list_transform",
     .spellings = "list_transform,array_transform,list_apply,array_apply,apply",
     .signature = "(list: list, function: lambda) -> list",
     .expand = lacks_lambda,
     .doc = "The function of each item. Its second parameter, if it has one, is the item's place "
            "from 1. Also `[x + 1 FOR x IN list]`.",
     .example = "list_transform([5, 7], lambda x, i: x * i) = [5, 14]"},
    {.name = "list_filter",
     .spellings = "list_filter,array_filter,filter",
     .signature = "(list: list, condition: lambda) -> list",
     .expand = lacks_lambda,
     .doc = "The items for which the condition is true. Also `[x FOR x IN list IF x > 0]`.",
     .example = "list_filter([3, NULL, 8], lambda x: x > 5) = [8]"},
    {.name = "list_reduce",
     .spellings = "list_reduce,array_reduce,reduce",
     .signature = "(list: list, function: lambda, initial: any?) -> any",
     .expand = lacks_lambda,
     .needs_host = true,
     .doc =
         "Folds the items from the left. Without an initial value it starts from the first item, "
         "and an empty list fails.",
     .example = "list_reduce([1, 2, 3], lambda so_far, x: so_far * 10 + x) = 123"},
    {.name = "lambda_index",
     .kind = operation_kind::lambda_index,
     .form = "i",
     .signature = "(size: integer) -> int64",
     .attributes = "loop:integer",
     .rule = index_rule,
     .since = 4},
    {.name = "lambda_state",
     .kind = operation_kind::lambda_state,
     .form = "so_far",
     .signature = "(index: int64, initial: any) -> any",
     .rule =
         [](operand_list x, attribute_map const& attributes) {
           return is_index(x[0]) ? state_rule(x, attributes) : std::nullopt;
         },
     .since = 4},
    {.name = "tabulate",
     .kind = operation_kind::loop,
     .form = "[{1} FOR i]",
     .signature = "(index: int64, item: any) -> list",
     .rule = tabulate_rule,
     .since = 4},
    {.name = "fold",
     .kind = operation_kind::loop,
     .signature = "(index: int64, state: any, next: any) -> any",
     .attributes = "function:text",
     .rule = fold_rule,
     .needs_host = true,
     .since = 4},
};

}  // namespace

constinit operation_group const lambdas{.title = "Lists", .rows = rows};

}  // namespace ops

expr list_transform(expr const& list, item_function const& function) {
  expr const items = as_list(list);
  return tabulate(size_of_list(items),
                  [&](expr const& i) { return function(item_at(items, i), i); });
}

expr list_filter(expr const& list, item_function const& condition) {
  return ops::kept(as_list(list), list_transform(list, [&](expr const& item, expr const& i) {
                     expr const test = condition(item, i);
                     if (!is_truth(test) || is_tensor(test.type())) {
                       fail(error_code::type, "`list_filter` needs a boolean, and `{}` is {}",
                            to_string(test), to_string(test.type()));
                     }
                     return convert(test, boolean);
                   }));
}

expr list_reduce(expr const& list, reduce_function const& function,
                 std::optional<expr> const& initial) {
  expr items = as_list(list);
  if (is_null(*ops::items_of(items)) && !initial) items = ops::with_items(items, int32);
  expr const size = size_of_list(items);
  expr const first = item_at(items, 1);
  if (initial) {
    data_type const type = ops::common_or_fail("list_reduce", std::array{first, *initial});
    return fold("list_reduce", size, convert(*initial, type),
                [&](expr const& so_far, expr const& i) {
                  return function(so_far, convert(item_at(items, i), type), i);
                });
  }
  expr const rest = primitive("list_window", {items, 1, size});
  expr const start = [&] {
    written_call const written{"list_reduce", {&list, 1}};
    return provided(size > 0, "the list is empty, and there is no initial value", first);
  }();
  return fold("list_reduce", size_of_list(rest), start, [&](expr const& so_far, expr const& i) {
    return function(so_far, item_at(rest, i), plus(i, 1));
  });
}

}  // namespace jitform

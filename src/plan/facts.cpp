#include "plan/facts.hpp"

#include "graph/attributes.hpp"
#include "graph/ops/run_values.hpp"
#include "graph/promotion.hpp"
#include "plan/nested/loop_shape.hpp"
#include "types/type_traits.hpp"

#include <algorithm>

namespace jitform {

bool takes_a_size(graph const& source, node const& made) {
  constexpr int128 modest_size = 4096;
  auto const is_size = [&](value_id id) {
    auto const* const known = constant_of(source.maker(id));
    if (is_timestamp(logical_type(source.type(id)))) return true;
    return is_integer(logical_type(source.type(id))) &&
           (known == nullptr ||
            (!known->is_null() && std::max(known->count(), -known->count()) > modest_size));
  };
  return made.op->takes_a_size && std::ranges::any_of(made.operands, is_size);
}

bool is_source(node const& made) noexcept {
  return made.is(operation_kind::input) || made.is(operation_kind::constant) ||
         made.is(operation_kind::field) || made.is(operation_kind::row_index);
}

bool is_tensor_work(node const& made) noexcept {
  if (is_source(made) || made.is(operation_kind::structure) || made.is(operation_kind::spread))
    return false;
  return is_tensor(made.typed.results.front()) ||
         (made.leads_with_cell && !made.is(operation_kind::null_test));
}

bool raises(node const& made) noexcept {
  return made.typed.fails == failure::raised || (made.typed.adds_nulls && is_tensor_work(made));
}

bool adds_nulls(node const& made) noexcept {
  return made.typed.adds_nulls && !is_tensor_work(made);
}

bool reads_validity(node const& made) noexcept {
  return made.op->is_costly || null_rule_of(made) != null_rule::any_operand || raises(made);
}

reach reach_in_rows(node const& made, std::size_t operand) noexcept {
  reach const test = made.op->reach_of(operand);
  return made.leads_with_cell && test != reach::if_null ? reach::always : test;
}

null_rule null_rule_of(node const& made) noexcept {
  auto const* const function = udf_of(made);
  if (function != nullptr && function->null_aware) return null_rule::never;
  bool const is_chosen_whole =
      made.op->nulls != null_rule::some_operand && reach_in_rows(made, 1) != reach::always;
  bool const keeps_rule =
      !is_tensor_work(made) || made.op->nulls == null_rule::never || is_chosen_whole;
  return keeps_rule ? made.op->nulls : null_rule::any_operand;
}

std::span<value_id const> null_bearing_operands(node const& made) noexcept {
  switch (null_rule_of(made)) {
    case null_rule::never: return {};
    case null_rule::some_branch: return std::span{made.operands}.subspan(1);
    default: return made.operands;
  }
}

void graph_facts::update() {
  while (facts_.size() < graph_->nodes().size()) {
    node const& made = graph_->nodes()[facts_.size()];
    if (made.op->kind >= operation_kind::loop) {
      facts_.push_back(of_nested(made));
    } else {
      facts_.push_back(is_source(made) ? of_source(made) : of_operation(made));
    }
  }
}

node_facts graph_facts::of_nested(node const& made) const {
  if (made.is(operation_kind::loop)) return of_loop(made);
  node_facts facts{.uniform = false};
  if (is_parameter(made)) {
    facts.nullable = made.is(operation_kind::lambda_item) || made.is(operation_kind::lambda_state);
  } else {
    facts = of_operation(made);
    facts.nullable = made.operands.size() > 1;
  }
  facts.makes_nulls = facts.nullable;
  facts.by_words = !facts.nullable;
  facts.constant = false;
  return facts;
}

node_facts graph_facts::of_loop(node const& made) const {
  loop_shape const shape = shape_of_loop(*graph_, *this, made);
  bool const folds = is_fold(made);
  node_facts facts{.nullable = folds,
                   .makes_nulls = folds,
                   .by_words = !folds,
                   .uniform = !shape.needs_guard && !made.attributes.contains("output"),
                   .constant = false,
                   .from_lists = true};
  for (std::vector<value_id> const* const read : {&shape.captures, &shape.sources}) {
    for (value_id const value : *read) {
      facts.uniform &= (*this)[value].uniform;
      facts.from_tensors |= (*this)[value].from_tensors;
      facts.height = std::max(facts.height, (*this)[value].height + 1);
    }
  }
  for (value_id const value : shape.results) facts.fallible |= (*this)[value].fallible;
  facts.costly = !facts.uniform;
  return facts;
}

node_facts graph_facts::of_source(node const& made) const {
  if (made.is(operation_kind::row_index)) return {.uniform = false, .constant = false};
  data_type const& type = made.typed.results.front();
  auto const* const constant = constant_of(made);
  if (constant != nullptr && !constant->is_null()) return {};
  if (constant != nullptr || is_null(logical_type(type))) {
    return {.nullable = true, .makes_nulls = true, .by_words = false};
  }

  node_facts facts{.nullable = true, .constant = false};
  if (made.is(operation_kind::field)) {
    facts.uniform = (*this)[made.operands.front()].uniform;
  } else {
    auto const index = get_attribute<std::int64_t>(made.attributes, "index");
    transform_input_spec const& spec = graph_->inputs()[static_cast<std::size_t>(index)];
    facts = {.nullable = spec.nullable, .uniform = spec.is_scalar, .constant = false};
  }
  if (type.id() != type_id::dictionary) return facts;
  return {.nullable = true,
          .by_words = false,
          .uniform = false,
          .constant = false,
          .dictionary = made.first_result};
}

node_facts graph_facts::of_operation(node const& made) const {
  // A UDF that writes into the caller's memory does so in every row, whatever its operands.
  bool const is_placed = made.is(operation_kind::udf) && (has_flag(made.attributes, "in_place") ||
                                                          made.attributes.contains("place"));
  bool const by_row = !is_deterministic(made) || is_placed || takes_a_size(*graph_, made);
  node_facts facts{.uniform = !by_row, .constant = !by_row, .from_tensors = is_tensor_work(made)};
  facts.constant &= !ops::reads_run_values(made);
  // A UDF may divide by zero for an entry that no row uses.
  bool one_dictionary = !by_row && !facts.from_tensors && !made.is(operation_kind::udf);
  for (value_id const id : made.operands) {
    node_facts const& operand = (*this)[id];
    // Whether a tensor is null does not depend on its elements.
    facts.fallible |= operand.fallible && (is_tensor_work(made) || !made.leads_with_cell);
    facts.constant &= operand.constant;
    facts.from_tensors |= operand.from_tensors;
    facts.from_lists |= operand.from_lists;
    facts.costly |= operand.costly;
    facts.by_words &= operand.by_words;
    facts.height = std::max(facts.height, operand.height + 1);
    if (operand.uniform) continue;
    if (facts.uniform) facts.dictionary = operand.dictionary;
    one_dictionary &= facts.dictionary == operand.dictionary;
    facts.uniform = false;
  }
  facts.from_lists |= made.op->is_costly && has_items(made.typed.results.front());
  if (!one_dictionary) facts.dictionary.reset();
  facts.costly |= made.op->is_costly && !facts.uniform;

  null_rule const rule = null_rule_of(made);
  bool const makes_nulls = adds_nulls(made) || made.typed.fails == failure::made_null ||
                           (made.op->catches && facts.fallible);
  auto const follows = [&](bool node_facts::* property) {
    auto const has = [&](value_id operand) { return (*this)[operand].*property; };
    return makes_nulls || (rule == null_rule::all_operands
                               ? std::ranges::all_of(made.operands, has)
                               : std::ranges::any_of(null_bearing_operands(made), has));
  };
  facts.nullable = follows(&node_facts::nullable);
  facts.makes_nulls = follows(&node_facts::makes_nulls);
  facts.by_words =
      !facts.nullable || (facts.by_words && rule == null_rule::any_operand && !makes_nulls);
  facts.fallible = (facts.fallible && !made.op->catches) || raises(made);
  return facts;
}

}  // namespace jitform

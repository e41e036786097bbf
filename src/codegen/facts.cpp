#include "codegen/facts.hpp"

#include "graph/attributes.hpp"
#include "graph/promotion.hpp"
#include "types/type_traits.hpp"

#include <algorithm>

namespace jitform {
namespace {

// Whether it makes text out of text and a count that may be vast, as `repeat` does. Running out of
// memory ends a run at once, so this is done only for the rows that use it: never ahead of them.
bool takes_a_size(graph const& source, node const& made) {
  constexpr int128 modest_size = 4096;
  auto const is_size = [&](value_id id) {
    auto const* const known = find_attribute<scalar>(source.maker(id).attributes, "value");
    return is_integer(logical_type(source.type(id))) &&
           (known == nullptr || (!known->is_null() && known->count() > modest_size));
  };
  return made.op->uses_scratch && is_bytes(made.typed.operands.front()) &&
         std::ranges::any_of(made.operands, is_size);
}

}  // namespace

bool is_source(node const& made) noexcept {
  return made.is("input") || made.is("constant") || made.is("field") || made.is("row_index");
}

null_rule null_rule_of(node const& made) noexcept {
  auto const* const function = find_attribute<udf>(made.attributes, "code");
  return function != nullptr && function->null_aware ? null_rule::never : made.op->nulls;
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
    facts_.push_back(is_source(made) ? of_source(made) : of_operation(made));
  }
}

node_facts graph_facts::of_source(node const& made) const {
  if (made.is("row_index")) return {.uniform = false};
  data_type const& type = made.typed.results.front();
  auto const* const constant = find_attribute<scalar>(made.attributes, "value");
  if (constant != nullptr && !constant->is_null()) return {};
  if (constant != nullptr || is_null(logical_type(type))) {
    return {.nullable = true, .makes_nulls = true, .by_words = false};
  }

  node_facts facts{.nullable = true};
  if (made.is("field")) {
    facts.uniform = (*this)[made.operands.front()].uniform;
  } else {
    auto const index = get_attribute<std::int64_t>(made.attributes, "index");
    transform_input_spec const& spec = graph_->inputs()[static_cast<std::size_t>(index)];
    facts = {.nullable = spec.nullable, .uniform = spec.is_scalar};
  }
  if (type.id() != type_id::dictionary) return facts;
  return {.nullable = true, .by_words = false, .uniform = false, .dictionary = made.first_result};
}

node_facts graph_facts::of_operation(node const& made) const {
  // A UDF that writes into the caller's memory does so in every row, whatever its operands.
  node_facts facts{.uniform = !has_side_effects(made.attributes) &&
                              !has_flag(made.attributes, "in_place") &&
                              !takes_a_size(*graph_, made)};
  bool one_dictionary = facts.uniform;
  for (value_id const id : made.operands) {
    node_facts const& operand = (*this)[id];
    facts.fallible |= operand.fallible;
    facts.costly |= operand.costly;
    facts.by_words &= operand.by_words;
    facts.height = std::max(facts.height, operand.height + 1);
    if (operand.uniform) continue;
    if (facts.uniform) facts.dictionary = operand.dictionary;
    one_dictionary &= facts.dictionary == operand.dictionary;
    facts.uniform = false;
  }
  if (!one_dictionary) facts.dictionary.reset();
  facts.costly |= made.op->is_costly && !facts.uniform;

  null_rule const rule = null_rule_of(made);
  bool const adds_nulls = made.typed.adds_nulls || made.typed.fails == failure::made_null ||
                          (made.op->catches && facts.fallible);
  auto const follows = [&](bool node_facts::* property) {
    auto const has = [&](value_id operand) { return (*this)[operand].*property; };
    return adds_nulls || (rule == null_rule::all_operands
                              ? std::ranges::all_of(made.operands, has)
                              : std::ranges::any_of(null_bearing_operands(made), has));
  };
  facts.nullable = follows(&node_facts::nullable);
  facts.makes_nulls = follows(&node_facts::makes_nulls);
  facts.by_words =
      !facts.nullable || (facts.by_words && rule == null_rule::any_operand && !adds_nulls);
  facts.fallible = (facts.fallible && !made.op->catches) || made.typed.fails == failure::raised;
  return facts;
}

}  // namespace jitform

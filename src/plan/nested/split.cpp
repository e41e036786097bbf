#include "plan/nested/split.hpp"

#include <jitform/cells.hpp>

#include "graph/attributes.hpp"
#include "graph/nested.hpp"
#include "graph/print.hpp"
#include "graph/promotion.hpp"
#include "graph/replay.hpp"
#include "plan/category_orders.hpp"
#include "plan/facts.hpp"
#include "plan/nested/input_parts.hpp"
#include "plan/nested/operations.hpp"
#include "plan/outputs.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>
#include <utility>

namespace jitform::nested {
namespace {

using leaf_list = std::vector<expr>;

bool is_nested_type(data_type const& type) {
  return is_nested(type.id() == type_id::dictionary ? type.value_type() : type);
}

std::vector<data_type> leaf_types(data_type const& type) {
  if (is_flat(type) || is_tensor(type)) return {type};
  if (!is_nested(type)) refuse_leaf(type);
  std::vector<data_type> types;
  if (is_struct(type)) types.push_back(boolean);
  for (field const& part : type.fields()) {
    for (data_type const& leaf : leaf_types(part.type))
      types.push_back(is_struct(type) ? leaf : list_of(leaf));
  }
  return types;
}

std::ptrdiff_t leaf_count(data_type const& type) {
  if (!is_nested(type)) return 1;
  std::ptrdiff_t count = is_struct(type) ? 1 : 0;
  for (field const& part : type.fields()) count += leaf_count(part.type);
  return count;
}

// Such a node is planned as it stands.
bool only_reads_column(graph const& source, node const& made) {
  if (made.is(operation_kind::input) || made.is(operation_kind::field)) return true;
  if (!made.is(operation_kind::null_test) && !made.is(operation_kind::annotation)) return false;
  node const& operand = source.maker(source.unannotated(made.operands.front()));
  return is_source(operand) && is_nested(operand.typed.results.front());
}

bool touches_nested(graph const& source, node const& made) {
  return made.is(operation_kind::loop) || is_parameter(made) ||
         std::ranges::any_of(made.typed.results, is_nested_type) ||
         std::ranges::any_of(made.operands,
                             [&](value_id id) { return is_nested_type(source.type(id)); });
}

class splitter {
 public:
  splitter(std::shared_ptr<graph const> source, graph& target, bool is_for_host)
      : source_{*source},
        target_{target},
        is_for_host_{is_for_host},
        values_(source_.value_count()),
        uses_(source_.value_count()) {
    target_.written = std::move(source);
  }

  void run(std::span<transform_output_spec const> outputs) {
    std::vector<bool> const live = live_nodes(source_);
    for (node const& made : source_.nodes()) {
      if (!live[source_.maker_id(made.first_result)]) continue;
      visit(made);
      for (value_id const operand : made.operands) ++uses_[operand];
      target_.written_as.resize(target_.nodes().size(), made.first_result);
    }
    for (graph_output const& each : source_.outputs) ++uses_[each.value];
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      auto const& [name, value] = source_.outputs[i];
      target_.outputs.push_back({name, target_.id_of(output(value, outputs[i].type))});
    }
    if (source_.filter) target_.filter = target_.id_of(output(*source_.filter, boolean));
  }

 private:
  // One of these is set, and the others are made of it when they are asked for.
  struct split_value {
    leaf_list leaves;
    std::optional<input_part> part;
    std::optional<expr> column;  // An input or a field of one.
    // Beside the leaves, if a loop makes them: that, and the failure of the list that it reads.
    std::optional<item_loop> turns;
    std::optional<expr> failure;
  };

  input_part const* part_of(value_id id) {
    split_value& value = values_[id];
    if (!value.part && value.column) value.part = part_of_column(*value.column);
    return value.part ? &*value.part : nullptr;
  }

  leaf_list const& leaves(value_id id) {
    if (values_[id].leaves.empty()) values_[id].leaves = column_leaves(id);
    return values_[id].leaves;
  }

  // The flat fields of a struct column are read like any column.
  leaf_list column_leaves(value_id id) {
    std::optional<expr> const& column = values_[id].column;
    return column ? leaves_of_column(*column) : leaves_of(*part_of(id));
  }

  static leaf_list leaves_of_column(expr const& column) {
    if (!is_nested_type(column.type())) return {column};
    if (!is_struct(column.type())) return leaves_of(part_of_column(column));
    input_part const part = part_of_column(column);
    leaf_list all{presence_of(part)};
    for (std::size_t place = 0; place < column.type().fields().size(); ++place) {
      expr const field = field_at(column, place);
      for (expr& leaf :
           is_column(field) ? leaves_of_column(field) : leaves_of(field_of(part, place)))
        all.push_back(std::move(leaf));
    }
    return all;
  }

  // Null where the value is.
  expr first_leaf(value_id id) {
    input_part const* const part = part_of(id);
    return part != nullptr ? presence_of(*part) : leaves(id).front();
  }

  static split_value of_part(input_part part) {
    if (is_nested(type_as_item(part.stored))) return {.part = std::move(part)};
    return {.leaves = leaves_of(part)};
  }

  bool can_fail(expr const& value) {
    facts_.update();
    return facts_[target_.id_of(value)].fallible;
  }

  // A boolean that is never null, and fails where any of these does.
  std::optional<expr> failure_of(operand_list values, std::optional<expr> all = {}) {
    for (expr const& value : values) {
      if (!can_fail(value)) continue;
      expr const own = is_absent(is_tensor(value.type())
                                     ? reduce_max(reshape(cast(presence(value), int8), {-1}), 0)
                                     : value);
      all = all ? only_with(*all, own) : own;
    }
    return all;
  }

  static leaf_list each_with(std::optional<expr> const& witness, leaf_list all) {
    for (expr& leaf : all) leaf = witness ? only_with(*witness, leaf) : leaf;
    return all;
  }

  void check_can_be_in_lambda(node const& made) const {
    auto const is_a_tensor = [&](value_id id) { return is_tensor(source_.type(id)); };
    if (is_a_tensor(made.first_result) || std::ranges::any_of(made.operands, is_a_tensor)) {
      fail(error_code::unsupported, "`{}` makes or reads a tensor inside a lambda. Use a list",
           as_sql(source_, made.first_result));
    }
    if (made.is(operation_kind::udf) && !is_deterministic(made))
      fail(error_code::unsupported, "a UDF with user data cannot be called inside a lambda");
  }

  void visit(node const& made) {
    if (!made.open_loops.empty()) check_can_be_in_lambda(made);
    if (touches_nested(source_, made) && !only_reads_column(source_, made)) {
      split_value result = nested_value(made);
      values_[made.first_result] = std::move(result);
      return;
    }
    std::vector<expr> operands;
    for (value_id const id : made.operands)
      operands.push_back(values_[id].column ? *values_[id].column : leaves(id).front());
    for (value_id id = made.first_result; expr const& result : copy_node(made, operands)) {
      if (is_nested_type(result.type())) {
        values_[id++].column = result;
      } else {
        values_[id++].leaves = {result};
      }
    }
  }

  split_value nested_value(node const& made) {
    value_id const first = made.operands.empty() ? 0 : made.operands.front();
    switch (made.op->kind) {
      case operation_kind::structure: return {.leaves = structure_of(made)};
      case operation_kind::member: return member(made);
      case operation_kind::relabel: return {values_[first].leaves, copy_of(part_of(first))};
      case operation_kind::spread: return spread(made);
      case operation_kind::list_item: return item(made);
      case operation_kind::lambda_index: return {.leaves = {new_index(leaves(first).front())}};
      case operation_kind::lambda_state: return {.leaves = states(made)};
      case operation_kind::loop: {
        if (auto column = keys_or_values(made)) return {.part = std::move(column)};
        return made.operands.size() == 2 ? tabulated(made) : split_value{folded(made)};
      }
      case operation_kind::cast: return {.leaves = nulls(made)};
      default: break;
    }
    if (made.is(operation_kind::list_size) && part_of(first) != nullptr)
      return {.leaves = {size_of(*part_of(first))}};
    if (is_for_host_ && made.op == find_primitive("list_find") && part_of(first) != nullptr) {
      if (auto const place = find_in_place(*part_of(first), leaves(made.operands.back()).front()))
        return {.leaves = {*place}};
    }
    if (is_for_host_ && made.op == find_primitive("list_keep")) {
      node const& mask = source_.maker(made.operands.back());
      if (mask.is(operation_kind::loop) && mask.operands.size() == 2 &&
          goes_over(mask.operands.front(), first))
        return filtered(first, mask);
    }
    return {.leaves = leaf_by_leaf(made)};
  }

  // Whether `index` is that of a loop with a turn for each of the list's items.
  bool goes_over(value_id index, value_id list) const {
    node const& place = source_.maker(index);
    if (!place.is(operation_kind::lambda_index)) return false;
    node const& size = source_.maker(place.operands.front());
    return size.is(operation_kind::list_size) && size.operands.front() == list;
  }

  // A loop that takes one field of each entry of an input's map, as `map_keys` does, is no work.
  std::optional<input_part> keys_or_values(node const& loop) {
    node const& field = source_.maker(loop.operands.back());
    if (loop.operands.size() != 2 || !field.is(operation_kind::member)) return std::nullopt;
    node const& entry = source_.maker(field.operands.front());
    if (!entry.is(operation_kind::list_item) || entry.operands.back() != loop.operands.front() ||
        !goes_over(loop.operands.front(), entry.operands.front()))
      return std::nullopt;
    std::optional<input_part> map = copy_of(part_of(entry.operands.front()));
    if (!map || !is_map(map->stored) || map->entry_field) return std::nullopt;
    map->entry_field = get_attribute<std::int64_t>(field.attributes, "place");
    return map;
  }

  static std::optional<input_part> copy_of(input_part const* part) {
    return part != nullptr ? std::optional{*part} : std::nullopt;
  }

  leaf_list structure_of(node const& made) {
    leaf_list all{true};
    for (value_id const id : made.operands)
      all.insert(all.end(), leaves(id).begin(), leaves(id).end());
    return all;
  }

  split_value member(node const& made) {
    value_id const record = made.operands.front();
    auto const place =
        static_cast<std::size_t>(get_attribute<std::int64_t>(made.attributes, "place"));
    if (input_part const* const part = part_of(record);
        part != nullptr && !is_tensor(made.typed.results.front()))
      return of_part(field_of(*part, place));
    auto first = leaves(record).begin() + 1;
    for (field const& before : made.typed.operands.front().fields().first(place))
      first += leaf_count(before.type);
    return {.leaves = {first, first + leaf_count(made.typed.results.front())}};
  }

  split_value spread(node const& made) {
    expr const tensor = leaves(made.operands.front()).front();
    if (is_column(tensor)) return {.part = part_of_column(tensor)};
    expr const endless = copy_node(made, {&tensor, 1}).front();
    expr const list = primitive("list_window", {endless, 0, tensor.type().shape().front()});
    return {.leaves = each_with(failure_of({&tensor, 1}), {list})};
  }

  leaf_list nulls(node const& made) {
    expr const operand = leaves(made.operands.front()).front();
    leaf_list all;
    for (data_type const& type : leaf_types(made.typed.results.front()))
      all.push_back(null_of(type));
    return each_with(failure_of({&operand, 1}), std::move(all));
  }

  // An item at a loop's own index comes from the loop, which has laid all such items end to end.
  split_value item(node const& made) {
    value_id const list = made.operands.front();
    value_id const place = made.operands.back();
    if (goes_over(place, list)) return own_item(list, place);
    expr const index = leaves(place).front();
    std::vector<node_id> const& open = source_.maker(list).open_loops;
    bool const is_index = source_.maker(place).is(operation_kind::lambda_index) &&
                          (open.empty() || open.back() < source_.maker_id(place));
    if (input_part const* const part = part_of(list);
        part != nullptr && !is_tensor(index.type()) && !(is_index && is_held_in_place(*part)))
      return of_part(item_of(*part, index));
    // A list's failure counts where an item is read.
    if (!is_index || failure_of(leaves(list))) return {.leaves = leaf_by_leaf(made)};
    return {.leaves = laid_out(list, index)};
  }

  // The failure of a loop's own list counts everywhere.
  split_value own_item(value_id list, value_id place) {
    expr const index = leaves(place).front();
    if (input_part const* const part = part_of(list)) return of_part(item_in_loop(*part, index));
    if (auto const failure = failure_of(leaves(list)))
      failures_of_loops_.insert_or_assign(place, *failure);
    return {.leaves = laid_out(list, index)};
  }

  leaf_list laid_out(value_id list, expr const& index) {
    leaf_list items;
    for (expr const& leaf : leaves(list)) {
      typed_call typed{.results = {item_type(leaf.type())}};
      items.push_back(
          target_.add(lambda_item, std::array{index, leaf}, {}, std::move(typed)).front());
    }
    return items;
  }

  leaf_list states(node const& made) {
    expr const index = leaves(made.operands.front()).front();
    leaf_list all;
    for (expr const& initial : leaves(made.operands.back())) {
      attribute_map const apart{{"value", std::int64_t{made.first_result}},
                                {"leaf", std::ssize(all)}};
      all.push_back(target_
                        .add(*made.op, std::array{index, initial}, apart,
                             {.results = {logical_type(initial.type())}})
                        .front());
    }
    return all;
  }

  std::optional<expr> failure_of_loop(node const& made) const {
    auto const found = failures_of_loops_.find(made.operands.front());
    return found != failures_of_loops_.end() ? std::optional{found->second} : std::nullopt;
  }

  split_value list_from(node const& made, leaf_list items, std::optional<expr> condition = {}) {
    item_loop turns{leaves(made.operands.front()).front(), std::move(items), std::move(condition)};
    std::optional<expr> failure = failure_of_loop(made);
    leaf_list lists = each_with(failure, lists_of(turns));
    return {.leaves = std::move(lists), .turns = std::move(turns), .failure = std::move(failure)};
  }

  split_value tabulated(node const& made) { return list_from(made, leaves(made.operands.back())); }

  // The loop that would make the mask takes the items too, and keeps those that pass.
  split_value filtered(value_id list, node const& mask) {
    split_value const each = own_item(list, mask.operands.front());
    return list_from(mask, each.part ? leaves_of(*each.part) : each.leaves,
                     leaves(mask.operands.back()).front());
  }

  leaf_list folded(node const& made) {
    expr const index = leaves(made.operands.front()).front();
    leaf_list const& next = leaves(made.operands.back());
    std::vector operands{index};
    typed_call typed;
    for (expr const& state : leaves(made.operands[1])) {
      operands.push_back(state);
      typed.results.push_back(state.type());
    }
    operands.insert(operands.end(), next.begin(), next.end());
    leaf_list const last = target_.add(loop, operands, {{"folds", true}}, std::move(typed));
    std::optional<expr> const failure =
        failure_of(leaves(source_.maker(made.operands[1]).operands.back()), failure_of_loop(made));
    return each_with(presence(index.operands().front()), each_with(failure, last));
  }

  // The same call for each leaf of the result, on the like leaves of the operands that have as
  // many. Of any other operand it takes the first, which shows its nulls and its size.
  leaf_list leaf_by_leaf(node const& made) {
    value_id const first = made.operands.front();
    if (made.op->catches) return caught(leaves(first));
    if (made.is(operation_kind::null_check)) {
      leaf_list all = leaves(first);
      all.front() = primitive(made.op->name, {all.front()});
      return all;
    }
    if (made.op->second == reach::if_null) return first_valid(first, made.operands.back());
    bool const asks_presence =
        made.is(operation_kind::null_test) || made.op == find_primitive("presence");
    if (asks_presence) return {primitive(made.op->name, {first_leaf(first)})};

    auto const count = static_cast<std::size_t>(leaf_count(made.typed.results.front()));
    leaf_list all;
    for (std::size_t i = 0; i < count; ++i) {
      std::vector<expr> operands;
      for (value_id const id : made.operands)
        operands.push_back(leaves(id)[leaves(id).size() == count ? i : 0]);
      all.push_back(primitive(made.op->name, operands, made.attributes));
    }
    return all;
  }

  leaf_list first_valid(value_id first, value_id second) {
    expr const lacks = is_absent(first_leaf(first));
    leaf_list all;
    for (std::size_t i = 0; i < leaves(first).size(); ++i)
      all.push_back(primitive("if_else", {lacks, leaves(second)[i], leaves(first)[i]}));
    return all;
  }

  // One leaf that fails makes all of them null.
  leaf_list caught(leaf_list all) {
    std::optional<expr> const failure = failure_of(all);
    for (expr& leaf : all) leaf = call("try", {failure ? only_with(*failure, leaf) : leaf});
    return all;
  }

  // If a loop makes the list for the next output alone, it can put the items there itself. Gives
  // the output's one leaf.
  std::optional<expr> filled_by_loop(value_id list) {
    std::size_t const index = target_.outputs.size();
    if (input_part const* const part = part_of(list)) {
      if (is_held_in_place(*part)) return std::nullopt;
      return fill_output(loop_over(*part), index);
    }
    if (uses_[list] > 1) return std::nullopt;
    if (split_value const& value = values_[list]; value.turns)
      return each_with(value.failure, {fill_output(*value.turns, index)}).front();
    node const& made = source_.maker(list);
    bool const adds_nulls = made.op == find_primitive("only_with");
    if (!adds_nulls && !made.op->catches && !made.is(operation_kind::relabel)) return std::nullopt;
    std::optional<expr> leaf = filled_by_loop(made.operands.back());
    if (leaf && adds_nulls) return only_with(leaves(made.operands.front()).front(), *leaf);
    return leaf && made.op->catches ? call("try", {*leaf}) : leaf;
  }

  expr output(value_id value, data_type const& type) {
    if (!source_.maker(value).open_loops.empty())
      fail(error_code::spec, "a lambda's parameter is used outside that lambda");
    if (!is_nested_type(source_.type(value))) return leaves(value).front();
    if (is_passed(source_, value, type)) return *values_[value].column;
    data_type const logical = logical_type(type);
    for (data_type const& leaf : leaf_types(logical)) {
      if (is_tensor(leaf)) refuse_leaf(leaf);
    }
    std::vector<std::int64_t> shared;
    leaf_list columns;
    leaf_list all{true};
    if (node const& made = source_.maker(value); made.is(operation_kind::structure)) {
      for (std::size_t i = 0; i < made.operands.size(); ++i) {
        value_id const id = made.operands[i];
        if (can_share(id, type.fields()[i])) {
          shared.push_back(static_cast<std::int64_t>(i));
          columns.push_back(values_[id].column ? *values_[id].column : leaves(id).front());
        } else {
          all.insert(all.end(), leaves(id).begin(), leaves(id).end());
        }
      }
    } else if (auto const leaf =
                   is_for_host_ && has_items(logical) ? filled_by_loop(value) : std::nullopt) {
      all = {*leaf};
    } else {
      all = leaves(value);
    }
    if (all.size() > 1) all = each_with(failure_of(all), all);
    all.insert(all.end(), columns.begin(), columns.end());
    return target_
        .add(gather_leaves, all, {{"type", logical}, {"shared", shared}}, {.results = {logical}})
        .front();
  }

  bool can_share(value_id value, field const& part) const {
    node const& made = source_.maker(value);
    return is_for_host_ && (made.is(operation_kind::input) || made.is(operation_kind::field)) &&
           part.nullable && source_.type(value) == part.type &&
           !source_.inputs()[path_of(source_, value).input].is_scalar;
  }

  graph const& source_;
  graph& target_;
  bool is_for_host_;
  graph_facts facts_{target_};
  std::vector<split_value> values_;
  std::vector<int> uses_;
  std::unordered_map<value_id, expr> failures_of_loops_;  // By the index in the source.
};

}  // namespace

bool computes_on_nested(graph const& source, std::span<transform_output_spec const> outputs) {
  std::vector<bool> const live = live_nodes(source);
  for (node const& made : source.nodes()) {
    if (live[source.maker_id(made.first_result)] && touches_nested(source, made) &&
        !only_reads_column(source, made))
      return true;
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    value_id const value = source.unannotated(source.outputs[i].value);
    if (is_nested_type(source.type(value)) && !is_passed(source, value, outputs[i].type))
      return true;
  }
  return false;
}

std::shared_ptr<graph> split(std::shared_ptr<graph const> source,
                             std::span<transform_output_spec const> outputs, bool is_for_host) {
  auto target = std::make_shared<graph>(source->inputs(), source->bounds());
  graph::scope const here{*target};
  splitter{std::move(source), *target, is_for_host}.run(outputs);
  return target;
}

void refuse_leaf(data_type const& type) {
  fail(error_code::unsupported,
       "a list, a struct or a map with {} in it can be passed on, but not made or changed{}",
       to_string(type), is_tensor(type) ? ". Cast the tensor to a list" : "");
}

}  // namespace jitform::nested

#include "graph/ops/lookups.hpp"

#include "graph/attributes.hpp"
#include "graph/bind.hpp"
#include "graph/ops/tables.hpp"
#include "graph/promotion.hpp"
#include "graph/replay.hpp"
#include "types/stop.hpp"
#include "types/type_traits.hpp"
#include "types/value_set.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace jitform::ops {
namespace {

// From so many keys a table is quicker. Numbers are compared and chosen in vectors. Text is not
// chosen so, and is compared so only where it is a column.
constexpr std::size_t fewest_number_arms = 16;
constexpr std::size_t fewest_text_keys = 3;

bool is_text_column(graph const& source, value_id value) {
  return source.maker(value).is(operation_kind::input) && is_bytes(source.type(value));
}

struct lookup {
  value_id subject = 0;
  std::vector<scalar> keys;
  std::vector<scalar> items;     // Of a CASE: for no key, and then for each.
  std::optional<value_id> rest;  // Its value for no key, unless that is a constant.
};

// A chain takes in only links that nothing else uses, so each node is in at most one.
class chain_finder {
 public:
  explicit chain_finder(graph& source)
      : graph_{source}, uses_(source.nodes().size()), subjects_(source.nodes().size()) {}

  std::map<value_id, lookup> find() && {
    std::vector<bool> const live = live_nodes(graph_);
    for (graph_output const& output : graph_.outputs) ++uses_[graph_.maker_id(output.value)];
    if (graph_.filter) ++uses_[graph_.maker_id(*graph_.filter)];
    for (std::size_t id = 0; id < live.size(); ++id) {
      if (!live[id]) continue;
      for (value_id const operand : graph_.nodes()[id].operands) ++uses_[graph_.maker_id(operand)];
    }
    for (std::size_t id = 0; id < live.size(); ++id) subjects_[id] = subject_of(graph_.nodes()[id]);

    graph::scope const here{graph_};
    std::map<value_id, lookup> found;
    taken_.resize(live.size());
    for (std::size_t id = live.size(); id-- > 0;) {
      node const& made = graph_.nodes()[id];
      if (!live[id] || taken_[id] || !subjects_[id]) continue;
      check_stop();
      if (made.op != choice_ && made.op != either_) continue;
      if (auto table = made.op == choice_ ? of_case(made) : of_test(made))
        found.emplace(made.first_result, *std::move(table));
    }
    return found;
  }

 private:
  // As far as `constants_among` can tell before it converts.
  bool is_constant(value_id value) const {
    node const& made = graph_.maker(value);
    bool const is_cast = made.is(operation_kind::cast) && made.operands.size() == 1;
    return constant_of(is_cast ? graph_.maker(made.operands.front()) : made) != nullptr;
  }
  bool is_null(value_id value) const {
    scalar const* const constant = constant_of(graph_.maker(value));
    return constant != nullptr && constant->is_null();
  }
  data_type type_of(value_id value) const { return logical_type(graph_.type(value)); }

  // Of a test that is true just where that value is one of some constants.
  std::optional<value_id> tested_by(value_id test) const {
    node const& made = graph_.maker(test);
    bool const is_shared = made.op == either_ && uses_[graph_.maker_id(test)] > 1;
    return made.op == choice_ || is_shared ? std::nullopt : subjects_[graph_.maker_id(test)];
  }

  // Of such a test, or of a choice of a constant by one.
  std::optional<value_id> subject_of(node const& made) const {
    std::vector<value_id> const& operands = made.operands;
    if (made.op == either_)
      return tested_by(operands[0]) == tested_by(operands[1]) ? tested_by(operands[0])
                                                              : std::nullopt;
    if (made.op == choice_) {
      bool const gives_item = can_be_item(type_of(made.first_result)) && is_constant(operands[1]);
      return gives_item ? tested_by(operands[0]) : std::nullopt;
    }
    if (made.op != equal_ && made.op != in_set_) return std::nullopt;
    value_id subject = operands.front();
    if (made.op == equal_) {
      value_id key = operands.back();
      if (!is_constant(key)) std::swap(subject, key);
      if (!is_constant(key) || is_null(key) || type_of(key) != type_of(subject))
        return std::nullopt;
    }
    return can_be_item(type_of(subject)) ? std::optional{subject} : std::nullopt;
  }

  // The keys of some tests, each with the place of its test.
  struct key_list {
    std::vector<std::pair<scalar, std::size_t>> known;
    std::vector<expr> written;
    std::vector<std::size_t> places;

    std::size_t size() const { return known.size() + written.size(); }
  };

  void add_keys(value_id test, value_id subject, std::size_t place, key_list& keys) {
    for (std::vector waiting{test}; !waiting.empty();) {
      node const& made = graph_.maker(waiting.back());
      waiting.pop_back();
      if (made.op == either_) {
        taken_[graph_.maker_id(made.first_result)] = true;
        waiting.insert(waiting.end(), made.operands.begin(), made.operands.end());
      } else if (made.op == equal_) {
        keys.written.push_back(graph_.at(made.operands[made.operands[0] == subject ? 1 : 0]));
        keys.places.push_back(place);
      } else {
        for (scalar const& key : get_attribute<std::vector<scalar>>(made.attributes, "items"))
          keys.known.emplace_back(key, place);
      }
    }
  }

  // False if one is no constant after all, as where its cast fails.
  static bool convert(key_list& keys, data_type const& type) {
    std::vector<scalar> converted = constants_among(keys.written, type, type);
    if (std::ranges::any_of(converted, &scalar::is_null)) return false;
    for (std::size_t i = 0; i < converted.size(); ++i)
      keys.known.emplace_back(std::move(converted[i]), keys.places[i]);
    return true;
  }

  std::optional<lookup> of_test(node const& made) {
    lookup table{.subject = subjects_[graph_.maker_id(made.first_result)].value()};
    data_type const type = type_of(table.subject);
    key_list keys;
    add_keys(made.first_result, table.subject, 0, keys);
    bool const goes_by_row = is_bytes(type) && !is_text_column(graph_, table.subject);
    std::size_t const fewest = goes_by_row ? fewest_text_keys : longest_chain(type) + 1;
    if (keys.size() < fewest || !convert(keys, type)) return std::nullopt;
    for (auto& key : keys.known) table.keys.push_back(std::move(key.first));
    return table;
  }

  std::optional<lookup> of_case(node const& head) {
    lookup table{.subject = subjects_[graph_.maker_id(head.first_result)].value()};
    key_list keys;
    std::vector<value_id> results;
    value_id rest = head.first_result;
    for (node_id id = graph_.maker_id(rest);
         graph_.nodes()[id].op == choice_ && subjects_[id] == table.subject &&
         (results.empty() || uses_[id] == 1);
         id = graph_.maker_id(rest)) {
      check_stop();
      taken_[id] = true;
      std::vector<value_id> const& operands = graph_.nodes()[id].operands;
      add_keys(operands[0], table.subject, results.size(), keys);
      results.push_back(operands[1]);
      rest = operands[2];
    }
    data_type const type = type_of(table.subject);
    data_type const result = type_of(head.first_result);
    bool const has_text = is_bytes(type) || is_bytes(result);
    if (keys.size() < (has_text ? fewest_text_keys : fewest_number_arms) || !convert(keys, type))
      return std::nullopt;

    std::vector<expr> written;
    for (value_id const value : results) written.push_back(graph_.at(value));
    written.push_back(graph_.at(rest));
    std::vector<scalar> const items = constants_among(written, result, result);
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (items[i].is_null() && !is_null(results[i])) return std::nullopt;
    }
    if (items.back().is_null() && !is_null(rest)) table.rest = rest;
    table.items = {table.rest ? items.front() : items.back()};
    fill(table, keys, items);
    return table;
  }

  // The first arm that has a key is the one that counts.
  static void fill(lookup& table, key_list const& keys, std::span<scalar const> items) {
    std::vector<scalar> all;
    for (auto const& key : keys.known) all.push_back(key.first);
    value_set const distinct{all};
    std::vector<std::size_t> arms(distinct.values().size(), items.size());
    for (auto const& [key, arm] : keys.known) {
      std::size_t& first = arms[distinct.find(key).value()];
      first = std::min(first, arm);
    }
    table.keys.assign(distinct.values().begin(), distinct.values().end());
    for (std::size_t const arm : arms) table.items.push_back(items[arm]);
  }

  graph& graph_;
  operation const* equal_ = find_primitive("equal");
  operation const* in_set_ = find_primitive("in_set");
  operation const* either_ = find_primitive("logical_or");
  operation const* choice_ = find_primitive("if_else");
  // By node.
  std::vector<std::size_t> uses_;
  std::vector<std::optional<value_id>> subjects_;
  std::vector<bool> taken_;
};

// A few short keys are compared with a column in vectors, unless a filter has scattered its rows.
bool is_compared(graph const& source, lookup const& table) {
  auto const is_short = [](scalar const& key) { return key.text().size() <= 12; };
  return !source.filter && is_text_column(source, table.subject) &&
         table.keys.size() <= longest_chain(string) && std::ranges::all_of(table.keys, is_short);
}

expr number_by_comparing(expr const& subject, std::span<scalar const> keys) {
  expr number{scalar{std::uint32_t{0}}};
  std::uint32_t count = 0;
  for (scalar const& key : keys)
    number = jitform::bind("if_else", {subject == expr{key}, expr{scalar{++count}}, number})[0];
  return number;
}

expr looked_up(lookup const& table, data_type const& type, expr const& subject,
               std::optional<expr> const& rest, bool compares) {
  if (table.items.empty()) return jitform::bind("in_set", {subject}, {{"items", table.keys}})[0];
  expr const number = compares ? number_by_comparing(subject, table.keys)
                               : jitform::bind("key_number", {subject}, {{"items", table.keys}})[0];
  expr item = jitform::bind("numbered_item", {number}, {{"items", table.items}, {"to", type}})[0];
  if (!rest) return item;
  return jitform::bind("if_else", {jitform::bind("is_key", {number})[0], item, *rest})[0];
}

}  // namespace

std::shared_ptr<graph> with_lookups(std::shared_ptr<graph> source,
                                    std::vector<std::string>& choices) {
  std::map<value_id, lookup> const tables = chain_finder{*source}.find();
  if (tables.empty()) return source;
  auto const target = std::make_shared<graph>(source->inputs(), source->bounds());
  target->stop_counting_nodes();
  std::vector<value_id> moved(source->value_count());
  replay(*source, *target, [&](node const& made, operand_list operands) {
    std::vector<expr> results;
    if (auto const found = tables.find(made.first_result); found != tables.end()) {
      lookup const& table = found->second;
      choices.push_back(fmt::format("{} of {} constants: a table",
                                    table.items.empty() ? "an OR" : "a CASE", table.keys.size()));
      std::optional<expr> rest;
      if (table.rest) rest = target->at(moved[*table.rest]);
      results.push_back(looked_up(table, logical_type(made.typed.results.front()),
                                  target->at(moved[table.subject]), rest,
                                  is_compared(*source, table)));
    } else {
      results = copy_node(made, operands);
    }
    for (value_id i = 0; i < results.size(); ++i)
      moved[made.first_result + i] = target->id_of(results[i]);
    return results;
  });
  return replay(*target, copy_node);  // Without the chains.
}

}  // namespace jitform::ops

#include "plan/filter_stages.hpp"

#include "graph/promotion.hpp"
#include "plan/regions.hpp"
#include "plan/text_heads.hpp"
#include "types/stop.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <unordered_set>
#include <utility>

namespace jitform {
namespace {

// In nanoseconds a row, as an operation's cost is.
constexpr double cost_of_reading_text = 2;  // It keeps a loop from being vectorised.
constexpr double cost_of_reading_a_head = 0.3;
constexpr double worth_a_stage = 2;
constexpr double worth_sharing = 4;
constexpr std::size_t most_stages = 6;

struct estimate {
  double cost = 0;  // Along the costliest way to it.
  // Whether it matters in which rows it is computed: it can fail, or run out of memory, or it is
  // a user's code.
  bool is_pinned = false;
};

class filter_splitter {
 public:
  filter_splitter(graph& source, graph_facts& facts) : graph_{source}, facts_{facts} { update(); }

  filter_stages split() && {
    std::vector<value_id> const conjuncts = cheapest_first(conjuncts_of(*graph_.filter));
    std::vector<std::size_t> const starts = starts_of_stages(conjuncts);
    filter_stages made;
    made.conditions =
        starts.size() > 1 ? conditions_of(conjuncts, starts) : std::vector{*graph_.filter};
    update();
    std::unordered_set<node_id> seen;
    for (std::size_t i = 0; i < made.conditions.size(); ++i)
      find_shared(made.conditions[i], i, seen, made.shared);
    return made;
  }

 private:
  bool varies_by_row(value_id value) const {
    return !facts_[value].uniform && !facts_[value].dictionary && !is_source(graph_.maker(value));
  }

  double own_cost(node const& made) const {
    if (!varies_by_row(made.first_result)) return 0;
    if (head_tested_by(graph_, facts_, made)) return made.op->cost + cost_of_reading_a_head;
    bool const reads_text =
        !made.is(operation_kind::null_test) && std::ranges::any_of(made.typed.operands, is_bytes);
    return made.op->cost + (reads_text ? cost_of_reading_text : 0);
  }

  void update() {
    facts_.update();
    while (estimates_.size() < graph_.nodes().size()) {
      node const& made = graph_.nodes()[estimates_.size()];
      estimate own{.is_pinned = made.is(operation_kind::udf) || takes_a_size(graph_, made)};
      for (value_id const operand : made.operands) {
        own.cost = std::max(own.cost, estimate_of(operand).cost);
        own.is_pinned |= estimate_of(operand).is_pinned;
      }
      own.cost += own_cost(made);
      estimates_.push_back(own);
    }
  }

  estimate const& estimate_of(value_id value) const { return estimates_[graph_.maker_id(value)]; }
  bool is_pinned(value_id value) const {
    return facts_[value].fallible || estimate_of(value).is_pinned;
  }

  bool is_conjunction(value_id value) const {
    return varies_by_row(value) && reach_in_rows(graph_.maker(value), 1) == reach::unless_false;
  }

  // From the left, each once.
  std::vector<value_id> conjuncts_of(value_id filter) const {
    std::vector<value_id> found;
    std::unordered_set<value_id> seen;
    for (std::vector waiting{filter}; !waiting.empty();) {
      value_id const next = waiting.back();
      waiting.pop_back();
      if (!seen.insert(next).second) continue;
      std::vector<value_id> const& operands = graph_.maker(next).operands;
      if (is_conjunction(next)) {
        waiting.insert(waiting.end(), operands.rbegin(), operands.rend());
      } else {
        found.push_back(next);
      }
    }
    return found;
  }

  // No conjunct passes a pinned one, whose failure counts just where those before it are not false.
  std::vector<value_id> cheapest_first(std::vector<value_id> conjuncts) const {
    auto const rank = [&](value_id value) {
      return estimate_of(value).cost < worth_a_stage ? 0 : estimate_of(value).cost;
    };
    for (auto first = conjuncts.begin(); first != conjuncts.end();) {
      auto const pinned =
          std::find_if(first, conjuncts.end(), [&](value_id value) { return is_pinned(value); });
      std::ranges::stable_sort(first, pinned, {}, rank);
      first = pinned == conjuncts.end() ? pinned : pinned + 1;
    }
    return conjuncts;
  }

  // Of the nodes that are not in `seen`, which they are added to.
  double further_cost(value_id value, std::unordered_set<node_id>& seen) const {
    double cost = 0;
    for (std::vector waiting{value}; !waiting.empty();) {
      value_id const next = waiting.back();
      waiting.pop_back();
      if (!varies_by_row(next) || !seen.insert(graph_.maker_id(next)).second) continue;
      node const& made = graph_.maker(next);
      cost += own_cost(made);
      waiting.insert(waiting.end(), made.operands.begin(), made.operands.end());
    }
    return cost;
  }

  std::vector<std::size_t> starts_of_stages(std::span<value_id const> conjuncts) const {
    std::vector<std::size_t> starts{0};
    std::unordered_set<node_id> seen;
    bool tests_rows = false;
    for (std::size_t i = 0; i < conjuncts.size() && starts.size() < most_stages; ++i) {
      if (further_cost(conjuncts[i], seen) >= worth_a_stage && tests_rows) starts.push_back(i);
      tests_rows |= !facts_[conjuncts[i]].uniform;
    }
    return starts;
  }

  // A row in which a conjunct is null must still meet the failures of later ones. So it stays until
  // those have been tested, and the stage that drops it tests that conjunct again.
  std::vector<value_id> conditions_of(std::span<value_id const> conjuncts,
                                      std::span<std::size_t const> starts) {
    graph::scope const here{graph_};
    graph_.stop_counting_nodes();
    std::vector<value_id> conditions;
    std::optional<expr> so_far;
    for (std::size_t stage = 0; stage < starts.size(); ++stage) {
      std::size_t const end = stage + 1 < starts.size() ? starts[stage + 1] : conjuncts.size();
      for (value_id const conjunct : conjuncts.first(end).subspan(starts[stage])) {
        check_stop();
        so_far = so_far ? *so_far && graph_.at(conjunct) : graph_.at(conjunct);
      }
      expr const all = so_far.value();
      facts_.update();
      bool const keeps_nulls =
          facts_[graph_.id_of(all)].nullable &&
          std::ranges::any_of(conjuncts.subspan(end), [&](value_id x) { return is_pinned(x); });
      conditions.push_back(graph_.id_of(keeps_nulls ? test_of(all, reach::unless_false) : all));
      if (!keeps_nulls) so_far.reset();
    }
    return conditions;
  }

  bool is_plain(node const& made) const {
    auto const is_flat_value = [](data_type const& type) { return is_flat(logical_type(type)); };
    bool const is_call = made.is(operation_kind::function) || made.is(operation_kind::cast) ||
                         made.is(operation_kind::null_test) || made.is(operation_kind::udf);
    return is_call && !facts_[made.first_result].from_tensors &&
           std::ranges::all_of(made.typed.operands, is_flat_value) &&
           std::ranges::all_of(made.typed.results, is_flat_value);
  }

  // What counts only in some rows may have been skipped in one that is kept. But no conjunct of a
  // kept row is false, so all of them have counted.
  void find_shared(value_id condition, std::size_t stage, std::unordered_set<node_id>& seen,
                   shared_nodes& shared) const {
    for (std::vector waiting{std::pair{condition, true}}; !waiting.empty();) {
      auto const [value, is_conjunct] = waiting.back();
      waiting.pop_back();
      node const& made = graph_.maker(value);
      if (!varies_by_row(value) || !is_plain(made) || !seen.insert(graph_.maker_id(value)).second)
        continue;
      if (estimate_of(value).cost >= worth_sharing) shared.emplace(graph_.maker_id(value), stage);
      bool const joins = is_conjunct && is_conjunction(value);
      for (std::size_t i = 0; i < made.operands.size(); ++i) {
        if (joins || reach_in_rows(made, i) == reach::always)
          waiting.emplace_back(made.operands[i], joins);
      }
    }
  }

  graph& graph_;
  graph_facts& facts_;
  std::vector<estimate> estimates_;  // By node.
};

}  // namespace

filter_stages split_filter(graph& source, graph_facts& facts) {
  // Such a call is made once for each row, so no stage may repeat it.
  if (!std::ranges::all_of(source.nodes(), is_deterministic)) return {{source.filter.value()}, {}};
  return filter_splitter{source, facts}.split();
}

}  // namespace jitform

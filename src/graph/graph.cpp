#include "graph/graph.hpp"

#include "graph/attributes.hpp"
#include "graph/categories.hpp"
#include "types/fail.hpp"
#include "types/stop.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace jitform {
namespace {

thread_local graph* under_construction = nullptr;

// Equal nodes hash alike. Whatever can tell many nodes apart is mixed in, or a program could make
// its own binding take quadratic time.
struct node_hash {
  std::size_t value = 0;

  void operator()(std::integral auto number) {
    value = (value ^ static_cast<std::size_t>(number)) * 0x9E3779B97F4A7C15U;
  }
  void operator()(std::string_view text) { (*this)(std::hash<std::string_view>{}(text)); }
  void operator()(udf const& code) { (*this)(code.source); }
  void operator()(data_type const& type) {
    (*this)(std::bit_cast<std::uint32_t>(type.head()));
    (*this)(type.zone());
    for (std::int64_t const extent : type.shape()) (*this)(extent);
  }
  void operator()(scalar const& constant) {
    (*this)(constant.type());
    (*this)(std::string_view{reinterpret_cast<char const*>(constant.bits().data()),
                             constant.bits().size()});
    (*this)(constant.text());
  }
  template <class T>
  void operator()(std::vector<T> const& items) {
    for (T const& item : items) (*this)(item);
  }
};

std::vector<node_id> open_loops_of(graph const& source, node const& made, node_id id) {
  std::vector<node_id> open;
  for (value_id const operand : made.operands) {
    std::vector<node_id> const& more = source.maker(operand).open_loops;
    if (more.empty() || more == open) continue;
    std::vector<node_id> both;
    std::ranges::set_union(open, more, std::back_inserter(both));
    open = std::move(both);
  }
  if (made.is(operation_kind::lambda_index)) open.push_back(id);
  if (open.size() > most_nested_levels)
    fail(error_code::limit, "lambdas may nest at most {} deep", most_nested_levels);
  if (!made.is(operation_kind::loop)) return open;
  if (open.back() != source.maker_id(made.operands.front()))
    fail(error_code::spec, "a lambda's parameter is used outside that lambda");
  open.pop_back();
  return open;
}

std::size_t hash_of(node const& made) {
  node_hash hash{std::hash<operation const*>{}(made.op)};
  hash(made.operands);
  for (auto const& part : made.attributes) std::visit(hash, part.second);
  return hash.value;
}

}  // namespace

bool is_deterministic(node const& made) noexcept {
  if (!made.is(operation_kind::udf)) return made.op->is_deterministic;
  return !find_attribute<udf>(made.attributes, "code")->has_user_data;
}

graph::scope::scope(graph& target) noexcept : outer_{std::exchange(under_construction, &target)} {}
graph::scope::~scope() { under_construction = outer_; }

graph& graph::current() {
  if (under_construction == nullptr) {
    fail(error_code::spec,
         "an expression can be made only inside the function that builds a program");
  }
  return *under_construction;
}

graph::graph(std::vector<transform_input_spec> inputs, limits const& bounds)
    : inputs_{std::move(inputs)}, bounds_{bounds} {}

value_id graph::id_of(expr const& value) const {
  if (value.graph_.get() != this) {
    fail(error_code::spec, "`{}` belongs to another program", to_string(value));
  }
  return value.value_;
}

void graph::count_constant_bytes(std::int64_t bytes) {
  constexpr std::int64_t always_free = 256;  // No more than a node takes.
  constexpr std::int64_t times_the_text = 64;
  if (bytes <= always_free) return;
  check_stop();
  constant_bytes_ += bytes;
  if ((constant_bytes_ - 1) / times_the_text < bounds_.text_bytes) return;
  fail_over_limit(
      "text_bytes",
      "counted at each use, the program's texts and patterns come to more than {} times {} bytes. "
      "Raise limits.text_bytes",
      times_the_text, bounds_.text_bytes);
}

std::vector<expr> graph::add(operation const& op, operand_list operands,
                             attribute_map const& attributes, typed_call typed) {
  check_stop();
  node made{.op = &op, .attributes = attributes, .typed = std::move(typed)};
  for (expr const& operand : operands) made.operands.push_back(id_of(operand));
  made.leads_with_cell = !operands.empty() && !operands.front().type().shape().empty();

  auto const results_of = [&](node const& source) {
    std::vector<expr> results;
    results.reserve(source.typed.results.size());
    for (value_id i = 0; i < source.typed.results.size(); ++i) {
      results.push_back(at(source.first_result + i));
    }
    return results;
  };

  std::size_t const hash = hash_of(made);
  bool const can_share = is_deterministic(made);
  auto const is_equal = [&](node_id id) {
    node const& other = nodes_[id];
    return other.op == &op && other.operands == made.operands && other.attributes == attributes;
  };
  if (auto const equal = can_share ? by_hash_.find(hash, is_equal) : std::nullopt)
    return results_of(nodes_[*equal]);
  if (counts_nodes_ && std::cmp_greater_equal(nodes_.size(), bounds_.nodes)) {
    fail_over_limit("nodes",
                    "the program has more than {} operations and constants. Split it, or raise "
                    "limits.nodes",
                    bounds_.nodes);
  }

  auto const id = static_cast<node_id>(nodes_.size());
  made.order = order_of(*this, made);
  made.open_loops = open_loops_of(*this, made, id);
  if (made.is(operation_kind::lambda_index))
    last_loop_number_ =
        std::max(last_loop_number_, get_attribute<std::int64_t>(attributes, "loop"));
  made.first_result = static_cast<value_id>(makers_.size());
  makers_.insert(makers_.end(), made.typed.results.size(), id);
  for (value_id value = made.first_result; value < makers_.size(); ++value)
    unannotated_.push_back(made.is(operation_kind::annotation) ? unannotated_[made.operands.front()]
                                                               : value);
  if (can_share) by_hash_.add(hash, id);
  return results_of(nodes_.emplace_back(std::move(made)));
}

}  // namespace jitform

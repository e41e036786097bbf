// The graph: small typed nodes in the order made, so that operands come before their users.
// Front ends reach it only through `bind()`; later stages read it by integer ids.
#pragma once

#include <jitform/expr.hpp>
#include <jitform/options.hpp>

#include "graph/hash_index.hpp"
#include "graph/operation.hpp"

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace jitform {

using node_id = std::uint32_t;
/// One result of a node. A node's results have consecutive ids.
using value_id = std::uint32_t;

/// What `<` goes by for a value.
enum class value_order : std::uint8_t {
  any,         ///< It is made of literals and scalars, and takes the order of what it meets.
  natural,     ///< That of its type.
  categories,  ///< That of an ordered dictionary: it is one, or a choice among such and `any`.
  none,        ///< It is a choice between the last two.
};

struct node {
  operation const* op = nullptr;
  std::vector<value_id> operands;
  attribute_map attributes;
  typed_call typed;
  value_id first_result = 0;
  bool leads_with_cell = false;  ///< Its first operand is one.
  value_order order = value_order::natural;
  /// The `lambda_index` nodes that it varies with, the outermost first.
  std::vector<node_id> open_loops;

  bool is(operation_kind kind) const noexcept { return op->kind == kind; }
};

/// If false, the call must happen exactly once for each live row: never merged, hoisted or
/// repeated. That holds for a UDF with user data too.
bool is_deterministic(node const& made) noexcept;

struct graph_output {
  std::string name;
  value_id value = 0;
};

/// The one output of `function` for each of `values`, which are of its one input's logical type. A
/// string or binary input has the large layout.
using constant_mapper = std::vector<scalar> (*)(std::shared_ptr<graph> const& function,
                                                std::span<scalar const> values);

/// The type that SQL writes so, or a `syntax` error.
using type_reader = data_type (*)(std::string_view name);

class written_call;

class graph : public std::enable_shared_from_this<graph> {
 public:
  /// While it lives, expressions on this thread go into `target`, which a shared_ptr must own.
  class scope {
   public:
    explicit scope(graph& target) noexcept;
    ~scope();
    scope(scope const&) = delete;
    scope& operator=(scope const&) = delete;

   private:
    graph* outer_;
  };

  /// The graph of the innermost scope; a `spec` error if there is none.
  static graph& current();

  explicit graph(std::vector<transform_input_spec> inputs, limits const& bounds = {});

  /// Appends a node whose operands already have the types in `typed`, or finds an equal one.
  std::vector<expr> add(operation const& op, operand_list operands, attribute_map const& attributes,
                        typed_call typed);

  /// A `spec` error for a value of another graph.
  value_id id_of(expr const& value) const;
  expr at(value_id value) { return {shared_from_this(), value}; }
  static graph& owner_of(expr const& value) noexcept { return *value.graph_; }
  static value_id id_in_owner(expr const& value) noexcept { return value.value_; }

  std::deque<node> const& nodes() const noexcept { return nodes_; }
  std::size_t value_count() const noexcept { return makers_.size(); }
  node_id maker_id(value_id value) const noexcept { return makers_[value]; }
  node const& maker(value_id value) const noexcept { return nodes_[makers_[value]]; }
  /// The value under any `annotate` nodes.
  value_id unannotated(value_id value) const noexcept { return unannotated_[value]; }
  data_type const& type(value_id value) const noexcept {
    return maker(value).typed.results[value - maker(value).first_result];
  }
  std::vector<transform_input_spec> const& inputs() const noexcept { return inputs_; }
  limits const& bounds() const noexcept { return bounds_; }
  /// For work on a constant, such as copying a text or compiling a pattern. One constant can be
  /// used many times, so all that work together has a limit, which passing is a `limit` error.
  void count_constant_bytes(std::int64_t bytes);
  /// For the planner, whose own nodes are in proportion to those that were counted.
  void stop_counting_nodes() noexcept { counts_nodes_ = false; }
  /// A number that no `lambda_index` here has, so that a new one is not merged with another.
  std::int64_t unused_loop_number() const noexcept { return last_loop_number_ + 1; }

  std::vector<graph_output> outputs;
  std::optional<value_id> filter;
  /// Sugar's way to the interpreter, which lies above this layer. Without it, sugar leaves the work
  /// to nodes.
  constant_mapper map_constants = nullptr;
  /// Its way to the parser, which does too.
  type_reader read_type = nullptr;
  /// The indices of the lambdas whose bodies are being bound, the outermost first.
  std::vector<value_id> open_lambdas;
  /// The outermost call whose sugar is being expanded.
  written_call const* expanding = nullptr;
  /// Where this graph was lowered from another: that, and for each node the value that it came
  /// from.
  std::shared_ptr<graph const> written;
  std::vector<value_id> written_as;

 private:
  std::vector<transform_input_spec> inputs_;
  limits bounds_;
  std::deque<node> nodes_;  // A deque, so that an `expr` can hand out references while it grows.
  std::vector<node_id> makers_;
  std::vector<value_id> unannotated_;
  std::int64_t constant_bytes_ = 0;
  std::int64_t last_loop_number_ = 0;
  bool counts_nodes_ = true;
  hash_index by_hash_;  // Of the nodes that equal ones may share.
};

inline node const& maker_of(expr const& value) noexcept {
  return graph::owner_of(value).maker(graph::id_in_owner(value));
}

}  // namespace jitform

#include "c/replay.hpp"

#include <jitform/lists.hpp>

#include "c/errors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

namespace jitform::c {
namespace {

constexpr int most_nested_lambdas = 32;  // Each takes room on the stack.

// SQL finds a function in any case of ASCII letters.
bool is_same_name(std::string_view a, std::string_view b) {
  auto const lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::equal(a, b, {}, lower, lower);
}

struct node_binder {
  builder const* target;
  std::span<named_udf const> functions;
  std::vector<expr> operands;

  expr operator()(recorded_node::input given) const { return target->input(given.index); }
  expr operator()(scalar const& constant) const { return constant; }
  expr operator()(column_view const& constant) const { return constant_of(constant); }
  expr operator()(std::int64_t literal) const { return literal; }
  expr operator()(std::string const& literal) const { return std::string_view{literal}; }
  expr operator()(recorded_node::conversion const& to) const {
    return to.null_on_failure ? try_cast(operands.front(), to.type)
                              : cast(operands.front(), to.type);
  }
  expr operator()(recorded_node::function_call const& given) const {
    if (given.result) {
      std::vector<expr> const results = jitform::bind(given.name, operands, given.attributes);
      if (*given.result < results.size()) return results[*given.result];
      refuse(fmt::format("`{}` has no result {}: it has {}", given.name, *given.result,
                         results.size()));
    }
    auto const own = std::ranges::find_if(
        functions, [&](named_udf const& each) { return is_same_name(each.name, given.name); });
    return own != functions.end() ? call(*own, operands)
                                  : call(given.name, operands, given.attributes);
  }
  expr operator()(recorded_node::parameter /*unbound*/) const {
    refuse("a lambda's parameter is used outside that lambda");
  }
  expr operator()(recorded_node::lambda const& /*misplaced*/) const {
    throw error{error_code::type,
                "a lambda can only be the second operand of `list_transform`, `list_filter` or "
                "`list_reduce`"};
  }
};

class tree_binder {
 public:
  tree_binder(std::span<recorded_node const> nodes, std::span<named_udf const> functions,
              builder const& target)
      : nodes_{nodes}, functions_{functions}, target_{&target}, bound_(nodes.size() + 1) {}

  // Operands come before their users, so only a lambda makes this recursive.
  expr value_of(jitform_expr root) {
    std::set<jitform_expr> needed;
    for (std::vector waiting{root}; !waiting.empty();) {
      jitform_expr const n = waiting.back();
      waiting.pop_back();
      if (bound_[n] || !needed.insert(n).second) continue;
      for (jitform_expr const operand : values_in(nodes_[n - 1])) waiting.push_back(operand);
    }
    for (jitform_expr const n : needed) {
      recorded_node const& made = nodes_[n - 1];
      node_binder binder{target_, functions_};
      for (jitform_expr const operand : values_in(made))
        binder.operands.push_back(*bound_[operand]);
      set(n,
          lambda_in(made) != nullptr ? with_lambda(made, binder) : std::visit(binder, made.what));
    }
    return *bound_[root];
  }

 private:
  recorded_node::lambda const* lambda_in(recorded_node const& made) const {
    if (made.operands.size() < 2) return nullptr;
    return std::get_if<recorded_node::lambda>(&nodes_[made.operands[1] - 1].what);
  }

  std::vector<jitform_expr> values_in(recorded_node const& made) const {
    std::vector<jitform_expr> values = made.operands;
    if (lambda_in(made) != nullptr) values.erase(values.begin() + 1);
    return values;
  }

  void set(jitform_expr n, expr value) {
    order_.push_back(n);
    bound_[n].emplace(std::move(value));
  }

  expr with_lambda(recorded_node const& made, node_binder const& binder) {
    recorded_node::lambda const& function = *lambda_in(made);
    std::string const& name = std::get<recorded_node::function_call>(made.what).name;
    std::vector<expr> const& values = binder.operands;
    auto const of_item = [&](expr const& item, expr const& place) {
      return body_of(function, {item, place});
    };
    auto const of_both = [&](expr const& so_far, expr const& item, expr const& place) {
      return body_of(function, {so_far, item, place});
    };
    bool const reduces = is_same_name(name, "list_reduce");
    if (values.size() > (reduces ? 2 : 1))
      throw error{error_code::type,
                  fmt::format("`{}` has too many operands after its lambda", name)};
    if (is_same_name(name, "list_transform")) return list_transform(values[0], of_item);
    if (is_same_name(name, "list_filter")) return list_filter(values[0], of_item);
    if (!reduces) return binder(function);
    return values.size() == 1 ? list_reduce(values[0], of_both)
                              : list_reduce(values[0], of_both, values[1]);
  }

  // What it binds is forgotten afterwards, so that the lambda can serve another call.
  expr body_of(recorded_node::lambda const& function, list_view<expr> arguments) {
    std::size_t const count = function.parameters.size();
    if (count != arguments.size() && count + 1 != arguments.size()) {
      throw error{error_code::type, fmt::format("this lambda takes {} or {} parameters, got {}",
                                                arguments.size() - 1, arguments.size(), count)};
    }
    if (++depth_ > most_nested_lambdas) {
      throw error{error_code::limit,
                  fmt::format("more than {} lambdas lie within each other", most_nested_lambdas)};
    }
    std::size_t const outside = order_.size();
    for (std::size_t i = 0; i < count; ++i) {
      if (bound_[function.parameters[i]])
        refuse("a lambda shares a parameter with one around it, or has it twice");
      set(function.parameters[i], arguments[i]);
    }
    expr body = value_of(function.body);
    for (; order_.size() > outside; order_.pop_back()) bound_[order_.back()].reset();
    --depth_;
    return body;
  }

  std::span<recorded_node const> nodes_;
  std::span<named_udf const> functions_;
  builder const* target_;
  std::vector<std::optional<expr>> bound_;
  std::vector<jitform_expr> order_;  // In which they were bound.
  int depth_ = 0;
};

}  // namespace

void replay(std::span<recorded_node const> nodes, recorded_results const& results,
            std::span<named_udf const> functions, builder& target) {
  tree_binder tree{nodes, functions, target};
  for (jitform_expr const condition : results.filters) target.where(tree.value_of(condition));
  for (auto const& [name, value] : results.outputs) target.output(name, tree.value_of(value));
}

}  // namespace jitform::c

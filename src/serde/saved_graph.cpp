#include "serde/saved_graph.hpp"

#include "graph/replay.hpp"
#include "types/fail.hpp"

#include <algorithm>

namespace jitform::serde {
namespace {

// Each use of a struct searches its fields. A file could ask for as many uses as it has fields.
class search_budget {
 public:
  explicit search_budget(limits const& bounds) : left_{std::max(bounds.saved_bytes, least)} {}

  void charge(data_type const& type) {
    for (field const& part : type.fields()) left_ -= 1 + std::ssize(part.name) / bytes_per_step;
    if (left_ < 0) {
      fail_over_limit("saved_bytes", "too many uses of wide structs. Raise limits.saved_bytes");
    }
  }

 private:
  static constexpr std::int64_t least = 1 << 24;
  static constexpr std::int64_t bytes_per_step = 16;
  std::int64_t left_;
};

std::vector<expr> bind_node(stored_node const& made, std::span<expr const> operands) {
  std::vector<expr> results = jitform::bind(made.op, operands, made.attributes);
  if (results.size() != made.types.size()) {
    fail(error_code::format, "it has {} results, found {}", results.size(), made.types.size());
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i].type() != made.types[i]) {
      fail(error_code::type, "it gives {:.200}, but is stored as giving {:.200}",
           to_string(results[i].type()), to_string(made.types[i]));
    }
  }
  return results;
}

// Those who run a program rely on the outputs that `filter_result` promises.
void check_filter(document const& program, std::span<expr const> values) {
  if (program.outputs.empty()) fail(error_code::format, "the saved program has no output");
  stored_output const& first = program.outputs.front();
  if (program.filter == filter_result::indices &&
      (!program.where || !maker_of(values[first.value]).is(operation_kind::row_index) ||
       first.spec.type != int64)) {
    fail(error_code::format, "filter: `indices` needs a `where`, and `row_index` as output 0");
  }
  if (program.filter == filter_result::mask &&
      (program.where || program.outputs.size() != 1 || first.spec.type != boolean)) {
    fail(error_code::format, "filter: `mask` has no `where`, and one output, which is a bool");
  }
}

}  // namespace

document to_document(graph const& source, std::span<transform_output_spec const> outputs,
                     filter_result filter) {
  document program{.inputs = source.inputs(), .filter = filter};
  std::vector<bool> const live = live_nodes(source);
  std::vector<stored_value> renamed(source.value_count());
  stored_value next = 0;
  for (std::size_t i = 0; i < live.size(); ++i) {
    if (!live[i]) continue;
    node const& made = source.nodes()[i];
    stored_node& stored = program.nodes.emplace_back(stored_node{.op = std::string{made.op->name},
                                                                 .types = made.typed.results,
                                                                 .attributes = made.attributes});
    for (value_id const operand : made.operands) stored.operands.push_back(renamed[operand]);
    for (std::size_t k = 0; k < stored.types.size(); ++k) renamed[made.first_result + k] = next++;
  }
  if (source.filter) program.where = renamed[*source.filter];
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    program.outputs.push_back({.spec = outputs[i], .value = renamed[source.outputs[i].value]});
  }
  return program;
}

void replay(document const& program, builder& target) {
  graph& built = graph::current();
  search_budget budget{built.bounds()};
  std::vector<expr> values;
  for (stored_node const& made : program.nodes) {
    try {
      std::vector<expr> operands;
      for (stored_value const operand : made.operands) {
        budget.charge(operands.emplace_back(values.at(operand)).type());
      }
      std::ranges::move(bind_node(made, operands), std::back_inserter(values));
    } catch (error const& cause) {
      throw error{cause.code(),
                  fmt::format("node {} ({}): {:.1000}", &made - program.nodes.data(), made.op,
                              cause.what()),
                  {},
                  cause.details()};
    }
  }
  check_filter(program, values);
  if (program.where) target.where(values.at(*program.where));
  // They have been counted already, without `row_index`, which `builder::output` would count.
  for (stored_output const& output : program.outputs) {
    built.outputs.push_back({.name = output.spec.name, .value = built.id_of(values[output.value])});
  }
}

bool has_native_code(document const& program) noexcept {
  return std::ranges::any_of(program.nodes, [](stored_node const& made) {
    return std::ranges::any_of(
        made.attributes, [](auto const& part) { return std::holds_alternative<udf>(part.second); });
  });
}

}  // namespace jitform::serde

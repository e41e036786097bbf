#include "program/raised_messages.hpp"

#include "graph/nested.hpp"
#include "graph/ops/run_values.hpp"
#include "graph/print.hpp"
#include "graph/replay.hpp"
#include "program/built_program.hpp"

#include <algorithm>
#include <optional>

namespace jitform {
namespace {

// In a lambda, it is that of the first item that fails.
std::optional<expr> in_whole_row(graph& source, expr const& message) {
  std::vector<node_id> const& open = maker_of(message).open_loops;
  if (open.empty()) return message;
  value_id const index = source.nodes()[open.back()].first_result;
  auto const loop = std::ranges::find_if(source.nodes(), [&](node const& made) {
    return made.is(operation_kind::loop) && made.operands.front() == index;
  });
  if (loop == source.nodes().end() || loop->operands.size() != 2 || !loop->open_loops.empty())
    return std::nullopt;
  expr const fails = is_absent(call("try", {is_absent(source.at(loop->operands.back()))}));
  expr const each = primitive(
      "tabulate", {source.at(index), call("if", {fails, call("try", {message}), std::nullopt})});
  return item_at(each, first_true(mapped(each, presence)));
}

std::shared_ptr<graph> graph_of_message(failure_site const& site) {
  constexpr int most_characters = 1000;
  auto const whole = std::make_shared<graph>(*site.message_graph);
  graph::scope const here{*whole};
  whole->stop_counting_nodes();
  whole->filter.reset();
  std::optional const message = in_whole_row(*whole, whole->at(site.message));
  if (!message) return nullptr;
  expr const valid = call("decode", {call("encode", {*message}), "replace"});
  whole->outputs = {{.value = whole->id_of(call("left", {valid, most_characters}))}};
  std::shared_ptr<graph> alone = replay(*whole, copy_node);
  bool const can_differ = std::ranges::any_of(alone->nodes(), [](node const& made) {
    return made.is(operation_kind::udf) || ops::reads_run_values(made);
  });
  return can_differ ? nullptr : alone;
}

}  // namespace

std::string raised_message(failure_site const& site, std::span<column_view const> arguments,
                           std::int64_t row) try {
  typed_graph const built{.source = graph_of_message(site), .outputs = {{.type = string}}};
  if (built.source == nullptr) return {};
  program_options options;
  options.compile = compile_mode::never;
  options.threads = 1;
  built_program once{built_program::lowered{}, built, options};
  once.runnable.is_unused.assign(arguments.size(), true);  // The run has checked them.

  std::vector<column_view> in_row;
  for (column_view const& argument : arguments)
    in_row.push_back(argument.is_scalar() ? argument : argument.slice(row, 1));
  run_options settings;
  settings.rows = 1;
  return printable(once.run(in_row, settings).column(0).at(0).text());
} catch (error const&) {
  return {};  // The row's own failure is the one to report.
}

}  // namespace jitform

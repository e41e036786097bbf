#include "bound.hpp"

#include <jitform/error.hpp>

#include "graph/graph.hpp"
#include "sql/bind_sql.hpp"

namespace jitform::testing {

std::vector<transform_input_spec> usual_inputs() {
  return {{"a", int32},
          {"b", int32},
          {"c", int32},
          {"p", boolean},
          {"q", boolean},
          {"r", boolean},
          {"x", float64},
          {"s", string},
          {"t", timestamp(time_unit::microsecond)},
          {"point", structure({{"East", float64}, {"end", structure({{"z", int64}})}})},
          {.name = "rate", .type = float64, .is_scalar = true}};
}

bound::bound(sql const& text, std::vector<transform_input_spec> inputs, limits const& bounds)
    : graph_{std::make_shared<graph>(std::move(inputs), bounds)} {
  graph::scope const here{*graph_};
  builder target{*graph_};
  bind_sql(target, text, bounds);
}

expr bound::output(std::size_t index) const { return graph_->at(graph_->outputs.at(index).value); }

std::optional<expr> bound::filter() const {
  return graph_->filter ? std::optional{graph_->at(*graph_->filter)} : std::nullopt;
}

std::vector<std::string> bound::names() const {
  std::vector<std::string> result;
  result.reserve(graph_->outputs.size());
  for (graph_output const& each : graph_->outputs) result.push_back(each.name);
  return result;
}

std::vector<std::string> bound::outputs() const {
  std::vector<std::string> result = names();
  for (std::size_t i = 0; i < result.size(); ++i) result[i] += " = " + to_string(output(i));
  return result;
}

bool bound::same_value(std::size_t first, std::size_t second) const {
  return graph_->outputs.at(first).value == graph_->outputs.at(second).value;
}

bool mean_the_same(std::string const& first, std::string const& second) {
  return bound{{.select = first + ", " + second}}.same_value(0, 1);
}

bool reads_as(std::string const& text, std::function<expr(builder const&)> const& build) {
  auto const owner = std::make_shared<graph>(usual_inputs());
  graph::scope const here{*owner};
  builder target{*owner};
  std::optional<expr> built;
  try {
    built = build(target);
  } catch (error const& refusal) {
    return select_error(text).ends_with(refusal.what());
  }
  bind_sql(target, {.select = text}, {});
  return owner->outputs.at(0).value == owner->id_of(*built);
}

std::string error_from(std::function<void()> const& step) {
  try {
    step();
  } catch (error const& failure) {
    return std::string{to_string(failure.code())} + ": " + failure.what();
  }
  return "no error";
}

std::string select_error(std::string const& select) {
  return error_from([&] { bound const result{{.select = select}}; });
}

}  // namespace jitform::testing

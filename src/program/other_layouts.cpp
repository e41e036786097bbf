#include "program/other_layouts.hpp"

#include "columns/arrays.hpp"
#include "columns/contents.hpp"
#include "columns/place.hpp"
#include "exec/contract.hpp"
#include "exec/relayout.hpp"
#include "exec/run_state.hpp"
#include "graph/replay.hpp"
#include "program/log.hpp"
#include "threads/fork_guard.hpp"
#include "types/type_traits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace jitform {
namespace {

constexpr std::size_t most_variants = 8;
// A layout keeps coming from so many runs on, or from the second if they have had so many rows.
constexpr std::int64_t runs_worth_a_plan = 16;
constexpr std::int64_t rows_worth_a_plan = 1 << 16;

bool kernels_read(data_type const& type) {
  return is_flat(type.id() == type_id::dictionary ? type.value_type() : type);
}

}  // namespace

bool other_layouts::converts(std::size_t index, column_view const& given) const {
  transform_input_spec const& spec = own_.runnable.inputs[index];
  return given.type() != spec.type && given.is_scalar() == spec.is_scalar && !is_on_gpu(given) &&
         !is_released(given) && differ_in_layout_only(given.type(), spec.type);
}

bool other_layouts::are_among(std::span<column_view const> arguments) const {
  if (arguments.size() != own_.runnable.inputs.size()) return false;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (converts(i, arguments[i])) return true;
  }
  return false;
}

// Outputs keep their types, a dictionary that is passed through keeps its entries, and an order
// that was dropped stays so.
std::vector<data_type> other_layouts::types_to_read(std::span<column_view const> arguments) const {
  std::vector<data_type> types;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    transform_input_spec const& spec = own_.runnable.inputs[i];
    bool const can_change =
        converts(i, arguments[i]) && kernels_read(arguments[i].type()) &&
        differ_in_layout_only(spec.type, arguments[i].type()) &&
        (!spec.is_scalar || is_flat(arguments[i].type())) &&
        (is_flat(spec.type) || std::ranges::count(own_.runnable.steps.outputs, std::optional{i},
                                                  &planned_output::passed_input) == 0);
    types.push_back(can_change ? arguments[i].type() : spec.type);
  }
  return types;
}

std::shared_ptr<built_program const> other_layouts::build(std::vector<data_type> const& types) const
    try {
  std::vector<transform_input_spec> inputs = own_.runnable.inputs;
  for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i].type = types[i];
  auto source = std::make_shared<graph>(std::move(inputs), own_.source->bounds());
  replay(*own_.source, *source, [](node const& made, operand_list operands) {
    bool const has_layout = made.is(operation_kind::input) || made.is(operation_kind::annotation);
    return has_layout ? jitform::bind(made.op->name, operands, made.attributes)
                      : copy_node(made, operands);
  });
  program_options options = own_.options;
  options.interceptors.clear();
  if (options.compile == compile_mode::eager) options.compile = compile_mode::adaptive;
  return std::make_shared<built_program const>(own_.with_graph(std::move(source)),
                                               std::move(options));
} catch (error const& why) {
  check_stop();
  log_info(fmt::format("arguments in another layout stay converted: {}", why.what()));
  return nullptr;
}

std::shared_ptr<built_program const> other_layouts::variant_for(
    std::span<column_view const> arguments) const {
  plan const& steps = own_.runnable.steps;
  // Such a build would wait for the compiler.
  if (!own_.is_plain() || steps.calls_udf || std::ranges::any_of(steps.stages, &stage::multiplies))
    return nullptr;
  std::vector<data_type> const types = types_to_read(arguments);
  if (std::ranges::equal(types, own_.runnable.inputs, {}, {}, &transform_input_spec::type))
    return nullptr;

  std::size_t place = 0;
  {
    fork_guard const guard;
    std::scoped_lock const lock{mutex_};
    place = static_cast<std::size_t>(std::ranges::find(variants_, types, &variant::types) -
                                     variants_.begin());
    if (place == most_variants) return nullptr;
    variant& seen = place < variants_.size() ? variants_[place]
                                             : variants_.emplace_back(variant{.types = types});
    if (seen.is_tried) return seen.program;
    seen.rows += std::ranges::max(arguments, {}, &column_view::size).size();
    if (++seen.runs < (seen.rows < rows_worth_a_plan ? runs_worth_a_plan : 2)) return nullptr;
    seen.is_tried = true;
  }
  auto const settle = [&](bool is_tried, std::shared_ptr<built_program const> const& made) {
    fork_guard const guard;
    std::scoped_lock const lock{mutex_};
    variants_[place].is_tried = is_tried;
    return variants_[place].program = made;
  };
  try {
    return settle(true, build(types));
  } catch (...) {
    settle(false, nullptr);
    throw;
  }
}

void other_layouts::adapt(std::span<column_view const> arguments, run_options const& options,
                          runner const& run) const {
  run_stop const stop{options};
  std::shared_ptr<built_program const> const planned = variant_for(arguments);
  bool is_quicker = planned != nullptr;
  if (planned && !planned->is_compiled() && own_.is_compiled() &&
      !own_.runnable.steps.kernels.empty()) {
    planned->wait_until_compiled(time_limit::zero());
    is_quicker = planned->is_compiled();
  }
  built_program const& best = is_quicker ? *planned : own_;

  run_memory const memory{options, own_.runnable.is_on_host};
  run_budget budget{own_.runnable.run_bytes, arguments};
  std::vector<column_view> converted{arguments.begin(), arguments.end()};
  for (std::size_t i = 0; i < converted.size(); ++i) {
    transform_input_spec const& spec = best.runnable.inputs[i];
    if (converted[i].type() == spec.type || !converts(i, converted[i])) continue;
    std::string const place = place_name("input", i, spec.name);
    try {
      if (options.validation == validation::contents) check_contents(converted[i], place);
      converted[i] = in_place(place, {}, [&] { return relayout(converted[i], spec.type, budget); });
    } catch (error const& why) {
      blame_columns(why, {spec.name});
    }
    if (spec.is_scalar) converted[i] = converted[i].as_scalar();
  }
  run_options inner = options;  // It goes on with this thread's memory.
  inner.usage = nullptr;
  if (own_.runnable.is_on_host) inner.allocator = nullptr;
  run(best, converted, inner);
}

std::string other_layouts::describe() const {
  std::vector<variant> known;
  {
    fork_guard const guard;
    std::scoped_lock const lock{mutex_};
    known = variants_;
  }
  std::string text;
  for (variant const& each : known) {
    if (!each.program) continue;
    std::vector<std::string> changed;
    for (std::size_t i = 0; i < each.types.size(); ++i) {
      transform_input_spec const& spec = own_.runnable.inputs[i];
      if (each.types[i] != spec.type)
        changed.push_back(fmt::format("{}: {}", spec.name, to_string(each.types[i])));
    }
    text += fmt::format("\nalso {} for {}\n", each.program->is_compiled() ? "compiled" : "planned",
                        fmt::join(changed, ", "));
  }
  return text;
}

}  // namespace jitform

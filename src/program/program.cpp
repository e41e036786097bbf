// `transform_program`: front end, planner, kernels and driver, tied together.
#include <jitform/program.hpp>

#include <jitform/arrow.hpp>
#include <jitform/metadata.hpp>

#include "intercept/dispatch_hooks.hpp"
#include "intercept/stack.hpp"
#include "program/built_program.hpp"
#include "program/fixed_scalars.hpp"
#include "program/input_use.hpp"
#include "program/other_layouts.hpp"
#include "program/saved.hpp"
#include "threads/float_mode.hpp"
#include "types/fail.hpp"
#include "types/out_of_memory.hpp"
#include "types/stop.hpp"

namespace jitform {
namespace {

// Around all that a program does for its host.
template <class Work>
decltype(auto) hosted(Work const& work) try {
  default_float_mode const mode;
  return work();
} catch (std::bad_alloc const&) {
  fail_for_memory();
}

template <class Work>
decltype(auto) building(program_options const& options, Work const& work) {
  return hosted([&] {
    stop_condition const stop{options.stop, options.timeout};
    stop_scope const scope{stop};
    stop.check();
    try {
      return work();
    } catch (error const&) {
      stop.check();  // What was cut short, such as the reading of a literal, may seem to be wrong.
      throw;
    }
  });
}

}  // namespace

struct transform_program::state : built_program {
  using built_program::built_program;

  [[gnu::noinline]] table run_indirectly(transform_program const& self,
                                         std::span<column_view const> arguments,
                                         run_options const& settings) const {
    table result;
    hooked(self, arguments, settings, [&] {
      adapted(arguments, settings, [&](built_program const& best, auto given, auto const& how) {
        result = best.run(given, how);
      });
      return result.num_rows();
    });
    return result;
  }

  [[gnu::noinline]] std::int64_t run_into_indirectly(transform_program const& self,
                                                     std::span<column_view const> arguments,
                                                     std::span<mutable_column_view const> outputs,
                                                     run_options const& settings) const {
    std::int64_t rows = 0;
    hooked(self, arguments, settings, [&] {
      adapted(arguments, settings, [&](built_program const& best, auto given, auto const& how) {
        rows = best.run_into(given, outputs, how);
      });
      return rows;
    });
    return rows;
  }

  /// One test for all that keeps a run from going straight to the CPU's driver.
  bool is_direct =
      hooks.empty() && is_plain() && options.layouts == layouts::exact && !runnable.report;
  other_layouts others{*this};

 private:
  void adapted(std::span<column_view const> arguments, run_options const& settings,
               auto const& work) const {
    if (options.layouts == layouts::any && others.are_among(arguments)) {
      others.adapt(arguments, settings, work);
    } else {
      work(*this, arguments, settings);
    }
  }

  void hooked(transform_program const& self, std::span<column_view const> arguments,
              run_options const& settings, auto const& work) const {
    check_can_run();
    if (hooks.empty()) {
      work();
    } else {
      tell_of_new_code();
      run_hooked(hooks, self, arguments, settings, work);
    }
  }
};

input_list::input_list(std::span<column_view const> samples) {
  for (column_view const& sample : samples) {
    specs.push_back({.name = sample.name().empty() ? fmt::format("c{}", specs.size())
                                                   : std::string{sample.name()},
                     .type = sample.type(),
                     .is_scalar = sample.is_scalar()});
  }
}

input_list::input_list(ArrowSchema const& schema) {
  data_type const type = import_field(schema).type;
  if (type.id() != type_id::structure) {
    fail(error_code::spec,
         "a program's inputs are the fields of a struct, like a record batch's; got {}",
         to_string(type));
  }
  for (field const& column : type.fields())
    specs.push_back({.name = column.name, .type = column.type, .nullable = column.nullable});
}

std::vector<transform_output_spec> infer_outputs(input_list const& inputs, computation const& what,
                                                 program_options const& options) {
  return infer_outputs(inputs, list_view<transform_output_spec>{}, what, options);
}

std::vector<transform_output_spec> infer_outputs(input_list const& inputs,
                                                 list_view<transform_output_spec> outputs,
                                                 computation const& what,
                                                 program_options const& options) {
  return building(options, [&] {
    program_options const build = with_scope(options);
    return built_program::check(build_graph(inputs.specs, outputs, what, build), build);
  });
}

transform_program::transform_program(input_list inputs, computation const& what,
                                     program_options const& options)
    : transform_program{std::move(inputs), list_view<transform_output_spec>{}, what, options} {}

transform_program::transform_program(input_list inputs, list_view<transform_output_spec> outputs,
                                     computation const& what, program_options const& options)
    : state_{building(options, [&] {
        program_options const build = with_scope(options);
        return std::make_unique<state>(build_graph(std::move(inputs.specs), outputs, what, build),
                                       build, &what);
      })} {}

transform_program load(std::string_view saved, load_options const& options,
                       program_options const& build) {
  return transform_program{building(build, [&] {
    return std::make_unique<transform_program::state>(load_graph(saved, options, build), build);
  })};
}

transform_program::transform_program(std::unique_ptr<state const> built) noexcept
    : state_{std::move(built)} {}
transform_program::transform_program(transform_program&& other) noexcept = default;
transform_program& transform_program::operator=(transform_program&& other) noexcept = default;
transform_program::~transform_program() = default;

transform_program::state const& transform_program::checked_state() const {
  if (!state_) fail(error_code::spec, "the program has been moved from");
  return *state_;
}

transform_program transform_program::with_scalars(
    std::map<std::string, column_view> const& values) const {
  state const& self = checked_state();
  return transform_program{building(self.options, [&] {
    return std::make_unique<state>(self.with_graph(with_fixed_scalars(*self.source, values)),
                                   self.options);
  })};
}

table transform_program::run(list_view<column_view> arguments, run_options const& options) const {
  return hosted([&] {
    state const& self = checked_state();
    if (!self.is_direct) return self.run_indirectly(*this, arguments, options);
    return jitform::run(self.runnable, arguments, options);
  });
}

std::int64_t transform_program::run_into(list_view<column_view> arguments,
                                         list_view<mutable_column_view> outputs,
                                         run_options const& options) const {
  return hosted([&] {
    state const& self = checked_state();
    if (!self.is_direct) [[unlikely]]
      return self.run_into_indirectly(*this, arguments, outputs, options);
    return jitform::run_into(self.runnable, arguments, outputs, options);
  });
}

bool transform_program::is_compiled() const {
  return hosted([&] { return checked_state().is_compiled(); });
}

bool transform_program::wait_until_compiled(std::optional<time_limit> timeout) const {
  hosted([&] { checked_state().wait_until_compiled(timeout); });
  return is_compiled();
}

std::vector<transform_input_spec> const& transform_program::inputs() const {
  return checked_state().runnable.inputs;
}
std::vector<transform_output_spec> const& transform_program::outputs() const {
  return checked_state().outputs();
}

std::vector<std::size_t> transform_program::used_inputs() const {
  return hosted([&] {
    std::vector<bool> const& is_unused = checked_state().runnable.is_unused;
    std::vector<std::size_t> used;
    for (std::size_t i = 0; i < is_unused.size(); ++i) {
      if (!is_unused[i]) used.push_back(i);
    }
    return used;
  });
}
std::optional<std::size_t> transform_program::passed_input(std::size_t output) const {
  if (checked_state().runnable.report && output + 1 == outputs().size()) return std::nullopt;
  return passed_input_of(*checked_state().source, output);
}
bool transform_program::drops_rows() const { return checked_state().source->filter.has_value(); }

transform_program transform_program::without_unused_columns() const {
  state const& self = checked_state();
  return transform_program{building(self.options, [&] {
    return std::make_unique<state>(self.with_graph(with_used_columns(*self.source)), self.options);
  })};
}

transform_program transform_program::carrying(transform_input_spec const& column) const {
  state const& self = checked_state();
  return transform_program{building(self.options, [&] {
    typed_graph const own = self.with_graph(std::const_pointer_cast<graph>(self.source));
    return std::make_unique<state>(with_carried_column(own, column), self.options);
  })};
}

metadata transform_program::output_metadata(std::size_t index) const {
  if (checked_state().runnable.report && index + 1 == outputs().size()) return {};
  // An `expr` can only read its graph, unless that is the one being built.
  auto const source = std::const_pointer_cast<graph>(checked_state().source);
  if (index >= source->outputs.size()) {
    fail(error_code::spec, "there is no output {}: the program has {}", index,
         source->outputs.size());
  }
  return metadata_of(source->at(source->outputs[index].value));
}

filter_result transform_program::filter() const { return checked_state().options.filter; }

std::string transform_program::save(save_options const& options) const {
  state const& self = checked_state();
  return hosted(
      [&] { return save_graph(*self.source, self.own_outputs, self.options.filter, options); });
}

std::string transform_program::explain(explain_options const& options) const {
  return hosted(
      [&] { return checked_state().explain(options) + checked_state().others.describe(); });
}

}  // namespace jitform

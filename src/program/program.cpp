// `transform_program`: front end, code generator, cache and dispatcher, tied together.
#include <jitform/program.hpp>

#include <jitform/arrow.hpp>

#include "program/explain.hpp"
#include "program/front_end.hpp"
#include "program/gpu_program.hpp"
#include "program/saved.hpp"
#include "threads/workers.hpp"
#include "types/fail.hpp"

#include <new>

namespace jitform {
namespace {

// So that callers have one kind of exception to catch.
template <class Work>
decltype(auto) reporting_memory(Work const& work) {
  try {
    return work();
  } catch (std::bad_alloc const&) {
    throw error{error_code::limit, "out of memory"};
  }
}

int threads_for(program_options const& options) {
  if (options.threads < 0)
    fail(error_code::spec, "program_options.threads is {}; it cannot be negative", options.threads);
  return options.threads > 0 ? options.threads : default_threads();
}

}  // namespace

struct transform_program::state {
  std::shared_ptr<graph const> source;
  std::shared_ptr<compiled_kernels const> code;
  executable runnable;
  std::shared_ptr<gpu::loaded_plan const> on_gpu;
  filter_result filter;
  bool compile_only = false;

  state(typed_graph built, computation const& what, program_options const& options)
      : source{built.source},
        runnable{.inputs = source->inputs(),
                 .outputs = std::move(built.outputs),
                 .threads = threads_for(options),
                 .text_bytes = options.limits.run_bytes},
        filter{built.filter},
        compile_only{options.compile_only} {
    check_gpu_can_run(*source, runnable.outputs, options.target);
    generated_code generated = generate(*built.source, runnable.outputs);
    if (generated.steps.launches > 0) {
      code = obtain_kernels(generated, options,
                            [&] { return cache_description(*source, runnable, what); });
      if (code->loaded) runnable.kernels = code->loaded->kernels();
    } else {
      backends_for(options.target,
                   options.device);  // Nothing to compile, but a wrong name is still wrong.
    }
    runnable.steps = std::move(generated.steps);
    on_gpu = load_on_gpu(runnable.steps, code, options);
    runnable.shortcut = {runnable.inputs, runnable.outputs, runnable.steps, runnable.kernels,
                         runnable.threads};
  }

  executable const& to_run() const {
    if (compile_only)
      fail(error_code::spec, "the program was built with compile_only, so it cannot run");
    return runnable;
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
  return reporting_memory([&] { return build_graph(inputs.specs, {}, what, options).outputs; });
}

transform_program::transform_program(input_list inputs, computation const& what,
                                     program_options const& options)
    : transform_program{std::move(inputs), list_view<transform_output_spec>{}, what, options} {}

transform_program::transform_program(input_list inputs, list_view<transform_output_spec> outputs,
                                     computation const& what, program_options const& options)
    : state_{reporting_memory([&] {
        return std::make_unique<state>(build_graph(std::move(inputs.specs), outputs, what, options),
                                       what, options);
      })} {}

transform_program load(std::string_view saved, load_options const& options,
                       program_options const& build) {
  return transform_program{reporting_memory([&] {
    // As for a build function, there is no text but what the graph shows.
    return std::make_unique<transform_program::state>(load_graph(saved, options, build),
                                                      std::function<void(builder&)>{}, build);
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

table transform_program::run(list_view<column_view> arguments, run_options const& options) const {
  return reporting_memory([&] {
    state const& self = checked_state();
    if (self.on_gpu) return gpu::run(self.runnable, *self.on_gpu, arguments, options);
    return jitform::run(self.to_run(), arguments, options);
  });
}

std::int64_t transform_program::run_into(list_view<column_view> arguments,
                                         list_view<mutable_column_view> outputs,
                                         run_options const& options) const {
  return reporting_memory([&] {
    state const& self = checked_state();
    if (self.on_gpu) [[unlikely]]
      return gpu::run_into(self.runnable, *self.on_gpu, arguments, outputs, options);
    return jitform::run_into(self.to_run(), arguments, outputs, options);
  });
}

std::vector<transform_input_spec> const& transform_program::inputs() const {
  return checked_state().runnable.inputs;
}
std::vector<transform_output_spec> const& transform_program::outputs() const {
  return checked_state().runnable.outputs;
}

filter_result transform_program::filter() const { return checked_state().filter; }

std::string transform_program::save(save_options const& options) const {
  state const& self = checked_state();
  return reporting_memory(
      [&] { return save_graph(*self.source, self.runnable.outputs, self.filter, options); });
}

std::string transform_program::explain(explain_options const& options) const {
  state const& self = checked_state();
  return explanation(*self.source, self.runnable, self.code.get(), options);
}

}  // namespace jitform

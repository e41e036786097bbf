#include "program/built_program.hpp"

#include "backend/gpu/gpu_backend.hpp"
#include "exec/gpu/library_product.hpp"
#include "graph/ops/lookups.hpp"
#include "graph/replay.hpp"
#include "host/symbols.hpp"
#include "intercept/dispatch_hooks.hpp"
#include "intercept/stack.hpp"
#include "plan/decoded_inputs.hpp"
#include "plan/lowering.hpp"
#include "plan/planner.hpp"
#include "plan/reporting.hpp"
#include "program/compile_mode.hpp"
#include "program/constant_tensors.hpp"
#include "program/explain.hpp"
#include "program/gpu_program.hpp"
#include "program/input_use.hpp"
#include "program/process_cache.hpp"
#include "program/raised_messages.hpp"
#include "program/smaller_constants.hpp"
#include "threads/fork_guard.hpp"
#include "threads/workers.hpp"
#include "types/fail.hpp"
#include "types/type_traits.hpp"

namespace jitform {
namespace {

int threads_for(program_options const& options) {
  if (options.threads < 0)
    fail(error_code::spec, "program_options.threads is {}; it cannot be negative", options.threads);
  return options.threads > 0 ? options.threads : default_threads();
}

void check_host_functions(program_options const& options) {
  for (auto const& [name, address] : options.host_functions) {
    if (address == nullptr) fail(error_code::spec, "the host function `{}` is null", name);
    if (host::find_symbol(name) != nullptr)
      fail(error_code::spec, "the host function `{}` needs another name: jitform has its own",
           name);
  }
}

std::string text_of(computation const* what) {
  if (auto const* const text = std::get_if<sql>(what))
    return text->where.empty() ? text->select : text->select + " WHERE " + text->where;
  auto const* const code = std::get_if<udf>(what);
  return code != nullptr && code->language == udf_language::cpp ? code->source : "";
}

kernel_source source_of(executable const& program) {
  return program.is_on_host ? emit(program.steps) : emit_for_gpu(program.steps);
}

std::shared_ptr<gpu::module const> module_of(std::shared_ptr<compiled_kernels const> const& code) {
  if (code == nullptr) return nullptr;
  return {code, &dynamic_cast<gpu::module const&>(*code->loaded)};
}

}  // namespace

built_program::built_program(typed_graph const& built, program_options build, std::string text)
    : source{built.source},
      own_outputs{built.outputs},
      options{std::move(build)},
      hooks{those_with(&interceptor_traits::hooks_dispatch, options.interceptors)},
      runnable{.inputs = source->inputs(),
               .outputs = built.outputs,
               .is_on_host = gpu::kind_of(options.target) == device_kind::cpu,
               .threads = threads_for(options),
               .run_bytes = options.limits.run_bytes},
      text_{std::move(text)},
      carried_{built.carried} {
  options.filter = built.filter;
  options.compile = compile_mode_of(options, compile_mode::eager);
  options.stop = {};
}

built_program::built_program(lowered, typed_graph const& built, program_options build)
    : built_program{built, std::move(build), std::string{}} {
  runnable.steps = make_plan(built.source, runnable.outputs);
  make_kernels();
}

built_program::built_program(typed_graph const& built, program_options build,
                             computation const* what)
    : built_program{built, std::move(build), text_of(what)} {
  plan_steps();
  make_kernels();
  if (is_plain() && !runnable.steps.tensor_columns.empty())
    runnable.for_null_elements = [this]() -> executable const& { return for_null_elements(); };
}

built_program::built_program(checking_elements, typed_graph const& built, program_options build)
    : built_program{built, std::move(build), std::string{}} {
  runnable.checks_elements = true;
  plan_steps();
  make_kernels();
}

// Two threads may both build it, as neither may hold a lock for so long.
executable const& built_program::for_null_elements() const {
  auto const keep = [&](std::unique_ptr<built_program const> made) {
    fork_guard const guard;
    std::scoped_lock const lock{mutex_};
    if (for_null_elements_ == nullptr) std::swap(for_null_elements_, made);
    return for_null_elements_.get();
  };
  if (built_program const* const known = keep(nullptr)) return known->runnable;
  program_options plain = options;
  plain.interceptors.clear();
  if (plain.compile == compile_mode::eager) plain.compile = compile_mode::adaptive;
  return keep(std::make_unique<built_program const>(
                  checking_elements{}, with_graph(replay(*source, copy_node)), std::move(plain)))
      ->runnable;
}

std::vector<transform_output_spec> built_program::check(typed_graph const& built,
                                                        program_options build) {
  built_program trial{built, std::move(build), std::string{}};
  trial.plan_steps();
  trial.options.compile = compile_mode::never;
  trial.hooks.clear();
  if (!trial.runnable.is_on_host) trial.options.compile_only = true;
  // Only the compiler can tell whether a UDF is right.
  if (trial.runnable.steps.calls_udf) {
    trial.make_kernels();
  } else if (trial.runnable.is_on_host || trial.options.target.find(':') != std::string::npos) {
    backend const& compiler = *backends_for(trial.options.target, trial.options.device).front();
    if (!trial.runnable.steps.kernels.empty() && !trial.options.compile_only)
      compiler.check_can_run();
  }
  return trial.outputs();
}

// The entries may be short where the rows together are long, so text has 64-bit offsets.
void built_program::find_encoded_outputs() {
  for (std::size_t i = 0; i < own_outputs.size(); ++i) {
    data_type const& type = own_outputs[i].type;
    if (type.id() != type_id::dictionary || source->type(source->outputs[i].value) == type)
      continue;
    runnable.encoded.push_back({i, type});
    data_type& flat = runnable.outputs[i].type = type.value_type();
    if (is_bytes(flat)) flat = is_text(flat) ? large_string : large_binary;
  }
}

void built_program::plan_steps() {
  check_host_functions(options);
  check_null_tensors(*source);
  check_gpu_can_run(*source, own_outputs, options.target);
  find_encoded_outputs();
  if (runnable.is_on_host) runnable.message_in_row = raised_message;

  if (auto watchers = those_with(&interceptor_traits::needs_values, options.interceptors);
      !watchers.empty()) {
    observer_.emplace(*source, options, std::move(watchers), runnable);
  } else {
    source = with_smaller_constants(source, options);
    std::shared_ptr<graph const> checked = source;
    std::vector<decoded_input> decoded;
    if (runnable.checks_elements) decoded = add_element_checks(checked, runnable.outputs);
    lowered_graph plain = lower(*checked, options.lowering);
    auto const evaluate = [&](auto const& constants) { return values_of(constants, options); };
    std::ranges::move(add_decoded_inputs(plain.source, runnable.outputs),
                      std::back_inserter(decoded));
    // A report has a code for each row of one mask.
    machine_abilities const abilities{
        .packs_columns = runnable.is_on_host,
        .has_stages = runnable.is_on_host && options.on_error == on_error::raise,
        .maps_columns = runnable.is_on_host,
        .reads_heads = runnable.is_on_host};
    runnable.steps =
        make_plan(ops::with_lookups(fold_tensors(plain.source, evaluate), plain.choices),
                  runnable.outputs, abilities);
    runnable.steps.decoded = std::move(decoded);
    runnable.steps.choices = std::move(plain.choices);
  }
  if (!runnable.is_on_host) check_gpu_layouts(runnable, options.target);
  runnable.is_unused.assign(runnable.inputs.size(), true);
  for (std::size_t const index : used_inputs_of(*source)) runnable.is_unused[index] = false;

  if (options.on_error == on_error::raise) return;
  if (!runnable.is_on_host)
    fail(error_code::unsupported, "on_error = report needs a CPU target, got `{}`", options.target);
  store_failures(runnable.steps);
  runnable.report.emplace(runnable.steps, own_outputs,
                          options.filter == filter_result::indices ? 1 : 0,
                          runnable.outputs.size() - carried_);
}

void built_program::make_kernels() {
  // A wrong target is wrong even where nothing needs compiling.
  backend const& compiler = *backends_for(options.target, options.device).front();
  bool const is_gpu = gpu::kind_of(options.target) != device_kind::cpu;
  if (!runnable.steps.kernels.empty()) {
    if (!options.compile_only) compiler.check_can_run();
    runnable.shortcut.prepare(runnable);
    // A strict cache promises that all code is there, or that the build fails.
    if (is_gpu || options.compile_only ||
        (options.compile != compile_mode::never && process_cache()->settings().strict)) {
      code_ = obtain(request_for(source_of(runnable)));
      if (code_->loaded) runnable.use_compiled(code_->loaded->kernels());
    } else {
      // A plan that keeps every value gains little from being compiled.
      bool const can_wait = observer_ && options.compile == compile_mode::eager;
      tiers_ = std::make_unique<tiered_code>(
          runnable, can_wait ? compile_mode::adaptive : *options.compile, options.target,
          [this](kernel_source code) { return request_for(std::move(code)); }, hooks);
    }
  }
  if (is_gpu) load_on_gpu();
}

void built_program::load_on_gpu() {
  auto const shared = [&](std::string_view text, char const* about) {
    code_request wanted = request_for({.text = std::string{text}});
    wanted.describe = [about] { return std::vector<cache::field>{{"program", about}}; };
    return obtain(wanted);
  };
  auto const support = shared(gpu::support_source, "(the kernels that all GPU programs share)");
  auto const for_lists =
      gpu::needs_list_support(runnable.steps)
          ? shared(gpu::list_support_source, "(the kernels that GPU programs with lists share)")
          : nullptr;
  if (options.compile_only) return;
  on_gpu_ = std::make_shared<gpu::loaded_plan>(
      gpu::device::open({gpu::kind_of(options.target), options.device}), runnable.steps,
      module_of(code_), module_of(support), module_of(for_lists), options.lowering);
}

code_request built_program::request_for(kernel_source code) const {
  return {.source = std::move(code),
          .describe = [source = source, outputs = runnable.outputs,
                       text = text_] { return cache_description(*source, outputs, text); },
          .target = options.target,
          .device = options.device,
          .limits = options.limits,
          .compile_only = options.compile_only,
          .host_functions = runnable.steps.calls_udf ? options.host_functions : symbol_map{}};
}

std::shared_ptr<compiled_kernels const> built_program::obtain(code_request const& wanted) const {
  obtained_code const code = obtain_kernels(wanted);
  tell_of_code(hooks, code.event);
  return code.kernels;
}

void built_program::check_can_run() const {
  if (options.compile_only)
    fail(error_code::spec, "the program was built with compile_only, so it cannot run");
}

slot_observer built_program::observing(std::span<column_view const> arguments,
                                       run_options const& settings) const {
  if (!observer_) return {};
  return [this, arguments, &settings](std::int64_t rows, std::span<rt::argument const> slots) {
    observer_->show(arguments, settings, rows, slots);
  };
}

table built_program::run(std::span<column_view const> arguments,
                         run_options const& settings) const {
  if (is_plain()) return jitform::run(runnable, arguments, settings);
  check_can_run();
  slot_observer const observe = observing(arguments, settings);
  return on_gpu_ ? gpu::run(runnable, *on_gpu_, arguments, settings, observe)
                 : run_in_general(runnable, arguments, settings, observe);
}

std::int64_t built_program::run_into(std::span<column_view const> arguments,
                                     std::span<mutable_column_view const> outputs,
                                     run_options const& settings) const {
  if (runnable.report) fail(error_code::unsupported, "run_into cannot write `row_error`. Use run");
  if (!runnable.encoded.empty())
    fail(error_code::unsupported, "run_into cannot write a dictionary. Use run");
  if (is_plain()) return jitform::run_into(runnable, arguments, outputs, settings);
  check_can_run();
  slot_observer const observe = observing(arguments, settings);
  return on_gpu_ ? gpu::run_into(runnable, *on_gpu_, arguments, outputs, settings, observe)
                 : run_into_in_general(runnable, arguments, outputs, settings, observe);
}

void built_program::wait_until_compiled(std::optional<time_limit> timeout) const {
  if (timeout && !(timeout->count() >= 0))
    fail(error_code::spec, "the timeout is {} seconds; it should be 0 or more", timeout->count());
  if (tiers_) tiers_->wait_until_compiled(timeout);
}

void built_program::tell_of_new_code() const {
  if (tiers_) tiers_->tell_of_new_code();
}

std::string built_program::explain(explain_options const& wanted) const {
  std::string text = graph_in_words(*source, own_outputs) + "\nplan";
  if (runnable.steps.kernels.empty()) return text + ":\n" + describe(runnable.steps);
  std::shared_ptr<compiled_kernels const> code = compiled();
  text += fmt::format(" for {}:\n", code ? code->target : options.target);
  if (observer_) text += fmt::format("  every value is kept, for {}\n", observer_->name());
  text += describe(runnable.steps);
  if (on_gpu_ && options.lowering == lowering::library)
    text += gpu::describe_library_products(runnable.steps, on_gpu_->gemm, on_gpu_->on.id().kind);
  if (wanted.source) text += "\nsource:\n" + source_of(runnable).text;
  if (wanted.assembly) {
    if (!code) code = obtain(request_for(source_of(runnable)));
    text += "\nassembly:\n" + disassemble(code->target, code->entry->code);
  }
  return text;
}

}  // namespace jitform

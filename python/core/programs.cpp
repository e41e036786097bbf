#include "programs.hpp"

#include "capsules.hpp"
#include "devices.hpp"
#include "expressions.hpp"
#include "records.hpp"
#include "signals.hpp"
#include "tensors.hpp"

#include <jitform/error.hpp>
#include <jitform/interceptor.hpp>
#include <jitform/program.hpp>
#include <jitform/stream.hpp>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <memory>

namespace jitform::python {
namespace {

using namespace nb::literals;

/// The columns of `schema`, then the scalars.
std::vector<transform_input_spec> to_inputs(nb::handle schema, nb::handle scalars) {
  std::vector<transform_input_spec> specs = take_fields(schema);
  for (transform_input_spec& spec : take_fields(scalars)) {
    spec.is_scalar = true;
    specs.push_back(std::move(spec));
  }
  return specs;
}

transform_output_spec to_output(transform_input_spec field) {
  return {.name = std::move(field.name),
          .type = std::move(field.type),
          .nullability = field.nullable ? nullability::preserve : nullability::all_valid};
}

/// The schemas of the columns and of the scalars.
nb::tuple to_schemas(std::vector<transform_input_spec> const& specs) {
  exported_schema columns;
  exported_schema scalars;
  for (transform_input_spec const& spec : specs) {
    (spec.is_scalar ? scalars : columns).fields.push_back(to_output(spec));
  }
  return nb::make_tuple(std::move(columns), std::move(scalars));
}

column_view to_scalar_argument(nb::handle value) {
  if (value.is_none()) return scalar{};  // For one that is unused.
  if (PyFloat_Check(value.ptr())) return nb::cast<double>(value);
  if (PyLong_Check(value.ptr())) return nb::cast<std::int64_t>(value);
  return take_column(value).as_scalar();
}

/// The address that Python gave as an int, or that of a buffer, which is pinned meanwhile.
class user_pointer {
 public:
  explicit user_pointer(nb::handle source) {
    if (source.is_none()) return;
    if (PyLong_Check(source.ptr())) {
      buffer_.buf = PyLong_AsVoidPtr(source.ptr());
    } else {
      PyObject_GetBuffer(source.ptr(), &buffer_, PyBUF_SIMPLE);
    }
    if (PyErr_Occurred() != nullptr) throw nb::python_error{};
  }
  user_pointer(user_pointer const&) = delete;
  user_pointer& operator=(user_pointer const&) = delete;
  ~user_pointer() { PyBuffer_Release(&buffer_); }

  void* get() const noexcept { return buffer_.buf; }

 private:
  Py_buffer buffer_{};
};

std::optional<time_limit> to_timeout(std::optional<double> seconds) {
  return seconds ? std::optional{time_limit{*seconds}} : std::nullopt;
}

decltype(run_options::now) to_time(std::optional<std::int64_t> micros) {
  if (!micros) return std::nullopt;
  return std::chrono::sys_time<std::chrono::microseconds>{std::chrono::microseconds{*micros}};
}

struct program {
  transform_program compiled;

  /// A `resident` gives one, and any other batch an `exported_batch`.
  nb::object run(nb::handle data, nb::list const& scalars, std::int64_t first_row,
                 std::optional<std::int64_t> rows, nb::handle user_data,
                 nb::tuple const& string_offsets, bool check_contents, std::uintptr_t stream,
                 std::optional<double> timeout, run_usage* usage, std::optional<std::int64_t> now,
                 std::optional<std::uint64_t> seed, std::int64_t rows_before) const {
    // These outlive the release of the GIL, so that the producer's arrays are dropped under it.
    bool const is_resident = nb::isinstance<resident>(data);
    nb::object schema;
    table const batch =
        is_resident ? nb::cast<resident const&>(data).columns : take_batch(data, &schema);
    std::vector<column_view> values;
    for (nb::handle const value : scalars) values.push_back(to_scalar_argument(value));
    std::vector<column_view> offsets;
    for (nb::handle const array : string_offsets) offsets.push_back(take_column(array));
    user_pointer const pointer{user_data};

    run_options const options{
        .rows = rows,
        .user_data = pointer.get(),
        .string_offsets = offsets,
        .stream = to_stream(stream),
        .validation = check_contents ? validation::contents : validation::specs,
        .timeout = to_timeout(timeout),
        .usage = usage,
        .now = to_time(now),
        .seed = seed,
        .first_row = rows_before};
    table result;
    run_unlocked([&] { result = run_batch(compiled, batch, first_row, values, options); });
    if (is_resident) return nb::cast(resident{std::move(result), compiled.outputs()});
    return nb::cast(exported_batch{result, result_schema(compiled, schema)});
  }
};

/// The bytes of each output, whose elements have these sizes; or where an array could not hold
/// one, an `exported_batch`. The caller has checked that each array is `rows` of its input's type.
nb::object run_arrays(program const& self, std::vector<array_bytes> const& arrays,
                      std::int64_t rows, std::vector<std::size_t> const& element_bytes,
                      nb::handle schema) {
  std::vector<column_view> arguments;
  arguments.reserve(arrays.size());
  for (array_bytes const& array : arrays)
    arguments.push_back(view_bytes(array, self.compiled.inputs().at(arguments.size()).type, rows));
  table const result = unlocked([&] { return self.compiled.run(arguments); });
  auto const has_nulls = [](column_view const& column) { return column.null_count() != 0; };
  if (result.num_rows() == 0 || std::ranges::any_of(result.columns(), has_nulls))
    return nb::cast(
        exported_batch{result, result_schema(self.compiled, schema.attr("__arrow_c_schema__")())});
  nb::list outputs;
  for (column_view const& column : result.columns())
    outputs.append(to_bytes(column, element_bytes.at(outputs.size())));
  return outputs;
}

bool passes_an_input(program const& self) {
  for (std::size_t i = 0; i < self.compiled.outputs().size(); ++i) {
    if (self.compiled.passed_input(i)) return true;
  }
  return false;
}

program build(nb::handle schema, nb::handle scalars, nb::handle what,
              program_options const& options, nb::handle outputs,
              std::vector<std::string> const& supplied_offsets) {
  std::vector<transform_input_spec> inputs = to_inputs(schema, scalars);
  std::vector<transform_output_spec> specs;
  bool const infers_outputs = outputs.is_none();
  if (!infers_outputs) {
    for (transform_input_spec& field : take_fields(outputs)) {
      auto& spec = specs.emplace_back(to_output(std::move(field)));
      spec.supplied_offsets = std::ranges::count(supplied_offsets, spec.name) != 0;
    }
  }
  computation const source = to_computation(what);
  return {.compiled = unlocked([&] {
            return infers_outputs ? transform_program{std::move(inputs), source, options}
                                  : transform_program{std::move(inputs), specs, source, options};
          })};
}

program with_scalars(program const& self, nb::dict const& scalars) {
  std::map<std::string, column_view> values;
  for (auto const [name, value] : scalars)
    values.emplace(nb::cast<std::string>(name), to_scalar_argument(value));
  return {.compiled = unlocked([&] { return self.compiled.with_scalars(values); })};
}

program without_unused_columns(program const& self) {
  return {.compiled = unlocked([&] { return self.compiled.without_unused_columns(); })};
}

program carrying_row_numbers(program const& self, std::string const& name) {
  transform_input_spec const column{.name = name, .type = int64};
  return {.compiled = unlocked([&] { return self.compiled.carrying(column); })};
}

std::vector<std::string> used_columns(program const& self) {
  std::vector<std::string> names;
  for (std::size_t const index : self.compiled.used_inputs()) {
    transform_input_spec const& spec = self.compiled.inputs()[index];
    if (!spec.is_scalar) names.push_back(spec.name);
  }
  return names;
}

program load_program(nb::bytes const& saved, bool allow_native_code,
                     program_options const& options) {
  std::string_view const text{saved.c_str(), saved.size()};
  load_options const trust{.allow_native_code = allow_native_code};
  return {.compiled = unlocked([&] { return load(text, trust, options); })};
}

void bind_options(nb::module_& module) {
  nb::enum_<filter_result>(module, "Filter")
      .value("rows", filter_result::rows)
      .value("indices", filter_result::indices)
      .value("mask", filter_result::mask);
  nb::enum_<lowering>(module, "Lowering")
      .value("library", lowering::library)
      .value("native", lowering::native)
      .value("fallback", lowering::fallback);
  nb::enum_<compile_mode>(module, "CompileMode")
      .value("eager", compile_mode::eager)
      .value("adaptive", compile_mode::adaptive)
      .value("never", compile_mode::never);
  nb::enum_<on_error>(module, "OnError")
      .value("raise_", on_error::raise)
      .value("report", on_error::report);
  nb::enum_<layouts>(module, "Layouts").value("exact", layouts::exact).value("any", layouts::any);
  nb::class_<run_usage>(module, "Usage")
      .def(nb::init<>())
      .def_ro("peak_bytes", &run_usage::peak_bytes)
      .def_ro("result_bytes", &run_usage::result_bytes);
  nb::class_<limits>(module, "Limits")
      .def(nb::init<>())
      .def_rw("nesting", &limits::nesting)
      .def_rw("nodes", &limits::nodes)
      .def_rw("columns", &limits::columns)
      .def_rw("text_bytes", &limits::text_bytes)
      .def_rw("saved_bytes", &limits::saved_bytes)
      .def_rw("run_bytes", &limits::run_bytes)
      .def_rw("compile_seconds", &limits::compile_seconds)
      .def_rw("compile_bytes", &limits::compile_bytes);
  nb::class_<program_options>(module, "ProgramOptions")
      .def(nb::init<>())
      .def_rw("target", &program_options::target)
      .def_rw("device", &program_options::device)
      .def_rw("threads", &program_options::threads)
      .def_rw("interceptors", &program_options::interceptors)
      .def_rw("filter", &program_options::filter)
      .def_rw("lowering", &program_options::lowering)
      .def_rw("limits", &program_options::limits)
      .def_rw("compile_only", &program_options::compile_only)
      .def_rw("compile", &program_options::compile)
      .def_rw("on_error", &program_options::on_error)
      .def_rw("layouts", &program_options::layouts)
      .def("set_host_function",
           [](program_options& self, std::string const& name, std::uintptr_t address) {
             self.host_functions[name] =
                 reinterpret_cast<void const*>(address);  // NOLINT(*-no-int-to-ptr)
           })
      .def("set_timeout",
           [](program_options& self, double seconds) { self.timeout = time_limit{seconds}; });
}

}  // namespace

void bind_programs(nb::module_& module) {
  bind_options(module);
  bind_records(module);
  nb::class_<program>(module, "Program")
      .def("run", &program::run, "batch"_a, "scalars"_a, "first_row"_a, "rows"_a.none(),
           "user_data"_a.none(), "string_offsets"_a, "check_contents"_a, "stream"_a = 0,
           "timeout"_a = nb::none(), "usage"_a = nb::none(), "now"_a = nb::none(),
           "seed"_a = nb::none(), "rows_before"_a = 0)
      .def("run_arrays", run_arrays)
      .def("passes_an_input", passes_an_input)
      .def("is_compiled", [](program const& self) { return self.compiled.is_compiled(); })
      .def(
          "wait_until_compiled",
          [](program const& self, std::optional<double> timeout) {
            return unlocked([&] { return self.compiled.wait_until_compiled(to_timeout(timeout)); });
          },
          "timeout"_a.none())
      .def("with_scalars", with_scalars)
      .def("without_unused_columns", without_unused_columns)
      .def("carrying_row_numbers", carrying_row_numbers)
      .def("used_columns", used_columns)
      .def("used_inputs", [](program const& self) { return self.compiled.used_inputs(); })
      .def(
          "record_runner",
          [](program const& self, nb::list const& readers, nb::list const& writers,
             bool takes_any_layout) {
            return record_runner{self.compiled, readers, writers, takes_any_layout};
          },
          nb::keep_alive<0, 1>())
      .def("drops_rows", [](program const& self) { return self.compiled.drops_rows(); })
      .def("gives_indices",
           [](program const& self) { return self.compiled.filter() == filter_result::indices; })
      .def("inputs", [](program const& self) { return to_schemas(self.compiled.inputs()); })
      .def(
          "save",
          [](program const& self, std::optional<int> version, bool check_limits) {
            std::string const text =
                self.compiled.save({.version = version, .check_limits = check_limits});
            return nb::bytes{text.data(), text.size()};
          },
          "version"_a.none(), "check_limits"_a = false)
      .def("output_metadata",
           [](program const& self, std::size_t index) {
             return self.compiled.output_metadata(index);
           })
      .def("result_schema", [](program const& self,
                               nb::handle source) { return result_schema(self.compiled, source); })
      .def("explain", [](program const& self, bool source, bool assembly) {
        explain_options const options{.source = source, .assembly = assembly};
        std::string const text = unlocked([&] { return self.compiled.explain(options); });
        // A text constant need not be UTF-8.
        return nb::bytes{text.data(), text.size()}.attr("decode")("utf-8", "backslashreplace");
      });
  module.def("build", build, "schema"_a, "scalars"_a, "what"_a, "options"_a, "outputs"_a.none(),
             "supplied_offsets"_a);
  module.def("load", load_program);
  module.def("infer_outputs", [](nb::handle schema, nb::handle scalars, nb::handle what,
                                 program_options const& options) {
    input_list const inputs = to_inputs(schema, scalars);
    computation const source = to_computation(what);
    return exported_schema{unlocked([&] { return infer_outputs(inputs, source, options); })};
  });
  module.def("parse_inputs", [](std::string const& declarations) {
    return to_schemas(parse_inputs(declarations));
  });
}

}  // namespace jitform::python

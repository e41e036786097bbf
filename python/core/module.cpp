// The extension module `jitform._core`: a thin layer that the Python package builds on.
// jitform/_core.pyi describes it, and a test holds the two together.
#include "capsules.hpp"
#include "command.hpp"
#include "devices.hpp"
#include "expressions.hpp"
#include "gil.hpp"
#include "interceptors.hpp"
#include "programs.hpp"
#include "signals.hpp"
#include "streams.hpp"
#include "tensors.hpp"

#include <jitform/error.hpp>
#include <jitform/process.hpp>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace jitform::python {
namespace {

using namespace nb::literals;

// A message may quote data that is not UTF-8.
nb::object decoded(std::string_view text) {
  return nb::bytes{text.data(), text.size()}.attr("decode")("utf-8", "backslashreplace");
}

nb::object to_python(error const& failure) {
  error_details const& details = failure.details();
  std::string_view const message = failure.what();
  nb::object const type = nb::module_::import_("jitform._errors").attr("Error");
  nb::object raised = call_python(type, decoded(message), to_string(failure.code()), failure.row());
  auto const set_text = [&](char const* name, std::string_view text) {
    if (!text.empty()) raised.attr(name) = decoded(text);
  };
  set_text("reason", details.reason);
  set_text("expression", details.expression);
  set_text("limit", details.limit);
  set_text("clause", details.clause);
  if (details.line != 0) {
    raised.attr("line") = details.line;
    raised.attr("character") = details.character;
  }
  nb::list columns;
  for (std::string const& name : details.columns) columns.append(decoded(name));
  raised.attr("columns") = nb::tuple{columns};
  raised.attr("_row_offset") = nb::len(decoded(message.substr(0, details.row_offset)));
  return raised;
}

void translate(std::exception_ptr const& thrown, void* /*payload*/) {
  if (!thrown) stop_this_thread();  // It is no exception: Python is ending the thread.
  try {
    std::rethrow_exception(thrown);
  } catch (error const& failure) {
    nb::object const raised = to_python(failure);
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  }
}

nb::list list_operations() {
  nb::object const dict = nb::module_::import_("builtins").attr("dict");
  nb::list rows;
  for (operation_info const& row : operations()) {
    rows.append(dict("name"_a = row.name, "spellings"_a = nb::tuple{nb::cast(row.spellings)},
                     "form"_a = row.form, "min_arguments"_a = row.min_arguments,
                     "max_arguments"_a = row.max_arguments, "group"_a = row.group,
                     "takes"_a = row.takes, "doc"_a = row.doc, "example"_a = row.example,
                     "is_sugar"_a = row.is_sugar, "is_exact"_a = row.is_exact,
                     "in_duckdb"_a = row.in_duckdb, "needs_cpu"_a = row.needs_cpu,
                     "signatures"_a = nb::tuple{nb::cast(row.signatures)}));
  }
  return rows;
}

nb::dict count_events() {
  statistics const now = stats();
  nb::dict counts;
  counts["compiles"] = now.compiles;
  counts["disk_hits"] = now.disk_hits;
  counts["memory_hits"] = now.memory_hits;
  counts["cache_faults"] = now.cache_faults;
  return counts;
}

void bind_module(nb::module_& module) {
  // Programs in globals and caches rightly live until the interpreter ends.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  find_main_thread();
  bind_capsules(module);
  bind_command(module);
  bind_devices(module);
  bind_expressions(module);
  bind_interceptors(module);
  bind_programs(module);
  bind_streams(module);
  bind_tensors(module);
  module.def("operations", list_operations);
  module.def("stats", count_events);
  module.def("idle_memory", idle_memory);
  module.def("idle_memory_limit", idle_memory_limit);
  module.def("set_idle_memory_limit", set_idle_memory_limit, "bytes"_a.none());
  module.def("release_memory", release_memory, nb::call_guard<without_gil>());
  module.def("set_log_level", set_log_level);
  module.def("version", version);
}

}  // namespace
}  // namespace jitform::python

NB_MODULE(_core, module) { jitform::python::bind_module(module); }  // NOLINT

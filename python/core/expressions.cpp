#include "expressions.hpp"

#include "capsules.hpp"
#include "cells.hpp"
#include "gil.hpp"

#include <jitform/error.hpp>
#include <jitform/lists.hpp>
#include <jitform/low_precision.hpp>

#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <memory>

namespace jitform::python {
namespace {

using namespace nb::literals;

/// Python may keep a builder for longer than its graph lives, so it holds a weak reference.
struct lent_builder {
  std::weak_ptr<builder> target;

  builder get() const {
    if (auto const alive = target.lock()) return *alive;
    throw error{error_code::spec, "these columns belong to a program that is already built"};
  }
};

void bind_sources(nb::module_& module) {
  using header_map = std::map<std::string, std::string>;
  nb::enum_<udf_language>(module, "UdfLanguage")
      .value("cpp", udf_language::cpp)
      .value("ptx", udf_language::ptx)
      .value("ltoir", udf_language::ltoir);
  nb::class_<udf>(module, "Udf")
      .def(
          "__init__",
          [](udf* self, nb::bytes const& source, std::string entry, bool null_aware,
             bool has_user_data, header_map headers, udf_language language) {
            std::construct_at(self, udf{{source.c_str(), source.size()},
                                        std::move(entry),
                                        null_aware,
                                        has_user_data,
                                        std::move(headers),
                                        language});
          },
          "source"_a, "entry"_a, "null_aware"_a, "has_user_data"_a, "headers"_a, "language"_a);
  nb::class_<named_udf>(module, "NamedUdf")
      .def(
          "__init__",
          [](named_udf* self, std::string name, nb::list const& parameters, nb::handle result,
             udf const& code) {
            named_udf made{.name = std::move(name), .result = take_type(result), .code = code};
            for (nb::handle const type : parameters) made.parameters.push_back(take_type(type));
            std::construct_at(self, std::move(made));
          },
          "name"_a, "parameters"_a, "result"_a, "code"_a)
      .def("call", [](named_udf const& self, std::vector<expr> const& arguments) {
        return call(self, arguments);
      });
  nb::class_<sql>(module, "Sql")
      .def(nb::init<std::string, std::string, std::vector<named_udf>>(), "select"_a, "where"_a,
           "functions"_a);
}

void bind_builder(nb::module_& module) {
  nb::class_<expr>(module, "Expr")
      .def_static("constant", [](nb::handle array) { return expr{take_column(array).at(0)}; })
      .def_static("text", [](std::string_view text) { return expr{text}; })
      .def_static("null", [] { return expr{std::nullopt}; })
      .def_static("integer",
                  [](std::int64_t high, std::uint64_t low) {
                    return expr::integer_literal(__extension__(__int128{high} << 64) | low);
                  })
      .def("schema", [](expr const& self) { return exported_schema{{{.type = self.type()}}}; })
      .def("primitive", &expr::primitive)
      .def("operands", &expr::operands)
      .def("cast", [](expr const& self, nb::handle type) { return cast(self, take_type(type)); })
      .def("try_cast",
           [](expr const& self, nb::handle type) { return try_cast(self, take_type(type)); })
      .def("saturating_cast",
           [](expr const& self, nb::handle type) { return saturating_cast(self, take_type(type)); })
      .def("__str__", [](expr const& self) { return to_string(self); });
  module.def("call", [](std::string_view name, std::vector<expr> const& arguments) {
    return call(name, arguments);
  });
  // Python's side passes every parameter, and drops those that the user's function lacks.
  auto const of_item = [](nb::handle function) {
    return [function](expr const& item, expr const& index) {
      return nb::cast<expr>(call_python(function, item, index));
    };
  };
  module.def("list_transform", [=](expr const& list, nb::handle function) {
    return list_transform(list, of_item(function));
  });
  module.def("list_filter", [=](expr const& list, nb::handle function) {
    return list_filter(list, of_item(function));
  });
  module.def("list_reduce", [](expr const& list, nb::handle function,
                               std::vector<expr> const& initial) {
    auto const step = [function](expr const& so_far, expr const& item, expr const& index) {
      return nb::cast<expr>(call_python(function, so_far, item, index));
    };
    return list_reduce(list, step, initial.empty() ? std::nullopt : std::optional{initial.front()});
  });
  module.def("call_with_names", [](std::string_view name, std::vector<expr> const& arguments,
                                   std::vector<std::string> const& names) {
    return call(name, arguments, {{"names", std::vector<scalar>(names.begin(), names.end())}});
  });
  module.def("real", [](nb::handle array) { return take_column(array).at(0).real(); });
  nb::class_<lent_builder>(module, "Builder")
      .def("find", [](lent_builder const& self, std::string_view name) { return self.get()[name]; })
      .def("output", [](lent_builder const& self, std::string name,
                        expr const& value) { self.get().output(std::move(name), value); })
      .def("where", [](lent_builder const& self, expr const& value) { self.get().where(value); });
}

}  // namespace

computation to_computation(nb::handle what) {
  if (nb::isinstance<sql>(what)) return nb::cast<sql>(what);
  if (nb::isinstance<udf>(what)) return nb::cast<udf>(what);
  return [what](builder& target) {
    with_gil const gil;
    auto const loan = std::make_shared<builder>(target);
    call_python(what, lent_builder{loan});
  };
}

void bind_expressions(nb::module_& module) {
  bind_sources(module);
  bind_builder(module);
  bind_cells(module);
}

}  // namespace jitform::python

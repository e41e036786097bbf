#include "attributes.hpp"

#include "capsules.hpp"

#include <jitform/metadata.hpp>

#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace jitform::python {
namespace {

nb::object to_python(auto const& plain) { return nb::cast(plain); }
nb::object to_python(data_type const& type) { return nb::cast(exported_schema{{{.type = type}}}); }
nb::object to_python(scalar const& constant) { return exported_column(constant); }

template <class T>
nb::object to_python(std::vector<T> const& items) {
  nb::list list;
  for (T const& item : items) list.append(to_python(item));
  return list;
}

scalar take_scalar(nb::handle array) { return take_column(array).at(0); }

auto take_each(nb::list const& items, auto take) {
  std::vector<decltype(take(items))> taken;
  for (nb::handle const item : items) taken.push_back(take(item));
  return taken;
}

// One method for each kind, since an empty list does not tell its own.
template <class Given>
auto setter(auto convert) {
  return [=](node_attributes& self, std::string const& name, Given const& value) {
    self.map.insert_or_assign(name, convert(value));
  };
}

void bind_metadata(nb::module_& module) {
  nb::class_<metadata>(module, "Metadata")
      .def(nb::init<std::string, bool, std::vector<std::string>,
                    std::map<std::string, std::string>>())
      .def_ro("name", &metadata::name)
      .def_ro("is_weight", &metadata::is_weight)
      .def_ro("axes", &metadata::axes)
      .def_ro("user", &metadata::user);
  module.def("annotate", annotate);
  module.def("metadata_of", metadata_of);
}

}  // namespace

nb::object exported_column(column_view const& column) {
  return nb::cast(exported_batch{table{{column}, column.size()},
                                 {transform_output_spec{.type = column.type()}}});
}

void bind_attributes(nb::module_& module) {
  bind_metadata(module);
  std::identity const as_it_is;
  nb::class_<node_attributes>(module, "Attributes")
      .def(nb::init<>())
      .def(nb::init<node_attributes const&>())
      .def("names",
           [](node_attributes const& self) {
             std::vector<std::string> names;
             for (auto const& part : self.map) names.push_back(part.first);
             return names;
           })
      .def("get",
           [](node_attributes const& self, std::string const& name) {
             return std::visit([](auto const& value) { return to_python(value); },
                               self.map.at(name));
           })
      .def("set_flag", setter<bool>(as_it_is))
      .def("set_integer", setter<std::int64_t>(as_it_is))
      .def("set_text", setter<std::string>(as_it_is))
      .def("set_udf", setter<udf>(as_it_is))
      .def("set_integers", setter<std::vector<std::int64_t>>(as_it_is))
      .def("set_type", setter<nb::object>(take_type))
      .def("set_scalar", setter<nb::object>(take_scalar))
      .def("set_types", setter<nb::list>([](auto const& x) { return take_each(x, take_type); }))
      .def("set_scalars",
           setter<nb::list>([](auto const& x) { return take_each(x, take_scalar); }));
  module.def("attributes_of", [](expr const& x) { return node_attributes{x.attributes()}; });
}

}  // namespace jitform::python

// Binds the built-in interceptors, and the one whose hooks are a Python object's methods.
// jitform/_interception/interceptor_class.py has the classes that users see, and the scopes.
#pragma once

#include <nanobind/nanobind.h>

namespace jitform::python {

void bind_interceptors(nanobind::module_& module);

}  // namespace jitform::python

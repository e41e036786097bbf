// What must hold of any graph that a front end accepts, as far as its C++. Nothing is compiled.
#pragma once

#include "program/front_end.hpp"

namespace jitform::fuzz {

/// With little room for constant cells, so that much memory is a fault.
program_options frugal_options();

/// No UDF is compiled, so they are allowed.
typed_graph loaded(std::string_view saved);

/// It can be shown, saved for each version or refused by name, and loaded. Then it saves to the
/// same bytes and gives the same source, in which nothing is left of anybody's text.
void check_program(typed_graph const& program);

}  // namespace jitform::fuzz

// Within a kernel, a failure is a flag and a code that flow beside a value. These three turn the
// code into a value of its own and back, so that it can go from one program to the next.
#pragma once

#include "graph/graph.hpp"

namespace jitform {

struct launch_context;

/// A uint32 for each element of `x`: its failure's `rt::fault::code`, or 0.
expr failure_of(expr const& x);
/// `x`, which never fails. Where it would, it is some value of its type.
expr forgiven(expr const& x);
/// `x`, which fails with `code` wherever that is not 0.
expr failing(expr const& x, expr const& code);

/// False, having done nothing, for any node but one of these.
bool emit_failure_value(launch_context& launch, node const& made);

}  // namespace jitform

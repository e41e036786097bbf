// Compiles kernels that call UDFs in PTX or LTO-IR. Such a UDF is the header `linked/N/ENTRY.ptx`
// or `.ltoir`. The kernels include `linked/N.hpp`, which is made here: it has the function's symbol
// and signature, since the linker would let a call that does not match them pass.
#pragma once

#include "backend/backend.hpp"
#include "compiler/protocol/messages.hpp"

#include <string_view>

namespace jitform::cuda {

bool is_linked_udf(std::string_view header) noexcept;

/// `wanted` is for NVRTC, and has the headers that are C++.
compiler::reply compile_and_link(compiler::request wanted, header_map const& headers,
                                 limits const& bounds);

}  // namespace jitform::cuda

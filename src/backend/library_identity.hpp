// Tells one build of a shared library from another, which a version number does not.
#pragma once

#include <string>

namespace jitform {

/// The GNU build id of the loaded file that holds `address`, in hex; empty if it has none.
std::string build_id_at(void const* address);

}  // namespace jitform

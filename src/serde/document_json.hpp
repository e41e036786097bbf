// A document as JSON text, with its names and its version as they are stored.
#pragma once

#include "serde/versioning.hpp"

namespace jitform::serde {

std::string write_document(document const& stored);

/// Checks the form, the references and `bounds`. The version is checked first, since the rest of a
/// newer one may be anything.
document read_document(std::string_view text, pass_options const& options, limits const& bounds);

}  // namespace jitform::serde

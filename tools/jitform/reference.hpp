// The function reference, made from the operation table so that it cannot disagree with it.
// `jitform functions` prints it, and docs/functions.md is that output.
#pragma once

#include <string>

namespace jitform::cli {

/// A Markdown page, with a table for each group of operations.
std::string function_reference();

}  // namespace jitform::cli

// The text that `error()` was given in a row. Kernels carry only a code for a failure, so a small
// program computes the text again.
#pragma once

#include <jitform/column.hpp>

#include "plan/plan.hpp"

#include <span>
#include <string>

namespace jitform {

/// For `executable::message_in_row`. It is empty where the text might come out otherwise than it
/// did.
std::string raised_message(failure_site const& site, std::span<column_view const> arguments,
                           std::int64_t row);

}  // namespace jitform

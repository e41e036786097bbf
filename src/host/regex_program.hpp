// Makes the program with which kernels match a common pattern themselves.
#pragma once

#include "regex/program.hpp"

#include <cstdint>
#include <string_view>

namespace jitform::host {

/// `made` is zeros, and stays so for a pattern that is unusual or large. `flags` are of
/// `regex_flag`.
void compile_common_regex(std::string_view pattern, std::int64_t flags, rt::regexes::program& made);

}  // namespace jitform::host

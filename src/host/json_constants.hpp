// JSON that is read or written while a program is built.
#pragma once

#include <string>
#include <string_view>

namespace jitform::host {

/// In the form of json_value.hpp. Empty if the text is not JSON.
std::string parsed_json(std::string_view text);

std::string as_json_string(std::string_view text);

}  // namespace jitform::host

#include "types/fail.hpp"

namespace jitform {

std::string_view to_string(error_code code) noexcept {
  switch (code) {
    case error_code::syntax: return "syntax";
    case error_code::type: return "type";
    case error_code::unsupported: return "unsupported";
    case error_code::spec: return "spec";
    case error_code::overflow: return "overflow";
    case error_code::invalid_value: return "invalid_value";
    case error_code::compile: return "compile";
    case error_code::limit: return "limit";
    case error_code::format: return "format";
    case error_code::device: return "device";
    case error_code::io: return "io";
    case error_code::internal: break;
  }
  return "internal";
}

error::error(error_code code, std::string const& message, std::optional<std::int64_t> row)
    : std::runtime_error{message}, code_{code}, row_{row} {}

void fail_with(error_code code, fmt::string_view message, fmt::format_args arguments) {
  throw error{code, fmt::vformat(message, arguments)};
}

}  // namespace jitform

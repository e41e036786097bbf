// The functions of this process that a CPU kernel may call. A kernel can link to nothing else, so
// what it computes never depends on which libraries happen to be loaded.
#pragma once

#include <span>
#include <string_view>

namespace jitform::host {

struct symbol {
  std::string_view name;
  void const* address;
};

template <class Function>
symbol symbol_of(std::string_view name, Function* function) {
  return {name, reinterpret_cast<void const*>(function)};
}

/// Null if there is none of that name.
void const* find_symbol(std::string_view name);

// The parts of the list, one to a file.
std::span<symbol const> c_library_symbols();
std::span<symbol const> digest_symbols();
std::span<symbol const> field_symbols();
std::span<symbol const> float_text_symbols();
std::span<symbol const> format_symbols();
std::span<symbol const> json_symbols();
std::span<symbol const> math_symbols();
std::span<symbol const> regex_symbols();
std::span<symbol const> stop_symbols();
std::span<symbol const> udf_symbols();
std::span<symbol const> unicode_symbols();
std::span<symbol const> zone_symbols();

}  // namespace jitform::host

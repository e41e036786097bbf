#include "host/symbols.hpp"

#include <unordered_map>

namespace jitform::host {

void const* find_symbol(std::string_view name) {
  static auto const* const by_name = [] {
    auto* const all = new std::unordered_map<std::string_view, void const*>;
    for (auto const part : {
             // clang-format off
             c_library_symbols,
             digest_symbols,
             field_symbols,
             float_text_symbols,
             format_symbols,
             json_symbols,
             math_symbols,
             regex_symbols,
             stop_symbols,
             udf_symbols,
             unicode_symbols,
             zone_symbols,
             // clang-format on
         }) {
      for (symbol const& entry : part()) all->emplace(entry.name, entry.address);
    }
    return all;
  }();
  auto const found = by_name->find(name);
  return found == by_name->end() ? nullptr : found->second;
}

}  // namespace jitform::host

// An argument that is a list of strings, and is read when the program is built.
#pragma once

#include "graph/nested.hpp"
#include "types/fail.hpp"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace jitform::ops {

/// There is at least one. `what` names them in the error.
inline std::vector<std::string> constant_texts(expr const& list, std::string_view what) {
  std::vector<scalar> const* const items = constant_items(list);
  auto const is_usable = [](scalar const& item) { return is_text(item.type()) && !item.is_null(); };
  if (items == nullptr || items->empty() || !std::ranges::all_of(*items, is_usable)) {
    fail(error_code::type, "{} must be a list of one or more text literals; got `{}`", what,
         to_string(list));
  }
  std::vector<std::string> texts;
  for (scalar const& item : *items) texts.emplace_back(item.text());
  return texts;
}

}  // namespace jitform::ops

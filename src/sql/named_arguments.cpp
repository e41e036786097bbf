#include "sql/named_arguments.hpp"

#include "graph/operation.hpp"
#include "graph/signature_text.hpp"
#include "graph/typing.hpp"
#include "types/fail.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <optional>

namespace jitform::parser {
namespace {

struct macro {
  std::string_view name;
  std::array<std::string_view, 3> parameters;
};

// Those of DuckDB's macros whose parameters have other names there. Its functions ignore names.
constexpr auto macros = std::to_array<macro>({{"array_append", {"arr", "el"}},
                                              {"array_prepend", {"el", "arr"}},
                                              {"array_push_back", {"arr", "e"}},
                                              {"array_push_front", {"arr", "e"}},
                                              {"array_to_string", {"arr", "sep"}},
                                              {"array_to_string_comma_default", {"arr", "sep"}},
                                              {"list_append", {"l", "e"}},
                                              {"list_prepend", {"e", "l"}},
                                              {"nullif", {"a", "b"}},
                                              {"split_part", {"string", "delimiter", "position"}}});

template <class Parameters, class Name = std::identity>
std::optional<std::vector<expr>> arranged(Parameters const& declared, argument_list const& given,
                                          Name const& name_of = {}) {
  std::size_t const count = given.values.size();
  if (count > declared.size()) return std::nullopt;
  std::size_t const unnamed = count - given.names.size();
  std::vector<expr> values = given.values;
  for (std::size_t place = unnamed; place < count; ++place) {
    auto const name = std::ranges::find(given.names, std::invoke(name_of, declared[place]));
    if (name == given.names.end()) return std::nullopt;
    values[place] = given.values[unnamed + static_cast<std::size_t>(name - given.names.begin())];
  }
  return values;
}

}  // namespace

std::vector<expr> by_position(std::string_view function, argument_list const& given) {
  auto const rows = operations_spelled(function);
  if (given.names.empty() || rows.empty()) return given.values;
  std::vector<std::string> forms;
  for (operation const* row : rows) {
    if (row->doc.empty()) continue;
    for (overload const& each : overloads_of(*row)) {
      auto values = arranged(each.parameters, given, &parameter::name);
      if (values && takes_so_many(each.operands, given.values)) return std::move(*values);
      forms.push_back(parameters_text(each));
    }
  }
  if (auto const* const found = std::ranges::find(macros, function, &macro::name);
      found != macros.end()) {
    if (auto values = arranged(found->parameters, given)) return std::move(*values);
  }
  fail(error_code::type, "`{}` cannot take {} by position and then {:.100} by name. It takes {}",
       function, given.values.size() - given.names.size(),
       fmt::format("`{}`", fmt::join(given.names, "`, `")), alternatives(forms));
}

}  // namespace jitform::parser

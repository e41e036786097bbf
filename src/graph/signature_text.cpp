#include "graph/signature_text.hpp"

#include "graph/promotion.hpp"
#include "graph/typing.hpp"
#include "types/type_traits.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace jitform {
namespace {

std::string parameter_text(parameter const& declared, std::string_view variable) {
  return fmt::format("{}: {}{}", declared.name, declared.is_constant ? "constant " : "",
                     declared.type.is_variable ? variable : declared.type.text);
}

std::string parameter_list(overload const& declared, std::string_view variable) {
  std::string text;
  std::string closing;
  for (parameter const& each : declared.parameters) {
    if (each.count.min == 0) closing += ']';
    text += fmt::format("{}{}{}{}", each.count.min == 0 ? "[" : "", text.empty() ? "" : ", ",
                        parameter_text(each, variable), each.count.max > 1 ? ", ..." : "");
  }
  return "(" + text + closing + ")";
}

// The form, with a parameter in each `{}`. Those that are left over go into the last.
std::string filled_form(operation const& row, overload const& declared) {
  if (row.kind == operation_kind::cast) {
    return fmt::format("{}{} AS {})", row.form.substr(0, row.form.find('{')),
                       parameter_text(declared.parameters.front(), "T"), declared.result.text);
  }
  std::string text{row.form};
  for (parameter const& each : declared.parameters) {
    std::size_t const hole = text.find("{}");
    if (hole == std::string::npos) break;
    std::string const shown = parameter_text(each, "T") + (each.count.max > 1 ? ", ..." : "");
    bool const is_enclosed = hole > 0 && text[hole - 1] == '(';
    text.replace(hole, 2, is_enclosed ? shown : "(" + shown + ")");
  }
  return text;
}

// Those that users write and that have so many operands, as far as there are any.
std::vector<overload const*> candidates(std::span<operation const* const> rows,
                                        operand_list operands) {
  auto const is_documented = [](operation const* row) { return !row->doc.empty(); };
  bool const has_documented = std::ranges::any_of(rows, is_documented);
  std::vector<overload const*> found;
  for (operation const* row : rows) {
    if (has_documented && !is_documented(row)) continue;
    for (overload const& each : overloads_of(*row)) found.push_back(&each);
  }
  auto const misfits = [&](overload const* each) {
    return !takes_so_many(each->operands, operands);
  };
  if (!std::ranges::all_of(found, misfits)) std::erase_if(found, misfits);
  return found;
}

}  // namespace

std::string types_of(operand_list operands) {
  constexpr std::size_t most_shown = 8;
  std::vector<std::string> types;
  for (expr const& operand : operands.first(std::min(operands.size(), most_shown)))
    types.push_back(to_string(operand.type()));
  return fmt::format("({}{})", fmt::join(types, ", "), operands.size() > most_shown ? ", ..." : "");
}

std::string parameters_text(overload const& declared) {
  std::string const text = parameter_list(declared, declared.bound.text);
  return declared.condition.empty() ? text : fmt::format("{} where {}", text, declared.condition);
}

std::string signature_text(operation const& row, overload const& declared) {
  std::string text = row.form.empty()
                         ? std::string{usual_spelling(row)} + parameter_list(declared, "T")
                         : filled_form(row, declared);
  if (row.kind != operation_kind::cast) {
    text += " -> ";
    text += declared.as_float && declared.result.is_variable ? "float" : declared.result.text;
  }
  if (declared.bound.members != 0) text += fmt::format(" for T: {}", declared.bound.text);
  return declared.condition.empty() ? text : fmt::format("{}, where {}", text, declared.condition);
}

std::string alternatives(std::span<std::string const> texts) {
  std::vector<std::string_view> distinct;
  for (std::string const& text : texts) {
    if (std::ranges::count(distinct, text) == 0) distinct.push_back(text);
  }
  if (distinct.size() < 2) return distinct.empty() ? "" : std::string{distinct.front()};
  return fmt::format("{} or {}", fmt::join(distinct.begin(), distinct.end() - 1, ", "),
                     distinct.back());
}

std::string refusal(std::string_view name, std::string_view takes, operand_list operands) {
  return fmt::format("`{}` cannot take {}. It takes {}", name, types_of(operands), takes);
}

std::string refusal(std::string_view name, std::span<operation const* const> rows,
                    operand_list operands) {
  auto const because = [&](std::string_view reason) {
    return fmt::format("`{}` cannot take {}: {}", name, types_of(operands), reason);
  };
  auto const opaque = std::ranges::find_if_not(operands, [](expr const& operand) {
    return is_flat(logical_type(operand)) || is_nested(logical_type(operand));
  });
  bool const has_text = std::ranges::any_of(operands, is_text, &expr::type);
  std::vector<std::string> forms;
  for (overload const* each : candidates(rows, operands)) {
    // To show parameters that the operands seem to suit would explain nothing.
    if (admits(*each, operands)) {
      if (opaque != operands.end() && each->parameters.front().type.text == "any")
        return because(fmt::format("it does not compute on {}", to_string(opaque->type())));
      if (each->bound.text == "any" && each->condition.empty())
        return because("they have no common type");
      if (each->bound.members != 0 && each->condition.empty() && !has_text)
        return because(fmt::format("they have no common {} type", each->bound.text));
    }
    forms.push_back(parameters_text(*each));
  }
  return refusal(name, alternatives(forms), operands);
}

}  // namespace jitform

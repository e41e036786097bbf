#include "sql/scope.hpp"

#include "sql/source.hpp"
#include "types/fail.hpp"
#include "types/names.hpp"

#include <algorithm>
#include <charconv>
#include <ranges>

namespace jitform::parser {

void name_index::add(std::string_view name, std::size_t position) {
  auto const insert = [&](auto& entries, auto const& key) {
    auto const [place, is_new] = entries.try_emplace(key, entry{position, name});
    if (!is_new) place->second.rival = name;
  };
  insert(exact_, name);
  insert(folded_, folded(name));
  names_.push_back(name);
}

bool name_index::contains(std::string_view name) const { return folded_.contains(folded(name)); }

std::optional<std::size_t> name_index::find(std::string_view name) const {
  if (auto const found = exact_.find(name); found != exact_.end()) {
    if (!found->second.rival) return found->second.position;
    fail(error_code::type, "{} is ambiguous: more than one {} has that name", shown(name), noun_);
  }
  auto const found = folded_.find(folded(name));
  if (found == folded_.end()) return std::nullopt;
  entry const& match = found->second;
  if (!match.rival) return match.position;
  fail(error_code::type, "{} is ambiguous: it could be the {} {} or {}. Write it in the same case",
       shown(name), noun_, shown(match.name), shown(*match.rival));
}

scope::scope(builder const& target, std::span<named_udf const> functions)
    : target_{target}, functions_{functions} {
  auto const inputs = target.inputs();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    (inputs[i].is_scalar ? scalars_ : columns_).add(inputs[i].name, i);
    (inputs[i].is_scalar ? scalar_positions_ : column_positions_).push_back(i);
  }
  for (std::size_t i = 0; i < functions.size(); ++i) function_names_.add(functions[i].name, i);
}

named_value scope::value(std::string_view name) const {
  for (named_value const& parameter : parameters | std::views::reverse) {
    if (folded(parameter.name) == folded(name)) return parameter;
  }
  if (has_column(name)) return column(name);
  if (auto const alias = aliases_.find(folded(name)); alias != aliases_.end()) return alias->second;
  std::vector<std::string_view> known{columns_.names().begin(), columns_.names().end()};
  for (auto const& [key, alias] : aliases_) known.emplace_back(alias.name);
  for (named_value const& parameter : parameters) known.emplace_back(parameter.name);
  fail_unknown_column(name, known);
}

expr scope::scalar_input(std::string_view name) const {
  if (auto const position = scalars_.find(name)) return target_.input(*position);
  std::size_t number = 0;
  auto const [end, problem] = std::from_chars(name.data(), name.data() + name.size(), number);
  if (problem == std::errc{} && end == name.data() + name.size()) return scalar_input(number);
  fail(error_code::type, "unknown scalar input {}{}", shown(name),
       columns_.contains(name) ? ". It is a column: write it without `$`"
                               : did_you_mean(name, scalars_.names()));
}

expr scope::scalar_input(std::size_t number) const {
  if (number == 0 || number > scalar_positions_.size()) {
    fail(error_code::type,
         "there is no scalar input number {}: they count from 1, and there are {}", number,
         scalar_positions_.size());
  }
  return target_.input(scalar_positions_[number - 1]);
}

bool scope::has_value(std::string_view name) const {
  auto const is_it = [&](named_value const& each) { return folded(each.name) == folded(name); };
  return has_column(name) || aliases_.contains(folded(name)) ||
         std::ranges::any_of(parameters, is_it);
}

named_value scope::column(std::string_view name) const {
  auto const position = columns_.find(name);
  if (!position) fail_unknown_column(name, columns_.names());
  return {target_.inputs()[*position].name, target_.input(*position)};
}

std::vector<named_value> scope::columns() const {
  std::vector<named_value> all;
  all.reserve(column_positions_.size());
  for (std::size_t const position : column_positions_)
    all.push_back({target_.inputs()[position].name, target_.input(position)});
  return all;
}

void scope::name_table(std::string_view name) {
  if (!table_) table_ = name;
  if (folded(*table_) == folded(name)) return;
  fail(error_code::type,
       "{} is no column, and cannot be a second table beside {}: there is one input", shown(name),
       shown(*table_));
}

named_udf const* scope::function(std::string_view name) const {
  auto const position = function_names_.find(name);
  return position ? &functions_[*position] : nullptr;
}

void scope::add_alias(named_value const& item) {
  aliases_.insert_or_assign(folded(item.name), item);
}

void scope::fail_unknown_column(std::string_view name,
                                std::span<std::string_view const> known) const {
  fail(error_code::type, "unknown column {}{}", shown(name),
       scalars_.contains(name) ? ". It is a scalar input: write `$` before it"
                               : did_you_mean(name, known));
}

}  // namespace jitform::parser

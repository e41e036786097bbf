// Finding a table's columns, by position or by a name as SQL would match it.
#include <jitform/column.hpp>

#include "types/fail.hpp"
#include "types/names.hpp"

namespace jitform {

column_view const& table::column(std::size_t index) const {
  if (index >= columns_.size()) {
    fail(error_code::spec, "there is no column {} in a table of {}", index, columns_.size());
  }
  return columns_[index];
}

column_view const& table::column(std::string_view name) const {
  std::vector<std::string_view> names;
  names.reserve(columns_.size());
  for (column_view const& each : columns_) names.push_back(each.name());
  std::vector<std::size_t> const found = matching_names(name, names);
  if (found.empty()) {
    fail(error_code::spec, "the table has no column `{}`{}", name, did_you_mean(name, names));
  }
  if (found.size() > 1) {
    fail(error_code::spec, "the table has {} columns called `{}`", found.size(), name);
  }
  return columns_[found[0]];
}

}  // namespace jitform

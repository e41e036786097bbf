// What names mean: columns, scalar inputs, earlier aliases and the user's functions. All are
// indexed once, because a program may have thousands of inputs and its text as many names.
#pragma once

#include <jitform/expr.hpp>

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace jitform::parser {

/// Finds a name as it is written or, failing that, without regard to case.
class name_index {
 public:
  /// `noun` is what messages call the things named.
  explicit name_index(std::string_view noun) noexcept : noun_{noun} {}

  /// `name` must outlive the index.
  void add(std::string_view name, std::size_t position);
  bool contains(std::string_view name) const;
  /// The position that `name` was added with. An ambiguous name is a `type` error.
  std::optional<std::size_t> find(std::string_view name) const;
  std::span<std::string_view const> names() const noexcept { return names_; }

 private:
  struct entry {
    std::size_t position;
    std::string_view name;
    std::optional<std::string_view> rival;  // Another name with the same key.
  };

  std::string_view noun_;
  std::vector<std::string_view> names_;
  // Ordered maps, because the names may be chosen to make a hash collide.
  std::map<std::string_view, entry> exact_;
  std::map<std::string, entry> folded_;
};

struct named_value {
  std::string name;
  expr value;
};

/// Names that are unknown or ambiguous are `type` errors, without a place.
class scope {
 public:
  scope(builder const& target, std::span<named_udf const> functions);

  /// The innermost lambda's parameter of that name; or else the column; or else the latest item
  /// with that alias.
  named_value value(std::string_view name) const;
  bool has_value(std::string_view name) const;
  named_value column(std::string_view name) const;
  std::vector<named_value> columns() const;
  /// The scalar input of that name or, failing that, of that number from 1.
  expr scalar_input(std::string_view name) const;
  expr scalar_input(std::size_t number) const;
  bool has_column(std::string_view name) const { return columns_.contains(name); }
  /// Null if the user gave no function of that name.
  named_udf const* function(std::string_view name) const;

  /// The parameters of the lambdas that are being read, the innermost last.
  std::vector<named_value> parameters;
  void add_alias(named_value const& item);
  /// The input has no name of its own, so it takes the first that a column is qualified with.
  void name_table(std::string_view name);

  [[noreturn]] void fail_unknown_column(std::string_view name,
                                        std::span<std::string_view const> known) const;

 private:
  builder target_;
  std::span<named_udf const> functions_;
  std::vector<std::size_t> column_positions_;
  std::vector<std::size_t> scalar_positions_;
  std::optional<std::string> table_;
  name_index columns_{"column"};
  name_index scalars_{"scalar input"};
  name_index function_names_{"function"};
  std::map<std::string, named_value> aliases_;  // By folded name.
};

}  // namespace jitform::parser

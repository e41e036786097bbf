#include "emit/udf_types.hpp"

#include "graph/udf_source.hpp"
#include "plan/machine_type.hpp"
#include "types/type_traits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

namespace jitform {
namespace {

// The compiler may try every subset of so many places. Beyond that, they are chosen for together.
constexpr std::size_t most_separate_choices = 6;

std::string type_with_unit(data_type const& type) {
  if (is_decimal(type)) return fmt::format("lib::numeric::decimal{}", bit_width(type));
  if (is_date(type)) return bit_width(type) == 32 ? "lib::timestamp_D" : "lib::timestamp_ms";
  if (bit_width(type) == 32) {
    return fmt::format("lib::chrono::duration<i32, lib::{}>",
                       type.unit() == time_unit::second ? "ratio<1>" : "milli");
  }
  constexpr std::array units{"s", "ms", "us", "ns"};
  return fmt::format("lib::{}_{}", is_timestamp(type) ? "timestamp" : "duration",
                     units.at(static_cast<std::size_t>(type.unit())));
}

// What a parameter takes only if it is declared for the bare count.
std::string declared_count(udf_argument const& argument, std::size_t place) {
  if (argument.is == udf_argument::role::output)
    return fmt::format("declared_count<{}, {}>", argument.passed_as(argument.type), place);
  return argument.passed_as(fmt::format("declared_count<{}, {}>", argument.type, place));
}

}  // namespace

std::string udf_argument::passed_as(std::string const& value_type) const {
  return (is_optional ? "lib::optional<" + value_type + ">" : value_type) +
         (is == role::output ? "*" : "");
}

udf_argument udf_argument_for(udf_argument::role is, data_type const& declared, udf const& code,
                              bool takes_counts) {
  data_type const& type = declared.id() == type_id::dictionary ? declared.value_type() : declared;
  // A decimal's integer is the one that its column stores, not the one that a kernel holds.
  return {.is = is,
          .type = std::string{is_bytes(type) ? "lib::string_view" : name_of(stored_type(type))},
          .typed = has_unit(type) && !takes_counts ? type_with_unit(type) : "",
          .data = type,
          .is_optional = code.null_aware};
}

std::string chosen_types(udf const& code, std::span<udf_argument const> arguments) {
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!arguments[i].typed.empty() && !declares_number(code, i)) open.push_back(i);
  }
  bool const are_separate = open.size() <= most_separate_choices;

  std::vector<std::string> trials;
  std::string types;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    udf_argument const& argument = arguments[i];
    auto const found = std::ranges::find(open, i);
    if (found == open.end()) {
      trials.push_back(argument.passed_as(argument.type));
      types += fmt::format("using type_{} = {};\n", i, argument.type);
      continue;
    }
    int const bit = are_separate ? 1 << (found - open.begin()) : 1;
    trials.push_back(fmt::format("either<(Set & {}) != 0, {}, {}>", bit,
                                 argument.passed_as(argument.typed), declared_count(argument, i)));
    types += fmt::format("using type_{} = either<(typed & {}) != 0, {}, {}>;\n", i, bit,
                         argument.typed, argument.type);
  }
  if (open.empty()) return types;

  // Where no trial succeeds, a template must not get counts. Any other function may have a
  // parameter of a class that is made from one.
  int const all = are_separate ? (1 << open.size()) - 1 : 1;
  std::vector<std::string> counts;
  for (udf_argument const& argument : arguments)
    counts.push_back(argument.passed_as(argument.type));
  bool const is_generic = std::ranges::any_of(open, [&](auto i) { return may_deduce(code, i); });
  return fmt::format(
      "template <u32 Set>\nusing trial = type_list<{}>;\n"
      "constexpr u32 typed = typed_arguments<calls, trial, {}, {}>();\n{}",
      fmt::join(trials, ", "), all,
      is_generic
          ? std::to_string(all)
          : fmt::format("is_callable<calls, type_list<{}>> ? 0 : {}", fmt::join(counts, ", "), all),
      types);
}

}  // namespace jitform

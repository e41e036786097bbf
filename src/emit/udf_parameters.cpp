#include "emit/udf_parameters.hpp"

#include "graph/udf_source.hpp"
#include "types/type_traits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace jitform {
namespace {

using signatures = std::vector<std::vector<std::string>>;

// "parameter 2 (`int n`)". Which overload a call chooses is not known here, so each has its say.
std::string describe(signatures const& declared, std::size_t place, std::size_t count) {
  std::vector<std::string_view> forms;
  for (std::vector<std::string> const& parameters : declared) {
    if (parameters.size() >= count && std::ranges::find(forms, parameters[place]) == forms.end())
      forms.emplace_back(parameters[place]);
  }
  if (forms.empty()) return fmt::format("parameter {}", place + 1);
  return fmt::format("parameter {} (`{}`)", place + 1, fmt::join(forms, "` or `"));
}

// Without a time zone, since a user's text never becomes source.
std::string describe(data_type const& type) {
  return to_string(is_timestamp(type) ? timestamp(type.unit()) : type);
}

std::string type_for_users(data_type const& type) {
  if (is_boolean(type)) return "bool";
  if (is_float(type)) return type == float32 ? "float" : "double";
  if (is_narrow_float(type)) return to_string(type) + " or float";
  if (bit_width(type) == 128) return "__int128";
  return fmt::format("{}int{}_t", is_unsigned(type) ? "u" : "", bit_width(type));
}

}  // namespace

std::string parameter_checks(udf const& code, std::string_view function,
                             std::span<udf_argument const> arguments) {
  std::vector<std::string> types;
  for (std::size_t i = 0; i < arguments.size(); ++i)
    types.push_back(arguments[i].passed_as(fmt::format("type_{}", i)));

  signatures const declared = declared_parameters(code);
  std::string text =
      fmt::format("JITFORM_UDF_CALLS(calls, {});\n", function) + chosen_types(code, arguments);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    std::optional<data_type> const input =
        arguments[i].is == udf_argument::role::output ? std::nullopt : arguments[i].data;
    if (input && is_bytes(*input)) continue;
    // Named, since a failed assertion repeats its condition in the message.
    text += fmt::format(
        "constexpr bool fits_{} = udf_parameter<calls, type_list<{}>, type_list<{}>, {}>::", i,
        fmt::join(std::span{types}.first(i), ", "),
        fmt::join(std::span{types}.subspan(i + 1), ", "), input && arguments[i].is_optional);
    std::string const name = describe(declared, i, arguments.size());
    if (input) {
      text += fmt::format(
          "holds_all<type_{}, {}>();\n"
          "static_assert(fits_{}, \"{} cannot hold every {}, the type of its argument. Use "
          "{}\");\n",
          i, input->precision(), i, name, describe(*input), type_for_users(*input));
    } else {
      text += fmt::format(
          "is_pointer<{}>();\n"
          "static_assert(fits_{}, \"{} must be a pointer: outputs come first\");\n",
          types[i], i, name);
    }
  }
  return text;
}

}  // namespace jitform

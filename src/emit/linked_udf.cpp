#include "emit/linked_udf.hpp"

#include "types/fail.hpp"
#include "types/type_traits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <vector>

namespace jitform {
namespace {

using role = udf_argument::role;

// Without a time zone, since a user's text never becomes source.
std::string described(udf_argument const& argument) {
  if (!argument.data) return "a pointer";
  data_type const& type = *argument.data;
  return (argument.is_optional ? "an optional " : "") +
         to_string(is_timestamp(type) ? timestamp(type.unit()) : type);
}

std::string value_type(udf_argument const& argument, std::size_t place) {
  return fmt::format(fmt::runtime(argument.is_optional ? "lib::optional<type_{}>" : "type_{}"),
                     place);
}

// The declaration, and the body of `call`. With `returned`, that output is the function's result.
std::string convention(std::span<udf_argument const> arguments,
                       std::optional<std::size_t> returned) {
  std::string text;
  std::vector<std::string> own;
  std::vector<std::string> declared;
  std::vector<std::string> passed;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    own.push_back(fmt::format("{} a_{}", arguments[i].passed_as(fmt::format("type_{}", i)), i));
    if (i == returned) continue;
    bool const is_output = arguments[i].is == role::output;
    text += fmt::format(
        "using passed_{0} = linked::{1}<{2}, parameter_{3}>;\n"
        "static_assert(passed_{0}::fits, \"parameter {4} of the UDF does not have the size of "
        "{5}\");\n",
        i, is_output ? "output" : "value", value_type(arguments[i], i), declared.size(),
        declared.size() + 1, is_output ? "a pointer" : described(arguments[i]));
    declared.push_back(fmt::format("passed_{}::type", i));
    passed.push_back(fmt::format("passed_{0}{{a_{0}}}.get()", i));
  }
  std::string body = fmt::format("JITFORM_SYMBOL({})", fmt::join(passed, ", "));
  if (returned) {
    text += fmt::format(
        "using output = linked::value<{}, returned>;\n"
        "static_assert(output::fits, \"the result of the UDF does not have the size of {}\");\n"
        "using result_type = output::type;\n",
        value_type(arguments[*returned], *returned), described(arguments[*returned]));
    body = fmt::format("linked::assign(*a_{}, {})", *returned, body);
  } else {
    text +=
        "using result_type = either<returned.bytes == 0, void, int>;\n"
        "static_assert(returned.bytes <= 4, \"a UDF with output pointers returns nothing, or an "
        "int\");\n";
  }
  return text + fmt::format(
                    "extern \"C\" __device__ result_type JITFORM_SYMBOL({});\n"
                    "JITFORM_INLINE auto call({}) {{ return {}; }}\n",
                    fmt::join(declared, ", "), fmt::join(own, ", "), body);
}

}  // namespace

std::string linked_file(udf const& code, std::size_t number) {
  constexpr std::string_view allowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_$0123456789";
  if (code.entry.find_first_not_of(allowed) != std::string::npos)
    fail(error_code::compile, "the UDF's entry, `{}`, is not the name of a symbol", code.entry);
  if (!code.headers.empty()) fail(error_code::spec, "only a UDF in C++ has headers");
  return fmt::format("linked/{}/{}.{}", number, code.entry,
                     code.language == udf_language::ptx ? "ptx" : "ltoir");
}

std::string linked_call(std::size_t number, std::span<udf_argument const> arguments) {
  std::string text = fmt::format("#include \"linked/{}.hpp\"\n", number);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    text += fmt::format("using type_{} = {};\n", i,
                        arguments[i].typed.empty() ? arguments[i].type : arguments[i].typed);
  }
  text += fmt::format("#if JITFORM_PARAMETERS == {}\n{}", arguments.size(),
                      convention(arguments, std::nullopt));
  auto const outputs = std::ranges::count(arguments, role::output, &udf_argument::is);
  if (outputs == 1) {
    auto const only = std::ranges::find(arguments, role::output, &udf_argument::is);
    text += fmt::format("#elif JITFORM_PARAMETERS == {}\n{}", arguments.size() - 1,
                        convention(arguments, only - arguments.begin()));
  }
  return text + fmt::format(
                    "#else\n#error the UDF should have {} parameters: {} for outputs and {} for "
                    "inputs\n#endif\n#undef JITFORM_PARAMETERS\n#undef JITFORM_SYMBOL\n",
                    arguments.size(), outputs, std::ssize(arguments) - outputs);
}

}  // namespace jitform

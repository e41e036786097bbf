// Prints the call of a UDF in libcudf's convention: user data, then the outputs, then the inputs.
#include "emit/kernel_printer.hpp"

#include "graph/promotion.hpp"
#include "graph/udf_source.hpp"
#include "types/type_traits.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace jitform {
namespace {

using role = udf_argument::role;

constexpr std::string_view builder_type = "string_builder";

bool takes_builder(udf const& code, std::size_t place) {
  return code.language == udf_language::cpp &&
         std::ranges::any_of(
             declared_parameters(code), [&](std::vector<std::string> const& parameters) {
               return place < parameters.size() &&
                      parameters[place].find("string_builder*") != std::string::npos;
             });
}

std::vector<udf_argument> arguments_of(instructions::call_udf const& call) {
  udf const& code = *call.code;
  std::vector<udf_argument> all;
  if (code.has_user_data) {
    all = {{.is = role::leading, .type = "void*"},
           {.is = role::leading, .type = "i32", .data = int32}};
  }
  for (auto const& [declared, offsets] : call.outputs) {
    udf_argument made = udf_argument_for(role::output, declared, code, call.takes_counts);
    if (offsets) {
      made.type = "lib::span<char>";
    } else if (is_bytes(declared) && takes_builder(code, all.size())) {
      made.type = builder_type;
      made.is_optional = false;
    }
    all.push_back(std::move(made));
  }
  for (data_type const& declared : call.parameters)
    all.push_back(udf_argument_for(role::input, declared, code, call.takes_counts));
  return all;
}

}  // namespace

std::string kernel_printer::udf_result(instructions::call_udf const& next, std::size_t index,
                                       std::string const& status_and_output, bool is_built) {
  auto const& [declared, offsets] = next.outputs[index];
  data_type const logical = logical_type(declared);
  std::string made =
      is_built ? fmt::format("from_builder<{}>({})", next.code->null_aware, status_and_output)
               : fmt::format("from_udf<{}, {}, {}>({})", name_of(type(next.results[index].value)),
                             logical.precision(), logical.scale(), status_and_output);
  if (!is_text(logical)) return made;
  unit_.include("udf/utf8_check.hpp");
  return offsets ? fmt::format("if_utf8({}, {}[at.index])", made, reader(*offsets))
                 : fmt::format("if_utf8({})", made);
}

void kernel_printer::print(instructions::call_udf const& next) {
  bool const hoisted = is_uniform(next.results.front().value);
  std::vector<udf_argument> const arguments = arguments_of(next);
  udf_names const names = unit_.add_udf(*next.code, arguments);
  std::vector<std::string> passed;
  if (next.code->has_user_data) {
    unit_.include("run_values.hpp");
    std::string const first_row =
        text_.accessor("u64", next.run_slot, "static_cast<run_values const*>($.values)->first_row");
    passed = {"run.user_data", fmt::format("i32({} + {})", first_row, value(next.input_row))};
  }
  std::size_t const first_output = passed.size();

  // These two are about the next argument.
  auto const chosen_type = [&] { return fmt::format("{}::type_{}", names.types, passed.size()); };
  auto const converted = [&](std::string const& held) {
    udf_argument const& argument = arguments[passed.size()];
    if (argument.typed.empty()) return fmt::format("{}({})", argument.type, held);
    return fmt::format("from_count<{}>({}, {})", chosen_type(), held,
                       argument.data.value_or(int32).scale());
  };

  std::vector<std::string> outputs;
  for (instructions::call_udf::output const& output : next.outputs) {
    udf_argument const& argument = arguments[passed.size()];
    std::string start;
    if (output.offsets) {
      start = fmt::format("room_of({}[at.index])", reader(*output.offsets));
    } else if (argument.type == builder_type) {
      start = "*run.memory";
    } else if (!argument.typed.empty() && !argument.is_optional) {
      start = converted("0");  // A decimal knows its scale.
    }
    outputs.push_back(text_.fresh_name('o'));
    text_.statement(
        hoisted,
        fmt::format("{} {}{{{}}};",
                    argument.is_optional ? "lib::optional<" + chosen_type() + ">" : chosen_type(),
                    outputs.back(), start));
    passed.push_back("&" + outputs.back());
  }
  for (nullable_register const& operand : next.operands) {
    std::string const input = converted(value(operand.value));
    passed.push_back(next.code->null_aware
                         ? fmt::format("optional_if({}, {})", value(operand.valid), input)
                         : input);
  }

  std::string call = fmt::format("status_of([&]() JITFORM_FLATTEN {{ return {}({}); }})",
                                 names.function, fmt::join(passed, ", "));
  if (next.guard != no_register)
    call = fmt::format("{} ? {} : lib::errc::SUCCESS", value(next.guard), call);
  std::string const status = text_.declare(hoisted, "lib::errc", 's', call);

  for (std::size_t i = 0; i < outputs.size(); ++i) {
    outputs[i] = text_.declare(hoisted, "auto", 'r',
                               udf_result(next, i, status + ", " + outputs[i],
                                          arguments[first_output + i].type == builder_type));
  }
  name_results(next, outputs);
}

}  // namespace jitform

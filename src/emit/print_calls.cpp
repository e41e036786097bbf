// Prints calls: of the runtime's functions, and of UDFs in libcudf's convention.
#include "emit/kernel_printer.hpp"

#include "emit/sharing.hpp"
#include "emit/udf_source.hpp"
#include "graph/operation.hpp"
#include "graph/promotion.hpp"
#include "types/type_traits.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace jitform {
namespace {

// A decimal reaches a UDF as the integer that its column stores, not the one that a kernel holds.
std::string_view udf_type_name(data_type const& declared) {
  data_type const& type = declared.id() == type_id::dictionary ? declared.value_type() : declared;
  return is_bytes(type) ? "lib::string_view" : name_of(stored_type(type));
}

bool takes_builder(udf const& code, std::size_t place) {
  return std::ranges::any_of(
      declared_parameters(code), [&](std::vector<std::string> const& parameters) {
        return place < parameters.size() &&
               parameters[place].find("string_builder*") != std::string::npos;
      });
}

std::vector<std::string> words_of(std::span<std::int64_t const> numbers) {
  std::vector<std::string> words;
  for (std::int64_t const number : numbers)
    words.push_back(fmt::format("{:#x}U", static_cast<std::uint64_t>(number)));
  return words;
}

}  // namespace

std::string kernel_printer::call_text(instructions::call const& next) {
  unit_.include(runtime_file_of(*next.op));
  std::vector<std::string_view> types;
  for (machine_type const argument : next.type_arguments) types.push_back(name_of(argument));

  std::vector<std::string> arguments;
  if (!next.specifics.empty() && unit_.may_specialise(next.specifics))
    arguments.push_back(fmt::format("known<{}>{{}}", fmt::join(words_of(next.specifics), ", ")));
  if (next.op->uses_scratch) arguments.emplace_back("*run.memory");
  if (!next.op->memo.empty()) arguments.push_back(text_.memo(next.op->memo, next.prepared));
  if (next.prepared) arguments.push_back(text_.accessor("void const*", *next.prepared, "$.values"));
  for (std::int64_t const number : next.numbers) arguments.push_back(std::to_string(number));
  for (nullable_register const& operand : next.operands) {
    arguments.push_back(operand.valid == no_register
                            ? value(operand.value)
                            : fmt::format("maybe<{}>{{{}, {}}}", name_of(type(operand.value)),
                                          value(operand.value), value(operand.valid)));
  }
  return fmt::format("{}{}({})", next.op->name,
                     types.empty() ? "" : fmt::format("<{}>", fmt::join(types, ", ")),
                     fmt::join(arguments, ", "));
}

void kernel_printer::name_results(instructions::invocation const& call,
                                  std::vector<std::string> const& held) {
  std::vector<std::string> failures;
  for (std::size_t i = 0; i < held.size(); ++i) {
    spelled_[call.results[i].value].value = held[i] + ".value";
    if (call.results[i].valid != no_register)
      spelled_[call.results[i].valid].value = held[i] + ".valid";
    failures.push_back(fmt::format("{0}.overflow | {0}.invalid", held[i]));
  }
  if (call.failure == no_register) return;
  spelled_[call.failure] = {
      text_.declare(is_uniform(call.failure), "bool", 'f',
                    fmt::format("{}", fmt::join(failures, " | "))),
      fmt::format("{} + {}.invalid", variable_part("u32", fmt::format("{}U", call.overflow_code)),
                  held.front())};
}

void kernel_printer::print(instructions::call const& next) {
  std::vector<std::string_view> types;
  for (nullable_register const& result : next.results) types.push_back(name_of(type(result.value)));
  nullable_register const& first = next.results.front();
  auto const guarded = [&](std::string_view held, std::string const& call) {
    if (next.guard == no_register) return call;
    return fmt::format("{} ? {} : {}{{}}", value(next.guard), call, held);
  };
  if (types.size() == 1 && first.valid == no_register && next.failure == no_register) {
    define(first.value, 'v', guarded(types[0], fmt::format("{}({})", types[0], call_text(next))));
    return;
  }

  std::string const held =
      fmt::format("{}<{}>", types.size() == 1 ? "result" : "several", fmt::join(types, ", "));
  std::string rest =
      text_.declare(is_uniform(first.value), held, 'r', guarded(held, call_text(next)));
  std::vector<std::string> names;
  for (; names.size() < types.size(); rest += ".rest")
    names.push_back(types.size() == 1 ? rest : rest + ".first");
  name_results(next, names);
}

// The arguments are the user data, then the outputs, then the inputs.
void kernel_printer::print(instructions::call_udf const& next) {
  udf const& code = *next.code;
  bool const hoisted = is_uniform(next.results.front().value);
  std::vector<std::string> arguments;
  std::vector<udf_argument> types;
  if (code.has_user_data) {
    arguments = {"run.user_data", fmt::format("i32({})", value(next.input_row))};
    types = {{"void*"}, {"i32", int32}};
  }

  std::vector<std::string> outputs;
  std::vector<bool> is_built;
  for (auto const& [declared, offsets] : next.outputs) {
    is_built.push_back(is_bytes(declared) && !offsets && takes_builder(code, arguments.size()));
    std::string held{offsets ? "lib::span<char>" : udf_type_name(declared)};
    if (code.null_aware) held = "lib::optional<" + held + ">";
    std::string place = offsets ? fmt::format("room_of({}[at.index])", reader(*offsets)) : "";
    if (is_built.back()) {
      held = "string_builder";
      place = "*run.memory";
    }
    outputs.push_back(text_.fresh_name('o'));
    text_.statement(hoisted, fmt::format("{} {}{{{}}};", held, outputs.back(), place));
    arguments.push_back("&" + outputs.back());
    types.push_back({held + "*"});
  }
  for (std::size_t i = 0; i < next.parameters.size(); ++i) {
    std::string passed =
        fmt::format("{}({})", udf_type_name(next.parameters[i]), value(next.operands[i].value));
    if (code.null_aware)
      passed = fmt::format("optional_if({}, {})", value(next.operands[i].valid), passed);
    arguments.push_back(std::move(passed));
    types.push_back({std::string{udf_type_name(next.parameters[i])}, next.parameters[i]});
  }

  std::string call = fmt::format("status_of([&]() JITFORM_FLATTEN {{ return {}({}); }})",
                                 unit_.add_udf(code, types), fmt::join(arguments, ", "));
  if (next.guard != no_register)
    call = fmt::format("{} ? {} : lib::errc::SUCCESS", value(next.guard), call);
  std::string const status = text_.declare(hoisted, "lib::errc", 's', call);

  for (std::size_t i = 0; i < outputs.size(); ++i) {
    data_type const& declared = next.outputs[i].type;
    outputs[i] = text_.declare(
        hoisted, "auto", 'r',
        is_built[i] ? fmt::format("from_builder<{}>({}, {})", code.null_aware, status, outputs[i])
                    : fmt::format("from_udf<{}, {}>({}, {})", name_of(type(next.results[i].value)),
                                  logical_type(declared).precision(), status, outputs[i]));
  }
  name_results(next, outputs);
}

}  // namespace jitform

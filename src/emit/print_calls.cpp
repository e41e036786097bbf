// Prints calls of the runtime's functions.
#include "emit/kernel_printer.hpp"

#include "emit/sharing.hpp"
#include "graph/operation.hpp"

#include <fmt/format.h>

namespace jitform {
namespace {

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

}  // namespace jitform

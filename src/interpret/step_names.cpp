#include "interpret/step_names.hpp"

#include <fmt/core.h>

namespace jitform::interpret {
namespace {

void append(std::string& text, std::span<machine_type const> types, char last) {
  for (machine_type const type : types) text.append(name_of(type)).push_back(',');
  if (!types.empty()) text.pop_back();
  text.push_back(last);
}

std::string_view bits_name(machine_type type) {
  switch (bytes_of(type)) {
    case 1: return "u8";
    case 2: return "u16";
    case 4: return "u32";
    case 8: return "u64";
    case 16: return "i128";
    default: return name_of(type);
  }
}

bool is_bits(array_access const& array) {
  return array.as == encoding::value_bits || array.as == encoding::validity_bits;
}

// Unless a value changes its size, only its bits matter, and types of one size share a step.
std::pair<std::string_view, std::string_view> names_of(machine_type stored, machine_type held) {
  if (bytes_of(stored) == bytes_of(held)) return {bits_name(held), bits_name(held)};
  return {name_of(stored), name_of(held)};
}

}  // namespace

std::string call_step(std::string_view name, std::span<machine_type const> type_arguments,
                      std::span<machine_type const> operands,
                      std::span<machine_type const> results) {
  std::string text{name};
  text.push_back('<');
  append(text, type_arguments, '>');
  text.push_back('(');
  append(text, operands, ')');
  append(text, results, ';');
  return text;
}

std::string reduce_step(std::string_view name, machine_type result, machine_type element) {
  return fmt::format("reduce<{}<{}>,{}>", name, name_of(result), name_of(element));
}

std::string copy_step(std::string_view name, machine_type type) {
  return fmt::format("{}<{}>", name, bits_name(type));
}

std::string settle_step(machine_type type) { return fmt::format("settle<{}>", name_of(type)); }

std::string load_step(array_access const& from, machine_type held, bool is_gather) {
  std::string_view const verb = is_gather ? "gather" : "load";
  if (is_bits(from)) return fmt::format("{}_bits<{}>", verb, from.as == encoding::validity_bits);
  if (from.as == encoding::views) return fmt::format("{}<view_text_reader,text>", verb);
  if (from.as == encoding::offsets)
    return fmt::format("{}<offset_text_reader<{}>,text>", verb, name_of(from.stored));
  if (from.as == encoding::child || from.as == encoding::elements) {
    return fmt::format("{}<{}_reader<{}>,list>", verb,
                       from.as == encoding::child ? "child" : "element", bits_name(from.stored));
  }
  if (from.as == encoding::low_word) return fmt::format("{}<low_word_reader<true>,i64>", verb);
  auto const [stored, result] = names_of(from.stored, held);
  return fmt::format("{}<reader<{}>,{}>", verb, stored, result);
}

std::string store_step(array_access const& to, machine_type held, bool settles) {
  if (is_bits(to)) return fmt::format("store_bits<{}>", to.as == encoding::validity_bits);
  if (to.as == encoding::low_word) return "store<low_word_writer<1>,i64>";
  if (settles) return fmt::format("store<writer<{0},1>,{0},true>", name_of(held));
  auto const [stored, source] = names_of(to.stored, held);
  return fmt::format("store<writer<{},1>,{}>", stored, source);
}

}  // namespace jitform::interpret

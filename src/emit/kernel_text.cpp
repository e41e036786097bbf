#include "emit/kernel_text.hpp"

#include "emit/sharing.hpp"

#include <fmt/core.h>

namespace jitform {

// Without the underscore, a variable would sooner or later hide a type such as `f32`.
std::string kernel_text::fresh_name(char prefix) { return fmt::format("{}_{}", prefix, names_++); }

void kernel_text::statement(bool hoisted, std::string_view text) {
  (hoisted ? before_ : within_) += fmt::format("{}{}\n", hoisted ? "  " : "    ", text);
}

std::string kernel_text::declare(bool hoisted, std::string_view type, char prefix,
                                 std::string_view expression) {
  std::string name = fresh_name(prefix);
  statement(hoisted, fmt::format("{} const {} = {};", type, name, expression));
  return name;
}

std::string kernel_text::accessor(std::string_view type, std::size_t slot,
                                  std::string_view arguments) {
  std::string initialiser;
  for (char const c : arguments)
    initialiser += c == '$' ? "run.arguments[" + variable_part("int", std::to_string(slot)) + "]"
                            : std::string{c};
  auto const [found, is_new] = accessors_.try_emplace(std::string{type} + initialiser);
  if (is_new) {
    found->second = fresh_name('a');
    statement(true, fmt::format("{} {}{{{}}};", type, found->second, initialiser));
  }
  return found->second;
}

std::string kernel_text::follower(std::string_view type, std::size_t slot,
                                  std::string_view arguments) {
  std::size_t const known = accessors_.size();
  std::string name = accessor(type, slot, arguments);
  if (accessors_.size() > known) followers_ += ", " + name;
  return name;
}

std::string kernel_text::memo(std::string_view type, std::optional<std::size_t> prepared) {
  std::string const key =
      prepared ? fmt::format("{} of {}", type, *prepared) : fmt::format("memo {}", names_);
  auto const [found, is_new] = accessors_.try_emplace(key);
  if (is_new) {
    found->second = fresh_name('m');
    statement(true, fmt::format("{} {};", type, found->second));
  }
  return found->second;
}

std::string kernel_text::finish(loop_call const& loop) const {
  return fmt::format(
      "{}  return {}(run, begin, end, [&](row at{}, u32& code) JITFORM_LAMBDA -> bool {{\n{}"
      "  }}{}{});\n",
      before_, loop.call, loop.parameters, within_, loop.arguments, followers_);
}

}  // namespace jitform

#include "codegen/kernel_text.hpp"

#include "codegen/sharing.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace jitform {

std::string all_of(std::vector<std::string> const& terms) {
  std::string text;
  for (auto term = terms.begin(); term != terms.end(); ++term) {
    if (term->empty() || std::find(terms.begin(), term, *term) != term) continue;
    text += (text.empty() ? "" : " & ") + *term;
  }
  return text;
}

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

std::string kernel_text::flag(bool hoisted, char prefix, std::string const& expression) {
  bool const is_name = expression.find_first_of(" .[(!") == std::string::npos;
  return is_name ? expression : declare(hoisted, "bool", prefix, expression);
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

void kernel_text::raise(variables const& source) {
  if (source.failed.empty()) return;
  codes_ += fmt::format("{} ? {} : ", source.failed, source.code);
  failures_ += (failures_.empty() ? "" : " | ") + source.failed;
}

std::string kernel_text::finish(kernel_loop const& loop) const {
  return fmt::format(
      "{}  return {}(run, begin, end, [&](row at{}, u32& code) JITFORM_LAMBDA -> bool {{\n{}"
      "    code = {}0;\n"
      "    return {};\n"
      "  }}{}{});\n",
      before_, loop.call, loop.parameters, within_, codes_, failures_.empty() ? "false" : failures_,
      loop.arguments, followers_);
}

}  // namespace jitform

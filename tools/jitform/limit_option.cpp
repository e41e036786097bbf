#include "limit_option.hpp"

#include <jitform/error.hpp>

#include <CLI/CLI.hpp>

#include <charconv>

namespace jitform::cli {
namespace {

constexpr std::string_view names = "nesting, nodes, columns, text_bytes, saved_bytes or run_bytes";

// False unless `word` is a name, `=` and a count.
bool set_limit(limits& bounds, std::string_view word) {
  std::string_view const name = word.substr(0, word.find('='));
  word.remove_prefix(std::min(name.size() + 1, word.size()));
  std::int64_t value = 0;
  auto const [end, problem] = std::from_chars(word.begin(), word.end(), value);
  if (problem != std::errc{} || end != word.end() || value < 0) return false;
  auto const set = [&](std::string_view known, auto& bound) {
    if (name == known) bound = value;
    return name == known;
  };
  return set("nesting", bounds.nesting) || set("nodes", bounds.nodes) ||
         set("columns", bounds.columns) || set("text_bytes", bounds.text_bytes) ||
         set("saved_bytes", bounds.saved_bytes) || set("run_bytes", bounds.run_bytes);
}

}  // namespace

void add_limit_option(CLI::App& command, limits& bounds) {
  auto const read = [&bounds](std::vector<std::string> const& words) {
    for (std::string const& word : words) {
      if (set_limit(bounds, word)) continue;
      throw CLI::ValidationError{
          "--limit", "expected NAME=COUNT with " + std::string{names} + ", got '" + word + "'"};
    }
  };
  command
      .add_option_function<std::vector<std::string>>("--limit", read, "Set " + std::string{names})
      ->type_name("NAME=COUNT")
      ->allow_extra_args(false);
}

std::string naming_the_option(std::exception const& failure) {
  std::string message = failure.what();
  auto const* const ours = dynamic_cast<error const*>(&failure);
  if (ours == nullptr || ours->code() != error_code::limit) return message;
  constexpr std::string_view setting = "program_options.limits.";
  if (auto const found = message.rfind(setting); found != std::string::npos)
    message.replace(found, setting.size(), "--limit ");
  return message;
}

}  // namespace jitform::cli

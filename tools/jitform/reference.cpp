#include "reference.hpp"

#include <jitform/expr.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace jitform::cli {
namespace {

constexpr std::string_view introduction = R"(# Functions

<!-- This page is the output of `jitform functions`. Change the operation table, not the page. -->

Expressions are SQL in DuckDB's dialect, and every example below is true. `jf::call` and `jf.call`
take a function's name, or an operator as it is written, such as `"//"` or `"is null"`.
An approximate result is within 1 ULP of the true value, unless its entry says otherwise.
A program for a GPU refuses the entries that are marked "CPU only", and runs all others.
)";

/// Operands are called a, b, c and so on.
char letter(int operand) { return static_cast<char>('a' + operand); }

/// "a + b", "round(a[, b])" or "greatest(a, ...)".
std::string usage(operation_info const& row) {
  std::string text{row.form};
  if (!text.empty()) {
    for (int operand = 0; text.find("{}") != std::string::npos; ++operand) {
      text.replace(text.find("{}"), 2, 1, letter(operand));
    }
    return text;
  }
  bool const is_variadic = row.max_arguments == std::numeric_limits<int>::max();
  int const shown = is_variadic ? row.min_arguments : row.max_arguments;
  for (int operand = 0; operand < shown; ++operand) {
    text += fmt::format("{}{}{}", operand >= row.min_arguments ? "[" : "", operand > 0 ? ", " : "",
                        letter(operand));
  }
  text.append(static_cast<std::size_t>(shown - row.min_arguments), ']');
  if (is_variadic) text += shown > 0 ? ", ..." : "...";
  return fmt::format("{}({})", row.spellings.empty() ? row.name : row.spellings.front(), text);
}

std::string description(operation_info const& row) {
  std::string text{row.doc};
  for (std::size_t i = 1; i < row.spellings.size(); ++i) {
    text += fmt::format("{} `{}`{}", i == 1 ? " Also spelled" : ",", row.spellings[i],
                        i + 1 == row.spellings.size() ? "." : "");
  }
  if (!row.is_exact) text += " Approximate.";
  if (row.needs_cpu) text += " CPU only.";
  if (!row.in_duckdb) text += " Not in DuckDB.";
  return text;
}

std::string code(std::string_view text) { return text.empty() ? "" : fmt::format("`{}`", text); }

/// In a table a bar ends the cell, even within code.
std::string cell(std::string_view text) {
  std::string escaped = " ";
  for (char const c : text) escaped += c == '|' ? std::string{"\\|"} : std::string{c};
  return escaped + " |";
}

}  // namespace

std::string function_reference() {
  std::vector<operation_info> const rows = operations();
  std::vector<std::string_view> groups;
  for (operation_info const& row : rows) {
    if (std::ranges::count(groups, row.group) == 0) groups.push_back(row.group);
  }
  std::string page{introduction};
  for (std::string_view const group : groups) {
    page +=
        fmt::format("\n## {}\n\n| Written | Takes | Gives | Example |\n|---|---|---|---|\n", group);
    for (operation_info const& row : rows) {
      if (row.group != group) continue;
      page += fmt::format("|{}{}{}{}\n", cell(code(usage(row))), cell(row.takes),
                          cell(description(row)), cell(code(row.example)));
    }
  }
  return page;
}

}  // namespace jitform::cli

// LIKE and ILIKE. A constant pattern whose only wildcard is `%` becomes plain searches, with its
// parts compiled in; any other goes to the general matcher.
#include "graph/bind.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/rules.hpp"
#include "types/names.hpp"

#include <algorithm>
#include <string>

namespace jitform::ops {
namespace {

// More searches than this cost more to compile than they save.
constexpr std::size_t most_parts = 10;

struct constant_pattern {
  std::vector<std::string> parts{1};  ///< What lies before, between and after the `%`, unescaped.
  bool needs_matcher = false;
};

// Nothing where the pattern or its escape varies, or is one that can fail.
std::optional<constant_pattern> read_pattern(operand_list operands) {
  auto const pattern = constant_text(operands[1]);
  auto const escape = operands.size() == 3 ? constant_text(operands[2]) : "";
  if (!pattern || !escape || escape->size() > 1) return std::nullopt;
  constant_pattern read;
  for (std::size_t i = 0; i < pattern->size(); ++i) {
    char const byte = (*pattern)[i];
    if (escape->starts_with(byte)) {
      if (++i == pattern->size()) return std::nullopt;
      read.parts.back() += (*pattern)[i];
    } else if (byte == '_') {
      read.needs_matcher = true;
    } else if (byte != '%') {
      read.parts.back() += byte;
    } else if (read.parts.size() == 1 || !read.parts.back().empty()) {
      read.parts.emplace_back();
    }
  }
  read.needs_matcher |= read.parts.size() > most_parts;
  return read;
}

std::optional<expr> as_searches(operand_list operands, attribute_map const&) {
  auto const pattern = read_pattern(operands);
  if (!pattern || pattern->needs_matcher) return std::nullopt;
  std::vector<std::string> const& parts = pattern->parts;
  expr const value = convert(operands[0], string);
  auto const part = [&](std::size_t i) { return expr{scalar{parts[i]}}; };
  if (parts.size() == 1) return value == part(0);
  if (parts.size() == 2 && parts[1].empty()) return call("starts_with", {value, part(0)});
  if (parts.size() == 2 && parts[0].empty()) return call("ends_with", {value, part(1)});
  if (parts.size() == 3 && parts[0].empty() && parts[2].empty()) {
    return call("contains", {value, part(1)});
  }
  std::vector arguments{value, part(0), part(parts.size() - 1)};
  for (std::size_t i = 1; i + 1 < parts.size(); ++i) arguments.push_back(part(i));
  return jitform::bind("contains_in_order", arguments)[0];
}

void fails_on_bad_escape(operand_list operands, attribute_map const&, typed_call& typed) {
  typed.fails = raised_if(operands.size() == 3 && !read_pattern(operands));
}

// An ASCII constant stays a constant, so that it can still become searches.
expr lowered(expr const& pattern) {
  auto const known = constant_text(pattern);
  auto const is_ascii = [](unsigned char byte) { return byte < 0x80; };
  if (!known || !std::ranges::all_of(*known, is_ascii)) return call("lower", {pattern});
  return scalar{folded(*known)};
}

std::optional<expr> ilike(operand_list operands, attribute_map const&) {
  std::vector arguments{call("lower", {operands[0]}), lowered(operands[1])};
  if (operands.size() == 3) arguments.push_back(operands[2]);
  return call("like", arguments);
}

constexpr operation rows[] = {
    {.name = "constant_like",
     .spellings = "like,like_escape",
     .signature = "(text: string, pattern: string, escape: string?) -> boolean",
     .expand = as_searches},
    {.name = "like",
     .spellings = "like,like_escape",
     .form = "{} LIKE {}",
     .signature = "(text: string, pattern: string, escape: string?) -> boolean",
     .refine = fails_on_bad_escape,
     .memo = "like_memo",
     .is_costly = true,
     .uses_scratch = true,
     .cost = 20,
     .invalid = "the escape is more than one byte, or the pattern ends with it",
     .doc = "Whether all of the text fits the pattern, in which `%` is any text and `_` any "
            "character. There is no escape unless `ESCAPE 'c'` follows.",
     .example = "'50% off' LIKE '_0!%%' ESCAPE '!'"},
    {.name = "ilike",
     .spellings = "ilike,ilike_escape",
     .form = "{} ILIKE {}",
     .signature = "(text: string, pattern: string, escape: string?) -> boolean",
     .expand = ilike,
     .doc = "LIKE, with the text and the pattern in lower case.",
     .example = "'HÉLLO' ILIKE 'hé%'"},
    {.name = "not_like_escape",
     .spellings = "not_like_escape",
     .signature = "(text: string, pattern: string, escape: string) -> boolean",
     .expand = [](operand_list x, attribute_map const&) { return std::optional{!call("like", x)}; },
     .doc = "`text NOT LIKE pattern ESCAPE escape`.",
     .example = "not_like_escape('abc', 'a!%c', '!')"},
    {.name = "not_ilike_escape",
     .spellings = "not_ilike_escape",
     .signature = "(text: string, pattern: string, escape: string) -> boolean",
     .expand = [](operand_list x,
                  attribute_map const&) { return std::optional{!call("ilike", x)}; },
     .doc = "`text NOT ILIKE pattern ESCAPE escape`.",
     .example = "not_ilike_escape('abc', 'A!%C', '!')"},
};

}  // namespace

constinit operation_group const like{
    .title = "Patterns", .runtime_file = "ops/like.hpp", .rows = rows};

}  // namespace jitform::ops

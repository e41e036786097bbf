// Regular expressions. Sugar reads the options into the attribute `flags`, and moves a constant
// pattern into the attribute `pattern`, from which it is compiled once.
#include "host/regex.hpp"
#include "graph/bind.hpp"
#include "graph/graph.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/rules.hpp"

#include <string>

namespace jitform::ops {
namespace {

namespace flag = host::regex_flag;

// DuckDB's letters, of which a later one overrides an earlier.
std::int64_t flags_of(operand_list operands, std::size_t place, bool can_be_global = false) {
  if (place >= operands.size()) return 0;
  auto const options = constant_text(operands[place]);
  if (!options) {
    fail(error_code::type, "a regular expression's options must be constant text, got `{}`",
         to_string(operands[place]));
  }
  std::int64_t flags = 0;
  for (char const letter : *options) {
    switch (letter) {
      case 'c': flags &= ~flag::ignore_case; break;
      case 'i': flags |= flag::ignore_case; break;
      case 'l': flags |= flag::literal; break;
      case 's': flags |= flag::dot_matches_newline; break;
      case 'm':
      case 'n':
      case 'p': flags &= ~flag::dot_matches_newline; break;
      case ' ':
      case '\t':
      case '\n': break;
      default:
        if (letter != 'g' || !can_be_global) {
          fail(error_code::syntax,
               "a regular expression's options are c, i, l, m, n, p and s, and for "
               "`regexp_replace` g; got `{}`",
               to_string(operands[place]));
        }
        flags |= flag::every_match;
    }
  }
  return flags;
}

std::int64_t stored_flags(attribute_map const& attributes) {
  auto const flags = get_attribute<std::int64_t>(attributes, "flags");
  if (flags < 0 || flags >= 2 * flag::whole_text)
    fail(error_code::type, "{} are no regular expression's flags", flags);
  return flags;
}

prepared_data compiled(attribute_map const& attributes) {
  return host::compiled_regex(get_attribute<std::string>(attributes, "pattern"),
                              stored_flags(attributes));
}

// The second of `operands` is the pattern.
expr bind_regex(std::string const& primitive, std::vector<expr> operands, std::int64_t flags) {
  attribute_map attributes{{"flags", flags}};
  auto const pattern = constant_text(operands[1]);
  if (!pattern) return jitform::bind("varying_" + primitive, operands, attributes)[0];
  attributes.emplace("pattern", std::string{*pattern});
  operands.erase(operands.begin() + 1);
  return jitform::bind(primitive, operands, attributes)[0];
}

template <std::int64_t Flags>
std::optional<expr> matches(operand_list operands, attribute_map const&) {
  return bind_regex("regex_matches", {operands[0], operands[1]}, Flags | flags_of(operands, 2));
}

std::optional<expr> extract(operand_list operands, attribute_map const&) {
  expr group = operands.size() > 2 ? operands[2] : expr{0};
  scalar const* const number = constant_of(group);
  if (number != nullptr && number->is_null()) {
    group = -1;  // No such group, which gives empty text as DuckDB does.
  } else if (number == nullptr || !is_integer(number->type()) || number->count() < 0 ||
             number->count() > 9) {
    fail(error_code::type, "the group of `regexp_extract` is a constant from 0 to 9, got `{}`",
         to_string(group));
  }
  return bind_regex("regex_extract", {operands[0], operands[1], group}, flags_of(operands, 3));
}

std::optional<expr> replace(operand_list operands, attribute_map const&) {
  return bind_regex("regex_replace", {operands[0], operands[1], operands[2]},
                    flags_of(operands, 3, /*can_be_global=*/true));
}

// It compiles the pattern, so that a bad one is refused at its place in the source.
void check_pattern(operand_list, attribute_map const& attributes, typed_call& typed) {
  auto const& pattern = get_attribute<std::string>(attributes, "pattern");
  graph::current().count_constant_bytes(host::regex_bytes(pattern, stored_flags(attributes)));
  typed.specifics = host::regex_specifics(pattern, stored_flags(attributes));
}

void pass_flags(operand_list, attribute_map const& attributes, typed_call& typed) {
  typed.numbers = {stored_flags(attributes)};
}

constexpr operation rows[] = {
    {.name = "regexp_matches",
     .spellings = "regexp_matches",
     .signature = "(text: string, pattern: string, options: constant string?) -> boolean",
     .expand = matches<0>,
     .needs_host = true,
     .doc = "Whether the pattern, in RE2's syntax, matches somewhere. Options: `i` ignores case, "
            "`l` takes the pattern literally, `s` lets `.` match a line end.",
     .example = "regexp_matches('order 66', '[0-9]+$')"},
    {.name = "regexp_full_match",
     .spellings = "regexp_full_match",
     .signature = "(text: string, pattern: string, options: constant string?) -> boolean",
     .expand = matches<flag::whole_text>,
     .needs_host = true,
     .doc = "Whether the pattern matches all of the text.",
     .example = "regexp_full_match('ABC', 'a.c', 'i')"},
    {.name = "regexp_extract",
     .spellings = "regexp_extract",
     .signature = "(text: string, pattern: string, group: constant integer?, options: constant "
                  "string?) -> string",
     .expand = extract,
     .needs_host = true,
     .doc = "The first match, or its group of that number; empty if there is none.",
     .example = "regexp_extract('k=v', '(.)=(.)', 2) = 'v'"},
    {.name = "regexp_replace",
     .spellings = "regexp_replace",
     .signature =
         "(text: string, pattern: string, substitute: string, options: constant string?) -> string",
     .expand = replace,
     .needs_host = true,
     .doc = "With the first match replaced, or with option `g` every one. In the substitute, `\\0` "
            "is the match, `\\1` to `\\9` are its groups and `\\\\` is a backslash.",
     .example = R"(regexp_replace('a1b22', '[0-9]+', '<\0>', 'g') = 'a<1>b<22>')"},
    {.name = "regex_matches",
     .form = "regexp_matches({}, {pattern})",
     .signature = "(text: string) -> boolean",
     .attributes = "pattern:text,flags:integer",
     .refine = check_pattern,
     .prepare = compiled,
     .is_costly = true,
     .uses_scratch = true,
     .needs_host = true,
     .cost = 15},
    {.name = "regex_extract",
     .form = "regexp_extract({}, {pattern}, {})",
     .signature = "(text: string, group: int32) -> string",
     .attributes = "pattern:text,flags:integer",
     .refine = check_pattern,
     .prepare = compiled,
     .memo = "match_memo",
     .is_costly = true,
     .uses_scratch = true,
     .needs_host = true,
     .cost = 25},
    {.name = "regex_replace",
     .form = "regexp_replace({}, {pattern}, {})",
     .signature = "(text: string, substitute: string) -> string",
     .attributes = "pattern:text,flags:integer",
     .refine = check_pattern,
     .prepare = compiled,
     .memo = "rewrite_memo",
     .is_costly = true,
     .uses_scratch = true,
     .needs_host = true,
     .cost = 40},
    {.name = "varying_regex_matches",
     .form = "regexp_matches({}, {})",
     .signature = "(text: string, pattern: string) -> boolean or error",
     .attributes = "flags:integer",
     .refine = pass_flags,
     .memo = "pattern_memo",
     .is_costly = true,
     .uses_scratch = true,
     .needs_host = true,
     .cost = 50,
     .invalid = "the regular expression is not valid"},
    {.name = "varying_regex_extract",
     .form = "regexp_extract({}, {}, {})",
     .signature = "(text: string, pattern: string, group: int32) -> string or error",
     .attributes = "flags:integer",
     .refine = pass_flags,
     .memo = "pattern_memo",
     .is_costly = true,
     .uses_scratch = true,
     .needs_host = true,
     .cost = 80,
     .invalid = "the regular expression is not valid"},
    {.name = "varying_regex_replace",
     .form = "regexp_replace({}, {}, {})",
     .signature = "(text: string, pattern: string, substitute: string) -> string or error",
     .attributes = "flags:integer",
     .refine = pass_flags,
     .memo = "pattern_memo",
     .is_costly = true,
     .uses_scratch = true,
     .needs_host = true,
     .cost = 100,
     .invalid = "the regular expression is not valid"},
};

}  // namespace

constinit operation_group const regex{
    .title = "Patterns", .runtime_file = "ops/regex.hpp", .rows = rows};

}  // namespace jitform::ops

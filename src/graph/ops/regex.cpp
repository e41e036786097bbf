// Regular expressions. Sugar reads the options into the attribute `flags`, and moves a constant
// pattern into the attribute `pattern`, from which it is compiled once.
#include "host/regex.hpp"
#include "graph/bind.hpp"
#include "graph/graph.hpp"
#include "graph/nested.hpp"
#include "graph/ops/constant_texts.hpp"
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

// They are for the groups from 1 on.
std::vector<std::string> group_names(operand_list operands, std::int64_t flags) {
  std::vector names = constant_texts(operands[2], "the names of the groups");
  auto const pattern = constant_text(operands[1]);
  if (!pattern) {
    fail(error_code::type, "a pattern whose groups are named must be constant, got `{}`",
         to_string(operands[1]));
  }
  if (int const groups = host::regex_groups(*pattern, flags); groups < std::ssize(names)) {
    fail(error_code::type, "there are {} names for groups, and the pattern has only {}",
         names.size(), groups);
  }
  return names;
}

// For each match, or for the first, `count` groups from the one numbered `first`.
expr groups_of(operand_list operands, expr const& first, std::int64_t count, std::int64_t flags) {
  return bind_regex("regex_groups", {operands[0], operands[1], first, count}, flags);
}

expr extract_named(operand_list operands) {
  constexpr std::int64_t most_by_number = 9;
  std::int64_t const flags = flags_of(operands, 3);
  std::vector const names = group_names(operands, flags);
  std::vector<expr> groups;
  for (std::int64_t i = 1; i <= std::ssize(names); ++i) {
    groups.push_back(
        std::ssize(names) <= most_by_number
            ? bind_regex("regex_extract", {operands[0], operands[1], i}, flags)
            : call("coalesce", {item_at(groups_of(operands, 1, std::ssize(names), flags), i), ""}));
  }
  return only_with(presence(operands[0]), make_struct(names, groups));
}

std::optional<expr> extract_all(operand_list operands, attribute_map const&) {
  std::int64_t const flags = flags_of(operands, 3) | flag::every_match;
  expr const group = operands.size() > 2 ? operands[2] : expr{0};
  if (!is_list(group.type())) return groups_of(operands, group, 1, flags);
  std::vector const names = group_names(operands, flags);
  std::int64_t const count = std::ssize(names);
  expr const all = groups_of(operands, 1, count, flags);
  return tabulate(call("//", {size_of_list(all), count}), [&](expr const& match) {
    expr const last = call("wrapping_mul", {match, count});
    std::vector<expr> groups;
    for (std::int64_t i = count; i-- > 0;) groups.push_back(item_at(all, minus(last, i)));
    return make_struct(names, groups);
  });
}

// As in DuckDB, a null pattern splits nothing.
std::optional<expr> split(operand_list operands, attribute_map const&) {
  expr const text = convert(operands[0], string);
  expr parts = bind_regex("regex_split", {text, operands[1]}, flags_of(operands, 2));
  if (constant_text(operands[1])) return parts;
  return call("if",
              {is_absent(operands[1]), only_with(presence(text), make_list({&text, 1})), parts});
}

std::optional<expr> extract(operand_list operands, attribute_map const&) {
  if (operands.size() > 2 && is_list(operands[2].type())) return extract_named(operands);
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

template <refinement Refine>
void gives_strings(operand_list operands, attribute_map const& attributes, typed_call& typed) {
  Refine(operands, attributes, typed);
  typed.results = {list_of(string)};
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
                  "string?) -> string; (text: string, pattern: constant string, names: constant "
                  "list, options: constant string?) -> struct",
     .expand = extract,
     .needs_host = true,
     .doc = "The first match, or its group of that number; empty if there is none. With names, a "
            "struct of the groups from 1 on.",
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

constexpr operation list_rows[] = {
    {.name = "regexp_extract_all",
     .spellings = "regexp_extract_all",
     .signature = "(text: string, pattern: string, group: integer?, options: constant string?) -> "
                  "list or error; (text: string, pattern: constant string, names: constant list, "
                  "options: constant string?) -> list",
     .expand = extract_all,
     .needs_host = true,
     .doc = "Each match, or its group of that number, which is null if it took no part. With "
            "names, a struct of the groups from 1 on.",
     .example = "regexp_extract_all('a=1, b=22', '([a-z])=([0-9]+)', 2) = ['1', '22']"},
    {.name = "regexp_split_to_array",
     .spellings = "regexp_split_to_array,string_split_regex,str_split_regex",
     .signature = "(text: string, pattern: string, options: constant string?) -> list",
     .expand = split,
     .needs_host = true,
     .doc = "The parts between the matches. Each is looked for in what is left of the text, where "
            "an empty match at the start splits off one character.",
     .example = "regexp_split_to_array('a, b;c', '[,;] *') = ['a', 'b', 'c']"},
    {.name = "regex_groups",
     .form = "regexp_extract_all({}, {pattern}, {})",
     .signature =
         "(text: string, first: integer as int64, count: integer as int64) -> list or error",
     .attributes = "pattern:text,flags:integer",
     .refine = gives_strings<check_pattern>,
     .prepare = compiled,
     .is_costly = true,
     .uses_scratch = true,
     .needs_host = true,
     .cost = 50,
     .since = 4,
     .invalid = "the regular expression has no group of that number"},
    {.name = "regex_split",
     .form = "regexp_split_to_array({}, {pattern})",
     .signature = "(text: string) -> list",
     .attributes = "pattern:text,flags:integer",
     .refine = gives_strings<check_pattern>,
     .prepare = compiled,
     .is_costly = true,
     .uses_scratch = true,
     .needs_host = true,
     .cost = 50,
     .since = 4},
    {.name = "varying_regex_groups",
     .form = "regexp_extract_all({}, {}, {})",
     .signature = "(text: string, pattern: string, first: integer as int64, count: integer as "
                  "int64) -> list or error",
     .attributes = "flags:integer",
     .refine = gives_strings<pass_flags>,
     .memo = "pattern_memo",
     .is_costly = true,
     .uses_scratch = true,
     .needs_host = true,
     .cost = 100,
     .since = 4,
     .invalid = "the regular expression is not valid, or has no group of that number"},
    {.name = "varying_regex_split",
     .form = "regexp_split_to_array({}, {})",
     .signature = "(text: string, pattern: string) -> list or error",
     .attributes = "flags:integer",
     .refine = gives_strings<pass_flags>,
     .memo = "pattern_memo",
     .is_costly = true,
     .uses_scratch = true,
     .needs_host = true,
     .cost = 100,
     .since = 4,
     .invalid = "the regular expression is not valid"},
};

}  // namespace

constinit operation_group const regex_lists{
    .title = "Patterns", .runtime_file = "ops/regex_lists.hpp", .rows = list_rows};
constinit operation_group const regex{
    .title = "Patterns", .runtime_file = "ops/regex.hpp", .rows = rows};

}  // namespace jitform::ops

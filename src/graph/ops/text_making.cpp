// The functions that make new text, which they write into scratch memory.
#include "graph/ops/text_making.hpp"

#include "graph/bind.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/rules.hpp"
#include "host/case_tables.hpp"

#include <algorithm>
#include <array>
#include <iterator>

namespace jitform::ops {
namespace {

// Each part costs the kernel a copy of the code that moves it. Two signatures repeat the number.
constexpr int most_parts = 16;

// A chain of `||` becomes one call, so that each byte is copied once.
std::optional<expr> concat_operator(operand_list operands, attribute_map const&) {
  bool const are_binary =
      is_binary(logical_type(operands[0])) && is_binary(logical_type(operands[1]));
  std::vector<expr> parts;
  for (expr const& operand : operands) {
    expr const side = convert(operand, are_binary ? binary : string);
    bool const is_open =
        side.primitive() == "concatenate" && side.operands().size() <= most_parts / 2;
    std::ranges::copy(is_open ? side.operands() : std::vector{side}, std::back_inserter(parts));
  }
  return concatenated(parts);
}

std::optional<expr> concat_valid(operand_list operands, attribute_map const&) {
  std::vector<expr> parts;
  for (expr const& operand : operands) {
    parts.push_back(call("coalesce", {convert(operand, string), scalar{std::string_view{}}}));
  }
  return concatenated(parts);
}

std::optional<typed_call> join_rule(operand_list operands, attribute_map const&) {
  if (operands.size() > 1 + most_parts) return std::nullopt;
  return all_of_type(operands, string);
}

// Many parts are joined in groups. One without any value is null, so that it adds no separator.
std::optional<expr> join_in_groups(operand_list operands, attribute_map const&) {
  std::vector groups{operands[0]};
  for (operand_list rest = operands.subspan(1); !rest.empty();) {
    std::vector group{operands[0]};
    for (; !rest.empty() && group.size() <= most_parts; rest = rest.subspan(1))
      group.push_back(convert(rest.front(), string));
    expr const is_empty = call("is null", {call("coalesce", operand_list{group}.subspan(1))});
    groups.push_back(call("if", {is_empty, std::nullopt, call("concat_ws", group)}));
  }
  return call("concat_ws", groups);
}

// As in DuckDB.
void null_is_binary(operand_list operands, attribute_map const&, typed_call& typed) {
  if (is_null(logical_type(operands[0]))) typed.operands[0] = typed.results[0] = binary;
}

void fails_without_fill(operand_list operands, attribute_map const&, typed_call& typed) {
  typed.fails = raised_if(constant_text(operands[2]).value_or("").empty());
}

// The size of a constant that is all ASCII, or else 0.
std::size_t ascii_size(expr const& operand) {
  std::string_view const known = constant_text(operand).value_or("");
  auto const is_ascii = [](unsigned char byte) { return byte < 0x80; };
  return std::ranges::all_of(known, is_ascii) ? known.size() : 0;
}

void maps_one_byte(operand_list operands, attribute_map const&, typed_call& typed) {
  typed.maps_characters = ascii_size(operands[1]) == 1 && ascii_size(operands[2]) == 1;
}

void maps_if_none_is_dropped(operand_list operands, attribute_map const&, typed_call& typed) {
  std::size_t const sources = ascii_size(operands[1]);
  typed.maps_characters = sources > 0 && ascii_size(operands[2]) >= sources;
}

constexpr operation case_rows[] = {
    {.name = "upper",
     .spellings = "upper,ucase",
     .signature = "(text: string) -> string",
     .refine = maps_always,
     .prepare = [](attribute_map const&) { return host::upper_case_table(); },
     .is_costly = true,
     .uses_scratch = true,
     .cost = 10,
     .doc = "In upper case, one code point for one.",
     .example = "upper('héllo') = 'HÉLLO'"},
    {.name = "lower",
     .spellings = "lower,lcase",
     .signature = "(text: string) -> string",
     .refine = maps_always,
     .prepare = [](attribute_map const&) { return host::lower_case_table(); },
     .is_costly = true,
     .uses_scratch = true,
     .cost = 10,
     .doc = "In lower case, one code point for one.",
     .example = "lower('HÉLLO') = 'héllo'"},
};

constexpr operation joining_rows[] = {
    {.name = "concat_operator",
     .spellings = "||",
     .form = "{} || {}",
     .signature = "(x: any, y: any) -> string|binary",
     .expand = concat_operator,
     .doc = "Both as text, end to end; null if either is. Of two binary values, binary.",
     .example = "'row ' || 7 = 'row 7'"},
    {.name = "concat",
     .spellings = "concat",
     .signature = "(value: any...) -> string",
     .expand = concat_valid,
     .doc = "Those that are not null, as text, end to end.",
     .example = "concat('a', NULL, 1.5) = 'a1.5'"},
    {.name = "concatenate",
     .signature = "(part: string{2,16}) -> string; "
                  "(part: binary{2,16}) -> binary",
     .is_costly = true,
     .uses_scratch = true,
     .cost = 10},
    {.name = "join_many",
     .spellings = "concat_ws",
     .signature = "(separator: string, value: any{17,}) -> string",
     .expand = join_in_groups},
    {.name = "join_valid",
     .spellings = "concat_ws",
     .signature = "(separator: string, value: any...) -> string",
     .rule = join_rule,
     .nulls = null_rule::some_operand,
     .is_costly = true,
     .uses_scratch = true,
     .cost = 15,
     .doc = "Those that are not null, as text, with the separator between. Null if that is.",
     .example = "concat_ws(', ', 'a', NULL, 2) = 'a, 2'"},
    {.name = "repeat",
     .spellings = "repeat",
     .signature = "(text: string, count: int64) -> string; "
                  "(bytes: binary, count: int64) -> binary",
     .refine = null_is_binary,
     .is_costly = true,
     .uses_scratch = true,
     .takes_a_size = true,
     .cost = 15,
     .doc = "So many copies.",
     .example = "repeat('ab', 3) = 'ababab'"},
    {.name = "lpad",
     .spellings = "lpad",
     .signature = "(text: string, length: int32, fill: string) -> string",
     .refine = fails_without_fill,
     .is_costly = true,
     .uses_scratch = true,
     .takes_a_size = true,
     .cost = 15,
     .invalid = "the text is too short, and there is nothing to fill it with",
     .doc = "Filled on the left to that many characters, or cut to the first of them.",
     .example = "lpad('7', 3, '0') = '007'"},
    {.name = "rpad",
     .spellings = "rpad",
     .signature = "(text: string, length: int32, fill: string) -> string",
     .refine = fails_without_fill,
     .is_costly = true,
     .uses_scratch = true,
     .takes_a_size = true,
     .cost = 15,
     .invalid = "the text is too short, and there is nothing to fill it with",
     .doc = "Filled on the right to that many characters, or cut to the first of them.",
     .example = "rpad('a', 4, '.-') = 'a.-.'"},
    {.name = "chr",
     .spellings = "chr",
     .signature = "(code_point: int32) -> string or error",
     .is_costly = true,
     .uses_scratch = true,
     .cost = 5,
     .invalid = "it is negative, a surrogate or above 1114111",
     .doc = "The character with that code point.",
     .example = "chr(233) = 'é'"},
};

constexpr operation replacing_rows[] = {
    {.name = "replace",
     .spellings = "replace",
     .signature = "(text: string, part: string, substitute: string) -> string",
     .refine = maps_one_byte,
     .is_costly = true,
     .uses_scratch = true,
     .cost = 20,
     .doc = "With every occurrence of the part replaced, from the left.",
     .example = "replace('a-b-c', '-', ', ') = 'a, b, c'"},
    {.name = "translate",
     .spellings = "translate",
     .signature = "(text: string, characters: string, substitutes: string) -> string",
     .refine = maps_if_none_is_dropped,
     .memo = "translation_memo",
     .is_costly = true,
     .uses_scratch = true,
     .cost = 30,
     .doc = "With each of the characters replaced by the substitute in the same place, or dropped "
            "if there is none.",
     .example = "translate('1.234,5', ',.', '.') = '1234.5'"},
};

}  // namespace

expr concatenated(operand_list parts) {
  if (parts.size() == 1) return parts[0];
  if (parts.size() <= most_parts) return jitform::bind("concatenate", parts)[0];
  std::size_t const half = parts.size() / 2;
  return concatenated(
      std::array{concatenated(parts.first(half)), concatenated(parts.subspan(half))});
}

constinit operation_group const text_case{
    .title = "Text", .runtime_file = "ops/text_case.hpp", .rows = case_rows};
constinit operation_group const text_joining{
    .title = "Text", .runtime_file = "ops/text_joining.hpp", .rows = joining_rows};
constinit operation_group const text_replacing{
    .title = "Text", .runtime_file = "ops/text_replacing.hpp", .rows = replacing_rows};

}  // namespace jitform::ops

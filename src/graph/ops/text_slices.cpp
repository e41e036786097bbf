// Sizes of text, its parts, and searches in it. None of these makes bytes: a part is a view.
#include "graph/ops/groups.hpp"
#include "graph/ops/rules.hpp"

#include <algorithm>

namespace jitform::ops {
namespace {

// Whether the runtime's `is_position` is sure to hold.
bool is_position(expr const& value) {
  constexpr int128 bound = int128{1} << 32;
  data_type const type = logical_type(value);
  scalar const* const constant = constant_of(value);
  if (constant != nullptr && constant->is_null()) return true;
  if (!is_integer(type)) return false;
  if (constant == nullptr) return bit_width(type) <= 32;
  return constant->count() >= -bound && constant->count() < bound;
}

void fails_on_far_positions(operand_list operands, attribute_map const&, typed_call& typed) {
  typed.fails = raised_if(!std::ranges::all_of(operands.subspan(1), is_position));
}

constexpr operation slices_rows[] = {
    {.name = "text_length",
     .spellings = "length,len,char_length,character_length",
     .signature = "(text: string) -> int64",
     .is_costly = true,
     .cost = 5,
     .doc = "The number of characters, which are code points.",
     .example = "length('héllo') = 5"},
    {.name = "text_bytes",
     .spellings = "strlen",
     .signature = "(text: string) -> int64",
     .doc = "The number of bytes.",
     .example = "strlen('héllo') = 6"},
    {.name = "bit_length",
     .spellings = "bit_length",
     .signature = "(text: string) -> int64",
     .expand =
         [](operand_list x, attribute_map const&) {
           return std::optional{call("wrapping_mul", {call("strlen", x), 8})};
         },
     .doc = "The number of bits in its bytes.",
     .example = "bit_length('é') = 16"},
    {.name = "substring",
     .spellings = "substring,substr",
     .signature = "(text: string, start: int64, length: int64?) -> string",
     .refine = fails_on_far_positions,
     .is_costly = true,
     .cost = 5,
     .invalid = "a position or a length is beyond 2^32 characters",
     .doc = "Characters count from 1, or from -1 at the end. A negative length reaches back from "
            "the start. Also `substring(s FROM start FOR length)`.",
     .example = "substring('héllo', 2, 3) = 'éll'"},
    {.name = "text_left",
     .spellings = "left",
     .signature = "(text: string, count: int64) -> string",
     .refine = fails_on_far_positions,
     .is_costly = true,
     .cost = 5,
     .invalid = "a position or a length is beyond 2^32 characters",
     .doc = "The first characters; for a negative count, all but the last.",
     .example = "left('héllo', -2) = 'hél'"},
    {.name = "text_right",
     .spellings = "right",
     .signature = "(text: string, count: int64) -> string",
     .is_costly = true,
     .cost = 5,
     .doc = "The last characters; for a negative count, all but the first.",
     .example = "right('héllo', 4) = 'éllo'"},
    {.name = "trim",
     .spellings = "trim",
     .signature = "(text: string, characters: string?) -> string",
     .is_costly = true,
     .cost = 5,
     .doc = "Without those characters at either end. By default, Unicode's spaces, which do not "
            "include tabs or line ends. Also `trim(BOTH characters FROM s)`.",
     .example = "trim('  a b ') = 'a b'"},
    {.name = "ltrim",
     .spellings = "ltrim",
     .signature = "(text: string, characters: string?) -> string",
     .is_costly = true,
     .cost = 5,
     .doc = "`trim`, of the start only.",
     .example = "ltrim('0-070', '-0') = '70'"},
    {.name = "rtrim",
     .spellings = "rtrim",
     .signature = "(text: string, characters: string?) -> string",
     .is_costly = true,
     .cost = 5,
     .doc = "`trim`, of the end only.",
     .example = "rtrim(' a  ') = ' a'"},
    {.name = "first_code_or_zero",
     .spellings = "ascii",
     .signature = "(text: string) -> int32",
     .is_costly = true,
     .cost = 2,
     .doc = "The first character's code point; 0 for empty text.",
     .example = "ascii('é') = 233"},
    {.name = "first_code",
     .spellings = "unicode,ord",
     .signature = "(text: string) -> int32",
     .is_costly = true,
     .cost = 2,
     .doc = "The first character's code point; -1 for empty text.",
     .example = "unicode('') = -1"},
};

constexpr operation search_rows[] = {
    {.name = "starts_with",
     .spellings = "starts_with,prefix",
     .signature = "(text: string, prefix: string) -> boolean",
     .tests_head = head_test::prefix,
     .is_costly = true,
     .cost = 2,
     .doc = "Whether the first starts with the second. Also `s ^@ start`.",
     .example = "starts_with('id_7', 'id_')"},
    {.name = "ends_with",
     .spellings = "ends_with,suffix",
     .signature = "(text: string, suffix: string) -> boolean",
     .is_costly = true,
     .cost = 2,
     .doc = "Whether the first ends with the second.",
     .example = "ends_with('a.csv', '.csv')"},
    {.name = "contains",
     .spellings = "contains",
     .signature = "(text: string, part: string) -> boolean",
     .is_costly = true,
     .cost = 5,
     .doc = "Whether the second occurs in the first.",
     .example = "contains('haystack', 'st')"},
    {.name = "contains_in_order",
     .signature = "(text: string, prefix: string, suffix: string, part: string{0,61}) -> boolean",
     .is_costly = true,
     .cost = 10},
    {.name = "strpos",
     .spellings = "strpos,instr",
     .signature = "(text: string, part: string) -> int64",
     .is_costly = true,
     .cost = 8,
     .doc = "The character, from 1, at which the second first occurs in the first; 0 if it does "
            "not. Also `position(part IN s)`.",
     .example = "strpos('héllo', 'l') = 3"},
    {.name = "split_part",
     .spellings = "split_part",
     .signature = "(text: string, separator: string, place: int64) -> string",
     .is_costly = true,
     .cost = 10,
     .doc = "The part at that place, from 1, or from -1 at the end; empty if there is none. An "
            "empty separator splits into characters.",
     .example = "split_part('ann@example.org', '@', 2) = 'example.org'"},
};

}  // namespace

constinit operation_group const text_slices{
    .title = "Text", .runtime_file = "ops/text_slices.hpp", .rows = slices_rows};
constinit operation_group const text_search{
    .title = "Text", .runtime_file = "ops/text_search.hpp", .rows = search_rows};

}  // namespace jitform::ops

// Operations on the bits of integers.
#include "graph/ops/groups.hpp"
#include "graph/ops/rules.hpp"
#include "graph/ops/wide_integers.hpp"

namespace jitform::ops {
namespace {

// The left side keeps its type, which is the width that the result wraps to.
std::optional<typed_call> wrapping_shift(operand_list operands, attribute_map const&) {
  auto const value = integer_type(operands.first(1));
  auto const places = integer_type(operands.last(1));
  if (!value || !places) return std::nullopt;
  return typed_call{
      .operands = {*value, *places}, .results = {*value}, .fails = raised_if(is_signed(*places))};
}

bool have_one_width(data_type const& from, data_type const& to) {
  auto const is_plain = [](data_type const& type) {
    return is_integer(type) || is_float(widened(type));
  };
  return is_plain(from) && is_plain(to) && bit_width(from) == bit_width(to);
}

std::optional<typed_call> reinterpret_rule(operand_list operands, attribute_map const& attributes) {
  data_type const from = logical_type(operands[0]);
  auto const& to = get_attribute<data_type>(attributes, "as");
  if (!have_one_width(from, to)) return std::nullopt;
  return typed_call{.operands = {from}, .results = {to}, .type_arguments = {to}};
}

std::optional<expr> bitcast_like(operand_list operands, attribute_map const&) {
  data_type const to = logical_type(operands[1]);
  if (!have_one_width(logical_type(operands[0]), to)) return std::nullopt;
  return jitform::bind("reinterpret", {operands[0]}, {{"as", to}})[0];
}

// In the order of `rt::wide_bits`.
enum class wide_form : std::uint8_t { both, either, one, left, right };

std::optional<typed_call> wide_rule(operand_list operands, attribute_map const& attributes) {
  typed_call typed = all_of_type(operands, wide_integer(), failure::raised);
  typed.numbers = {get_attribute<std::int64_t>(attributes, "form")};
  return typed;
}

template <wide_form Form>
constexpr operation on_wide_integers(std::string_view name, std::string_view spelling) {
  return {.name = name,
          .spellings = spelling,
          .signature = "(x: decimal|integer, y: decimal|integer) -> decimal",
          .expand = [](operand_list x, attribute_map const&) -> std::optional<expr> {
            if (!meet_as_wide_integers(x)) return std::nullopt;
            return jitform::bind("wide_bits", x, {{"form", static_cast<std::int64_t>(Form)}})[0];
          }};
}

std::optional<expr> wide_not(operand_list x, attribute_map const&) {
  return meet_as_wide_integers(x) ? std::optional{-1 - x[0]} : std::nullopt;
}

constexpr std::string_view negative_count = "the shift is negative";

constexpr operation rows[] = {
    {.name = "bit_and",
     .spellings = "&",
     .form = "{} & {}",
     .signature = "(x: T, y: T) -> T for T: integer or wider",
     .doc = "The bits set in both.",
     .example = "12 & 10 = 8"},
    {.name = "bit_or",
     .spellings = "|",
     .form = "{} | {}",
     .signature = "(x: T, y: T) -> T for T: integer or wider",
     .doc = "The bits set in either.",
     .example = "12 | 10 = 14"},
    {.name = "bit_xor",
     .spellings = "xor",
     .signature = "(x: T, y: T) -> T for T: integer or wider",
     .doc = "The bits set in just one.",
     .example = "xor(12, 10) = 6"},
    {.name = "bit_not",
     .spellings = "~",
     .form = "~{}",
     .signature = "(x: T) -> T for T: integer",
     .doc = "Every bit flipped.",
     .example = "(~5) = -6"},
    {.name = "shift_left",
     .spellings = "<<",
     .form = "{} << {}",
     .signature = "(x: T, places: T) -> T or error for T: integer or wider",
     .invalid = "an operand is negative",
     .doc = "Times a power of two. Losing a bit is an overflow, and a negative operand is invalid.",
     .example = "3 << 2 = 12"},
    {.name = "shift_right",
     .spellings = ">>",
     .form = "{} >> {}",
     .signature = "(x: T, places: T) -> T or error for T: integer or wider",
     .invalid = negative_count,
     .doc = "Over a power of two, rounded down, however far the shift.",
     .example = "-7 >> 1 = -4"},
    {.name = "wrapping_shl",
     .spellings = "wrapping_shl",
     .signature = "(x: T, places: integer) -> T for T: integer",
     .rule = wrapping_shift,
     .in_duckdb = false,
     .invalid = negative_count,
     .doc = "A left shift in the first operand's type, dropping the bits that leave it.",
     .example = "wrapping_shl(129::UTINYINT, 1) = 2"},
    {.name = "bit_count",
     .spellings = "bit_count",
     .signature = "(x: T) -> int8 for T: integer",
     .doc = "How many bits are set, as an int8.",
     .example = "bit_count(11) = 3"},
    {.name = "bitcast",
     .spellings = "bitcast",
     .signature =
         "(x: integer|float, like: integer|float) -> integer|float where both are equally wide",
     .expand = bitcast_like,
     .in_duckdb = false,
     .doc = "The first operand's bits, read as the second's type.",
     .example = "bitcast(1::FLOAT, NULL::INTEGER) = 1065353216"},
    {.name = "reinterpret",
     .signature = "(x: integer|float) -> integer|float where the result is equally wide",
     .attributes = "as:type",
     .rule = reinterpret_rule,
     .keeps_bits = true},
    on_wide_integers<wide_form::both>("wide_and", "&"),
    on_wide_integers<wide_form::either>("wide_or", "|"),
    on_wide_integers<wide_form::one>("wide_xor", "xor"),
    on_wide_integers<wide_form::left>("wide_shift_left", "<<"),
    on_wide_integers<wide_form::right>("wide_shift_right", ">>"),
    {.name = "wide_not",
     .spellings = "~",
     .signature = "(x: decimal) -> decimal",
     .expand = wide_not},
    {.name = "wide_bits",
     .form = "the bits of {} and {}",
     .signature = "(x: decimal|integer, y: decimal|integer) -> decimal or error",
     .attributes = "form:integer",
     .rule = wide_rule,
     .since = 4,
     .invalid = "an operand of the shift is negative"},
};

}  // namespace

constinit operation_group const bits{.title = "Bits", .runtime_file = "ops/bits.hpp", .rows = rows};

}  // namespace jitform::ops

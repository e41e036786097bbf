// Casts between text and booleans, numbers and binary data, and the functions of binary data.
#include "graph/ops/groups.hpp"
#include "graph/ops/rules.hpp"
#include "types/names.hpp"

namespace jitform::ops {
namespace {

using family = bool (*)(data_type const&);

bool is_exact_number(data_type const& type) { return is_integer(type) || is_decimal(type); }

template <family From>
std::optional<typed_call> printing(operand_list operands, attribute_map const& attributes) {
  data_type const from = widened(logical_type(operands[0]));
  if (!From(from) || !is_text(get_attribute<data_type>(attributes, "to"))) return std::nullopt;
  typed_call typed{.operands = {from}, .results = {string}};
  if (is_exact_number(from)) {
    typed.numbers = {as_decimal(from).precision(), as_decimal(from).scale()};
  }
  return typed;
}

template <family To>
std::optional<typed_call> parsing(operand_list operands, attribute_map const& attributes) {
  data_type const to = logical_type(get_attribute<data_type>(attributes, "to"));
  if (!is_text(logical_type(operands[0])) || !To(to)) return std::nullopt;
  typed_call typed{.operands = {string}, .results = {to}, .fails = cast_failure(attributes)};
  if (is_number(to)) typed.type_arguments = {to};
  if (is_decimal(to)) typed.numbers = {to.precision(), to.scale()};
  return typed;
}

std::optional<expr> decode_leniently(operand_list operands, attribute_map const&) {
  std::string const way = folded(constant_text(operands[1]).value_or(""));
  if (way == "strict") return call("decode", operands.first(1));
  if (way == "ignore") return jitform::bind("mend_utf8", operands.first(1))[0];
  if (way == "replace")
    return jitform::bind("mend_utf8", operands.first(1), {{"replace", true}})[0];
  fail(error_code::type, "`decode` takes the literal 'strict', 'replace' or 'ignore', got `{}`",
       to_string(operands[1]));
}

constexpr operation number_rows[] = {
    {.name = "boolean_to_text",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .form = "CAST({} AS type)",
     .signature = "(x: boolean) -> string",
     .attributes = cast_attributes,
     .rule = printing<is_boolean>,
     .doc = "`true` or `false`.",
     .example = "CAST(1 < 2 AS VARCHAR) = 'true'"},
    {.name = "number_to_text",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .form = "CAST({} AS type)",
     .signature = "(x: integer|decimal) -> string",
     .attributes = cast_attributes,
     .rule = printing<is_exact_number>,
     .is_costly = true,
     .uses_scratch = true,
     .cost = 8,
     .doc = "A decimal shows all its places.",
     .example = "CAST(-1.50 AS VARCHAR) = '-1.50'"},
    {.name = "text_to_boolean",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .form = "CAST({} AS type)",
     .signature = "(x: string) -> boolean",
     .attributes = cast_attributes,
     .rule = parsing<is_boolean>,
     .is_costly = true,
     .cost = 5,
     .invalid = "the text is not true, t, yes, y, 1, false, f, no, n or 0",
     .doc = "`true`, `t`, `yes`, `y` or `1`; `false`, `f`, `no`, `n` or `0`; in either case.",
     .example = "CAST('Yes' AS BOOLEAN)"},
    {.name = "text_to_integer",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .form = "CAST({} AS type)",
     .signature = "(x: string) -> integer",
     .attributes = cast_attributes,
     .rule = parsing<is_integer>,
     .is_costly = true,
     .cost = 10,
     .invalid = "the text is not a number",
     .doc = "Any number, such as `1_000`, `2.5` or `1e3`, rounded half away from zero; or `0x1F` "
            "or `0b11`.",
     .example = "CAST(' +12 ' AS INTEGER) = 12"},
    {.name = "text_to_decimal",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .form = "CAST({} AS type)",
     .signature = "(x: string) -> decimal",
     .attributes = cast_attributes,
     .rule = parsing<is_decimal>,
     .is_costly = true,
     .cost = 20,
     .invalid = "the text is not a number",
     .doc = "It may have an exponent, and `_` between digits. Dropped places round half away from "
            "zero.",
     .example = "CAST('1.25e1' AS DECIMAL(4, 0)) = 13"},
};

constexpr operation float_rows[] = {
    {.name = "float_to_text",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .form = "CAST({} AS type)",
     .signature = "(x: float) -> string",
     .attributes = cast_attributes,
     .rule = printing<is_float>,
     .is_costly = true,
     .uses_scratch = true,
     .needs_host = true,
     .cost = 50,
     .doc = "The fewest digits that read back the same, laid out as Python's `repr` does it.",
     .example = "CAST(1e16 AS VARCHAR) = '1e+16'"},
    {.name = "text_to_float",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .form = "CAST({} AS type)",
     .signature = "(x: string) -> float",
     .attributes = cast_attributes,
     .rule = parsing<is_float>,
     .is_costly = true,
     .needs_host = true,
     .cost = 25,
     .invalid = "the text is not a number",
     .doc = "Correctly rounded, to infinity if it is too large. `inf`, `infinity` and `nan` are "
            "numbers.",
     .example = "CAST('2.5e-1' AS DOUBLE) = 0.25"},
};

constexpr operation blobs_rows[] = {
    {.name = "binary_to_text",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .form = "CAST({} AS type)",
     .signature = "(x: binary) -> string",
     .attributes = cast_attributes,
     .rule = printing<is_binary>,
     .is_costly = true,
     .uses_scratch = true,
     .cost = 20,
     .doc = "Printable ASCII stays, but for quotes and the backslash; other bytes become `\\xAB`.",
     .example = R"(CAST(encode('aé') AS VARCHAR) = 'a\xC3\xA9')"},
    {.name = "text_to_binary",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .form = "CAST({} AS type)",
     .signature = "(x: string) -> binary",
     .attributes = cast_attributes,
     .rule = parsing<is_binary>,
     .is_costly = true,
     .uses_scratch = true,
     .cost = 20,
     .invalid = "the text is not ASCII, or a backslash does not start a byte such as \\xAB. "
                "`encode` gives the bytes of any text",
     .doc = R"(ASCII, in which `\xAB` is a byte.)",
     .example = R"(CAST('\x41b' AS BLOB) = encode('Ab'))"},
    {.name = "octet_length",
     .spellings = "octet_length",
     .signature = "(bytes: binary) -> int64",
     .doc = "The number of bytes. For a string, use `strlen`.",
     .example = "octet_length(encode('é')) = 2"},
    {.name = "encode_utf8",
     .spellings = "encode",
     .signature = "(text: string) -> binary",
     .refine = maps_always,
     .doc = "Its bytes, in UTF-8.",
     .example = R"(encode('é') = CAST('\xC3\xA9' AS BLOB))"},
    {.name = "decode_utf8",
     .spellings = "decode",
     .signature = "(bytes: binary) -> string or error",
     .is_costly = true,
     .cost = 5,
     .invalid = "the bytes are not UTF-8",
     .doc = "The text that these bytes are in UTF-8.",
     .example = R"(decode(CAST('\xC3\xA9' AS BLOB)) = 'é')"},
    {.name = "decode_leniently",
     .spellings = "decode",
     .signature = "(bytes: binary, errors: constant string) -> string",
     .expand = decode_leniently,
     .doc = "With 'replace', each byte that is not part of a character becomes `?`, and with "
            "'ignore' it is dropped. 'strict' is the default.",
     .example = R"(decode(CAST('a\xFF' AS BLOB), 'replace') = 'a?')"},
    {.name = "mend_utf8",
     .form = "decode({}, ...)",
     .signature = "(bytes: binary) -> string",
     .attributes = "replace:flag",
     .refine = [](operand_list, attribute_map const& attributes,
                  typed_call& typed) { typed.numbers = {has_flag(attributes, "replace")}; },
     .is_costly = true,
     .uses_scratch = true,
     .cost = 30,
     .since = 4},
};

}  // namespace

constinit operation_group const number_text{
    .title = "Casts of text", .runtime_file = "ops/number_text.hpp", .rows = number_rows};
constinit operation_group const float_text{
    .title = "Casts of text", .runtime_file = "ops/float_text.hpp", .rows = float_rows};
constinit operation_group const blobs{
    .title = "Binary data", .runtime_file = "ops/blobs.hpp", .rows = blobs_rows};

}  // namespace jitform::ops

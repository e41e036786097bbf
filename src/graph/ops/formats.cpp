// `printf`, `format`, and the other ways to write a number. A constant format is read when the
// program is built, and becomes a concatenation of its text and a primitive or two for each field.
#include "graph/ops/groups.hpp"
#include "graph/ops/text_making.hpp"
#include "graph/ops/time_rules.hpp"
#include "graph/ops/wide_integers.hpp"
#include "host/format_strings.hpp"
#include "host_fields.hpp"

#include <algorithm>

namespace jitform::ops {
namespace {

using host::format_count;
using host::format_field;
using host::format_piece;

constexpr std::string_view integer_styles = "dxXobB";
constexpr std::string_view float_styles = "fFeEgG";

bool is_among(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

std::string as_text(char letter) { return letter == 0 ? "" : std::string(1, letter); }

// An attribute that is one ASCII character, from `allowed` if that is given; or empty, for 0.
std::int64_t letter_in(attribute_map const& attributes, std::string_view name,
                       std::string_view allowed = {}) {
  auto const& text = get_attribute<std::string>(attributes, name);
  if (text.empty()) return 0;
  if (text.size() > 1 || (text[0] & 0x80) != 0 || (!allowed.empty() && !is_among(text[0], allowed)))
    fail(error_code::type, "a field's {} cannot be {}", name, to_string(scalar{text.substr(0, 8)}));
  return text[0];
}

void pass_number_layout(attribute_map const& attributes, std::string_view styles,
                        typed_call& typed) {
  auto const precision = get_attribute<std::int64_t>(attributes, "precision");
  if (precision < -1 || precision > rt::most_precision) {
    fail(error_code::type, "a number's precision is 0 to {}, got {}", rt::most_precision,
         precision);
  }
  typed.numbers = {letter_in(attributes, "style", styles), letter_in(attributes, "plus", "+ "),
                   letter_in(attributes, "separator"), precision,
                   has_flag(attributes, "alternate")};
}

void pass_integer_layout(operand_list operands, attribute_map const& attributes,
                         typed_call& typed) {
  typed.operands = {logical_type(operands[0]) == uint64 ? uint64 : int64};
  pass_number_layout(attributes, integer_styles, typed);
  typed.numbers.push_back(has_flag(attributes, "unsigned"));
}

void pass_float_layout(operand_list, attribute_map const& attributes, typed_call& typed) {
  pass_number_layout(attributes, float_styles, typed);
}

void pass_padding(operand_list, attribute_map const& attributes, typed_call& typed) {
  typed.numbers = {letter_in(attributes, "align", "<>^="), letter_in(attributes, "fill")};
}

attribute_map number_layout(format_field const& field, std::int64_t precision) {
  attribute_map layout{{"style", as_text(field.style)},
                       {"plus", as_text(field.plus)},
                       {"separator", as_text(field.separator)},
                       {"precision", precision}};
  if (field.is_alternate) layout.emplace("alternate", true);
  return layout;
}

// One call of `printf` or `format`.
class formatter {
 public:
  formatter(bool is_printf, operand_list arguments)
      : is_printf_{is_printf}, arguments_{arguments}, is_used_(arguments.size()) {}

  expr joined(std::vector<format_piece> const& pieces) && {
    std::vector<expr> parts;
    for (format_piece const& piece : pieces) {
      if (!piece.text.empty() || pieces.size() == 1) parts.emplace_back(scalar{piece.text});
      if (piece.field) parts.push_back(shown(*piece.field));
    }
    expr whole = concatenated(parts);
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      if (!is_used_[i]) whole = call("if", {call("is null", {arguments_[i]}), std::nullopt, whole});
    }
    return whole;
  }

 private:
  [[noreturn]] void refuse(format_field const& field, std::string_view reason) const {
    fail(error_code::type, "the field {} of `{}` {}",
         to_string(scalar{field.written.substr(0, 40)}), is_printf_ ? "printf" : "format", reason);
  }

  expr const& argument(format_field const& field, std::size_t place) {
    if (place >= arguments_.size())
      refuse(field, fmt::format("has no argument: {} follow the format", arguments_.size()));
    is_used_[place] = true;
    return arguments_[place];
  }

  expr count(format_field const& field, format_count const& wanted) {
    if (!wanted.argument) return wanted.value;
    expr const& given = argument(field, *wanted.argument);
    if (!is_integer(logical_type(given)) && !is_null(logical_type(given)))
      refuse(field, "needs an integer for its width or precision");
    return convert(given, int32);
  }

  std::int64_t constant_precision(format_field const& field) {
    if (!field.precision) return -1;
    scalar const* const known = constant_of(count(field, *field.precision));
    if (known == nullptr || known->is_null() || known->count() < 0)
      refuse(field, "needs a constant precision that is not negative");
    return static_cast<std::int64_t>(known->count());
  }

  expr as_integer(format_field field, expr const& value) {
    if (field.precision && !is_printf_) refuse(field, "has a precision, and an integer has none");
    bool const is_decimal_style = !is_among(field.style, "xXobB");
    if (field.separator != 0 && !is_decimal_style)
      refuse(field, "can separate only decimal digits");
    bool const takes_bits = is_printf_ && field.style != 'd';
    if (!takes_bits && is_decimal_style && field.plus == 0 && field.separator == 0 &&
        !field.precision)
      return convert(value, string);
    if (is_decimal_style) field.style = 'd';
    // As in DuckDB, filling with zeros takes the place of a precision.
    std::int64_t const precision = constant_precision(field);
    attribute_map layout = number_layout(field, field.fill == '0' ? -1 : precision);
    if (takes_bits) layout.emplace("unsigned", true);
    // A 128-bit integer that 64 bits cannot hold is an overflow here.
    expr const word = is_decimal(logical_type(value)) ? cast(value, int64) : value;
    expr digits = jitform::bind("integer_field", {word}, layout)[0];
    if (!is_printf_ || layout.erase("alternate") == 0) return digits;
    // C gives zero no prefix.
    return call("if", {value == 0, jitform::bind("integer_field", {word}, layout)[0], digits});
  }

  expr as_string(format_field const& field, expr const& value) {
    if (!is_printf_ && (field.plus != 0 || field.is_alternate || field.align == '='))
      refuse(field, fmt::format("is for a number, not {}", to_string(value.type())));
    expr text = convert(value, string);
    if (!field.precision) return text;
    expr const most = count(field, *field.precision);
    return call("left", {text, call("if", {most < 0, 0, most})});
  }

  expr padded(format_field const& field, expr const& text, bool is_numeric) {
    if (!field.width) return text;
    char align = field.align;
    char fill = field.fill;
    if (align == 0) align = is_numeric ? '>' : '<';
    if (is_printf_ && fill == '0' && is_numeric) align = '=';
    if (is_printf_ && !is_numeric) fill = ' ';
    return jitform::bind("padded_field", {text, count(field, *field.width)},
                         {{"align", as_text(align)}, {"fill", as_text(fill)}})[0];
  }

  expr shown(format_field const& field) {
    expr const& value = argument(field, field.argument);
    data_type const type = widened(logical_type(value));
    auto const has_style = [&](std::string_view styles) {
      return field.style == 0 || is_among(field.style, styles);
    };
    if (is_null(type)) return convert(value, string);
    if (is_integer(type) && field.style == 'c')
      return padded(field, call("chr", {convert(value, int32)}), false);
    if ((is_integer(type) || is_wide_integer(value)) && has_style("duxXobB"))
      return padded(field, as_integer(field, value), true);
    if (is_boolean(type) && is_among(field.style, "duxXobB"))
      return padded(field, as_integer(field, convert(value, int8)), true);
    if (is_number(type) && !is_integer(type) && has_style(float_styles)) {
      attribute_map const layout = number_layout(field, constant_precision(field));
      return padded(field, jitform::bind("float_field", {value}, layout)[0], true);
    }
    if (!is_number(type) && has_style("s")) return padded(field, as_string(field, value), false);
    refuse(field, fmt::format("cannot show {}. Cast the argument, or use another letter",
                              to_string(value.type())));
  }

  bool is_printf_;
  operand_list arguments_;
  std::vector<bool> is_used_;
};

// As `rt::formats::argument_at` reads them. One kernel then serves arguments of any types.
expr packed(operand_list arguments) {
  std::vector<expr> parts{scalar{std::string_view{}}};
  auto const add = [&](char const* kind, expr const& bits) {
    parts.insert(parts.end(), {scalar{std::string_view{kind}}, call("hex", {bits}),
                               scalar{std::string_view{":"}}});
  };
  for (expr const& value : arguments) {
    data_type const type = widened(logical_type(value));
    if (is_integer(type)) {
      add(type == uint64 ? "u" : "i", value);
    } else if (is_boolean(type)) {
      add("b", convert(value, int8));
    } else if (is_number(type)) {
      add("f", call("bitcast", {convert(value, float64), scalar{uint64}}));
    } else {
      add("s", call("strlen", {convert(value, string)}));
      parts.push_back(convert(value, string));
    }
  }
  return concatenated(parts);
}

template <bool IsPrintf>
std::optional<expr> formatted(operand_list given, attribute_map const&) {
  std::vector<expr> written{given.front()};
  for (expr const& x : given.subspan(1))
    written.push_back(is_nested(logical_type(x)) ? cast(x, string) : x);
  operand_list const operands = written;
  if (!std::ranges::all_of(operands, [](expr const& x) { return is_flat(logical_type(x)); }))
    return std::nullopt;
  if (is_null(operands[0].type())) return convert(operands[0], string);
  auto const format = constant_text(operands[0]);
  if (!format) {
    return jitform::bind("varying_format", {operands[0], packed(operands.subspan(1))},
                         IsPrintf ? attribute_map{{"printf", true}} : attribute_map{})[0];
  }
  return formatter{IsPrintf, operands.subspan(1)}.joined(IsPrintf ? host::read_printf(*format)
                                                                  : host::read_format(*format));
}

template <char Style>
std::optional<expr> integer_bits(operand_list operands, attribute_map const&) {
  attribute_map layout = number_layout({.style = Style}, -1);
  layout.emplace("unsigned", true);
  return jitform::bind("integer_field", operands, layout)[0];
}

constexpr operation field_rows[] = {
    {.name = "printf",
     .spellings = "printf",
     .signature = "(format: string, value: any{0,}) -> string",
     .expand = formatted<true>,
     .doc =
         "The format with its fields filled in, as in C: `%[n$][flags][width][.precision]letter`. "
         "Integers take `d i u x X o b c`, floats and decimals `f e g F E G`, and other types `s`. "
         "The flags are `- + 0 #`, a blank, and `,` `_` or `'` to separate thousands. `*` takes a "
         "width, or a constant precision, from an argument. Null if any argument is. A field "
         "that shows a float or a decimal needs a CPU. So does a format that is no literal, which "
         "may have 65,536 bytes.",
     .example = "printf('%-4s%03d %,.2f', 'id', 7, 1234.5) = 'id  007 1,234.50'"},
    {.name = "format",
     .spellings = "format",
     .signature = "(format: string, value: any{0,}) -> string",
     .expand = formatted<false>,
     .doc =
         "`printf`, with fields like Python's: `{}`, `{1}` or "
         "`{:[[fill]align][sign][#][0][width][separator][.precision][letter]}`. The separator of "
         "thousands is `,` `_` `'`, or `t` and any character.",
     .example = "format('{}: {:>6.1f} {:#x}', 'id', 2.25, 255) = 'id:    2.2 0xff'"},
    {.name = "integer_to_hex",
     .spellings = "hex,to_hex",
     .signature = "(x: integer) -> string",
     .expand = integer_bits<'X'>,
     .doc = "An integer's hexadecimal digits. A negative one has those of its 64 bits.",
     .example = "hex(255) = 'FF'"},
    {.name = "integer_to_bits",
     .spellings = "bin,to_binary",
     .signature = "(x: integer) -> string",
     .expand = integer_bits<'b'>,
     .doc = "An integer's binary digits. A negative one has 64.",
     .example = "bin(5) = '101'"},
    {.name = "to_base",
     .spellings = "to_base",
     .signature = "(x: int64 as int64, base: int32 as int32, min_length: int32 as int32?) -> "
                  "string or error",
     .is_costly = true,
     .uses_scratch = true,
     .cost = 20,
     .since = 4,
     .invalid = "the number is negative, the base is not 2 to 36, or the length is not 0 to 64",
     .doc = "A number that is not negative in a base from 2 to 36, with leading zeros up to the "
            "length.",
     .example = "to_base(35, 36, 3) = '00Z'"},
    {.name = "binary_size",
     .spellings = "format_bytes,formatreadablesize,pg_size_pretty",
     .signature = "(bytes: int64 as int64) -> string",
     .is_costly = true,
     .uses_scratch = true,
     .cost = 15,
     .since = 4,
     .doc = "A size in bytes, KiB, MiB, GiB, TiB or PiB, cut to one decimal place.",
     .example = "format_bytes(1536) = '1.5 KiB'"},
    {.name = "decimal_size",
     .spellings = "formatreadabledecimalsize",
     .signature = "(bytes: int64 as int64) -> string",
     .is_costly = true,
     .uses_scratch = true,
     .cost = 15,
     .since = 4,
     .doc = "A size in bytes, kB, MB, GB, TB or PB, cut to one decimal place.",
     .example = "formatReadableDecimalSize(1999) = '1.9 kB'"},
    {.name = "integer_field",
     .form = "format({})",
     .signature = "(x: integer as int64) -> string",
     .attributes =
         "style:text,plus:text,separator:text,precision:integer,alternate:flag,unsigned:flag",
     .refine = pass_integer_layout,
     .is_costly = true,
     .uses_scratch = true,
     .cost = 15,
     .since = 4},
    {.name = "padded_field",
     .form = "format({}, {})",
     .signature = "(text: string, width: int32 as int32) -> string",
     .attributes = "align:text,fill:text",
     .refine = pass_padding,
     .is_costly = true,
     .uses_scratch = true,
     .takes_a_size = true,
     .cost = 15,
     .since = 4},
};

constexpr operation float_field_rows[] = {
    {.name = "parse_formatted_bytes",
     .spellings = "parse_formatted_bytes",
     .signature = "(text: string) -> uint64 or error",
     .is_costly = true,
     .needs_host = true,
     .cost = 50,
     .since = 4,
     .invalid = "the text is not a size like 1.5 KiB or 2 GB",
     .doc =
         "The whole bytes in a size with a unit: bytes, kB to TB, or KiB to TiB, in either case.",
     .example = "parse_formatted_bytes('1.5 KiB') = 1536"},
    {.name = "float_field",
     .form = "format({})",
     .signature = "(x: number as float64) -> string",
     .attributes = "style:text,plus:text,separator:text,precision:integer,alternate:flag",
     .refine = pass_float_layout,
     .is_costly = true,
     .uses_scratch = true,
     .needs_host = true,
     .cost = 80,
     .since = 4},
};

constexpr operation varying_rows[] = {
    {.name = "varying_format",
     .form = "format({}, ...)",
     .signature = "(format: string, arguments: string) -> string or error",
     .attributes = "printf:flag",
     .refine = [](operand_list, attribute_map const& attributes,
                  typed_call& typed) { typed.numbers = {has_flag(attributes, "printf")}; },
     .is_costly = true,
     .uses_scratch = true,
     .needs_host = true,
     .cost = 300,
     .since = 4,
     .invalid = "the format is malformed or too long, or a field does not suit its argument"},
};

constexpr operation bar_rows[] = {
    {.name = "bar",
     .spellings = "bar",
     .signature = "(x: number as float64, low: number as float64, high: number as float64, "
                  "width: number as float64?) -> string or error",
     .is_costly = true,
     .uses_scratch = true,
     .cost = 60,
     .since = 4,
     .invalid = "the width is not 1 to 1000, or the bar's length is no number",
     .doc = "A bar of blocks that grows from nothing at `low` to `width` characters at `high`, "
            "padded with blanks. The width is 80 by default.",
     .example = "bar(5, 0, 20, 10) = '██▌       '"},
};

}  // namespace

constinit operation_group const varying_formats{
    .title = "Formatting", .runtime_file = "ops/varying_formats.hpp", .rows = varying_rows};
constinit operation_group const bars{
    .title = "Formatting", .runtime_file = "ops/bars.hpp", .rows = bar_rows};
constinit operation_group const number_fields{
    .title = "Formatting", .runtime_file = "ops/fields.hpp", .rows = field_rows};
constinit operation_group const float_fields{
    .title = "Formatting", .runtime_file = "ops/float_fields.hpp", .rows = float_field_rows};

}  // namespace jitform::ops

#include "sql/read_type.hpp"

#include <jitform/arrow.hpp>

#include "sql/literals.hpp"
#include "types/decoded_type.hpp"
#include "types/json_type.hpp"
#include "types/made_once.hpp"
#include "types/names.hpp"
#include "types/type_detail.hpp"

#include <array>
#include <charconv>
#include <limits>
#include <optional>

namespace jitform::parser {
namespace {

using enum time_unit;

// Types are compared, printed and destroyed recursively, on any thread's stack.
constexpr int deepest_type = 64;

// DuckDB's types and Arrow's that operations do not take.
// clang-format off
constexpr auto unsupported_names = std::to_array<std::string_view>({
    "array", "bignum", "bit", "bitstring", "enum", "geometry", "timetz", "type", "uhugeint",
    "uint128", "union", "variant", "varint",
    "day_time_interval", "decimal256", "dense_union", "extension", "fixed_size_binary",
    "month_interval", "run_end_encoded", "sparse_union"});
// clang-format on

class type_reader {
 public:
  explicit type_reader(token_stream& tokens) noexcept : tokens_{tokens} {}

  data_type read();

 private:
  // A type's names, and either the type or the rule that reads what follows the name.
  struct spelling {
    std::vector<std::string_view> names;
    data_type type;
    data_type (type_reader::*read_rest)(token const& name) = nullptr;
  };
  static std::vector<spelling> const& spellings();

  data_type read_named(token const& name);

  // Reads a whole number from `least` to `most`.
  int read_count(std::string_view what, int least, int most) {
    std::string_view const text = tokens_.peek().text;
    int count = 0;
    auto const [stop, failure] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (failure != std::errc{} || stop != text.data() + text.size() || count < least ||
        count > most) {
      tokens_.unexpected(fmt::format("{} from {} to {}", what, least, most));
    }
    tokens_.take();
    return count;
  }

  std::optional<int> read_modifier(std::string_view what, int least, int most) {
    if (!tokens_.accept("(")) return std::nullopt;
    int const count = read_count(what, least, most);
    tokens_.expect(")");
    return count;
  }

  time_unit read_unit(time_unit coarsest = second, time_unit finest = nanosecond) {
    constexpr std::array<std::string_view, 4> names{"s", "ms", "us", "ns"};
    tokens_.expect("[");
    std::string choices;
    for (auto i = static_cast<std::size_t>(coarsest); i <= static_cast<std::size_t>(finest); ++i) {
      if (tokens_.accept(names.at(i))) return static_cast<time_unit>(i);
      choices += (choices.empty() ? "" : " or ") + shown(names.at(i));
    }
    tokens_.unexpected("the unit " + choices);
  }

  bool read_with_time_zone() {
    return !tokens_.accept({"without", "time", "zone"}) && tokens_.accept({"with", "time", "zone"});
  }

  void expect_mark(char mark) {
    if (!tokens_.accept_mark(mark)) tokens_.unexpected(shown({&mark, 1}));
  }

  bool accept_key(std::string_view key) {
    if (!tokens_.accept(key)) return false;
    expect_mark('=');
    return true;
  }

  data_type read_inside_angles() {
    ++open_angles_;
    data_type type = read();
    --open_angles_;
    return type;
  }

  data_type read_float(token const&) {
    return read_modifier("a precision", 1, 53).value_or(24) <= 24 ? float32 : float64;
  }

  data_type read_double(token const&) {
    tokens_.accept("precision");
    return float64;
  }

  data_type read_decimal(token const& name) {
    bool const is_32 = name.is("decimal32");
    bool const is_64 = name.is("decimal64");
    bool const is_arrow = is_32 || is_64 || name.is("decimal128");
    if (!is_arrow && !tokens_.at({"("})) return decimal128(18, 3);
    tokens_.expect("(");
    int const widest = is_64 ? 18 : 38;
    int const precision = read_count("a precision", 1, is_32 ? 9 : widest);
    int const scale = tokens_.accept(",") ? read_count("a scale", 0, precision) : 0;
    tokens_.expect(")");
    if (is_32) return decimal32(precision, scale);
    return is_64 ? decimal64(precision, scale) : decimal128(precision, scale);
  }

  // As in DuckDB, the length has no effect.
  data_type read_text(token const& name) {
    if (name.is("national") && !tokens_.accept("char")) tokens_.expect("character");
    tokens_.accept("varying");
    read_modifier("a length", 0, std::numeric_limits<int>::max());
    return string;
  }

  data_type read_time(token const& name) {
    if (read_with_time_zone()) {
      tokens_.fail(name, error_code::unsupported, "the type {} is not supported",
                   shown(tokens_.text_since(name)));
    }
    return time_of_day(microsecond);
  }

  data_type read_arrow_time(token const& name) {
    time_unit const unit = read_unit(name.is("time64") ? microsecond : second,
                                     name.is("time32") ? millisecond : nanosecond);
    tokens_.expect("]");
    return name.is("duration") ? duration(unit) : time_of_day(unit);
  }

  data_type read_timestamp(token const&) {
    if (tokens_.at({"["}) && tokens_.peek(1).kind == token_kind::word) {
      time_unit const unit = read_unit();
      std::string_view const zone = tokens_.accept(",") ? read_zone() : "";
      tokens_.expect("]");
      return timestamp(unit, zone);
    }
    if (auto const digits = read_modifier("a precision", 0, 9)) {
      tokens_.accept({"without", "time", "zone"});
      return timestamp(static_cast<time_unit>((*digits + 2) / 3));
    }
    return timestamp(microsecond, read_with_time_zone() ? "UTC" : "");
  }

  // Names like `Etc/GMT-5` and `+05:30` are several tokens.
  std::string_view read_zone() {
    if (!accept_key("tz")) tokens_.unexpected("`tz=`");
    token const& first = tokens_.peek();
    if (tokens_.at_end() || first.is("]") || first.kind == token_kind::string ||
        first.kind == token_kind::quoted_name) {
      tokens_.unexpected("a time zone, without quotes");
    }
    while (!tokens_.at_end() && !tokens_.at({"]"}) && !tokens_.at({","})) tokens_.take();
    return tokens_.text_since(first);
  }

  data_type read_dictionary(token const& name) {
    expect_mark('<');
    if (!accept_key("values")) tokens_.unexpected("`values=`");
    data_type const values = read_inside_angles();
    tokens_.expect(",");
    if (!accept_key("indices")) tokens_.unexpected("`indices=`");
    data_type const indices = read_inside_angles();
    bool const is_ordered = tokens_.accept({",", "ordered"});
    expect_mark('>');
    data_type type = tokens_.located(name, [&] { return dictionary(indices, values); });
    if (!is_ordered) return type;
    auto ordered = std::make_shared<type_detail>(*type.detail());
    ordered->flags = ARROW_FLAG_DICTIONARY_ORDERED;
    return {{.id = type_id::dictionary}, std::move(ordered)};
  }

  // DuckDB's `STRUCT(a INTEGER)` or Arrow's `struct<a: int32 not null>`.
  data_type read_struct(token const&) {
    bool const is_arrow = tokens_.accept_mark('<');
    if (is_arrow && tokens_.accept_mark('>')) return structure({});
    if (!is_arrow) tokens_.expect("(");
    std::vector<field> fields;
    do {
      field part{.name = unquoted(tokens_.expect_name("a field's name"))};
      if (is_arrow) tokens_.expect(":");
      part.type = is_arrow ? read_inside_angles() : read();
      part.nullable = !tokens_.accept({"not", "null"});
      fields.push_back(std::move(part));
    } while (tokens_.accept(","));
    expect_mark(is_arrow ? '>' : ')');
    return structure(std::move(fields));
  }

  // `item: int32 not null`, or the type alone.
  field read_child() {
    field child{.name = "item"};
    if (tokens_.peek(1).is(":")) {
      child.name = unquoted(tokens_.expect_name("a field's name"));
      tokens_.take();
    }
    child.type = read_inside_angles();
    child.nullable = !tokens_.accept({"not", "null"});
    return child;
  }

  // Arrow's `large_list<int32>` and its kin.
  data_type read_list(token const& name) {
    std::string format = name.is("list") || name.is("list_view") ? "l" : "L";
    if (name.is("list_view") || name.is("large_list_view")) format.insert(0, "v");
    if (name.is("fixed_size_list")) {
      tokens_.expect("[");
      format = fmt::format("w:{}", read_count("a size", 0, std::numeric_limits<int>::max()));
      tokens_.expect("]");
    }
    expect_mark('<');
    field const child = read_child();
    expect_mark('>');
    return tokens_.located(name, [&] { return arrow_type("+" + format, {child}); });
  }

  // `MAP(VARCHAR, INTEGER)`, `map<string, int32>`, or Arrow's with the struct of its entries.
  data_type read_map(token const& name) {
    bool const is_arrow = tokens_.accept_mark('<');
    if (!is_arrow) tokens_.expect("(");
    field const first = is_arrow ? read_child() : field{.type = read()};
    if (is_arrow && tokens_.accept_mark('>'))
      return tokens_.located(name, [&] { return arrow_type("+m", {first}); });
    tokens_.expect(",");
    data_type const value = is_arrow ? read_inside_angles() : read();
    expect_mark(is_arrow ? '>' : ')');
    return map_of(first.type, value);
  }

  // `[]` or `ARRAY` makes a list, and `[3]` a tensor, or one more axis of it at the front. What
  // no tensor can hold goes into a list of that fixed size.
  data_type read_suffix(token const& name, data_type const& item) {
    if ((tokens_.accept("array") && !tokens_.at({"["})) || tokens_.accept({"[", "]"}))
      return list_of(item);
    tokens_.expect("[");
    std::vector<std::int64_t> shape{read_count("a size", 1, std::numeric_limits<int>::max())};
    tokens_.expect("]");
    if (!is_tensor_element(item.element_type()) && !is_null(item))
      return arrow_type(fmt::format("+w:{}", shape.front()), {{"item", item}});
    shape.insert(shape.end(), item.shape().begin(), item.shape().end());
    return tokens_.located(name, [&] { return tensor(item.element_type(), shape); });
  }

  token_stream& tokens_;
  int depth_ = 0;
  int open_angles_ = 0;
};

std::vector<type_reader::spelling> const& type_reader::spellings() {
  return made_once([] {
    return std::vector<spelling>{
        {{"null"}, null},
        {{"boolean", "bool", "logical"}, boolean},
        {{"tinyint", "int1"}, int8},
        {{"smallint", "int2", "int16", "short"}, int16},
        {{"integer", "int", "int4", "int32", "integral", "signed"}, int32},
        {{"bigint", "int8", "int64", "long", "oid"}, int64},
        {{"utinyint", "uint8"}, uint8},
        {{"usmallint", "uint16"}, uint16},
        {{"uinteger", "uint32"}, uint32},
        {{"ubigint", "uint64"}, uint64},
        {{"real", "float4", "float32"}, float32},
        {{"float8", "float64"}, float64},
        {{"float16"}, float16},
        {{"bfloat16"}, bfloat16},
        {{"float8_e4m3fn"}, float8_e4m3fn},
        {{"float8_e5m2"}, float8_e5m2},
        {{"float8_e8m0fnu"}, float8_e8m0fnu},
        {{"large_string"}, large_string},
        {{"string_view"}, string_view},
        {{"blob", "binary", "bytea", "varbinary"}, binary},
        {{"large_binary"}, large_binary},
        {{"binary_view"}, binary_view},
        {{"date", "date32"}, date32},
        {{"date64"}, date64},
        {{"time_ns"}, time_of_day(nanosecond)},
        {{"timestamp_s"}, timestamp(second)},
        {{"timestamp_ms"}, timestamp(millisecond)},
        {{"timestamp_us"}, timestamp(microsecond)},
        {{"timestamp_ns"}, timestamp(nanosecond)},
        {{"timestamptz"}, timestamp(microsecond, "UTC")},
        {{"interval", "month_day_nano_interval"}, month_day_nano_interval},
        {{"hugeint", "int128"}, decimal128(38, 0)},
        {{"uuid", "guid"}, uuid},
        {{"json"}, json_type()},
        {{"float"}, {}, &type_reader::read_float},
        {{"double"}, {}, &type_reader::read_double},
        {{"decimal", "dec", "numeric", "decimal32", "decimal64", "decimal128"},
         {},
         &type_reader::read_decimal},
        {{"varchar", "text", "string", "char", "character", "bpchar", "nchar", "nvarchar",
          "national"},
         {},
         &type_reader::read_text},
        {{"time"}, {}, &type_reader::read_time},
        {{"time32", "time64", "duration"}, {}, &type_reader::read_arrow_time},
        {{"timestamp", "datetime"}, {}, &type_reader::read_timestamp},
        {{"dictionary"}, {}, &type_reader::read_dictionary},
        {{"list", "large_list", "list_view", "large_list_view", "fixed_size_list"},
         {},
         &type_reader::read_list},
        {{"map"}, {}, &type_reader::read_map},
        {{"struct", "row"}, {}, &type_reader::read_struct}};
  });
}

data_type type_reader::read_named(token const& name) {
  std::string const written = unquoted(name);
  std::string const key = folded(written);
  if (key == "int8" && open_angles_ > 0) return int8;
  // The rules tell their names apart with `is`, which a quoted name never passes.
  token const bare{token_kind::word, name.kind == token_kind::word
                                         ? name.text
                                         : name.text.substr(1, name.text.size() - 2)};
  for (auto const& [names, type, read_rest] : spellings()) {
    if (std::ranges::find(names, key) == names.end()) continue;
    return read_rest == nullptr ? type : (this->*read_rest)(bare);
  }
  if (std::ranges::find(unsupported_names, key) != unsupported_names.end()) {
    tokens_.fail(name, error_code::unsupported, "the type {} is not supported", shown(written));
  }
  std::vector<std::string_view> known;
  for (spelling const& entry : spellings()) {
    known.insert(known.end(), entry.names.begin(), entry.names.end());
  }
  tokens_.fail(name, error_code::syntax, "expected a type, found {}{}", shown(name.text),
               did_you_mean(written, known));
}

data_type type_reader::read() {
  token const& name = tokens_.expect_name("a type");
  if (++depth_ > deepest_type) {
    tokens_.fail(name, error_code::limit, "a type may nest at most {} deep", deepest_type);
  }
  data_type type = read_named(name);
  --depth_;
  for (int levels = depth_; tokens_.at({"["}) || tokens_.at({"array"}); ++levels) {
    if (levels >= deepest_type)
      tokens_.fail(name, error_code::limit, "a type may nest at most {} deep", deepest_type);
    type = read_suffix(name, type);
  }
  return type;
}

}  // namespace

data_type read_type(token_stream& tokens) { return type_reader{tokens}.read(); }

bool at_typed_literal(token_stream const& tokens) {
  constexpr auto further_words = std::to_array<std::string_view>(
      {"precision", "varying", "char", "character", "with", "without", "time", "zone"});
  constexpr std::size_t longest_type = 7;  // TIMESTAMP ( 3 ) WITHOUT TIME ZONE
  std::size_t ahead = 1;
  if (tokens.peek(1).is("(") && tokens.peek(2).kind == token_kind::number) {
    ahead = tokens.peek(3).is(",") ? 5 : 3;
    if (!tokens.peek(ahead++).is(")")) return false;
  }
  auto const is_next = [&](std::string_view word) { return tokens.peek(ahead).is(word); };
  while (ahead < longest_type && std::ranges::any_of(further_words, is_next)) ++ahead;
  return tokens.peek(ahead).kind == token_kind::string;
}

}  // namespace jitform::parser

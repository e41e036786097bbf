#include "columns/arrow_format.hpp"

#include "types/fail.hpp"
#include "types/json_type.hpp"
#include "types/type_detail.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

namespace jitform {
namespace {

using enum time_unit;

constexpr auto flat_formats = std::to_array<std::pair<std::string_view, data_type::parameters>>({
    {"n", {type_id::null}},
    {"b", {type_id::boolean}},
    {"c", {type_id::int8}},
    {"s", {type_id::int16}},
    {"i", {type_id::int32}},
    {"l", {type_id::int64}},
    {"C", {type_id::uint8}},
    {"S", {type_id::uint16}},
    {"I", {type_id::uint32}},
    {"L", {type_id::uint64}},
    {"e", {type_id::float16}},
    {"f", {type_id::float32}},
    {"g", {type_id::float64}},
    {"u", {type_id::string}},
    {"U", {type_id::large_string}},
    {"vu", {type_id::string_view}},
    {"z", {type_id::binary}},
    {"Z", {type_id::large_binary}},
    {"vz", {type_id::binary_view}},
    {"tdD", {type_id::date32}},
    {"tdm", {type_id::date64}},
    {"tts", {type_id::time32, second}},
    {"ttm", {type_id::time32, millisecond}},
    {"ttu", {type_id::time64, microsecond}},
    {"ttn", {type_id::time64, nanosecond}},
    {"tss:", {type_id::timestamp, second}},
    {"tsm:", {type_id::timestamp, millisecond}},
    {"tsu:", {type_id::timestamp, microsecond}},
    {"tsn:", {type_id::timestamp, nanosecond}},
    {"tDs", {type_id::duration, second}},
    {"tDm", {type_id::duration, millisecond}},
    {"tDu", {type_id::duration, microsecond}},
    {"tDn", {type_id::duration, nanosecond}},
    {"tin", {type_id::interval}},
});

constexpr auto other_formats = std::to_array<std::pair<std::string_view, layout>>({
    {"tiM", {layout_kind::fixed, 4}},
    {"tiD", {layout_kind::fixed, 8}},
    {"+l", {layout_kind::list, 4}},
    {"+L", {layout_kind::list, 8}},
    {"+m", {layout_kind::list, 4}},
    {"+vl", {layout_kind::list_view, 4}},
    {"+vL", {layout_kind::list_view, 8}},
    {"+s", {layout_kind::structure}},
    {"+r", {layout_kind::run_ends}},
});

[[noreturn]] void refuse(std::string_view format) {
  fail(error_code::spec, "{:?} is not an Arrow format string", format.substr(0, 80));
}

// The integers after the colon, between commas.
std::vector<int> numbers_of(std::string_view format) {
  std::vector<int> numbers;
  char const* next = format.data() + format.find(':') + 1;
  char const* const end = format.data() + format.size();
  while (next != end) {
    if (!numbers.empty() && *next++ != ',') refuse(format);
    auto const parsed = std::from_chars(next, end, numbers.emplace_back());
    if (parsed.ec != std::errc{}) refuse(format);
    next = parsed.ptr;
  }
  return numbers;
}

int extent_of(std::string_view format) {
  std::vector<int> const numbers = numbers_of(format);
  if (numbers.size() != 1 || numbers[0] < 0) refuse(format);
  return numbers[0];
}

struct decimal_format {
  int precision;
  int scale;
  int bits;
};

decimal_format decimal_of(std::string_view format) {
  constexpr std::array<std::pair<int, int>, 4> widths{{{32, 9}, {64, 18}, {128, 38}, {256, 76}}};
  std::vector<int> numbers = numbers_of(format);
  if (numbers.size() == 2) numbers.push_back(128);
  for (auto const& [bits, most_digits] : widths) {
    if (numbers.size() == 3 && numbers[2] == bits && numbers[0] >= 1 && numbers[0] <= most_digits) {
      return {numbers[0], numbers[1], bits};
    }
  }
  refuse(format);
}

}  // namespace

std::optional<data_type> flat_type_of_format(std::string_view format) {
  for (auto const& [text, head] : flat_formats) {
    if (head.id == type_id::timestamp && format.starts_with(text)) {
      return timestamp(head.unit, format.substr(text.size()));
    }
    if (format == text) return data_type{head, nullptr};
  }
  if (!format.starts_with("d:")) return std::nullopt;
  auto const [precision, scale, bits] = decimal_of(format);
  if (scale < 0 || scale > precision || bits > 128) return std::nullopt;
  if (bits == 32) return decimal32(precision, scale);
  return bits == 64 ? decimal64(precision, scale) : decimal128(precision, scale);
}

std::string flat_extension_name(data_type const& type) {
  if (is_uuid(type)) return "arrow.uuid";
  if (is_json(type)) return "arrow.json";
  return is_narrow_float(type) && type != float16 ? "jitform." + to_string(type) : "";
}

std::optional<data_type> flat_type_of_extension(std::string_view name, data_type const& storage) {
  if (is_text(storage) && name == flat_extension_name(json_type())) return json_type(storage);
  for (data_type const& type : {bfloat16, float8_e4m3fn, float8_e5m2, float8_e8m0fnu, uuid}) {
    if (name == flat_extension_name(type) && format_of(storage) == format_of(type)) return type;
  }
  return std::nullopt;
}

layout layout_of_format(std::string_view format) {
  for (auto const& [text, found] : other_formats) {
    if (format == text) return found;
  }
  if (format.starts_with("d:")) return {layout_kind::fixed, decimal_of(format).bits / 8};
  if (format.starts_with("w:")) return {layout_kind::fixed, extent_of(format)};
  if (format.starts_with("+w:")) return {layout_kind::fixed_list, extent_of(format)};
  if (format.starts_with("+us:")) return {layout_kind::sparse_union, 1};
  if (format.starts_with("+ud:")) return {layout_kind::dense_union, 1};
  refuse(format);
}

std::vector<int> union_codes(std::string_view format) {
  std::vector<int> codes = numbers_of(format);
  for (int const code : codes) {
    if (code < 0 || code > 127 || std::ranges::count(codes, code) > 1) refuse(format);
  }
  return codes;
}

std::string format_of(data_type const& type) {
  if (is_decimal(type)) {
    std::string const format = fmt::format("d:{},{}", type.precision(), type.scale());
    return bit_width(type) == 128 ? format : fmt::format("{},{}", format, bit_width(type));
  }
  if (!is_text(type) && !flat_extension_name(type).empty())
    return fmt::format("w:{}", bit_width(type) / 8);
  if (type.id() == type_id::structure) return "+s";
  if (type.id() == type_id::dictionary) return format_of(type.index_type());
  if (!is_flat(type) && type.detail() != nullptr) return type.detail()->format;
  for (auto const& [text, head] : flat_formats) {
    if (head.id == type.id() && head.unit == type.unit()) {
      return std::string{text}.append(type.zone());
    }
  }
  fail(error_code::spec, "the type {} lacks its parameters", to_string(type));
}

}  // namespace jitform

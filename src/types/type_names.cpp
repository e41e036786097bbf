// How messages spell types. The names follow Arrow's, which is what users see in their schemas.
#include <jitform/data_type.hpp>

#include "types/json_type.hpp"
#include "types/type_detail.hpp"
#include "types/type_traits.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

namespace jitform {
namespace {

// In the order of `type_id`.
constexpr auto id_names =
    std::to_array<std::string_view>({"null",        "bool",           "int8",
                                     "int16",       "int32",          "int64",
                                     "uint8",       "uint16",         "uint32",
                                     "uint64",      "float32",        "float64",
                                     "decimal32",   "decimal64",      "decimal128",
                                     "string",      "large_string",   "string_view",
                                     "binary",      "large_binary",   "binary_view",
                                     "date32",      "date64",         "time32",
                                     "time64",      "timestamp",      "duration",
                                     "float16",     "bfloat16",       "float8_e4m3fn",
                                     "float8_e5m2", "float8_e8m0fnu", "month_day_nano_interval",
                                     "uuid",        "dictionary",     "struct",
                                     "tensor",      "list",           "map",
                                     "other"});
static_assert(id_names.size() == static_cast<std::size_t>(type_id::other) + 1);

constexpr std::array<std::string_view, 4> unit_names{"s", "ms", "us", "ns"};

// Arrow's format strings up to the colon that starts their parameters.
constexpr auto format_names =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"d", "decimal"},
                                                                  {"w", "fixed_size_binary"},
                                                                  {"tiM", "month_interval"},
                                                                  {"tiD", "day_time_interval"},
                                                                  {"+l", "list"},
                                                                  {"+L", "large_list"},
                                                                  {"+vl", "list_view"},
                                                                  {"+vL", "large_list_view"},
                                                                  {"+w", "fixed_size_list"},
                                                                  {"+m", "map"},
                                                                  {"+ud", "dense_union"},
                                                                  {"+us", "sparse_union"},
                                                                  {"+r", "run_end_encoded"}});

std::string field_list(std::span<field const> fields) {
  std::string text;
  for (field const& part : fields) {
    text += fmt::format("{}{}{}{}{}", text.empty() ? "" : ", ", part.name,
                        part.name.empty() ? "" : ": ", to_string(part.type),
                        part.nullable ? "" : " not null");
  }
  return "<" + text + ">";
}

std::string other_name(type_detail const& detail) {
  if (!detail.extension_name.empty()) return fmt::format("extension<{}>", detail.extension_name);
  auto const colon = detail.format.find(':');
  std::string text = detail.format.substr(0, colon);
  for (auto const& [format, name] : format_names) {
    if (format == text) text = name;
  }
  if (colon != std::string::npos) text += "[" + detail.format.substr(colon + 1) + "]";
  return detail.fields.empty() ? text : text + field_list(detail.fields);
}

}  // namespace

std::string to_string(data_type const& type) {
  std::string const name{id_names.at(static_cast<std::size_t>(type.id()))};
  if (is_json(type)) return type.id() == type_id::string ? "json" : "json<" + name + ">";
  if (is_decimal(type)) return fmt::format("{}({}, {})", name, type.precision(), type.scale());
  if (is_temporal(type) && !is_date(type)) {
    return fmt::format("{}[{}{}{}]", name, unit_names.at(static_cast<std::size_t>(type.unit())),
                       type.zone().empty() ? "" : ", tz=", type.zone());
  }
  type_detail const* const detail = type.detail();
  if (detail == nullptr) return name;
  if (is_tensor(type)) {
    bool const is_usual = detail->extension_name.empty() == (detail->shape.size() == 1);
    char const* const layout = detail->extension_name.empty() ? " as lists" : " as a tensor";
    return fmt::format("{}[{}]{}", to_string(detail->element), fmt::join(detail->shape, ", "),
                       is_usual ? "" : layout);
  }
  if (type.id() == type_id::dictionary) {
    return fmt::format("dictionary<values={}, indices={}{}>", to_string(type.value_type()),
                       to_string(type.index_type()), detail->flags != 0 ? ", ordered" : "");
  }
  return type.id() == type_id::structure ? name + field_list(detail->fields) : other_name(*detail);
}

}  // namespace jitform

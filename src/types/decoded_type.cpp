#include "types/decoded_type.hpp"

#include "types/type_detail.hpp"

#include <algorithm>
#include <charconv>
#include <memory>
#include <utility>

namespace jitform {
namespace {

data_type decoded_decimal(data_type const& type, arrow_decimal const& given) {
  std::int64_t const digits = given.scale < 0 ? std::int64_t{given.precision} - given.scale
                                              : std::max(given.precision, given.scale);
  if (digits > max_decimal_digits) return type;
  return decimal128(static_cast<int>(digits), std::max(given.scale, 0));
}

data_type decoded_extension(data_type const& type) {
  data_type const& storage = type.fields().front().type;
  return type.detail()->extension_name == "arrow.bool8" && storage == int8 ? boolean : type;
}

// Most types stay as they are, and then nothing is copied.
data_type with_decoded_fields(data_type const& type) {
  std::shared_ptr<type_detail> changed;
  std::span const fields{type.detail()->fields};
  for (std::size_t i = 0; i < fields.size(); ++i) {
    data_type part = decoded_type(fields[i].type);
    if (part.id() == fields[i].type.id() && part.detail() == fields[i].type.detail()) continue;
    if (!changed) changed = std::make_shared<type_detail>(*type.detail());
    changed->fields[i].type = std::move(part);
  }
  return changed ? data_type{type.head(), std::move(changed)} : type;
}

}  // namespace

data_type decoded_type(data_type const& type) {
  type_detail const* const detail = type.detail();
  if (detail == nullptr || is_flat(type) || is_tensor(type)) return type;
  if (!detail->extension_name.empty()) return decoded_extension(type);
  if (auto const decimal = as_arrow_decimal(type)) return decoded_decimal(type, *decimal);
  std::string_view const format = detail->format;
  if (format == "tiM" || format == "tiD") return month_day_nano_interval;
  if (format.starts_with("w:")) return large_binary;
  if (format == "+r") {
    data_type const values = decoded_type(detail->fields[1].type);
    return is_flat(values) ? dictionary(detail->fields[0].type, values) : type;
  }
  // The order of categories is looked up in the column as it was given.
  bool const is_ordered = type.id() == type_id::dictionary && detail->flags != 0;
  return is_ordered || format.starts_with("+u") ? type : with_decoded_fields(type);
}

std::optional<arrow_decimal> as_arrow_decimal(data_type const& type) {
  if (type.detail() == nullptr || !type.detail()->format.starts_with("d:")) return std::nullopt;
  std::string_view const format = type.detail()->format;
  char const* const end = format.data() + format.size();
  arrow_decimal read;
  char const* separator = format.data() + 1;
  for (int* const number : {&read.precision, &read.scale, &read.bits}) {
    if (separator != end) separator = std::from_chars(separator + 1, end, *number).ptr;
  }
  return read;
}

}  // namespace jitform

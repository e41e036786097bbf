#include <jitform/data_type.hpp>

#include "types/decoded_type.hpp"
#include "types/fail.hpp"
#include "types/type_detail.hpp"
#include "types/type_traits.hpp"

#include <fmt/format.h>

namespace jitform {
namespace {

data_type decimal(type_id id, int most_digits, int precision, int scale) {
  if (precision < 1 || precision > most_digits || scale < 0 || scale > precision) {
    fail(error_code::type,
         "a decimal of this width has 1 to {} digits, and 0 to all of them after the point; "
         "got precision {} and scale {}",
         most_digits, precision, scale);
  }
  return {{.id = id,
           .precision = static_cast<std::uint8_t>(precision),
           .scale = static_cast<std::uint8_t>(scale)},
          nullptr};
}

data_type const& dictionary_part(data_type const& type, std::size_t part) {
  if (type.id() != type_id::dictionary || type.detail() == nullptr) {
    fail(error_code::type, "{} is not a dictionary type", to_string(type));
  }
  return type.detail()->fields[part].type;
}

}  // namespace

std::string_view data_type::zone() const noexcept {
  return detail_ ? detail_->zone : std::string_view{};
}

data_type const& data_type::index_type() const { return dictionary_part(*this, 0); }
data_type const& data_type::value_type() const { return dictionary_part(*this, 1); }

std::span<field const> data_type::fields() const noexcept {
  if (!detail_ || id() == type_id::dictionary) return {};
  return detail_->fields;
}

std::span<std::int64_t const> data_type::shape() const noexcept {
  if (!detail_) return {};
  return detail_->shape;
}

data_type const& data_type::element_type() const noexcept {
  return is_tensor(*this) && detail_ ? detail_->element : *this;
}

bool data_type::same_detail(data_type const& other) const noexcept {
  return detail_ && other.detail_ && *detail_ == *other.detail_;
}

data_type decimal32(int precision, int scale) {
  return decimal(type_id::decimal32, 9, precision, scale);
}
data_type decimal64(int precision, int scale) {
  return decimal(type_id::decimal64, 18, precision, scale);
}
data_type decimal128(int precision, int scale) {
  return decimal(type_id::decimal128, max_decimal_digits, precision, scale);
}

data_type time_of_day(time_unit unit) {
  auto const id = unit <= time_unit::millisecond ? type_id::time32 : type_id::time64;
  return {{.id = id, .unit = unit}, nullptr};
}

data_type timestamp(time_unit unit, std::string_view zone) {
  data_type::parameters const head{.id = type_id::timestamp, .unit = unit};
  if (zone.empty()) return {head, nullptr};
  return {head, std::make_shared<type_detail>(type_detail{.zone = std::string{zone}})};
}

data_type duration(time_unit unit) { return {{.id = type_id::duration, .unit = unit}, nullptr}; }

data_type dictionary(data_type const& index_type, data_type const& value_type) {
  if (!is_integer(index_type)) {
    fail(error_code::type, "a dictionary's indices are integers, got {}", to_string(index_type));
  }
  return {{.id = type_id::dictionary},
          std::make_shared<type_detail>(
              type_detail{.fields = {{.type = index_type}, {.type = value_type}}})};
}

data_type structure(std::vector<field> fields) {
  return {{.id = type_id::structure},
          std::make_shared<type_detail>(type_detail{.fields = std::move(fields)})};
}

data_type list_of(data_type const& item) {
  return {{.id = type_id::list},
          std::make_shared<type_detail>(
              type_detail{.fields = {{.name = "item", .type = item}}, .format = "+l"})};
}

data_type map_of(data_type const& key, data_type const& value) {
  field entries{.name = "entries",
                .type = structure({{"key", key, false}, {"value", value}}),
                .nullable = false};
  return {
      {.id = type_id::map},
      std::make_shared<type_detail>(type_detail{.fields = {std::move(entries)}, .format = "+m"})};
}

data_type tensor(data_type const& element, std::vector<std::int64_t> shape) {
  if (shape.empty()) return element;
  if (!is_tensor_element(element)) {
    fail(error_code::type, "a tensor's elements are numbers, booleans or times, got {}",
         to_string(element));
  }
  std::int64_t size = 1;
  for (std::int64_t const extent : shape) {
    if (extent < 1 || extent > most_cell_elements / size || shape.size() > most_cell_axes) {
      fail(error_code::type, "a tensor has 1 to {} elements on at most {} axes, got the shape [{}]",
           most_cell_elements, most_cell_axes, fmt::join(shape, ", "));
    }
    size *= extent;
  }
  type_detail detail{.fields = {{.name = "item", .type = element}},
                     .format = fmt::format("+w:{}", size)};
  if (shape.size() > 1) {
    data_type storage{{.id = type_id::other}, std::make_shared<type_detail>(std::move(detail))};
    detail = {.fields = {{.type = std::move(storage)}},
              .extension_name = std::string{tensor_extension},
              .extension_metadata = fmt::format(R"({{"shape":[{}]}})", fmt::join(shape, ","))};
  }
  detail.shape = std::move(shape);
  detail.element = element;
  return {{.id = type_id::tensor}, std::make_shared<type_detail>(std::move(detail))};
}

bool has_validity_bitmap(data_type const& type) noexcept {
  if (is_null(type) || type.id() == type_id::dictionary) return false;
  if (type.id() != type_id::other || type.detail() == nullptr) return true;
  type_detail const& detail = *type.detail();
  if (!detail.extension_name.empty()) return has_validity_bitmap(detail.fields.front().type);
  return !detail.format.starts_with("+u") && detail.format != "+r";
}

count_range range_of(data_type const& type) {
  if (is_decimal(type)) {
    int128 const max = power_of_ten(type.precision()) - 1;
    return {-max, max};
  }
  if (is_boolean(type) || is_unsigned(type)) return {0, (int128{1} << bit_width(type)) - 1};
  if (!is_signed(type) && !is_temporal(type)) {
    fail(error_code::type, "{} is not stored as an integer", to_string(type));
  }
  int128 const half = int128{1} << (bit_width(type) - 1);
  return {-half, half - 1};
}

}  // namespace jitform

#include "columns/layout.hpp"

#include "columns/arrow_format.hpp"
#include "types/fail.hpp"
#include "types/type_detail.hpp"
#include "types/type_traits.hpp"

namespace jitform {

layout layout_of(data_type const& type) {
  if (is_null(type)) return {layout_kind::none};
  if (is_boolean(type)) return {layout_kind::bits};
  if (is_view(type)) return {layout_kind::views, sizeof(byte_view)};
  if (is_bytes(type)) return {layout_kind::bytes, bit_width(type) / 8};
  if (is_flat(type)) return {layout_kind::fixed, bit_width(type) / 8};
  if (type.id() == type_id::structure) return {layout_kind::structure};
  if (type.detail() == nullptr) {
    fail(error_code::spec, "the type {} lacks its parameters", to_string(type));
  }
  if (type.id() == type_id::dictionary) return {layout_kind::dictionary, bit_width(type) / 8};
  data_type const& storage = storage_type(type);
  return &storage == &type ? layout_of_format(type.detail()->format) : layout_of(storage);
}

data_type const& storage_type(data_type const& type) noexcept {
  type_detail const* const detail = type.detail();
  return detail != nullptr && !detail->extension_name.empty() ? detail->fields[0].type : type;
}

}  // namespace jitform

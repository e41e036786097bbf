#include <jitform/cells.hpp>
#include <jitform/dlpack.hpp>

#include "columns/arrays.hpp"
#include "columns/buffer.hpp"
#include "columns/copy.hpp"
#include "columns/device_types.hpp"
#include "types/fail.hpp"
#include "types/out_of_memory.hpp"
#include "types/type_traits.hpp"

#include <dlpack/dlpack.h>

#include <algorithm>
#include <utility>

namespace jitform {
namespace {

// DLPack names the first from version 0.8 and the rest from 1.1, and older headers are still in
// use.
constexpr std::uint8_t bool_code = 6;
constexpr std::uint8_t e4m3fn_code = 10;
constexpr std::uint8_t e5m2_code = 12;
constexpr std::uint8_t e8m0fnu_code = 14;

std::uint8_t code_of(data_type const& type) {
  switch (type.id()) {
    case type_id::bfloat16: return kDLBfloat;
    case type_id::float8_e4m3fn: return e4m3fn_code;
    case type_id::float8_e5m2: return e5m2_code;
    case type_id::float8_e8m0fnu: return e8m0fnu_code;
    default: break;
  }
  if (!is_integer(type)) return kDLFloat;
  return is_signed(type) ? kDLInt : kDLUInt;
}

data_type element_type(DLDataType element) {
  for (data_type const& type :
       {int8, int16, int32, int64, uint8, uint16, uint32, uint64, float32, float64, float16,
        bfloat16, float8_e4m3fn, float8_e5m2, float8_e8m0fnu}) {
    if (element.code == code_of(type) && element.bits == bit_width(type) && element.lanes == 1)
      return type;
  }
  if (element.code == bool_code) {
    fail(error_code::spec,
         "a tensor of booleans has a byte for each, and a column a bit. Pass it as uint8");
  }
  fail(error_code::spec,
       "a tensor holds integers of 8 to 64 bits, floats of 16 to 64, float8_e4m3fn, float8_e5m2 or "
       "float8_e8m0fnu; got DLPack type code {} with {} bits and {} lanes",
       element.code, element.bits, element.lanes);
}

void check_readable(DLTensor const& tensor) {
  if (tensor.ndim < 1 || std::cmp_greater(tensor.ndim - 1, most_cell_axes)) {
    fail(error_code::spec, "a column's tensor has 1 to {} dimensions, got {}", most_cell_axes + 1,
         tensor.ndim);
  }
  if (tensor.shape == nullptr) fail(error_code::spec, "the tensor's shape is missing");
}

bool is_compact(DLTensor const& tensor) {
  if (tensor.strides == nullptr || tensor.shape[0] == 0) return true;
  std::int64_t dense = 1;
  for (int axis = tensor.ndim; axis-- > 0; dense *= tensor.shape[axis]) {
    // Producers give any stride to a dimension that has no second element.
    if (tensor.shape[axis] > 1 && tensor.strides[axis] != dense) return false;
  }
  return true;
}

// Copies all that lies along `axis` and the later ones, and returns the end of the copy.
std::byte* gather(DLTensor const& tensor, int axis, std::byte const* from, std::byte* to) {
  std::int64_t const bytes = tensor.dtype.bits / 8;
  if (axis == tensor.ndim) return std::copy_n(from, bytes, to);
  for (std::int64_t i = 0; i < tensor.shape[axis]; ++i) {
    to = gather(tensor, axis + 1, from + i * tensor.strides[axis] * bytes, to);
  }
  return to;
}

column_view to_column(DLTensor const& source, std::shared_ptr<void const> owner) {
  device_id const device = device_of(source.device.device_type, source.device.device_id);
  check_readable(source);
  std::int64_t const rows = source.shape[0];
  data_type const type =
      tensor(element_type(source.dtype), {source.shape + 1, source.shape + source.ndim});
  auto const view = [&](std::byte const* values, std::shared_ptr<void const> keeper) {
    if (is_tensor(type)) return cell_column(type, rows, values, nullptr, std::move(keeper));
    return column_view{{.type = type, .size = rows, .values = values}, std::move(keeper)};
  };
  auto const* first = static_cast<std::byte const*>(source.data);
  if (first != nullptr) first += source.byte_offset;
  // Making this view also checks the size and the address, before anything is copied.
  column_view in_place = view(first, std::move(owner));
  if (device.kind != device_kind::cpu) {
    if (!is_compact(source))
      fail(error_code::spec, "a tensor on {} must be compact. Make it contiguous",
           to_string(device));
    column_parts parts = in_place.parts();
    parts.device = device;
    return column_view{std::move(parts), in_place.owner()};
  }
  if (is_compact(source)) return in_place;

  std::size_t bytes = 0;
  if (__builtin_mul_overflow(rows, row_bits(type) / 8, &bytes))
    fail(error_code::limit, "a copy of {} rows of {} would fit no memory", rows, to_string(type));
  auto const copy = std::make_shared<buffer>(bytes);
  gather(source, 0, first, copy->data());
  return view(copy->data(), copy);
}

struct exported_tensor {
  DLManagedTensor managed{.dl_tensor = {.device = {kDLCPU, 0}}};
  std::vector<std::int64_t> shape;
  std::vector<std::int64_t> strides;
  std::shared_ptr<void const> owner;
};

void check_exportable(column_view const& column) {
  data_type const& element = column.type().element_type();
  if (!is_integer(element) && !is_float(element) && !is_narrow_float(element)) {
    fail(error_code::spec, "a tensor holds integers or floats, got a column of {}",
         to_string(column.type()));
  }
  for (column_view const& level :
       {column, is_tensor(column.type()) ? elements_of(column) : column}) {
    std::int64_t const nulls = level.null_count();
    if (nulls == 0) continue;
    fail(error_code::spec,
         "a tensor has no nulls, and the column has {}. Use COALESCE, or declare the output "
         "all_valid",
         nulls > 0 ? std::to_string(nulls) : "a validity bitmap");
  }
}

}  // namespace

DLManagedTensor* export_tensor(column_view const& column) try {
  check_exportable(column);
  if (!can_share(column)) {
    check_on_host(column, "an export without an owner");
    return export_tensor(copy_column(column, {}));
  }
  auto made = std::make_unique<exported_tensor>();
  made->owner = column.owner();
  made->shape = {column.size()};
  std::ranges::copy(column.type().shape(), std::back_inserter(made->shape));
  for (std::size_t axis = 0; axis < made->shape.size(); ++axis)
    made->strides.push_back(size_of(std::span{made->shape}.subspan(axis + 1)));

  column_view const elements = is_tensor(column.type()) ? elements_of(column) : column;
  int const bits = bit_width(elements.type());
  made->managed = {
      .dl_tensor = {.data = const_cast<std::byte*>(
                        element(elements.data(), elements.offset(), bits / 8)),
                    .device = {static_cast<DLDeviceType>(device_type_of(column.device().kind)),
                               column.device().index},
                    .ndim = static_cast<int>(made->shape.size()),
                    .dtype = {code_of(elements.type()), static_cast<std::uint8_t>(bits), 1},
                    .shape = made->shape.data(),
                    .strides = made->strides.data()},
      .manager_ctx = made.get(),
      .deleter = [](DLManagedTensor* self) {
        delete static_cast<exported_tensor*>(self->manager_ctx);
      }};
  return &made.release()->managed;
} catch (std::bad_alloc const&) {
  fail_for_memory();
}

column_view view_tensor(DLManagedTensor const& tensor) try {
  return to_column(tensor.dl_tensor, {});
} catch (std::bad_alloc const&) {
  fail_for_memory();
}

column_view import_tensor(DLManagedTensor* tensor) try {
  if (tensor == nullptr) fail(error_code::spec, "there is no tensor to import");
  auto const release = [](DLManagedTensor* owned) {
    if (owned->deleter != nullptr) owned->deleter(owned);
  };
  return to_column(tensor->dl_tensor, {tensor, release});
} catch (std::bad_alloc const&) {
  fail_for_memory();
}

}  // namespace jitform

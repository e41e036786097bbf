#include "exec/input_slots.hpp"

#include <jitform/arrow.hpp>

#include "columns/arrays.hpp"
#include "columns/cells.hpp"
#include "columns/unaligned.hpp"
#include "exec/used_entries.hpp"
#include "types/type_traits.hpp"

namespace jitform {
namespace {

void const* limits_of(column_view const& text) noexcept {
  if (text.device().kind != device_kind::cpu) return nullptr;
  if (is_view(text.type())) return text.arrow()->buffers[text.arrow()->n_buffers - 1];
  return text.bytes() +
         load_signed(text.data(), text.offset() + text.size(), bit_width(text.type()) / 8);
}

[[gnu::noinline]] rt::argument nested_argument(slot const& wanted,
                                               std::span<column_view const> arguments) {
  return slot_argument(wanted, column_at(wanted.path, arguments));
}

// A list's bounds, as a column of integers.
column_view bounds_of(column_view const& list, std::size_t which) {
  layout const shape = layout_of(list.type());
  bool const is_sizes = which == column_path::sizes;
  return column_view{{.type = shape.width == 4 ? int32 : int64,
                      .size = list.size(),
                      .offset = list.offset() + (which == column_path::ends ? 1 : 0),
                      .null_count = 0,
                      .values = is_sizes ? second_values(list, shape) : list.data(),
                      .device = list.device()}};
}

column_view part_of_text(column_view const& text, std::size_t which) {
  if (text.size() == 0) return column_view{{.type = uint8}};
  if (which == column_path::bytes) {
    return column_view{{.type = uint8,
                        .size = static_cast<char const*>(limits_of(text)) - text.bytes(),
                        .values = text.bytes()}};
  }
  return column_view{{.type = bit_width(text.type()) == 32 ? int32 : int64,
                      .size = text.size() + 1,
                      .offset = text.offset(),
                      .null_count = text.may_have_nulls() ? 1 : 0,
                      .validity = text.validity(),
                      .values = text.data()}};
}

column_view step_into(column_view const& column, std::size_t step) {
  if (step == column_path::offsets || step == column_path::bytes) return part_of_text(column, step);
  if (step == column_path::whole) return column;
  if (step == column_path::entries) return column.dictionary();
  if (step == column_path::indices) return indices_of(column);
  if (step >= column_path::sizes) return bounds_of(column, step);
  layout const shape = layout_of(column.type());
  if (shape.kind != layout_kind::fixed_list) return column.child(step);
  return column.child(0).slice(column.offset() * shape.width, column.size() * shape.width);
}

// A kernel reads position 0 where it has none, so that must be there even in an empty column.
rt::argument part_argument(slot const& wanted, column_view const& column) {
  rt::argument made = argument_of(column);
  if (column.size() == 0) {
    auto* const zeros = const_cast<std::uint8_t*>(zero_bytes.data());
    made = {.values = zeros, .bytes = zeros};
  }
  if (!wanted.path.fields.empty() && wanted.path.fields.back() == column_path::whole)
    made.entries = column.size();
  return made;
}

}  // namespace

rt::argument argument_of(column_view const& column) noexcept {
  void const* bytes = column.bytes();
  if (is_view(column.type()) && column.arrow() != nullptr)
    bytes = static_cast<void const*>(column.arrow()->buffers + 2);
  // Kernels write only to the slots of outputs and buffers.
  return {
      .values = const_cast<void*>(column.data()),
      .validity = column.may_have_nulls() ? const_cast<std::uint8_t*>(column.validity()) : nullptr,
      .offset = column.offset(),
      .bytes = const_cast<void*>(bytes),
      .limits = is_bytes(column.type()) ? limits_of(column) : nullptr};
}

rt::argument cells_argument(column_view const& cells) {
  rt::argument made = argument_of(cells);
  // Row `offset` of the argument is the column's first, as it is for the validity.
  made.values = const_cast<std::byte*>(bytes_of_cells(cells).data()) -
                cells.offset() * (row_bits(cells.type()) / 8);
  return made;
}

column_view column_at(column_path const& path, std::span<column_view const> arguments) {
  column_view column = arguments[path.input];
  for (std::size_t const field : path.fields) column = step_into(column, field);
  return column;
}

column_view column_of_slot(slot const& wanted, std::span<column_view const> arguments) {
  column_view const column = column_at(wanted.path, arguments);
  return wanted.is == slot::role::entries ? column.dictionary() : column;
}

rt::argument slot_argument(slot const& wanted, column_view const& column) {
  if (wanted.is == slot::role::part) return part_argument(wanted, column);
  if (is_tensor(column.type())) return cells_argument(column);
  if (column.type().id() != type_id::dictionary) return argument_of(column);
  column_view const entries = column.dictionary();
  if (wanted.is == slot::role::entries) return argument_of(entries);
  rt::argument indices = argument_of(column);
  indices.entries = entries.size();
  return indices;
}

void fill_input_slots(plan const& steps, std::span<column_view const> arguments,
                      std::span<rt::argument> slots) {
  auto next = slots.begin();
  for (slot const& wanted : steps.slots) {
    rt::argument& filled = *next++;
    if (!is_input(wanted)) {
      filled = {.values = const_cast<void*>(wanted.prepared.address.get())};
    } else if (column_view const& column = arguments[wanted.path.input]; is_flat(column.type())) {
      filled = argument_of(column);
    } else {
      filled = nested_argument(wanted, arguments);
    }
  }
}

}  // namespace jitform

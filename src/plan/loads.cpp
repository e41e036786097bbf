// The instructions that bring a value into a kernel: from a column, a constant or a buffer.
#include "plan/kernel_context.hpp"
#include "plan/nested/input_parts.hpp"

#include "graph/attributes.hpp"
#include "graph/promotion.hpp"
#include "types/type_traits.hpp"

namespace jitform {
namespace {

using matrix = loops::product::matrix;

register_id read(kernel_context& context, machine_type type, array_access const& from,
                 register_id index) {
  return context.code.define(type, index == no_register,
                             instructions::load{.from = from, .index = index});
}

struct array_row {
  array_access array;
  register_id row;
  bool is_packed = false;
};

bool is_text(array_access const& array) {
  return array.as == encoding::offsets || array.as == encoding::views;
}

// Where the loop's row is in one of a column's arrays. Packed, those that a filter kept lie side by
// side, and are read in vectors.
array_row row_in(kernel_context& context, value_id column, array_access const& array) {
  if (context.facts(column).uniform) return {array, no_register};
  stage& work = context.stage.work;
  if (work.over != domain::selection || !context.stage.view.packs_columns || context.elements > 0 ||
      is_text(array)) {
    return {array, context.input_row()};
  }
  return {context.stage.slots.packed(work, array), context.row(), true};
}

// The same for a position in a part of a column. A loop packs the items of its own list.
array_row item_in(kernel_context& context, value_id position, array_access const& array) {
  stage_view const& view = context.stage.view;
  if (view.packs_columns && !is_text(array) && !view.is_foreign(position) &&
      context.source().maker(position).is(operation_kind::lambda_counter)) {
    return {context.stage.slots.packed(context.stage.work, array), context.row(), true};
  }
  return {array, fetch(context, position).value};
}

register_id read_validity(kernel_context& context, value_id column, std::size_t slot) {
  array_row const place = row_in(context, column, {slot, encoding::validity_bits});
  return read(context, machine_type::i1, place.array, place.row);
}

// A field is null where it, or any struct around it, is.
register_id column_validity(kernel_context& context, value_id column) {
  node const& made = context.source().maker(column);
  register_id const outer = made.is(operation_kind::field)
                                ? column_validity(context, made.operands.front())
                                : no_register;
  if (!context.facts(column).nullable) return outer;
  register_id const own = read_validity(context, column, context.stage.slots.column(column));
  return context.code.all_of({{outer}, {own}});
}

register_id validity_of_operands(kernel_context& context, value_id value) {
  std::vector<kernel_builder::flag_term> terms;
  for (value_id const operand : context.source().maker(value).operands) {
    if (context.facts(operand).nullable) terms.push_back({column_validity(context, operand)});
  }
  return context.code.all_of(terms);
}

value_registers load_column(kernel_context& context, value_id column) {
  bool const is_entries = context.stage.view.dictionary == column;
  data_type const& whole = context.source().type(column);
  data_type const& type = is_entries ? whole.value_type() : whole;
  std::size_t const slot =
      is_entries ? context.stage.slots.entries(column) : context.stage.slots.column(column);

  value_registers loaded;
  if (context.validity_wanted.contains(column) || is_view(type))
    loaded.valid =
        is_entries ? read_validity(context, column, slot) : column_validity(context, column);
  if (!is_flat(type)) return {context.code.constant(held_type(type)), loaded.valid};
  array_row const place = row_in(context, column, column_access(slot, type));
  instructions::load values{
      .from = place.array,
      .index = place.row,
      .valid = is_view(type) ? loaded.valid : no_register,
      .is_from_input =
          !place.is_packed && (context.reads_bytes || place.array.as != encoding::offsets)};
  if (context.heads.contains(column)) values.head_bytes = context.heads.at(column);
  loaded.value = context.code.define(held_type(type), place.row == no_register, values);
  return loaded;
}

// Where the buffers of a value are: in which stage, and at which of its rows.
struct buffer_place {
  stage& owner;
  register_id row;
};

register_id entry_of(kernel_context& context, value_id dictionary) {
  std::size_t const slot = context.stage.slots.column(dictionary);
  array_row const indices = row_in(
      context, dictionary, column_access(slot, context.source().type(dictionary).index_type()));
  return context.code.define(
      machine_type::i64, false,
      instructions::find_entry{
          .index = {read(context, machine_type::i64, indices.array, indices.row),
                    column_validity(context, dictionary)},
          .slot = slot});
}

buffer_place place_of(kernel_context& context, value_id value) {
  earlier_stages const& earlier = context.stage.earlier;
  switch (context.stage.view.home_of(value)) {
    case home::once: return {*earlier.once, no_register};
    case home::dictionary: {
      value_id const column = *context.facts(value).dictionary;
      return {*earlier.dictionaries.at(column), entry_of(context, column)};
    }
    case home::earlier_rows: return {*earlier.rows, context.input_row()};
    case home::outer_loop: {
      array_access const rows = buffer_access(context, context.stage.work, *context.stage.view.loop,
                                              buffer_part::outer_row);
      return {*context.stage.owner, read(context, machine_type::i64, rows, context.row())};
    }
    case home::repeated:
    case home::here: break;
  }
  return {context.stage.work, context.row()};
}

// What a filter's stage has handed on is then read as a column is.
bool is_handed_packed(kernel_context const& context, value_id value) {
  return context.stage.view.packs_columns &&
         context.stage.view.home_of(value) == home::earlier_rows &&
         !is_bytes(context.source().type(value));
}

value_registers load_buffers(kernel_context& context, value_id value, bool with_validity) {
  bool const is_packed = is_handed_packed(context, value);
  buffer_place const place =
      is_packed ? buffer_place{*context.stage.earlier.rows, no_register} : place_of(context, value);
  auto const read_part = [&](machine_type type, buffer_part part) {
    array_access const array = buffer_access(context, place.owner, value, part);
    array_row const found = is_packed ? row_in(context, value, array) : array_row{array, place.row};
    return read(context, type, found.array, found.row);
  };
  value_registers loaded;
  if (with_validity && context.facts(value).nullable && context.validity_wanted.contains(value)) {
    loaded.valid = context.stage.view.is_null_with_text(value)
                       ? validity_of_operands(context, value)
                       : read_part(machine_type::i1, buffer_part::validity);
  }
  data_type const& type = context.source().type(value);
  if (is_tensor(type)) {
    loaded.value = context.code.constant(held_type(type));
    return loaded;
  }
  loaded.value = read_part(held_type(type), buffer_part::value);
  if (context.facts(value).fallible)
    loaded.failure = read_part(machine_type::failure, buffer_part::failure);
  return loaded;
}

// A long text is data beside the kernel. Spelled out at each use, it could make the source vast.
register_id load_constant(kernel_context& context, node const& made, scalar const& constant) {
  constexpr std::size_t longest_spelled_text = 64;
  if (is_tensor(constant.type())) return context.code.constant(held_type(constant.type()));
  if (constant.text().size() <= longest_spelled_text) return context.code.constant(constant);
  return context.code.constant(constant, context.stage.slots.prepared(made));
}

value_registers load_parameter(kernel_context& context, value_id value) {
  array_access const array = buffer_access(context, context.stage.work, value, buffer_part::value);
  bool const has_validity =
      context.facts(value).nullable && context.validity_wanted.contains(value);
  instructions::load const item{
      .from = array,
      .index = context.row(),
      .is_from_input = context.source().maker(value).is(operation_kind::lambda_item)};
  return {context.code.define(array.stored, false, item),
          has_validity ? read(context, machine_type::i1, {array.slot, encoding::validity_bits},
                              context.row())
                       : no_register};
}

value_registers load(kernel_context& context, value_id value) {
  node const& made = context.source().maker(value);
  if (is_parameter(made) && !context.stage.view.is_foreign(value))
    return load_parameter(context, value);
  if (context.stage.view.is_foreign(value) || !is_source(made))
    return load_buffers(context, value, true);
  if (made.is(operation_kind::row_index)) return {context.input_row()};
  auto const never = [&] { return context.code.constant(machine_type::i1); };
  if (made.is(operation_kind::constant)) {
    auto const& constant = get_attribute<scalar>(made.attributes, "value");
    return {load_constant(context, made, constant), constant.is_null() ? never() : no_register};
  }
  if (is_null(logical_type(context.source().type(value)))) return {never(), never()};
  return load_column(context, value);
}

// The loop's own element of its own row is named as such, since those lie one after another.
register_id index_of_element(kernel_context& context, matrix const& tensor, register_id element) {
  if (tensor.rows == matrix::place::shared) return element;
  if (tensor.rows == matrix::place::by_row && tensor.array.elements == context.elements &&
      element == context.element) {
    return context.code.loop_value(kernel_builder::loop_name::position);
  }
  register_id const row =
      tensor.rows == matrix::place::selected ? context.input_row() : context.row();
  return context.code.join_index({{row, tensor.array.elements}, {element}});
}

}  // namespace

array_access column_access(std::size_t slot, data_type const& type) {
  data_type const& element = type.element_type();
  array_access access{
      .slot = slot, .stored = stored_type(element), .elements = size_of(type.shape())};
  if (is_boolean(element)) {
    access.as = encoding::value_bits;
  } else if (is_bytes(element)) {
    access.as = is_view(element) ? encoding::views : encoding::offsets;
  } else if (access.stored == machine_type::i128 && held_type(element) == machine_type::i64) {
    access.as = encoding::low_word;
  }
  return access;
}

value_registers fetch(kernel_context& context, value_id value) {
  if (auto const found = context.known.find(value); found != context.known.end())
    return found->second;
  value_registers const loaded = load(context, value);
  return context.known[value] = loaded;
}

register_id fetch_settled(kernel_context& context, value_id value) {
  register_id const held = fetch(context, value).value;
  if (!is_float(context.source().type(value).element_type()) ||
      context.source().maker(value).op->keeps_bits) {
    return held;
  }
  return context.code.define(context.code.type_of(held), context.code.is_uniform(held),
                             instructions::settle{.operand = held});
}

value_registers filled_value(kernel_context& context, value_id value) {
  return load_buffers(context, value, false);
}

matrix tensor_array(kernel_context& context, value_id value) {
  node const& made = context.source().maker(value);
  matrix tensor;
  if (made.is(operation_kind::constant)) {
    tensor.array = column_access(context.stage.slots.prepared(made),
                                 get_attribute<scalar>(made.attributes, "value").type());
  } else if (is_source(made)) {
    tensor.array = column_access(context.stage.slots.column(value), context.source().type(value));
  } else {
    tensor.array =
        buffer_access(context, place_of(context, value).owner, value, buffer_part::value);
  }
  if (context.facts(value).uniform) {
    tensor.rows = matrix::place::shared;
  } else if (context.stage.work.over == domain::selection && context.stage.view.is_leaf(value)) {
    tensor.rows = matrix::place::selected;
  }
  return tensor;
}

value_registers load_nested(kernel_context& context, node const& made) {
  kernel_builder& code = context.code;
  if (made.is(operation_kind::spread)) {
    matrix tensor = tensor_array(context, made.operands.front());
    if (tensor.array.as != encoding::plain ||
        tensor.array.stored != held_type(context.source().type(made.operands.front())))
      fail(error_code::unsupported, "a constant tensor of short decimals cannot be read as a list");
    register_id const first = index_of_element(context, tensor, no_register);
    tensor.array.as = encoding::elements;
    return {read(context, machine_type::list, tensor.array, first),
            fetch(context, made.operands.front()).valid};
  }
  auto const& stored = get_attribute<data_type>(made.attributes, "stored");
  array_access array = column_access(context.stage.slots.part(nested::path_read_by(made)), stored);
  if (made.is(operation_kind::column_child)) {
    array = {array.slot, encoding::child, held_type(stored)};
    return {read(context, machine_type::list, array, no_register)};
  }
  value_id const position = made.operands.front();
  value_registers loaded;
  if (made.operands.size() > 1) {
    value_registers const witness = fetch(context, made.operands.back());
    loaded.failure = witness.failure;
    if (context.validity_wanted.contains(made.first_result) || is_view(stored)) {
      array_row const bit = item_in(context, position, {array.slot, encoding::validity_bits});
      instructions::load const own{.from = bit.array, .index = bit.row};
      loaded.valid = code.all_of(
          {{witness.valid}, {code.define(machine_type::i1, code.is_uniform(bit.row), own)}});
    }
  }
  if (!is_flat(stored)) return {code.constant(machine_type::i1, 1), loaded.valid, loaded.failure};
  array_row const item = item_in(context, position, array);
  instructions::load const value{.from = item.array,
                                 .index = item.row,
                                 .valid = is_view(stored) ? loaded.valid : no_register,
                                 .is_from_input = item.is_packed || !is_text(array)};
  loaded.value = code.define(held_type(made.typed.results.front()),
                             code.is_uniform(item.row) && code.is_uniform(value.valid), value);
  return loaded;
}

value_registers load_element(kernel_context& context, value_id value, register_id element) {
  matrix const tensor = tensor_array(context, value);
  register_id const index = index_of_element(context, tensor, element);
  value_registers loaded{
      read(context, held_type(context.source().type(value)), tensor.array, index),
      fetch(context, value).valid};
  if (context.facts(value).fallible) {
    stage& owner = place_of(context, value).owner;
    loaded.failure = read(context, machine_type::failure,
                          buffer_access(context, owner, value, buffer_part::failure), index);
  }
  return loaded;
}

}  // namespace jitform

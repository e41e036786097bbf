// The instructions that take a value out of a kernel: to an output, a filter's mask or a buffer.
#include "plan/kernel_context.hpp"

#include "types/type_traits.hpp"

namespace jitform {
namespace {

void write(kernel_context& context, array_access const& to, register_id value,
           register_id valid = no_register) {
  context.code.append(instructions::store{to, {value, valid}, context.destination});
}

void write_buffer(kernel_context& context, value_id value, buffer_part part, register_id source) {
  write(context, buffer_access(context, context.stage.work, value, part), source);
}

void write_failure(kernel_context& context, value_id value) {
  value_registers const held = fetch(context, value);
  if (!context.facts(value).fallible) return;
  write_buffer(
      context, value, buffer_part::failure,
      held.failure != no_register ? held.failure : context.code.constant(machine_type::failure));
}

// A loop's parameter is in its buffer already, which may be the memory of an input.
void write_buffers(kernel_context& context, value_id value) {
  register_id const held = fetch(context, value).value;
  if (!is_parameter(context.source().maker(value)) || context.stage.view.is_foreign(value))
    write_buffer(context, value, buffer_part::value, held);
  write_failure(context, value);
}

// A row that fails is null in every leaf, so that the leaves still agree if the run goes on.
void write_leaf(kernel_context& context, action const& store) {
  value_registers const held = fetch(context, store.value);
  write(context, {.slot = store.output, .stored = context.code.type_of(held.value)},
        fetch_settled(context, store.value));
  register_id const valid =
      context.code.all_of({{held.valid}, context.code.unless_failed(held.failure)});
  write(context, {store.output + 1}, context.code.or_true(valid));
  context.code.raise(held.failure);
}

void write_item(kernel_context& context, action const& store) {
  value_registers const held = fetch(context, store.value);
  write(context, {.slot = store.output, .stored = context.code.type_of(held.value)},
        fetch_settled(context, store.value));
  if (context.facts(store.value).nullable)
    write(context, {store.output, encoding::validity_bits}, context.code.or_true(held.valid));
  write_failure(context, store.value);
}

void write_output(kernel_context& context, action const& store) {
  value_registers const held = fetch(context, store.value);
  planned_output const& output = context.stage.steps.outputs[store.output];
  data_type const& type = context.stage.outputs[store.output].type;
  bool const is_fill = store.what == action::verb::fill_output;
  if (is_bytes(type)) {
    if (!output.offsets)
      write(context, {.slot = output.slot, .stored = machine_type::text}, held.value, held.valid);
  } else if (is_fill || !is_tensor(type)) {
    write(context, column_access(output.slot, type), fetch_settled(context, store.value));
  }
  if (!is_fill && !output.by_words)
    write(context, {output.slot, encoding::validity_bits}, context.code.or_true(held.valid));
  context.code.raise(held.failure);
}

void write_mask(kernel_context& context, value_id condition) {
  value_registers const held = fetch(context, condition);
  write(context, {*context.stage.work.mask, encoding::value_bits},
        context.code.all_of({{held.valid}, {held.value}}));
  context.code.raise(held.failure);
}

// Of what is computed element by element, the fill has stored all but the validity.
void write_for_later(kernel_context& context, value_id value) {
  if (!is_tensor_work(context.source().maker(value))) write_buffers(context, value);
  if (!context.facts(value).nullable || context.stage.view.is_null_with_text(value)) return;
  write_buffer(context, value, buffer_part::validity,
               context.code.or_true(fetch(context, value).valid));
}

}  // namespace

array_access buffer_access(kernel_context& context, stage& owner, value_id value,
                           buffer_part part) {
  data_type const& type = context.source().type(value);
  return {.slot = context.stage.slots.buffer(owner, value, part),
          .stored = buffered_type(type, part),
          .elements = part == buffer_part::validity ? 1 : size_of(type.shape())};
}

void add_store(kernel_context& context, action const& store) {
  if (store.what == action::verb::fill) {
    for (value_id i = 0; i < context.source().maker(store.value).typed.results.size(); ++i)
      write_buffers(context, store.value + i);
  } else if (store.what == action::verb::buffer) {
    write_for_later(context, store.value);
  } else if (store.what == action::verb::leaf) {
    write_leaf(context, store);
  } else if (store.what == action::verb::item) {
    write_item(context, store);
  } else if (store.what == action::verb::mask) {
    write_mask(context, store.value);
  } else {
    write_output(context, store);
  }
}

}  // namespace jitform

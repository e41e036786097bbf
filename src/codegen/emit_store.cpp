// Writes the code that takes a value out of a launch: to an output, the filter's mask or a relay.
#include "codegen/launch_context.hpp"

#include "codegen/spelling.hpp"
#include "types/type_traits.hpp"

#include <fmt/core.h>

namespace jitform {
namespace {

void put_bit(launch_context& launch, std::size_t slot, std::string_view buffer,
             std::string_view bit) {
  std::string const writer = launch.text.bitmap("bit_writer", slot, fmt::format("$.{}", buffer));
  launch.text.statement(false, fmt::format("{}.put(at, {});", writer, bit));
}

void put(launch_context& launch, std::string_view writer, std::size_t slot,
         std::string_view value) {
  launch.text.statement(
      false, fmt::format("{}.put(at.index, {});", launch.text.accessor(writer, slot), value));
}

// Tags count a launch's writers, not the plan's slots, so that launches share instantiations.
std::size_t next_tag(launch_context& launch) { return ++launch.writers; }

void store_output(launch_context& launch, action const& store) {
  variables const& held = fetch(launch, store.value);
  planned_output const& output = launch.stage.steps.outputs[store.output];
  data_type const& type = launch.stage.outputs[store.output].type;
  if (is_boolean(type)) {
    put_bit(launch, output.slot, "values", held.value);
  } else if (!output.room) {
    std::string value = settled_value(launch, store.value);
    if (is_bytes(type) && !held.valid.empty())
      value = fmt::format("{} ? {} : text{{}}", held.valid, value);
    put(launch, writer_name(type, next_tag(launch)), output.slot, value);
  }
  if (!output.by_words) put_bit(launch, output.slot, "validity", held.valid_or_true());
  launch.text.raise(held);
}

void store_relay(launch_context& launch, value_id value) {
  auto const write = [&](relay_part part, std::string_view type, std::string_view text) {
    put(launch, fmt::format("writer<{}, {}>", type == "bool" ? "u8" : type, next_tag(launch)),
        launch.stage.slots.relay(launch.stage.work, value, part), text);
  };
  variables const& held = fetch(launch, value);
  write(relay_part::value, value_type_name(launch.source().type(value)), held.value);
  if (launch.facts(value).nullable) write(relay_part::validity, "bool", held.valid_or_true());
  if (launch.facts(value).fallible)
    write(relay_part::failure, "u32", held.failed + " ? " + held.code + " : 0");
}

}  // namespace

void emit_store(launch_context& launch, action const& store) {
  if (store.what == action::verb::output) {
    store_output(launch, store);
  } else if (store.what == action::verb::relay) {
    store_relay(launch, store.value);
  } else {
    variables const& held = fetch(launch, store.value);
    put_bit(launch, launch.stage.steps.mask, "values", all_of({held.valid, held.value}));
    launch.text.raise(held);
  }
}

}  // namespace jitform

// Writes the code that brings a value into a launch: from a column, a constant or a relay.
#include "codegen/launch_context.hpp"

#include "codegen/spelling.hpp"
#include "graph/attributes.hpp"
#include "graph/promotion.hpp"
#include "types/type_traits.hpp"

namespace jitform {
namespace {

std::string bit_of(launch_context& launch, std::size_t slot, std::string_view buffer,
                   bool is_scalar) {
  std::string const arguments = fmt::format("$.{}, $.offset", buffer);
  if (is_scalar || launch.stage.is_selected) {
    return fmt::format("{}[{}]", launch.text.accessor("bit_lookup", slot, arguments),
                       is_scalar ? "0" : launch.input_row());
  }
  return launch.text.bitmap("bit_reader", slot, arguments) + "[at]";
}

// A field is null where it, or any struct round it, is.
std::string column_validity(launch_context& launch, value_id column) {
  node const& made = launch.source().maker(column);
  std::string const outer = made.is("field") ? column_validity(launch, made.operands.front()) : "";
  if (!launch.facts(column).nullable) return outer;
  std::size_t const slot = launch.stage.slots.column(column);
  return all_of({outer, bit_of(launch, slot, "validity", launch.facts(column).uniform)});
}

variables load_column(launch_context& launch, value_id column) {
  bool const is_entries = launch.stage.view.dictionary == column;
  data_type const& type =
      is_entries ? launch.source().type(column).value_type() : launch.source().type(column);
  std::size_t const slot =
      is_entries ? launch.stage.slots.entries(column) : launch.stage.slots.column(column);

  variables loaded{.hoisted = launch.facts(column).uniform};
  if (launch.validity_wanted.contains(column) || is_view(type)) {
    loaded.valid = launch.text.flag(
        loaded.hoisted, 'n',
        is_entries ? bit_of(launch, slot, "validity", false) : column_validity(launch, column));
  }
  std::string value = "false";
  if (is_boolean(type)) {
    value = bit_of(launch, slot, "values", loaded.hoisted);
  } else if (is_flat(type)) {
    value = fmt::format("{}[{}]", launch.text.accessor(reader_name(type), slot),
                        loaded.hoisted ? "0" : launch.input_row());
    if (is_view(type) && !loaded.valid.empty())
      value = fmt::format("{} ? {} : text{{}}", loaded.valid, value);
  }
  loaded.value = launch.text.declare(loaded.hoisted, value_type_name(type), 'v', value);
  return loaded;
}

variables load_relay(launch_context& launch, stage& owner, value_id value, std::string_view index) {
  auto const read = [&](relay_part part, std::string_view type, char prefix) {
    std::string const reader =
        launch.text.accessor(fmt::format("reader<{}>", type == "bool" ? "u8" : type),
                             launch.stage.slots.relay(owner, value, part));
    return launch.text.declare(false, type, prefix, fmt::format("{}[{}]", reader, index));
  };
  variables loaded{
      .value = read(relay_part::value, value_type_name(launch.source().type(value)), 'v'),
      .hoisted = false};
  if (launch.facts(value).nullable) loaded.valid = read(relay_part::validity, "bool", 'n');
  if (launch.facts(value).fallible) {
    loaded.code = read(relay_part::failure, "u32", 'c');
    loaded.failed = launch.text.flag(false, 'f', loaded.code + " != 0");
  }
  return loaded;
}

variables load_by_entry(launch_context& launch, value_id value) {
  value_id const dictionary = *launch.facts(value).dictionary;
  std::size_t const slot = launch.stage.slots.column(dictionary);
  std::string const indices =
      launch.text.accessor(reader_name(launch.source().type(dictionary).index_type()), slot);
  std::string const entry =
      launch.text.declare(false, "i64", 'e',
                          fmt::format("entry_of({}[{}], {}, {})", indices, launch.input_row(),
                                      column_validity(launch, dictionary),
                                      launch.text.accessor("i64", slot, "$.entries")));
  return load_relay(launch, *launch.stage.dictionary_stages.at(dictionary), value, entry);
}

variables load(launch_context& launch, value_id value) {
  node const& made = launch.source().maker(value);
  if (launch.stage.view.is_foreign(value)) return load_by_entry(launch, value);
  if (!is_source(made)) return load_relay(launch, launch.stage.work, value, "at.index");
  if (made.is("row_index")) return {.value = std::string{launch.input_row()}, .hoisted = false};
  if (auto const* const constant = find_attribute<scalar>(made.attributes, "value")) {
    return {.value = constant_text(*constant), .valid = constant->is_null() ? "false" : ""};
  }
  if (is_null(logical_type(launch.source().type(value))))
    return {.value = "false", .valid = "false"};
  return load_column(launch, value);
}

}  // namespace

variables const& fetch(launch_context& launch, value_id value) {
  if (auto const found = launch.known.find(value); found != launch.known.end())
    return found->second;
  return launch.known[value] = load(launch, value);
}

std::string settled_value(launch_context& launch, value_id value) {
  std::string const& name = fetch(launch, value).value;
  bool const may_differ =
      is_float(launch.source().type(value)) && !launch.source().maker(value).op->keeps_bits;
  return may_differ ? "settled(" + name + ")" : name;
}

}  // namespace jitform

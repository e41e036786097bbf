// Writes the call of the matrix kernel, whose lambda is the epilogue.
#include "codegen/product.hpp"

#include "codegen/launch_context.hpp"
#include "codegen/spelling.hpp"
#include "graph/attributes.hpp"
#include "types/type_traits.hpp"

namespace jitform {
namespace {

constexpr double nanoseconds_per_term = 0.02;

std::int64_t number(node const& product, std::string_view name) {
  return get_attribute<std::int64_t>(product.attributes, name);
}

struct typed_name {
  std::string type;
  std::string name;
};

typed_name cell_array(launch_context& launch, value_id value) {
  data_type const& type = launch.source().type(value);
  std::string_view place = "by_row";
  if (launch.stage.is_selected && is_source(launch.source().maker(value))) place = "selected";
  if (launch.facts(value).uniform) place = "shared";
  typed_name array{fmt::format("cell_array<{}, {}, cell_place::{}>", value_type_name(type),
                               size_of(type.shape()), place)};
  array.name =
      launch.text.accessor(array.type, slot_of_cells(launch, value), "$, run.selection, begin");
  return array;
}

// Takes the factor's operands off the front of `operands`.
std::string factor(launch_context& launch, std::span<value_id const>& operands,
                   std::int64_t const* block) {
  typed_name const elements = cell_array(launch, operands[0]);
  typed_name const scales =
      block != nullptr ? cell_array(launch, operands[1]) : typed_name{"no_scales", "{}"};
  operands = operands.subspan(block != nullptr ? 2 : 1);
  return fmt::format(",\n  factor<{}, {}, {}>{{{}, {}}}", elements.type, scales.type,
                     block != nullptr ? *block : 1, elements.name, scales.name);
}

}  // namespace

std::size_t column_axes(node const& product) {
  return static_cast<std::size_t>(number(product, "column_axes"));
}

variables product_element(launch_context& launch, node const& product, std::string_view sum) {
  variables made{.value = std::string{sum}, .hoisted = false};
  std::vector<std::string> valid;
  for (value_id const operand : product.operands) {
    variables const& held = fetch(launch, operand);
    valid.push_back(held.valid);
    // What carried the failures of a constant factor has none once it is folded.
    if (is_tensor(launch.source().type(operand)) || held.code.empty()) continue;
    made.code =
        made.code.empty() ? held.code : fmt::format("first_failure({}, {})", made.code, held.code);
    made.failed = launch.text.flag(false, 'f', made.code + " != 0");
  }
  made.valid = launch.text.flag(false, 'n', all_of(valid));
  return made;
}

kernel_loop product_loop(launch_context& launch, node const& product) {
  launch.stage.unit.include("product_loop.hpp");
  launch.stage.work.multiplies = true;
  launch.stage.work.cost += nanoseconds_per_term * static_cast<double>(number(product, "k")) *
                            static_cast<double>(size_of(product.typed.results.front().shape()));

  std::span<value_id const> operands = product.operands;
  std::string arguments;
  for (char const* const block : {"lhs_block", "rhs_block"})
    arguments += factor(launch, operands, find_attribute<std::int64_t>(product.attributes, block));
  return {.call = fmt::format("for_each_product<product_shape<{}, {}, {}, {}, {}, {}>>",
                              number(product, "batch"), number(product, "m"), number(product, "n"),
                              number(product, "k"), number(product, "panel"),
                              has_flag(product.attributes, "rounds")),
          .parameters = ", i64 outer, i64 inner, f32 sum",
          .arguments = std::move(arguments)};
}

}  // namespace jitform

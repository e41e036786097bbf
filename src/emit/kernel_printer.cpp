#include "emit/kernel_printer.hpp"

#include "graph/operation.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

namespace jitform {

std::string kernel_printer::print() && {
  for (instruction const& next : kernel_.body)
    std::visit([this](auto const& each) { print(each); }, next);
  loop_call const loop =
      std::visit([this](auto const& each) { return this->loop_of(each); }, kernel_.loop);
  if (kernel_.failure == no_register) {
    text_.statement(false, "code = 0;");
  } else {
    auto const& [failed, code] = spelled_[kernel_.failure];
    text_.statement(false, fmt::format("code = {} ? {} : 0;", failed, code));
  }
  text_.statement(false, fmt::format("return {};", value(kernel_.failure, "false")));

  for (virtual_register const& used : kernel_.registers) {
    if (used.type == machine_type::text) unit_.include("text.hpp");
    if (is_wide_value(used.type)) unit_.include("wide_values.hpp");
    if (used.type == machine_type::list) unit_.include("list.hpp");
    if (is_narrow(used.type)) unit_.include("narrow_columns.hpp");
  }
  unit_.include("columns.hpp");
  unit_.include(text_.has_followers() ? "bitmaps.hpp" : "loop.hpp");
  return text_.finish(loop);
}

std::string kernel_printer::position() const {
  auto const of = [](loops::elements const& loop, std::int64_t depth) {
    std::string sum = fmt::format("at.index * {}", loop.outer * depth * loop.inner);
    if (loop.outer > 1) sum += fmt::format(" + outer * {}", depth * loop.inner);
    if (depth > 1) sum += fmt::format(" + depth * {}", loop.inner);
    return loop.inner > 1 ? sum + " + inner" : sum;
  };
  if (auto const* const loop = std::get_if<loops::elements>(&kernel_.loop)) return of(*loop, 1);
  if (auto const* const loop = std::get_if<loops::product>(&kernel_.loop)) return of(*loop, 1);
  auto const* const loop = std::get_if<loops::reduction>(&kernel_.loop);
  return loop != nullptr ? of(*loop, loop->depth) : "at.index";
}

loop_call kernel_printer::loop_of(loops::rows const& loop) {
  if (strip_size_ > 1) {
    unit_.include("strip_loop.hpp");
    return {.call = fmt::format("for_each_strip<{}>", strip_size_)};
  }
  constexpr std::array paces{"by_row", "vectors", "wide"};
  return {.call = fmt::format("for_each_row<pace::{}>",
                              paces.at(static_cast<std::size_t>(loop.speed)))};
}

loop_call kernel_printer::loop_of(loops::elements const& loop) {
  unit_.include("cell_loop.hpp");
  return {.call = fmt::format("for_each_element<{}, {}>", loop.outer, loop.inner),
          .parameters = ", i64 outer, i64 inner"};
}

loop_call kernel_printer::loop_of(loops::reduction const& loop) {
  unit_.include("cell_loop.hpp");
  unit_.include(runtime_file_of(*loop.op));
  text_.statement(false, fmt::format("element = {};", value(loop.element)));
  std::string_view const result = name_of(loop.values.stored);
  std::string const values = writer(loop.values);
  return {.call = fmt::format("for_each_fold<{}<{}>, {}, {}, {}>", loop.op->name, result,
                              loop.outer, loop.depth, loop.inner),
          .parameters = fmt::format(", i64 outer, i64 depth, i64 inner, {}& element", result),
          .arguments = fmt::format(", {}, {}", values,
                                   loop.failures ? writer(*loop.failures) : "no_writer{}")};
}

loop_call kernel_printer::loop_of(loops::product const& loop) {
  unit_.include("cell_loop.hpp");
  unit_.include("product_loop.hpp");
  auto const type_and_name = [&](loops::product::matrix const& matrix) {
    constexpr std::array places{"by_row", "selected", "shared"};
    if (is_narrow(matrix.array.stored)) unit_.include("narrow_columns.hpp");
    std::string const type =
        fmt::format("cell_array<{}, {}, cell_place::{}>", name_of(matrix.array.stored),
                    matrix.array.elements, places.at(static_cast<std::size_t>(matrix.rows)));
    return std::pair{type, text_.accessor(type, matrix.array.slot, "$, run.selection, begin")};
  };
  std::string arguments;
  for (loops::product::factor const& factor : loop.factors) {
    auto const values = type_and_name(factor.values);
    auto const scales =
        factor.scales ? type_and_name(*factor.scales) : decltype(values){"no_scales", "{}"};
    arguments += fmt::format(",\n  factor<{}, {}, {}>{{{}, {}}}", values.first, scales.first,
                             factor.block, values.second, scales.second);
  }
  std::string const shape =
      fmt::format("product_shape<{}, {}, {}, {}, {}, {}, {}>", loop.batch, loop.m, loop.n, loop.k,
                  loop.panel, loop.rounds, name_of(loop.sum));
  auto const terms = is_for_gpu_ ? library_terms(loop) : std::nullopt;
  if (terms) unit_.include("product/library.hpp");
  return {.call = terms ? fmt::format("for_each_library_product<{}, {}>", shape, name_of(*terms))
                        : fmt::format("for_each_product<{}>", shape),
          .parameters = fmt::format(", i64 outer, i64 inner, {} sum", name_of(loop.sum)),
          .arguments = std::move(arguments)};
}

}  // namespace jitform

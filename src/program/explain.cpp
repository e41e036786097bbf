#include "program/explain.hpp"

#include "graph/print.hpp"

#include <fmt/format.h>

namespace jitform {
namespace {

std::string described(transform_input_spec const& spec) {
  return fmt::format("{}{} {}{}", spec.is_scalar ? "$" : "", spec.name, to_string(spec.type),
                     spec.nullable ? "" : " not null");
}

std::string described(transform_output_spec const& spec) {
  return fmt::format("{} {}{}{}", spec.name, to_string(spec.type),
                     spec.nullability == nullability::all_valid ? " not null" : "",
                     spec.supplied_offsets ? " with supplied offsets" : "");
}

template <class Spec>
std::string described(std::vector<Spec> const& specs) {
  std::string text;
  for (Spec const& spec : specs) text += (text.empty() ? "" : ", ") + described(spec);
  return text;
}

std::string program_text(graph const& source, computation const* what) {
  if (auto const* const text = std::get_if<sql>(what)) {
    return text->where.empty() ? text->select : text->select + " WHERE " + text->where;
  }
  if (auto const* const code = std::get_if<udf>(what)) return code->source;
  std::string text;
  for (graph_output const& output : source.outputs) {
    text += fmt::format("{}{} AS {}", text.empty() ? "" : ", ", as_sql(source, output.value),
                        output.name);
  }
  return source.filter ? text + " WHERE " + as_sql(source, *source.filter) : text;
}

}  // namespace

std::string explanation(graph const& source, executable const& program,
                        compiled_kernels const* code, explain_options const& options) {
  return fmt::format("{}\nplan{}:\n{}{}", graph_in_words(source, program),
                     code != nullptr ? " for " + code->target : "", describe(program.steps),
                     code_in_words(code, options));
}

std::string graph_in_words(graph const& source, executable const& program) {
  return fmt::format("inputs: {}\noutputs: {}\n\ngraph:\n{}", described(program.inputs),
                     described(program.outputs), listing(source));
}

std::string code_in_words(compiled_kernels const* code, explain_options const& options) {
  std::string text;
  if (code == nullptr) return text;
  if (options.source)
    text += fmt::format("\nsource:\n{}", cache::value_of(code->entry->key.parts(), "source"));
  if (options.assembly) text += "\nassembly:\n" + disassemble(code->target, code->entry->code);
  return text;
}

std::vector<cache::field> cache_description(graph const& source, executable const& program,
                                            computation const* what) {
  return {{"program", program_text(source, what)},
          {"specs",
           fmt::format("({}) -> ({})", described(program.inputs), described(program.outputs))}};
}

}  // namespace jitform

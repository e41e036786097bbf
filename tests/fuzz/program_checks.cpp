#include "program_checks.hpp"

#include "columns/utf8.hpp"
#include "emit/emit.hpp"
#include "fuzzer.hpp"
#include "graph/attributes.hpp"
#include "graph/print.hpp"
#include "interpret/interpreter.hpp"
#include "plan/decoded_inputs.hpp"
#include "plan/lowering.hpp"
#include "plan/planner.hpp"
#include "program/constant_tensors.hpp"
#include "program/saved.hpp"
#include "serde/dialect.hpp"
#include "types/type_traits.hpp"

#include <re2/re2.h>

#include <algorithm>

namespace jitform::fuzz {
namespace {

bool must_be_compiled(kernel const& code) {
  return std::holds_alternative<loops::product>(code.loop) ||
         std::ranges::any_of(code.body, [](instruction const& next) {
           return std::holds_alternative<instructions::call_udf>(next);
         });
}

// Constant tensors are not folded, which could take seconds.
std::optional<std::string> source_of(typed_graph const& program, lowering wanted) {
  return unless_refused([&] {
    check_null_tensors(*program.source);
    // As in a build, kernels write a dictionary's values, and read what the driver has decoded.
    std::vector outputs = program.outputs;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      data_type& type = outputs[i].type;
      if (type.id() == type_id::dictionary &&
          program.source->type(program.source->outputs[i].value) != type)
        type = data_type{type.value_type()};
    }
    std::shared_ptr<graph> plain = lower(*program.source, wanted).source;
    add_decoded_inputs(plain, outputs);
    plan const steps = make_plan(
        plain, outputs,
        {.packs_columns = true, .has_stages = true, .maps_columns = true, .reads_heads = true});
    interpreter const translated{steps, "cpu"};
    for (std::size_t const index : translated.left_out())
      require(must_be_compiled(steps.kernels[index]), "the interpreter lacks a step");
    return emit(steps).text;
  });
}

std::string saved_as(typed_graph const& program, int version) {
  return save_graph(*program.source, program.outputs, program.filter, {.version = version});
}

// Printable ASCII with no comment and no character literal, in which a string is the name of a
// header or nothing but octal escapes.
bool is_tame(std::string const& source) {
  static RE2 const form{R"((#include "[\w/.]+"|"(\\[0-7]+)*"|[^"'\\/]|/[^"'\\/*])*)"};
  return std::ranges::all_of(source, [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); }) &&
         RE2::FullMatch(source, form);
}

// A file holds text as JSON's strings.
bool has_invalid_text(graph const& source) {
  auto const is_invalid = [](scalar const& x) {
    return is_text(x.type()) && valid_utf8_bytes(x.text()) != x.text().size();
  };
  return std::ranges::any_of(source.nodes(), [&](node const& made) {
    auto const* const one = find_attribute<scalar>(made.attributes, "value");
    auto const* const many = find_attribute<std::vector<scalar>>(made.attributes, "items");
    return (one != nullptr && is_invalid(*one)) ||
           (many != nullptr && std::ranges::any_of(*many, is_invalid));
  });
}

void check_saving(typed_graph const& program, std::optional<std::string> const& code) {
  int const newest = serde::current_version();
  auto const saved = unless_refused([&] { return saved_as(program, newest); });
  if (!saved) {
    require(has_invalid_text(*program.source), "the program cannot be saved");
    return;
  }
  typed_graph const again = loaded(*saved);
  require(saved_as(again, newest) == saved, "a loaded program is saved differently:\n" + *saved);
  require(source_of(again, lowering::native) == code, "a loaded program has other source");

  int const older = 1 + static_cast<int>(saved->size()) % (newest - 1);
  if (auto const old = unless_refused([&] { return saved_as(program, older); })) {
    require(loaded(*old).outputs == program.outputs, "an older version has other outputs");
  }
}

}  // namespace

program_options frugal_options() { return {.limits = {.run_bytes = 1 << 20}}; }

typed_graph loaded(std::string_view saved) {
  return load_graph(saved, {.allow_native_code = true}, frugal_options());
}

void check_program(typed_graph const& program) {
  graph const& source = *program.source;
  require(!listing(source).empty() && !as_sql(source, source.outputs.front().value).empty(),
          "the program is shown as nothing");
  auto const code = source_of(program, lowering::native);
  if (code) require(is_tame(*code), "text has reached the source:\n" + *code);
  auto const is_composite = [](node const& made) { return made.op->open != nullptr; };
  if (std::ranges::any_of(source.nodes(), is_composite)) source_of(program, lowering::fallback);
  check_saving(program, code);
}

}  // namespace jitform::fuzz

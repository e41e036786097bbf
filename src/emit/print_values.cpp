// Prints constants, indices, and the logic of flags and failures.
#include "emit/kernel_printer.hpp"

#include "emit/sharing.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <limits>
#include <ranges>
#include <utility>

namespace jitform {
namespace {

// Text becomes octal escapes, so that it can never be a token.
std::string text_literal(std::string_view text, bool is_padded) {
  std::string escapes;
  for (char const byte : text) escapes += fmt::format("\\{:o}", static_cast<unsigned char>(byte));
  if (is_padded) return fmt::format("JITFORM_TEXT(\"{}\")", escapes);
  return fmt::format("text{{\"{}\", {}}}", escapes, text.size());
}

// An expression for exactly these bits.
std::string number_literal(machine_type type, std::array<std::uint64_t, 2> bits) {
  auto const [low, high] = bits;
  std::string_view const name = name_of(type);
  if (is_narrow(type)) return fmt::format("from_bits<{}>({:#x}U)", name, low);
  if (type == machine_type::id128) return fmt::format("uuid{{{:#x}U, {:#x}U}}", low, high);
  if (type == machine_type::interval) {
    return fmt::format("interval{{i32({:#x}U), i32({:#x}U), i64({:#x}U)}}",
                       static_cast<std::uint32_t>(low), low >> 32, high);
  }
  if (type == machine_type::f32 || type == machine_type::f64) {
    double const real = type == machine_type::f64
                            ? std::bit_cast<double>(low)
                            : std::bit_cast<float>(static_cast<std::uint32_t>(low));
    if (std::isfinite(real)) return fmt::format("{}({:a})", name, real);
    return fmt::format("__builtin_bit_cast({}, u{}({:#x}U))", name, 8 * bytes_of(type), low);
  }
  auto const count = static_cast<std::int64_t>(low);
  auto const sign_bits = static_cast<std::uint64_t>(count >> 63);
  if (count != std::numeric_limits<std::int64_t>::min() && high == sign_bits) {
    return fmt::format("{}({})", name, count);
  }
  return fmt::format("{}(u128({:#x}U) << 64 | {:#x}U)", name, high, low);
}

}  // namespace

// A constant is spelled out at each use, so that kernels which differ only in their constants have
// the same shape.
void kernel_printer::print(instructions::constant const& next) {
  machine_type const held = type(next.result);
  spelling& made = spelled_[next.result];
  if (next.slot) {
    made.value = fmt::format("text{{static_cast<char const*>({}), {}}}",
                             text_.accessor("void const*", *next.slot, "$.values"),
                             variable_part("i64", std::to_string(next.text.size())));
  } else if (held == machine_type::text) {
    if (!is_for_gpu_) unit_.include("padded_text.hpp");
    made.value = variable_part("text", text_literal(next.text, !is_for_gpu_));
  } else if (held == machine_type::list) {
    made.value = "list{}";
  } else if (held == machine_type::failure) {
    made = {next.bits[0] != 0 ? "true" : "false",
            variable_part("u32", fmt::format("{}U", next.bits[0]))};
  } else if (held == machine_type::i1) {
    made.value = variable_part("bool", next.bits[0] != 0 ? "true" : "false");
  } else {
    made.value = variable_part(name_of(held), number_literal(held, next.bits));
  }
}

void kernel_printer::print(instructions::loop_value const& next) {
  using name = instructions::loop_value::name;
  std::string& made = spelled_[next.result].value;
  switch (next.which) {
    case name::row:
      made = "at.index";
      row_ = next.result;
      break;
    case name::selected_row:
      made = "run.selection[at.index - begin]";
      selected_row_ = next.result;
      break;
    case name::position: define(next.result, 'i', position()); break;
    case name::outer: made = "outer"; break;
    case name::depth: made = "depth"; break;
    case name::inner: made = "inner"; break;
    case name::sum: made = "sum"; break;
  }
}

void kernel_printer::print(instructions::split_index const& next) {
  define(next.result, 'i',
         fmt::format("u32({}) / {} % {}", value(next.index), next.stride, next.extent));
}

void kernel_printer::print(instructions::join_index const& next) {
  std::vector<std::string> terms;
  for (auto const& [index, stride] : next.terms)
    terms.push_back(stride == 1 ? value(index) : fmt::format("{} * {}", value(index), stride));
  define(next.result, 'i', fmt::format("{}", fmt::join(terms, " + ")));
}

void kernel_printer::print(instructions::settle const& next) {
  spelled_[next.result].value = "settled(" + value(next.operand) + ")";
}

void kernel_printer::print(instructions::all_of const& next) {
  std::vector<std::string> terms;
  for (auto const& [flag, is_negated] : next.terms)
    terms.push_back((is_negated ? "!" : "") + value(flag));
  define(next.result, 'n', fmt::format("{}", fmt::join(terms, " & ")));
}

void kernel_printer::print(instructions::has_failed const& next) {
  spelled_[next.result].value = value(next.failure);
}

void kernel_printer::print(instructions::first_failure const& next) {
  bool const hoisted = is_uniform(next.result);
  spelling made;
  for (auto const& [failure, counts] : next.candidates | std::views::reverse) {
    spelling own = spelled_[failure];
    if (counts != no_register)
      own.value = text_.declare(hoisted, "bool", 'f', value(counts) + " & " + own.value);
    made = made.value.empty() ? own
                              : spelling{own.value + " | " + made.value,
                                         own.value + " ? " + own.code + " : " + made.code};
  }
  if (next.candidates.size() > 1) {
    made.value = text_.declare(hoisted, "bool", 'f', made.value);
    // Not const: Clang would follow both arms into each earlier code, at exponential cost.
    std::string const code = std::exchange(made.code, text_.fresh_name('c'));
    text_.statement(hoisted, fmt::format("u32 {} = {};", made.code, code));
  }
  spelled_[next.result] = std::move(made);
}

}  // namespace jitform

#include "cuda_stand_in/ptx/scopes.hpp"

#include <bit>
#include <charconv>
#include <cstdlib>

namespace ptx {
namespace {

using form = operand::form;

operand read_number(lexer& source, bool negative) {
  std::string const text(source.peek());
  char const radix = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 32) : ' ';
  bool const in_hex = radix == 'f' || radix == 'd';
  if (!in_hex && text.find('.') == std::string::npos) {
    word const value = source.take_integer();
    return {.shape = form::integer, .bits = negative ? -value : value};
  }
  source.take();
  word const bits = in_hex ? std::strtoull(text.c_str() + 2, nullptr, 16)
                           : std::bit_cast<word>(std::strtod(text.c_str(), nullptr));
  return {.shape = radix == 'f' ? form::f32 : form::f64,
          .bits = bits ^ (word{negative} << (radix == 'f' ? 31 : 63))};
}

}  // namespace

scopes::scopes() {
  open();
  define("_", {sink_row});
  define("WARP_SZ", {.offset = warp_size});
  row_id next = sink_row;
  for (std::string_view const name : special_registers) define(name, {++next});
}

void scopes::define_series(std::string_view prefix, symbol first, std::size_t count) {
  stack_.back().series[prefix] = {first, count};
}

std::optional<symbol> scopes::find(std::string_view name) const {
  std::string_view const prefix = name.substr(0, name.find_last_not_of("0123456789") + 1);
  std::size_t index = SIZE_MAX;
  std::from_chars(prefix.end(), name.end(), index);
  for (std::size_t level = stack_.size(); level-- > 0;) {
    scope const& here = stack_[level];
    if (auto const found = here.names.find(name); found != here.names.end()) return found->second;
    auto const found = here.series.find(prefix);
    if (found == here.series.end() || index >= found->second.second) continue;
    symbol member = found->second.first;
    *member.base += index * (member.is_128_bits ? 2 : 1);
    return member;
  }
  return std::nullopt;
}

symbol scopes::take_symbol(lexer& source) const {
  std::string_view const name = source.take();
  auto const found = find(name);
  if (!found) source.fail("`" + std::string(name) + "` is not declared, or not supported");
  return *found;
}

operand scopes::read_term(lexer& source) const {
  bool const negative = source.take_if("-");
  if (negative || source.peek().find_first_of("0123456789") == 0)
    return read_number(source, negative);
  if (source.take_if("(") || (source.take_if("generic") && source.take_if("("))) {
    operand inner = read_operand(source);
    source.expect(")");
    return inner;
  }
  bool const negated = source.take_if("!");
  symbol const named = take_symbol(source);
  if (named.is_128_bits)
    return {.shape = form::vector, .items = {{.base = named.base}, {.base = *named.base + 1}}};
  return {.base = named.base, .bits = named.offset, .negated = negated};
}

operand scopes::read_operand(lexer& source) const {
  if (source.take_if("{")) {
    operand vector{.shape = form::vector};
    do vector.items.push_back(read_operand(source));
    while (source.take_if(","));
    source.expect("}");
    return vector;
  }
  if (source.take_if("[")) {
    operand address = read_operand(source);
    address.shape = form::address;
    source.expect("]");
    return address;
  }
  operand value = read_term(source);
  if (source.take_if("|")) return {.shape = form::vector, .items = {value, read_term(source)}};
  if (value.shape == form::integer && source.take_if("(")) {
    // In an initialiser, `0xFF00(table)` is the byte of an address that the mask selects.
    value.bits = (read_operand(source).bits & value.bits) >> (std::countr_zero(value.bits) & 63);
    source.expect(")");
  }
  while (source.take_if("+") || source.peek() == "-") value.bits += read_term(source).bits;
  return value;
}

}  // namespace ptx

#include "cuda_stand_in/ptx/statement.hpp"

#include <algorithm>

namespace ptx {

std::optional<scalar_type> type_named(std::string_view name) {
  constexpr kind u = kind::unsigned_integer;
  constexpr kind s = kind::signed_integer;
  constexpr kind f = kind::floating;
  static constexpr std::pair<std::string_view, scalar_type> all[] = {
      {"pred", {u, 1}},
      {"b8", {u, 8}},
      {"b16", {u, 16}},
      {"b32", {u, 32}},
      {"b64", {u, 64}},
      {"b128", {u, 64, format::f64, true}},
      {"u8", {u, 8}},
      {"u16", {u, 16}},
      {"u32", {u, 32}},
      {"u64", {u, 64}},
      {"s8", {s, 8}},
      {"s16", {s, 16}},
      {"s32", {s, 32}},
      {"s64", {s, 64}},
      {"u16x2", {u, 16, format::f64, true}},
      {"s16x2", {s, 16, format::f64, true}},
      {"f64", {f, 64, format::f64}},
      {"f32", {f, 32, format::f32}},
      {"tf32", {f, 32, format::tf32}},
      {"f16", {f, 16, format::f16}},
      {"bf16", {f, 16, format::bf16}},
      {"f16x2", {f, 16, format::f16, true}},
      {"bf16x2", {f, 16, format::bf16, true}},
      {"e4m3x2", {f, 8, format::e4m3, true}},
      {"e5m2x2", {f, 8, format::e5m2, true}}};
  for (auto const& [known, type] : all)
    if (known == name) return type;
  return std::nullopt;
}

word operand::literal_as(scalar_type type) const {
  if (!type.is_float() || (shape != form::f32 && shape != form::f64)) return bits;
  format const written = shape == form::f32 ? format::f32 : format::f64;
  if (written == type.encoding) return bits;
  return encode(type.encoding, ptx::decode(written, bits), rounding::nearest_even);
}

row_id constant_pool::operator()(word value) {
  auto const [place, fresh] = known_.try_emplace(value, rows_.size() | constant_row);
  if (fresh) rows_.emplace_back().fill(value);
  return place->second;
}

statement::statement(std::string_view opcode, lexer const& source, constant_pool& constants)
    : name(opcode.substr(0, opcode.find('.'))),
      opcode_(opcode),
      source_(source),
      constants_(constants) {
  for (std::string_view rest = opcode.substr(name.size()); !rest.empty();) {
    std::string_view const part = rest.substr(1, rest.find('.', 1) - 1);
    rest.remove_prefix(part.size() + 1);
    if (auto const type = type_named(part))
      types.push_back(*type);
    else
      modifiers_.push_back(part);
  }
}

bool statement::take(std::string_view modifier) { return std::erase(modifiers_, modifier) != 0; }

std::optional<std::uint8_t> statement::take_one_of(
    std::initializer_list<std::string_view> modifiers) {
  for (std::size_t i = 0; i < modifiers.size(); ++i)
    if (take(modifiers.begin()[i])) return static_cast<std::uint8_t>(i);
  return std::nullopt;
}

void statement::drop_prefixed(std::string_view prefix) {
  std::erase_if(modifiers_, [&](std::string_view part) { return part.starts_with(prefix); });
}

std::string statement::spelling() const {
  std::string text(name);
  for (std::string_view const part : modifiers_) (text += '.') += part;
  return text;
}

operand const& statement::at(std::size_t index) const {
  if (index >= operands.size()) expect_operands(index + 1);
  return operands[index];
}

void statement::expect_operands(std::size_t count) const {
  if (operands.size() != count) source_.fail("expected " + std::to_string(count) + " operands");
}

row_id statement::result(operand const& written) const {
  if (written.shape != operand::form::variable || !written.base || written.bits)
    source_.fail("a result must be a register");
  return *written.base;
}

row_id statement::source(operand const& read, scalar_type type) const {
  if (read.shape == operand::form::vector || read.shape == operand::form::address ||
      (read.base && read.bits))
    source_.fail("expected a register or a constant");
  return read.base ? *read.base : constants_(read.literal_as(type));
}

row_id statement::base(operand const& read) const {
  if (read.shape != operand::form::variable && read.shape != operand::form::address)
    source_.fail("expected an address");
  return read.base ? *read.base : constants_(0);
}

void statement::bind(instruction& in, std::size_t sources, scalar_type type) const {
  expect_operands(sources + 1);
  in.rows[0] = result(operands[0]);
  for (std::size_t i = 1; i <= sources; ++i) in.rows[i] = source(operands[i], type);
}

void statement::bind_two_results(instruction& in) const {
  bool const both = at(0).items.size() == 2;
  in.rows[0] = result(both ? at(0).items[0] : at(0));
  in.rows[1] = both ? result(at(0).items[1]) : sink_row;
}

void statement::refuse() const {
  source_.fail("the instruction `" + std::string(opcode_) + "` is not supported");
}

bool decode_from(std::span<plain_operation const> table, statement& text, instruction& in) {
  if (text.types.empty()) return false;
  auto const found = std::ranges::find(table, text.spelling() + (in.type.pair ? ".x2" : ""),
                                       &plain_operation::spelling);
  if (found == table.end()) return false;
  text.take_all();
  text.bind(in, found->sources, in.type);
  in.run = found->run;
  return true;
}

void decode(statement& text, instruction& in) {
  if (!text.types.empty()) {
    in.type = text.types.front();
    in.from = text.types.back();
  }
  bool const known = decode_memory(text, in) || decode_move(text, in) ||
                     decode_collective(text, in) || decode_comparison(text, in) ||
                     decode_conversion(text, in) ||
                     (in.type.is_float() ? decode_float(text, in)
                                         : decode_bits(text, in) || decode_integer(text, in));
  if (!known || text.spelling() != text.name) text.refuse();
}

}  // namespace ptx

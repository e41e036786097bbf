// One instruction as written, with its names resolved, and the decoders that consume it.
// A decoder takes each modifier that it honours; one that is left over refuses the module.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>

#include "cuda_stand_in/ptx/lexer.hpp"
#include "cuda_stand_in/ptx/program.hpp"

namespace ptx {

std::optional<scalar_type> type_named(std::string_view name);

struct operand {
  enum class form : std::uint8_t { variable, integer, f32, f64, vector, address };
  form shape = form::variable;
  /// A variable or an address is its row plus `bits`; without a row it is `bits` alone.
  std::optional<row_id> base;
  word bits = 0;
  bool negated = false;
  std::vector<operand> items;  ///< Of a vector, or of the two results `a|b`.

  /// A literal's bits as a value of `type`.
  word literal_as(scalar_type type) const;
};

/// Gives each distinct constant one row.
class constant_pool {
 public:
  explicit constant_pool(std::vector<row>& rows) : rows_(rows) {}
  row_id operator()(word value);

 private:
  std::vector<row>& rows_;
  std::unordered_map<word, row_id> known_;
};

class statement {
 public:
  statement(std::string_view opcode, lexer const& source, constant_pool& constants);

  std::string_view name;
  std::vector<scalar_type> types;
  std::vector<operand> operands;

  bool take(std::string_view modifier);
  /// The index of the one that is present.
  std::optional<std::uint8_t> take_one_of(std::initializer_list<std::string_view> modifiers);
  void drop_prefixed(std::string_view prefix);
  /// The name and the modifiers not yet taken, without the types: "mad.hi.cc".
  std::string spelling() const;
  void take_all() { modifiers_.clear(); }

  operand const& at(std::size_t index) const;
  void expect_operands(std::size_t count) const;
  row_id result(operand const& written) const;
  row_id source(operand const& read, scalar_type type = {}) const;
  /// The row of a variable or address; the caller adds its `bits`.
  row_id base(operand const& read) const;
  /// The common form: one result, then `sources` values of one type.
  void bind(instruction& in, std::size_t sources, scalar_type type = {}) const;
  /// `a` or `a|b`, into the first two rows.
  void bind_two_results(instruction& in) const;

  [[noreturn]] void refuse() const;

 private:
  std::string_view opcode_;
  std::vector<std::string_view> modifiers_;
  lexer const& source_;
  constant_pool& constants_;
};

/// An instruction of the common form.
struct plain_operation {
  std::string_view spelling;
  std::size_t sources;
  handler run;
};
bool decode_from(std::span<plain_operation const> table, statement& text, instruction& in);

/// Each is false, and takes nothing, for an instruction that is not of its kind.
bool decode_memory(statement& text, instruction& in);
bool decode_move(statement& text, instruction& in);
bool decode_collective(statement& text, instruction& in);
bool decode_comparison(statement& text, instruction& in);
bool decode_conversion(statement& text, instruction& in);
bool decode_bits(statement& text, instruction& in);
bool decode_integer(statement& text, instruction& in);
/// Tried last: it may take modifiers and still be false.
bool decode_float(statement& text, instruction& in);

/// Fills in `in`, for any instruction but a jump or a call.
void decode(statement& text, instruction& in);

}  // namespace ptx

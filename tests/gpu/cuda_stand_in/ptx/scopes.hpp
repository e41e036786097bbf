// What names mean while a module is parsed, and the reading of operands, which needs them.
// Braces open a scope, as inline assembly and call sequences do.
#pragma once

#include "cuda_stand_in/ptx/statement.hpp"

namespace ptx {

/// A register is a row. A variable is an address: a constant, or an offset from the frame's row.
struct symbol {
  std::optional<row_id> base;
  word offset = 0;
  std::size_t size = 0;
  bool is_128_bits = false;  ///< A register of two rows.
};

class scopes {
 public:
  scopes();
  void open() { stack_.emplace_back(); }
  void close() { stack_.pop_back(); }

  void define(std::string_view name, symbol meaning) { stack_.back().names[name] = meaning; }
  void define_in_module(std::string_view name, symbol meaning) { stack_[0].names[name] = meaning; }
  /// `%r<count>`: `first` is `%r0`.
  void define_series(std::string_view prefix, symbol first, std::size_t count);
  std::optional<symbol> find(std::string_view name) const;
  symbol take_symbol(lexer& source) const;

  operand read_operand(lexer& source) const;

 private:
  operand read_term(lexer& source) const;

  struct scope {
    std::unordered_map<std::string_view, symbol> names;
    std::unordered_map<std::string_view, std::pair<symbol, std::size_t>> series;
  };
  std::vector<scope> stack_;
};

}  // namespace ptx

// The parser's state, shared by its two halves: declarations, and the bodies of functions.
// Use `parse` of program.hpp.
#pragma once

#include "cuda_stand_in/ptx/scopes.hpp"

namespace ptx {

class parser {
 public:
  parser(program& into, int device)
      : program_(into), device_(device), source_(into.text), constants_(into.constants) {}

  void read_module();

 private:
  struct declaration {
    std::string_view name;
    scalar_type type;
    std::size_t alignment = 1;
    std::size_t size = 0;  ///< 0 for `name[]`.
  };

  /// A use of a label: by an instruction's `target`, or by an entry of a jump table.
  struct reference {
    std::string_view label;
    std::optional<std::size_t> table;
    std::size_t index;
  };

  // parse_declarations.cpp
  declaration read_declaration();
  void read_heading();
  void read_global();
  void read_shared();
  void read_registers();
  slot read_frame_variable();
  slot read_kernel_parameter();
  void read_function(bool is_kernel);
  void read_signature(bool is_kernel);
  std::size_t function_named(std::string_view name);

  // parse_body.cpp
  void read_block();
  bool read_directive();
  void read_jump_table();
  void read_instruction(std::string_view opcode);
  void read_call(statement& text, instruction& in);
  std::vector<slot> read_slots();

  program& program_;
  int device_;
  lexer source_;
  constant_pool constants_;
  scopes names_;
  std::vector<std::size_t> called_;

  // Of the function that is being read.
  function current_;
  std::size_t current_index_ = 0;
  std::size_t frame_used_ = 0;
  std::vector<reference> unresolved_;
};

}  // namespace ptx

// The body of a function: nested blocks, labels, jumps and calls. Decoders do the other opcodes.
#include "cuda_stand_in/ptx/parser.hpp"

#include <utility>

namespace ptx {

void parser::read_block() {
  names_.open();
  std::size_t const frame_before = frame_used_;
  std::vector<reference> outer = std::exchange(unresolved_, {});
  std::unordered_map<std::string_view, std::uint32_t> labels;

  while (!source_.take_if("}")) {
    if (source_.take_if("{")) {
      read_block();
      continue;
    }
    if (read_directive()) continue;
    std::string_view const first = source_.take();
    if (!source_.take_if(":")) {
      read_instruction(first);
    } else if (source_.take_if(".callprototype")) {
      source_.skip_past(";");
    } else if (source_.take_if(".branchtargets")) {
      labels[first] = program_.jump_tables.size();
      read_jump_table();
    } else {
      labels[first] = program_.code.size();
    }
  }

  for (reference const& use : unresolved_) {
    auto const found = labels.find(use.label);
    if (found == labels.end())
      outer.push_back(use);
    else if (use.table)
      program_.jump_tables[*use.table][use.index] = found->second;
    else
      program_.code[use.index].target = found->second;
  }
  unresolved_ = std::move(outer);
  frame_used_ = frame_before;
  names_.close();
}

bool parser::read_directive() {
  if (source_.take_if(".loc")) {
    source_.skip_line();
  } else if (source_.take_if(".pragma")) {
    source_.skip_past(";");
  } else if (source_.take_if(".reg")) {
    read_registers();
  } else if (source_.take_if(".shared")) {
    read_shared();
  } else if (source_.take_if(".local") || source_.take_if(".param")) {
    read_frame_variable();
    source_.expect(";");
  } else {
    return false;
  }
  return true;
}

void parser::read_jump_table() {
  std::size_t count = 0;
  do unresolved_.push_back({source_.take(), program_.jump_tables.size(), count++});
  while (source_.take_if(","));
  source_.expect(";");
  program_.jump_tables.emplace_back(count);
}

void parser::read_instruction(std::string_view opcode) {
  instruction in{.line = source_.line()};
  if (opcode == "@") {
    in.guard_negated = source_.take_if("!");
    auto const guard = names_.take_symbol(source_).base;
    if (!guard) source_.fail("a guard must be a register");
    in.guard = *guard;
    opcode = source_.take();
  }
  statement text(opcode, source_, constants_);
  if (text.name == "bra" || text.name == "brx") {
    in.control = text.name == "bra" ? flow::branch : flow::switch_;
    if (in.control == flow::switch_) {
      in.rows[0] = text.source(names_.read_operand(source_));
      source_.expect(",");
    }
    unresolved_.push_back({source_.take(), std::nullopt, program_.code.size()});
  } else if (text.name == "call") {
    read_call(text, in);
  } else if (text.name == "ret" || text.name == "exit") {
    in.control = text.name == "exit" || current_.is_kernel ? flow::exit : flow::return_;
  } else {
    if (source_.peek() != ";") {
      do text.operands.push_back(names_.read_operand(source_));
      while (source_.take_if(","));
    }
    decode(text, in);
  }
  source_.expect(";");
  program_.code.push_back(in);
}

std::vector<slot> parser::read_slots() {
  std::vector<slot> slots;
  while (!source_.take_if(")")) {
    symbol const passed = names_.take_symbol(source_);
    if (passed.base != current_.frame_row) source_.fail("a call may only pass `.param` variables");
    slots.push_back({passed.offset, passed.size});
    source_.take_if(",");
  }
  return slots;
}

void parser::read_call(statement& text, instruction& in) {
  call_site site;
  if (source_.take_if("(")) {
    std::vector<slot> const results = read_slots();
    if (results.size() != 1) text.refuse();
    site.result = results[0];
    source_.expect(",");
  }
  operand const callee = names_.read_operand(source_);
  if (word const index = callee.bits - function_window; index < program_.functions.size())
    called_.push_back(index);
  while (source_.take_if(",")) {
    if (source_.take_if("("))
      site.arguments = read_slots();
    else
      source_.take();  // The prototype of an indirect call.
  }
  in.control = flow::call;
  in.rows[0] = text.source(callee);
  in.target = program_.calls.size();
  program_.calls.push_back(std::move(site));
}

}  // namespace ptx

// The outer level of a module: its header, variables and the signatures of its functions.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "cuda_stand_in/ptx/parser.hpp"
#include "device_model/memory.hpp"

namespace ptx {
namespace {

/// Bytes that belong to nothing, after each shared variable, so that an overrun is seen.
constexpr std::size_t shared_gap = 128;

std::size_t align_up(std::size_t value, std::size_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

void flatten(operand const& value, std::vector<operand>& into) {
  if (value.shape != operand::form::vector) into.push_back(value);
  for (operand const& item : value.items) flatten(item, into);
}

}  // namespace

program::~program() {
  for (word const base : allocations) device_model::discard(base);
}

void parse(program& into, std::string text, int device) {
  into.text = std::move(text);
  parser(into, device).read_module();
}

void parser::read_heading() {
  std::string const version(source_.take());
  program_.version = std::max(
      program_.version, static_cast<int>(std::lround(10 * std::strtod(version.c_str(), nullptr))));
  source_.expect(".target");
  std::string const target(source_.take());
  if (!target.starts_with("sm_")) source_.fail("expected a target such as sm_90");
  program_.architecture = std::max(program_.architecture,
                                   static_cast<int>(std::strtol(target.c_str() + 3, nullptr, 10)));
  while (source_.take_if(",")) source_.take();
  source_.expect(".address_size");
  source_.expect("64");
}

// The modules of a linked cubin follow one another, and share their names.
void parser::read_module() {
  source_.expect(".version");
  read_heading();
  while (!source_.peek().empty()) {
    std::string_view const next = source_.take();
    if (next == ".entry" || next == ".func")
      read_function(next == ".entry");
    else if (next == ".global" || next == ".const")
      read_global();
    else if (next == ".version")
      read_heading();
    else if (next == ".shared")
      read_shared();
    else if (next == ".file")
      source_.skip_line();
    else if (next == ".section")
      source_.skip_past("}");
    else if (next == ".pragma")
      source_.skip_past(";");
    else if (next != ".visible" && next != ".weak" && next != ".extern" && next != ".common")
      source_.fail("`" + std::string(next) + "` is not supported");
  }
  for (std::size_t const index : called_) {
    function const& callee = program_.functions[index];
    if (!callee.defined) throw syntax_error("`" + callee.name + "` is called, but not defined");
  }
}

parser::declaration parser::read_declaration() {
  declaration result;
  bool points = false;  // After `.ptr`, an alignment is that of what is pointed to.
  while (source_.peek().starts_with('.')) {
    std::string_view const attribute = source_.take().substr(1);
    if (auto const type = type_named(attribute)) {
      result.type = *type;
      result.size = type->bits * (type->pair ? 2U : 1U) / 8;
      result.alignment = std::max(result.alignment, result.size);
    } else if (attribute == "align") {
      std::size_t const alignment = source_.take_integer();
      if (!points) result.alignment = std::max(result.alignment, alignment);
    } else if (attribute == "ptr") {
      points = true;
    } else if (!points) {
      source_.fail("`." + std::string(attribute) + "` is not supported in a declaration");
    }
  }
  result.name = source_.take();
  while (source_.take_if("[")) {
    result.size *= source_.peek() == "]" ? 0 : source_.take_integer();
    source_.expect("]");
  }
  return result;
}

void parser::read_global() {
  declaration const variable = read_declaration();
  // A variable may be declared before it is defined, and may hold its own address.
  auto const [place, fresh] = program_.variables.try_emplace(std::string(variable.name));
  slot& home = place->second;
  if (fresh) {
    home = {device_model::allocate(device_model::memory_kind::module, device_, variable.size),
            variable.size};
    program_.allocations.push_back(home.offset);
    std::memset(device_model::backing_of(home.offset), 0, home.size);
    names_.define(variable.name, {.offset = home.offset});
  }
  std::vector<operand> values;
  if (source_.take_if("=")) flatten(names_.read_operand(source_), values);
  std::size_t const width = variable.type.bits / 8;
  if (values.size() * width > home.size) source_.fail("the initialiser is too long");
  std::byte* const bytes = device_model::backing_of(home.offset);
  for (std::size_t i = 0; i < values.size(); ++i) {
    word const value = values[i].literal_as(variable.type);
    std::memcpy(bytes + i * width, &value, width);
  }
  source_.expect(";");
}

void parser::read_shared() {
  declaration const variable = read_declaration();
  source_.expect(";");
  std::size_t offset = dynamic_shared_offset;
  if (variable.size != 0) {
    std::vector<slot>& all = program_.shared_variables;
    offset = all.empty() ? 0 : all.back().offset + all.back().size + shared_gap;
    offset = align_up(offset, variable.alignment);
    if (variable.size > dynamic_shared_offset - offset) source_.fail("too much shared memory");
    all.push_back({offset, variable.size});
  }
  names_.define(variable.name, {.offset = shared_window + offset});
}

void parser::read_registers() {
  std::string_view const type = source_.take();
  if (!type_named(type.substr(1))) source_.fail("registers of this type are not supported");
  do {
    std::string_view const name = source_.take();
    symbol const first{.base = program_.row_count, .is_128_bits = type == ".b128"};
    std::size_t count = 1;
    if (source_.take_if("<")) {
      count = source_.take_integer();
      source_.expect(">");
      names_.define_series(name, first, count);
    } else {
      names_.define(name, first);
    }
    program_.row_count += count * (first.is_128_bits ? 2 : 1);
  } while (source_.take_if(","));
  source_.expect(";");
}

slot parser::read_frame_variable() {
  declaration const variable = read_declaration();
  slot const home{align_up(frame_used_, variable.alignment), variable.size};
  frame_used_ = home.offset + home.size;
  current_.frame_size = std::max(current_.frame_size, align_up(frame_used_, 32));
  names_.define(variable.name, {current_.frame_row, home.offset, home.size});
  return home;
}

slot parser::read_kernel_parameter() {
  declaration const variable = read_declaration();
  slot const home{align_up(current_.parameter_bytes(), variable.alignment), variable.size};
  names_.define(variable.name, {.offset = param_window + home.offset});
  return home;
}

std::size_t parser::function_named(std::string_view name) {
  if (auto const known = names_.find(name); known && known->offset - function_window < window_size)
    return known->offset - function_window;
  names_.define_in_module(name, {.offset = function_window + program_.functions.size()});
  program_.functions.push_back({.name = std::string(name)});
  return program_.functions.size() - 1;
}

void parser::read_signature(bool is_kernel) {
  if (source_.take_if("(")) {
    source_.expect(".param");
    current_.result = read_frame_variable();
    source_.expect(")");
  }
  current_index_ = function_named(source_.take());
  current_.name = program_.functions[current_index_].name;
  if (source_.take_if("(")) {
    while (!source_.take_if(")")) {
      source_.expect(".param");
      current_.parameters.push_back(is_kernel ? read_kernel_parameter() : read_frame_variable());
      source_.take_if(",");
    }
  }
  while (source_.peek().starts_with('.')) {
    std::string_view const directive = source_.take();
    if (directive == ".noreturn") continue;
    std::size_t product = source_.take_integer();
    while (source_.take_if(",")) product *= source_.take_integer();
    if (directive == ".maxntid" || directive == ".reqntid") current_.max_threads = product;
  }
}

void parser::read_function(bool is_kernel) {
  // No frame is empty, so that endless recursion overflows the stack.
  current_ = {.is_kernel = is_kernel, .frame_row = program_.row_count++, .frame_size = 32};
  frame_used_ = 0;
  names_.open();
  read_signature(is_kernel);
  if (!source_.take_if(";")) {
    current_.defined = true;
    current_.entry = program_.code.size();
    source_.expect("{");
    read_block();
    if (!unresolved_.empty())
      source_.fail("the label `" + std::string(unresolved_[0].label) + "` is not defined");
    program_.code.push_back(
        {.control = is_kernel ? flow::exit : flow::return_, .line = source_.line()});
    current_.end_row = program_.row_count;
    program_.functions[current_index_] = current_;
  }
  names_.close();
}

}  // namespace ptx

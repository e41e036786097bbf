// Prints one kernel: a statement or two for each instruction, inside a loop from runtime/.
#pragma once

#include "emit/kernel_text.hpp"
#include "emit/unit.hpp"
#include "plan/gpu_loops.hpp"
#include "plan/kernel.hpp"

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace jitform {

class kernel_printer {
 public:
  kernel_printer(kernel const& code, translation_unit& unit, bool is_for_gpu)
      : kernel_{code},
        unit_{unit},
        is_for_gpu_{is_for_gpu},
        strip_size_{is_for_gpu ? strip_size(code) : 1},
        spelled_(code.registers.size()) {}

  std::string print() &&;

 private:
  /// How a register is written. A failure is a flag and a code, so that a loop of vectors which
  /// only asks whether anything failed computes no code.
  struct spelling {
    std::string value;
    std::string code;
  };

  // print_values.cpp
  void print(instructions::constant const& next);
  void print(instructions::loop_value const& next);
  void print(instructions::split_index const& next);
  void print(instructions::join_index const& next);
  void print(instructions::settle const& next);
  void print(instructions::all_of const& next);
  void print(instructions::has_failed const& next);
  void print(instructions::first_failure const& next);

  // print_memory.cpp
  void print(instructions::find_entry const& next);
  void print(instructions::load const& next);
  void print(instructions::store const& next);
  std::string reader(array_access const& array);
  std::string writer(array_access const& array);
  std::string bit_follower(std::string_view kind) const;
  std::string bit_at(array_access const& array, register_id index);
  std::optional<std::string> flag_of_entry(instructions::load const& next);
  void print_head(instructions::load const& next);
  std::string view_reader(instructions::load const& next);
  void read_ahead(instructions::load const& next);
  bool is_in_word_pairs(array_access const& array);

  // print_calls.cpp
  void print(instructions::call const& next);
  std::string call_text(instructions::call const& next);
  /// `held` names an `rt::result` for each of the call's results.
  void name_results(instructions::invocation const& call, std::vector<std::string> const& held);

  // print_udf.cpp
  void print(instructions::call_udf const& next);
  std::string udf_result(instructions::call_udf const& next, std::size_t index,
                         std::string const& status_and_output, bool is_built);

  // kernel_printer.cpp
  loop_call loop_of(loops::rows const& loop);
  loop_call loop_of(loops::elements const& loop);
  loop_call loop_of(loops::reduction const& loop);
  loop_call loop_of(loops::product const& loop);
  std::string position() const;

  /// `none` is what the register's absence stands for.
  std::string value(register_id id, char const* none = "") const {
    return id == no_register ? none : spelled_[id].value;
  }
  machine_type type(register_id id) const { return kernel_.registers[id].type; }
  bool is_uniform(register_id id) const { return kernel_.registers[id].is_uniform; }
  void define(register_id result, char prefix, std::string_view expression) {
    spelled_[result].value =
        text_.declare(is_uniform(result), name_of(type(result)), prefix, expression);
  }

  kernel const& kernel_;
  translation_unit& unit_;
  bool is_for_gpu_;
  int strip_size_;
  kernel_text text_;
  std::vector<spelling> spelled_;  // By register.
  register_id row_ = no_register;
  register_id selected_row_ = no_register;
  std::unordered_map<register_id, array_access> read_by_row_;
  std::unordered_map<register_id, instructions::find_entry> entries_;
  std::size_t writers_ = 0;
};

}  // namespace jitform

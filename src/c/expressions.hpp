// A tree of expressions that is recorded call by call, and bound when a program is built. The C++
// builder works inside one callback on one thread, which many languages cannot offer.
#pragma once

#include <jitform/jitform.h>
#include <jitform/column.hpp>
#include <jitform/expr.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace jitform::c {

struct recorded_node {
  struct input {
    std::size_t index;
  };
  struct function_call {
    std::string name;
    std::optional<std::size_t> result;  ///< Only a primitive has one.
    attribute_map attributes;
  };
  struct conversion {
    data_type type;
    bool null_on_failure;
  };
  struct parameter {};
  /// It has no operands: its body is bound by the call that takes it.
  struct lambda {
    std::vector<jitform_expr> parameters;
    jitform_expr body;
  };

  /// An integer and a string are literals, whose type is still open.
  std::variant<input, scalar, column_view, std::int64_t, std::string, function_call, conversion,
               parameter, lambda>
      what;
  std::vector<jitform_expr> operands;  ///< Each was recorded earlier.
};

struct recorded_results {
  std::vector<std::pair<std::string, jitform_expr>> outputs;
  std::vector<jitform_expr> filters;

  bool empty() const noexcept { return outputs.empty() && filters.empty(); }
};

}  // namespace jitform::c

// The call that the user wrote, for a failure inside its sugar to name.
#pragma once

#include "graph/graph.hpp"

#include <string>
#include <string_view>

namespace jitform {

/// While it lives it is the current graph's `expanding`, unless another is.
class written_call {
 public:
  /// `name` is a function's; for a cast, `to` is the type.
  written_call(std::string_view name, operand_list operands, data_type const* to = nullptr)
      : name_{name}, operands_{operands}, to_{to} {
    if (graph_.expanding == nullptr) graph_.expanding = this;
  }
  written_call(written_call const&) = delete;
  written_call& operator=(written_call const&) = delete;
  ~written_call() {
    if (graph_.expanding == this) graph_.expanding = nullptr;
  }

  std::string text() const {
    constexpr std::size_t longest = 160;
    if (operands_.size() == 2 && name_.front() < 'A')
      return bracketed(operands_[0]) + " " + std::string{name_} + " " + bracketed(operands_[1]);
    std::string written = std::string{name_} + "(";
    for (expr const& operand : operands_) {
      if (&operand != operands_.data()) written += ", ";
      if (written.size() > longest) return written + "...)";
      written += to_string(operand);
    }
    return written + (to_ != nullptr ? " AS " + to_string(*to_) : "") + ")";
  }

 private:
  static std::string bracketed(expr const& operand) {
    return operand.operands().empty() ? to_string(operand) : "(" + to_string(operand) + ")";
  }

  graph& graph_ = graph::current();
  std::string_view name_;
  operand_list operands_;
  data_type const* to_;
};

}  // namespace jitform

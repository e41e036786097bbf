// The output `row_error` of `on_error::report`. Its fields are dictionaries over all that can fail
// in the program, and their indices are the kernels' own codes, so a bad row costs nothing more.
#pragma once

#include <jitform/column.hpp>
#include <jitform/spec.hpp>

#include "columns/buffer.hpp"
#include "plan/plan.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace jitform {

class error_report {
 public:
  /// The outputs from `first` to `end` are made null in a failing row; the others only number or
  /// label rows. It is an error if one of those cannot hold a null, or has the report's name.
  error_report(plan const& steps, std::span<transform_output_spec const> outputs, std::size_t first,
               std::size_t end);

  /// The program's outputs as its users see them.
  std::vector<transform_output_spec> const& outputs() const noexcept { return outputs_; }

  /// `codes` has an `rt::fault::code` in 16 bits for each row of `columns`.
  void add_to(std::vector<column_view>& columns, buffer codes, std::int64_t rows) const;

 private:
  std::vector<transform_output_spec> outputs_;
  std::size_t first_;
  std::size_t end_;
  std::vector<column_view> entries_;  // Of each field.
};

}  // namespace jitform

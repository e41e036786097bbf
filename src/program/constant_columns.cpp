#include "program/constant_columns.hpp"

#include "plan/lowering.hpp"
#include "program/built_program.hpp"
#include "types/type_traits.hpp"

#include <array>
#include <string>
#include <utility>

namespace jitform {
namespace {

// The buffers of a column of these values, none of which is null. Offsets have 64 bits.
class packed_values {
 public:
  packed_values(data_type type, std::span<scalar const> values) : type_{std::move(type)} {
    int const width = bit_width(type_) / 8;
    for (scalar const& value : values) {
      if (is_bytes(type_)) {
        text_ += value.text();
        offsets_.push_back(std::ssize(text_));
      } else if (is_boolean(type_)) {
        if (size_ % 8 == 0) fixed_.emplace_back();
        fixed_.back() |= value.bits().front() << size_ % 8;
      } else {
        fixed_.insert(fixed_.end(), value.bits().begin(), value.bits().begin() + width);
      }
      ++size_;
    }
  }

  column_view column() const {
    column_parts parts{.type = type_, .size = size_, .values = fixed_.data()};
    if (is_bytes(type_)) {
      parts.values = offsets_.data();
      parts.bytes = text_.data();
    }
    return column_view{parts};
  }

 private:
  data_type type_;
  std::int64_t size_ = 0;
  std::vector<std::byte> fixed_;
  std::vector<std::int64_t> offsets_{0};
  std::string text_;
};

}  // namespace

std::vector<scalar> map_constants(std::shared_ptr<graph> const& function,
                                  std::span<scalar const> values) {
  typed_graph const whole{.source = lower(*function, lowering::fallback).source,
                          .outputs = {{.type = function->type(function->outputs.front().value)}}};
  program_options options;
  options.compile = compile_mode::never;
  options.threads = 1;
  built_program const once{built_program::lowered{}, whole, options};

  packed_values const packed{function->inputs().front().type, values};
  table const mapped = once.run(std::array{packed.column()}, {});
  std::vector<scalar> results;
  results.reserve(values.size());
  for (std::int64_t row = 0; row < mapped.num_rows(); ++row)
    results.push_back(mapped.column(0).at(row));
  return results;
}

}  // namespace jitform

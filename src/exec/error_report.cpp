#include "exec/error_report.hpp"

#include "columns/array_builder.hpp"
#include "columns/bitmap.hpp"
#include "columns/layout.hpp"
#include "columns/masking.hpp"
#include "columns/unaligned.hpp"
#include "exec/contract.hpp"
#include "types/fail.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <utility>

namespace jitform {
namespace {

constexpr std::string_view output_name = "row_error";

// Entry `i` is for the code `i`. Codes start at 2.
template <class TextOf>
column_view entries_for(plan const& steps, TextOf const& text_of) {
  struct texts {
    std::vector<std::int32_t> offsets{0, 0, 0};
    std::string bytes;
  };
  auto const made = std::make_shared<texts>();
  for (failure_site const& site : steps.sites) {
    for (error_code const code : {error_code::overflow, error_code::invalid_value}) {
      made->bytes += text_of(site, code);
      if (!std::in_range<std::int32_t>(made->bytes.size()))
        fail(error_code::limit, "the program has too many operations that can fail to report on");
      made->offsets.push_back(static_cast<std::int32_t>(made->bytes.size()));
    }
  }
  return column_view{{.type = string,
                      .size = std::ssize(made->offsets) - 1,
                      .null_count = 0,
                      .values = made->offsets.data(),
                      .bytes = made->bytes.data()},
                     made};
}

void flip_bits(buffer const& out, buffer const& bits) {
  auto const words = static_cast<std::int64_t>(bits.size() / 8);
  std::byte const* const from = bits.data();
  std::byte* const to = out.data();
  for (std::int64_t i = 0; i < words; ++i) store(to, i, ~load<std::uint64_t>(from, i));
  std::transform(from + 8 * words, from + bits.size(), to + 8 * words, std::bit_not{});
}

}  // namespace

error_report::error_report(plan const& steps, std::span<transform_output_spec const> outputs,
                           std::size_t first, std::size_t end)
    : outputs_{outputs.begin(), outputs.end()}, first_{first}, end_{end} {
  for (std::size_t i = first; i < end; ++i) {
    transform_output_spec& spec = outputs_[i];
    spec.nullability = nullability::preserve;
    if (spec.name == output_name)
      fail(error_code::spec, "{}: on_error = report adds an output of that name",
           place_name("output", i, spec.name));
    if (!is_null(spec.type) && !layout_of(spec.type).has_validity())
      fail(error_code::unsupported, "{}: on_error = report cannot make a null in {}",
           place_name("output", i, spec.name), to_string(spec.type));
  }
  data_type const text = dictionary(int16, string);
  outputs_.push_back(
      {.name = std::string{output_name},
       .type = structure({{"code", text}, {"expression", text}, {"message", text}})});
  entries_ = {
      entries_for(steps,
                  [](failure_site const& site, error_code code) {
                    return to_string(code == error_code::overflow ? code : site.invalid_code);
                  }),
      entries_for(steps, [](failure_site const& site, error_code) { return site.expression; }),
      entries_for(steps, [](failure_site const& site, error_code code) {
        bool const is_overflow = code == error_code::overflow;
        return fmt::format("{} in `{}`: {}", is_overflow ? "overflow" : "invalid value",
                           site.expression, is_overflow ? site.overflow : site.invalid);
      })};
}

void error_report::add_to(std::vector<column_view>& columns, buffer codes,
                          std::int64_t rows) const {
  buffer failed = nonzero_bits(codes.as<std::uint16_t>(), rows);
  std::int64_t const good_rows = rows - count_set(failed.as<std::uint8_t>(), 0, rows);
  if (good_rows < rows) {
    buffer const good{failed.size()};
    flip_bits(good, failed);
    for (std::size_t i = first_; i < end_; ++i)
      columns[i] = null_unless(columns[i], good.as<std::uint8_t>());
  }

  auto const shared =
      std::make_shared<std::pair<buffer, buffer> const>(std::move(failed), std::move(codes));
  data_type const& type = outputs_.back().type;
  array_builder report{rows, good_rows, 0, shared};
  report.add_buffer(shared->first.data());
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    array_builder part{rows, good_rows, 0, shared};
    part.add_buffer(shared->first.data());
    part.add_buffer(shared->second.data());
    part.set_dictionary(entries_[i]);
    report.add_child(part.to_column(type.fields()[i].type, {}));
  }
  columns.push_back(report.to_column(type, output_name));
}

}  // namespace jitform

#include "codegen/spelling.hpp"

#include "graph/promotion.hpp"
#include "runtime/abi.hpp"
#include "types/type_traits.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cmath>

namespace jitform {
namespace {

constexpr int most_digits_in_a_word = 18;

// A decimal128 that a kernel holds in 64 bits.
bool uses_low_word(data_type const& type) {
  return type.id() == type_id::decimal128 && type.precision() <= most_digits_in_a_word;
}

}  // namespace

std::string_view stored_type_name(data_type const& type) {
  if (is_boolean(type) || bit_width(type) == 0) return "bool";
  if (is_float(type)) return type == float32 ? "f32" : "f64";
  if (is_narrow_float(type)) {
    constexpr std::array narrow{"f16", "bf16", "e4m3", "e5m2", "e8m0"};  // As in `type_id`.
    return narrow.at(static_cast<std::size_t>(type.id()) -
                     static_cast<std::size_t>(type_id::float16));
  }
  constexpr std::array with_sign{"i8", "i16", "i32", "i64", "i128"};
  constexpr std::array without{"u8", "u16", "u32", "u64", "u128"};
  auto const size =
      static_cast<std::size_t>(std::countr_zero(static_cast<unsigned>(bit_width(type) / 8)));
  return (is_unsigned(type) ? without : with_sign).at(size);
}

std::string_view value_type_name(data_type const& type) {
  data_type const logical = logical_type(type.element_type());
  if (!is_flat(logical)) return "bool";
  if (is_bytes(logical)) return "text";
  return uses_low_word(logical) ? "i64" : stored_type_name(logical);
}

int value_bytes(data_type const& type) {
  data_type const logical = logical_type(type.element_type());
  if (is_bytes(logical)) return sizeof(rt::text);
  if (uses_low_word(logical)) return 8;
  return is_flat(logical) ? std::max(1, bit_width(logical) / 8) : 1;
}

std::string reader_name(data_type const& type, bool by_row) {
  if (is_view(type)) return "view_text_reader";
  if (is_bytes(type)) return fmt::format("offset_text_reader<{}>", stored_type_name(type));
  return uses_low_word(type) ? fmt::format("low_word_reader<{}>", !by_row)
                             : fmt::format("reader<{}>", stored_type_name(type));
}

std::string writer_name(data_type const& type, std::size_t tag) {
  if (uses_low_word(type)) return fmt::format("low_word_writer<{}>", tag);
  return fmt::format("writer<{}, {}>", is_bytes(type) ? "text" : stored_type_name(type), tag);
}

std::string constant_text(scalar const& constant) {
  std::string_view const type = value_type_name(constant.type());
  if (constant.is_null()) return fmt::format("{}{{}}", type);
  if (type == "text") {
    std::string escapes;
    for (char const byte : constant.text())
      escapes += fmt::format("\\{:o}", static_cast<unsigned char>(byte));
    return fmt::format("text{{\"{}\", {}}}", escapes, constant.text().size());
  }
  if (is_narrow_float(constant.type())) {
    return fmt::format("from_bits<{}>({:#x}U)", type, std::bit_cast<uint128>(constant.bits()));
  }
  if (is_float(constant.type())) {
    if (std::isfinite(constant.real())) return fmt::format("{}({:a})", type, constant.real());
    return fmt::format("__builtin_bit_cast({}, u{}({:#x}U))", type, bit_width(constant.type()),
                       std::bit_cast<uint128>(constant.bits()));
  }
  int128 const count = constant.count();
  if (count > range_of(int64).min && count <= range_of(int64).max)
    return fmt::format("{}({})", type, count);
  return fmt::format("{}(u128({:#x}U) << 64 | {:#x}U)", type,
                     static_cast<std::uint64_t>(count >> 64), static_cast<std::uint64_t>(count));
}

}  // namespace jitform

#include "plan/machine_type.hpp"

#include "graph/promotion.hpp"
#include "runtime/list_abi.hpp"
#include "types/type_traits.hpp"

#include <array>
#include <bit>

namespace jitform {
namespace {

constexpr int most_digits_in_a_word = 18;

struct description {
  std::string_view name;
  int bytes;
};

// clang-format off
constexpr auto descriptions = std::to_array<description>({
    {"bool", 1},
    {"i8", 1}, {"i16", 2}, {"i32", 4}, {"i64", 8}, {"i128", 16},
    {"u8", 1}, {"u16", 2}, {"u32", 4}, {"u64", 8},
    {"f32", 4}, {"f64", 8},
    {"f16", 2}, {"bf16", 2}, {"e4m3", 1}, {"e5m2", 1}, {"e8m0", 1},
    {"interval", 16}, {"uuid", 16},
    {"text", sizeof(rt::text)}, {"list", sizeof(rt::list)},
    {"u32", 4}});
// clang-format on

machine_type after(machine_type first, int places) {
  return static_cast<machine_type>(static_cast<int>(first) + places);
}

}  // namespace

machine_type stored_type(data_type const& type) {
  if (is_boolean(type) || bit_width(type) == 0) return machine_type::i1;
  if (is_float(type)) return type == float32 ? machine_type::f32 : machine_type::f64;
  if (is_between(type, type_id::float16, type_id::uuid)) {  // They are in the order of `type_id`.
    return after(machine_type::f16,
                 static_cast<int>(type.id()) - static_cast<int>(type_id::float16));
  }
  return after(is_unsigned(type) ? machine_type::u8 : machine_type::i8,
               std::countr_zero(static_cast<unsigned>(bit_width(type) / 8)));
}

machine_type held_type(data_type const& type) {
  data_type const logical = logical_type(type.element_type());
  if (has_items(logical)) return machine_type::list;
  if (!is_flat(logical)) return machine_type::i1;
  if (is_bytes(logical)) return machine_type::text;
  if (is_decimal(logical) && logical.precision() <= most_digits_in_a_word) return machine_type::i64;
  return stored_type(logical);
}

std::string_view name_of(machine_type type) noexcept {
  return descriptions[static_cast<std::size_t>(type)].name;
}

int bytes_of(machine_type type) noexcept {
  return descriptions[static_cast<std::size_t>(type)].bytes;
}

}  // namespace jitform

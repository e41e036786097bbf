// The steps are those of runtime/ops/powers_of_two.hpp. They are written out as stored nodes, not
// bound, so that they stay in version 1's form whatever becomes of the table.
#include "serde/downgrade_pow2.hpp"

#include "graph/attributes.hpp"
#include "types/type_traits.hpp"

#include <algorithm>

namespace jitform::serde {
namespace {

// Writes arithmetic on the bits of one float type, as signed integers.
class float_bits {
 public:
  float_bits(rewriter& step, data_type const& type)
      : fraction_bits{type == float32 ? 23 : 52},
        bias{type == float32 ? 127 : 1023},
        step_{step},
        real_{type},
        whole_{type == float32 ? int32 : int64} {}

  std::int64_t const fraction_bits;
  std::int64_t const bias;
  std::int64_t const min_exponent = 1 - bias - fraction_bits;
  std::int64_t const fraction_mask = (std::int64_t{1} << fraction_bits) - 1;
  std::int64_t const infinity = (2 * bias + 1) << fraction_bits;

  stored_value constant(std::int64_t value) const {
    return emit("constant", {}, whole_, {{"value", scalar{value, whole_}}});
  }
  stored_value apply(std::string_view op, std::vector<stored_value> operands) const {
    return emit(op, std::move(operands), whole_);
  }
  stored_value apply(std::string_view op, stored_value left, std::int64_t right) const {
    return apply(op, {left, constant(right)});
  }
  stored_value test(std::string_view op, stored_value left, std::int64_t right) const {
    return emit(op, {left, constant(right)}, boolean);
  }
  /// `fixed` where the condition holds. A null one gives `other`, and so keeps a null.
  stored_value replaced(stored_value other, stored_value condition, std::int64_t fixed) const {
    return apply("if_else", {condition, constant(fixed), other});
  }

  stored_value bits_of(stored_value x) const {
    return emit("reinterpret", {x}, whole_, {{"as", whole_}});
  }
  stored_value from_bits(stored_value x) const {
    return emit("reinterpret", {x}, real_, {{"as", real_}});
  }
  stored_value as_real(stored_value x) const { return emit("cast", {x}, real_, {{"to", real_}}); }
  stored_value as_whole(stored_value x) const {
    return step_.type_of(x) == whole_ ? x : emit("cast", {x}, whole_, {{"to", whole_}});
  }

 private:
  stored_value emit(std::string_view op, std::vector<stored_value> operands, data_type const& type,
                    attribute_map attributes = {}) const {
    return step_.emit({std::string{op}, std::move(operands), {type}, std::move(attributes)}).at(0);
  }

  rewriter& step_;
  data_type real_;
  data_type whole_;
};

stored_value power_of_two(float_bits const& to, stored_value any_power) {
  stored_value const power = to.as_whole(any_power);
  stored_value const biased = to.apply("wrapping_add", power, to.bias);
  stored_value const place = to.apply("wrapping_sub", power, to.min_exponent);
  return to.apply(
      "if_else", {to.test("greater", biased, 0), to.apply("wrapping_shl", biased, to.fraction_bits),
                  to.apply("wrapping_shl", {to.constant(1), place})});
}

}  // namespace

std::vector<stored_value> downgrade_pow2_decompose(stored_node made, rewriter& step) {
  if (step.version() != 2 || !std::ranges::all_of(made.types, is_float)) {
    return step.emit(std::move(made));
  }
  float_bits const scales{step, made.types.at(0)};
  float_bits const own{step, made.types.at(1)};
  auto const* const mode = find_attribute<std::string>(made.attributes, "mode");
  bool const rounds_up = mode != nullptr && *mode == "up";

  stored_value const bits = own.bits_of(made.operands.at(0));
  stored_value const size = own.apply("bit_and", bits, own.infinity | own.fraction_mask);
  stored_value const is_subnormal = own.test("less_equal", size, own.fraction_mask);
  stored_value const is_zero = own.test("equal", size, 0);
  stored_value const is_not_finite = own.test("greater_equal", size, own.infinity);

  // A subnormal is a count of the least one, and the count as a float shows its leading bit.
  stored_value const normal =
      own.apply("if_else", {is_subnormal, own.bits_of(own.as_real(size)), size});
  stored_value const offset =
      own.replaced(own.constant(own.bias), is_subnormal, own.bias - own.min_exponent);
  stored_value const rounded =
      rounds_up ? own.apply("wrapping_add", normal, own.fraction_mask) : normal;
  stored_value power =
      own.apply("wrapping_sub", {own.apply("shift_right", rounded, own.fraction_bits), offset});
  power = own.replaced(power, own.test("less", power, scales.min_exponent), scales.min_exponent);
  power = own.replaced(power, own.test("greater", power, scales.bias), scales.bias);

  stored_value scale = power_of_two(scales, power);
  scale = scales.replaced(scale, is_zero, 0);
  scale = scales.replaced(scale, is_not_finite, scales.infinity);

  // With scales this wide, the mantissa is never subnormal: only the exponent changes.
  stored_value const drop =
      own.apply("wrapping_sub", own.apply("wrapping_add", {power, offset}), own.bias);
  stored_value const rest =
      own.apply("wrapping_sub", {normal, own.apply("wrapping_shl", drop, own.fraction_bits)});
  stored_value mantissa = own.apply("bit_or", {own.apply("bit_xor", {bits, size}), rest});
  for (stored_value const is_special : {is_zero, is_not_finite}) {
    mantissa = own.apply("if_else", {is_special, bits, mantissa});
  }
  return {scales.from_bits(scale), own.from_bits(mantissa)};
}

}  // namespace jitform::serde

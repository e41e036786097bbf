#include "graph/promotion.hpp"

#include "graph/attributes.hpp"
#include "graph/nested.hpp"
#include "types/decoded_type.hpp"
#include "types/json_type.hpp"
#include "types/type_detail.hpp"
#include "types/type_traits.hpp"

#include <algorithm>

namespace jitform {
namespace {

// The purposes differ in how far they will go to make two types meet.
enum class purpose : std::uint8_t { arithmetic, choice, ordering, equality };

// A type, and the literal that it is the default type of, if any.
struct candidate {
  data_type type;
  scalar const* literal = nullptr;

  bool is_text_literal() const { return literal != nullptr && is_text(type); }
  bool is_integer_literal() const { return literal != nullptr && !is_text(type); }
};

candidate candidate_of(expr const& value) {
  return {logical_type(value), is_literal(value) ? constant_of(value) : nullptr};
}

data_type mixed_integers(data_type const& a, data_type const& b, purpose why) {
  if (is_signed(a) == is_signed(b)) return bit_width(a) >= bit_width(b) ? a : b;
  data_type const& with_sign = is_signed(a) ? a : b;
  int const unsigned_bits = bit_width(is_signed(a) ? b : a);
  if (bit_width(with_sign) > unsigned_bits) return with_sign;
  if (unsigned_bits == 64) return wide_integer();
  if (why == purpose::arithmetic || unsigned_bits == 32) return int64;
  return unsigned_bits == 16 ? int32 : int16;
}

data_type mixed_decimals(data_type const& a, data_type const& b, purpose why) {
  data_type const left = as_decimal(a);
  data_type const right = as_decimal(b);
  int const scale = std::max(left.scale(), right.scale());
  int const digits =
      std::max(left.precision() - left.scale(), right.precision() - right.scale()) + scale;
  if (digits > max_decimal_digits && why == purpose::choice) {
    fail(error_code::type,
         "no decimal holds both {} and {}: that takes {} digits, and the most is {}. Cast one",
         to_string(a), to_string(b), digits, max_decimal_digits);
  }
  return decimal128(std::min(digits, max_decimal_digits), scale);
}

std::optional<data_type> mixed_times(data_type const& a, data_type const& b) {
  if (is_interval(a) && is_duration(b)) return a;
  if (is_duration(a) && is_interval(b)) return b;
  if (is_date(a) && is_date(b)) return date32;
  if (is_date(a) && is_timestamp(b)) return b;
  if (is_timestamp(a) && is_date(b)) return a;
  time_unit const unit = std::max(a.unit(), b.unit());
  if (is_timestamp(a) && is_timestamp(b)) {
    // UTC is also the zone of a literal, which should not decide a column's clocks.
    bool const gives_way = a.zone().empty() || (a.zone() == "UTC" && !b.zone().empty());
    return timestamp(unit, gives_way ? b.zone() : a.zone());
  }
  if (is_time_of_day(a) && is_time_of_day(b)) return time_of_day(unit);
  if (is_duration(a) && is_duration(b)) return duration(unit);
  return std::nullopt;
}

// The type of `b`, if `a` gives way to it.
bool yields(candidate const& a, candidate const& b, purpose why) {
  if (is_null(a.type)) return true;
  if (is_null(b.type)) return false;
  if (a.is_text_literal()) return true;
  if (a.is_integer_literal() && b.literal == nullptr && is_integer(b.type)) {
    return range_of(b.type).holds(a.literal->count());
  }
  if (is_text(a.type)) return why == purpose::equality && !b.is_text_literal();
  if (is_boolean(a.type) && why != purpose::arithmetic) {
    return is_integer(b.type) || b.is_integer_literal() ||
           (why == purpose::equality && is_number(widened(b.type)));
  }
  return false;
}

std::optional<data_type> meet(candidate const& a, candidate const& b, purpose why);

// Fields are paired by name, and by place where one side has no names.
std::optional<data_type> mixed_structs(data_type const& a, data_type const& b, purpose why) {
  std::vector<field> fields(a.fields().begin(), a.fields().end());
  bool const by_place = !has_field_names(a) || !has_field_names(b);
  if (by_place && fields.size() != b.fields().size()) return std::nullopt;
  for (std::size_t i = 0; field const& other : b.fields()) {
    auto const place = by_place ? std::optional{i++} : find_field(a, other.name);
    if (!place) {
      fields.push_back(other);
      continue;
    }
    auto const type = meet({fields[*place].type}, {other.type}, why);
    if (!type) return std::nullopt;
    fields[*place].type = *type;
    if (!has_field_names(a)) fields[*place].name = other.name;
  }
  return structure(std::move(fields));
}

std::optional<data_type> mixed_nested(data_type const& a, data_type const& b, purpose why) {
  if (a.id() != b.id()) return std::nullopt;
  if (is_struct(a)) return mixed_structs(a, b, why);
  auto const item = meet({item_type(a)}, {item_type(b)}, why);
  if (!item) return std::nullopt;
  return is_list(a) ? list_of(*item) : map_of(item->fields()[0].type, item->fields()[1].type);
}

// Inside a list, a tensor is a list too.
data_type logical_part(data_type const& type, bool is_in_list) {
  if (is_tensor(type) && is_in_list) {
    data_type const& inner = item_type(type);
    return type.detail()->extension_name.empty() ? list_of(logical_part(inner, true))
                                                 : logical_part(inner, true);
  }
  if (type.id() == type_id::dictionary && is_nested(type.value_type()))
    return logical_part(type.value_type(), is_in_list);
  if (is_list(type)) return list_of(logical_part(item_type(type), true));
  if (is_map(type)) {
    std::span const entry = item_type(type).fields();
    return map_of(logical_part(entry[0].type, true), logical_part(entry[1].type, true));
  }
  if (!is_struct(type)) return logical_type(type);
  std::vector<field> fields;
  for (field const& part : type.fields())
    fields.push_back({part.name, logical_part(part.type, is_in_list)});
  return structure(std::move(fields));
}

std::optional<data_type> meet(candidate const& a, candidate const& b, purpose why) {
  if (a.type == b.type || yields(a, b, why)) return b.type;
  if (yields(b, a, why)) return a.type;
  if (is_json(a.type) || is_json(b.type)) {
    if (why == purpose::choice) return json_type();
    return is_text(a.type) && is_text(b.type) ? std::optional{string} : std::nullopt;
  }
  if (is_nested(a.type)) return mixed_nested(a.type, b.type, why);
  if (is_narrow_float(a.type) || is_narrow_float(b.type)) {
    return meet({widened(a.type), a.literal}, {widened(b.type), b.literal}, why);
  }
  if (!is_number(a.type) || !is_number(b.type)) return mixed_times(a.type, b.type);
  if (a.type == float64 || b.type == float64) return float64;
  if (a.type == float32 || b.type == float32) return float32;
  if (is_integer(a.type) && is_integer(b.type)) return mixed_integers(a.type, b.type, why);
  return mixed_decimals(a.type, b.type, why);
}

// From the left, so only the first operand can still be a literal when it meets the next.
std::optional<data_type> meet_all(operand_list operands, purpose why) {
  if (operands.empty()) return std::nullopt;
  candidate result = candidate_of(operands.front());
  for (expr const& operand : operands.subspan(1)) {
    candidate const next = candidate_of(operand);
    auto const type = meet(result, next, why);
    if (!type) return std::nullopt;
    bool const stays_text = result.is_text_literal() && next.is_text_literal();
    result = {*type, stays_text ? result.literal : nullptr};
  }
  if (why != purpose::choice) result.type = widened(result.type);
  bool const can_meet = is_flat(result.type) || (is_nested(result.type) && why == purpose::choice);
  return can_meet ? std::optional{result.type} : std::nullopt;
}

}  // namespace

data_type logical_type(data_type const& type) {
  if (is_json(type)) return type.id() == type_id::string ? type : json_type();
  if (is_text(type)) return string;
  if (is_binary(type)) return binary;
  if (is_decimal(type)) return decimal128(type.precision(), type.scale());
  if (is_tensor(type))
    return tensor(logical_type(type.element_type()), {type.shape().begin(), type.shape().end()});
  if (is_nested(type) && type.detail() != nullptr) return logical_part(type, false);
  if (type.id() != type_id::dictionary && type.id() != type_id::other) return type;
  data_type const decoded = decoded_type(type);
  data_type const& values = decoded.id() == type_id::dictionary ? decoded.value_type() : decoded;
  return is_flat(values) || is_nested(values) ? logical_type(values) : type;
}

data_type type_as_item(data_type const& type) { return logical_part(type, true); }

data_type widened(data_type const& type) { return is_narrow_float(type) ? float32 : type; }

data_type wide_integer() { return decimal128(max_decimal_digits, 0); }

data_type as_decimal(data_type const& type) {
  if (is_decimal(type)) return logical_type(type);
  int digits = 1;
  while (power_of_ten(digits) <= range_of(type).max) ++digits;
  return decimal128(digits, 0);
}

bool is_untyped(expr const& value) {
  return is_null(logical_type(value)) || (is_literal(value) && is_text(value.type()));
}

bool is_truth(expr const& value) {
  data_type const type = logical_type(value);
  return is_boolean(type) || is_number(widened(type)) || is_text(type) || is_null(type);
}

std::optional<data_type> arithmetic_type(operand_list operands) {
  auto type = meet_all(operands, purpose::arithmetic);
  if (type && is_null(*type)) return int64;
  // Quoted text would lose its further places in the decimal's type.
  auto const is_quoted = [](expr const& operand) {
    return candidate_of(operand).is_text_literal();
  };
  if (type && is_decimal(*type) && std::ranges::any_of(operands, is_quoted)) return float64;
  return type && is_number(*type) ? type : std::nullopt;
}

std::optional<data_type> integer_type(operand_list operands) {
  bool const all_whole = std::ranges::all_of(operands, [](expr const& operand) {
    return is_integer(logical_type(operand)) || is_untyped(operand);
  });
  return all_whole ? arithmetic_type(operands) : std::nullopt;
}

std::optional<data_type> float_type(operand_list operands) {
  if (std::ranges::all_of(operands, is_untyped)) return float64;
  auto const type = arithmetic_type(operands);
  if (!type) return std::nullopt;
  return *type == float32 ? float32 : float64;
}

std::optional<data_type> common_type(operand_list operands) {
  return meet_all(operands, purpose::choice);
}

std::optional<data_type> ordering_type(operand_list operands) {
  return meet_all(operands, purpose::ordering);
}

std::optional<data_type> equality_type(operand_list operands) {
  return meet_all(operands, purpose::equality);
}

bool converts_implicitly(expr const& value, data_type const& wanted) {
  candidate const given = candidate_of(value);
  data_type const target = logical_type(wanted);
  if (is_decimal(target) && (is_integer(given.type) || is_decimal(given.type))) {
    return given.type.scale() <= target.scale();  // The whole digits are checked row by row.
  }
  return (is_date(given.type) && is_date(target)) ||
         meet(given, {target}, purpose::arithmetic) == target;
}

}  // namespace jitform

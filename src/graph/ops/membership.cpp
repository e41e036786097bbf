// IN. A short list is a chain of comparisons, which vectorises. A long run of constants becomes a
// hash table beside the kernel, so that its length costs neither compile time nor time a row.
#include "graph/bind.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/rules.hpp"
#include "runtime/set_layout.hpp"

#include <algorithm>
#include <bit>

namespace jitform::ops {
namespace {

// Up to so many, comparing with each is as quick as hashing.
std::size_t longest_chain(data_type const& type) { return is_bytes(type) ? 8 : 24; }

// The item as a constant of `type`, where that takes no rounding of our own choosing.
std::optional<scalar> as_constant(expr const& item, data_type const& type) {
  scalar const* const given = constant_of(item);
  if (given == nullptr || given->is_null()) return std::nullopt;
  data_type const from = logical_type(item);
  if (from == type) return is_decimal(type) ? scalar{given->count(), type} : *given;
  if (!is_integer(from) && !is_decimal(from)) return std::nullopt;

  int128 const count = given->count();
  if (is_float(type)) {
    // Both sides are exact as doubles, so this quotient is what a kernel's cast gives.
    if (!range_of(decimal128(15, 0)).holds(count) || from.scale() > 22) return std::nullopt;
    double const real =
        static_cast<double>(count) / static_cast<double>(power_of_ten(from.scale()));
    return type == float32 ? scalar{static_cast<float>(real)} : scalar{real};
  }
  if (!is_integer(type) && !is_decimal(type)) return std::nullopt;
  int128 const unit = power_of_ten(type.scale() - from.scale());
  if (count > range_of(type).max / unit || count < range_of(type).min / unit) return std::nullopt;
  return scalar{count * unit, type};
}

std::optional<expr> in_list(operand_list operands, attribute_map const&) {
  auto const type = equality_type(operands);
  if (!type) return std::nullopt;
  expr const subject = brought_to(operands.front(), *type);
  data_type const own = logical_type(subject);
  // A decimal that might not fit the common type is compared item by item, which is always exact.
  bool const can_hash = !is_decimal(*type) || as_decimal(own).precision() - own.scale() <=
                                                  type->precision() - type->scale();

  std::optional<expr> found;
  auto const or_else = [&](expr const& test) { found = found ? *found || test : test; };
  // Only neighbours are gathered, since a match hides the failures to its right and no others.
  for (operand_list rest = operands.subspan(1); !rest.empty();) {
    std::vector<scalar> constants;
    for (expr const& item : rest) {
      auto constant = can_hash ? as_constant(item, *type) : std::nullopt;
      if (!constant) break;
      constants.push_back(std::move(*constant));
    }
    operand_list const run = rest.first(std::max<std::size_t>(constants.size(), 1));
    rest = rest.subspan(run.size());
    if (run.size() > longest_chain(*type)) {
      or_else(jitform::bind("in_set", {convert(subject, *type)}, {{"items", std::move(constants)}})
                  .front());
    } else {
      for (expr const& item : run) or_else(subject == brought_to(item, *type));
    }
  }
  return found;
}

std::optional<signature> set_rule(operand_list operands, attribute_map const& attributes) {
  data_type const type = logical_type(operands[0]);
  auto const is_alike = [&](scalar const& item) {
    return !item.is_null() && logical_type(item.type()) == type;
  };
  if (!is_flat(type) || is_narrow_float(type) ||
      !std::ranges::all_of(get_attribute<std::vector<scalar>>(attributes, "items"), is_alike))
    return std::nullopt;
  return signature{.operands = {type}, .results = {boolean}};
}

prepared_data hash_table(attribute_map const& attributes) {
  auto const& constants = get_attribute<std::vector<scalar>>(attributes, "items");
  rt::set_header const header{.items = constants.size(),
                              .mask = std::bit_ceil(4 * constants.size() + 1) - 1};
  std::vector<rt::set_item> items;
  std::vector<std::uint32_t> slots(header.mask + 1);
  std::string bytes;
  std::size_t const bytes_start =
      sizeof header + header.items * sizeof(rt::set_item) + slots.size() * sizeof slots[0];
  for (scalar const& constant : constants) {
    std::uint64_t hash = 0;
    if (is_bytes(constant.type())) {
      items.push_back({bytes_start + bytes.size(), constant.text().size()});
      bytes += constant.text();
      hash = rt::hash_of(rt::text{constant.text().data(), std::ssize(constant.text())});
    } else {
      items.push_back(is_float(constant.type()) ? rt::item_of(constant.real())
                                                : rt::item_of(constant.count()));
      hash = rt::hash_of(items.back());
    }
    auto const is_taken_by_another = [&](std::uint32_t slot) {
      return slot != 0 && constants[slot - 1] != constant;
    };
    while (is_taken_by_another(slots[hash & header.mask])) ++hash;
    slots[hash & header.mask] = static_cast<std::uint32_t>(items.size());
  }

  std::vector<std::byte> table;
  for (auto const part :
       {std::as_bytes(std::span<rt::set_header const>{&header, 1}), std::as_bytes(std::span{items}),
        std::as_bytes(std::span{slots}), std::as_bytes(std::span{bytes})}) {
    table.insert(table.end(), part.begin(), part.end());
  }
  return prepared_array(std::move(table));
}

constexpr operation rows[] = {
    {.name = "in",
     .spellings = "in",
     .form = "{} IN ({})",
     .operands = {2, arity::many},
     .expand = in_list,
     .takes = "values of comparable types",
     .doc = "Equal to an item. Otherwise null if an item is null, else false.",
     .example = "2 IN (1, 2, 3)"},
    {.name = "in_set",
     .form = "{} IN (...)",
     .operands = {1},
     .rule = set_rule,
     .prepare = hash_table,
     .is_costly = true,
     .takes = "a value of its items' type"},
};

}  // namespace

constinit operation_group const membership{
    .title = "Comparison", .runtime_file = "ops/membership.hpp", .rows = rows};

}  // namespace jitform::ops

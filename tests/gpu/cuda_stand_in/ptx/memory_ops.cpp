// Loads, stores and atomics in every state space. One thread runs at a time, so that every order
// of memory is honoured and a fence has nothing to do.
#include <cstring>

#include "cuda_stand_in/ptx/float_values.hpp"
#include "cuda_stand_in/ptx/statement.hpp"
#include "cuda_stand_in/ptx/warp.hpp"

namespace ptx {
namespace {

// Row 0 is the address. For a load or a store, `variant` says that it is volatile or atomic.

template <class Element>
void load(warp& self, instruction const& in, lane_mask lanes) {
  row const& base = self.in(in.rows[0]);
  for_each_lane(lanes, [&](int i) {
    std::byte const* const bytes = self.reach(
        i, in.where, base[i] + in.offset, sizeof(Element) * in.count, {.atomic = in.variant != 0});
    for (unsigned part = 0; part < in.count; ++part) {
      Element value;
      std::memcpy(&value, bytes + part * sizeof value, sizeof value);
      self.out(in.rows[1 + part])[i] = in.type.extend(value);
    }
  });
}

template <class Element>
void store(warp& self, instruction const& in, lane_mask lanes) {
  row const& base = self.in(in.rows[0]);
  std::size_t const size = sizeof(Element) * in.count;
  for_each_lane(lanes, [&](int i) {
    Element values[8];
    for (unsigned part = 0; part < in.count; ++part)
      values[part] = static_cast<Element>(self.in(in.rows[1 + part])[i]);
    std::memcpy(self.reach(i, in.where, base[i] + in.offset, size, {true, in.variant != 0, values}),
                values, size);
  });
}

enum class update : std::uint8_t {
  add,
  and_,
  or_,
  xor_,
  exchange,
  compare_swap,
  increment,
  decrement,
  min,
  max
};

word add_floats(instruction in, word old, word value) {
  in.flush = in.type.encoding == format::f32 && in.where != space::shared;
  return write_float(in, read_float(in.type, old, in.flush) + read_float(in.type, value, in.flush));
}

word updated(op in, word old, word value, word swap) {
  word const bias = word{in.type.is_signed()} << 63;
  switch (update{in.variant}) {
    case update::add: return in.type.is_float() ? add_floats(in, old, value) : old + value;
    case update::and_: return old & value;
    case update::or_: return old | value;
    case update::xor_: return old ^ value;
    case update::exchange: return value;
    case update::compare_swap: return old == value ? swap : old;
    case update::increment: return old >= value ? 0 : old + 1;
    case update::decrement: return old == 0 || old > value ? value : old - 1;
    case update::min: return (old ^ bias) < (value ^ bias) ? old : value;
    default: return (old ^ bias) > (value ^ bias) ? old : value;
  }
}

void run_atomic(warp& self, instruction const& in, lane_mask lanes) {
  std::size_t const size = in.type.bits / 8;
  for_each_lane(lanes, [&](int i) {
    std::byte* const bytes =
        self.reach(i, in.where, self.in(in.rows[0])[i] + in.offset, size, {true, true});
    word old = 0;
    std::memcpy(&old, bytes, size);
    word const fresh = updated(in, in.type.extend(old), in.type.extend(self.in(in.rows[2])[i]),
                               self.in(in.rows[3])[i]);
    std::memcpy(bytes, &fresh, size);
    self.out(in.rows[1])[i] = old;
  });
}

/// Takes the space, the order and the cache hints. Says whether the access may race.
bool take_qualifiers(statement& text, instruction& in) {
  if (text.take("global") || text.take("const")) in.where = space::global;
  if (text.take_one_of({"shared", "shared::cta"})) in.where = space::shared;
  if (text.take("local")) in.where = space::local;
  if (text.take_one_of({"param", "param::entry", "param::func"})) in.where = space::param;
  text.take_one_of({"cta", "cluster", "gpu", "sys"});
  text.take_one_of({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  text.take("nc");
  text.take("weak");
  text.drop_prefixed("L1::");
  text.drop_prefixed("L2::");
  return text.take_one_of({"volatile", "relaxed", "acquire", "release", "acq_rel"}).has_value();
}

void bind_address(statement const& text, operand const& address, instruction& in) {
  if (address.shape != operand::form::address || text.types.size() != 1 || in.type.bits < 8)
    text.refuse();
  in.rows[0] = text.base(address);
  in.offset = address.bits;
}

void decode_transfer(statement& text, instruction& in, bool stores) {
  in.variant = take_qualifiers(text, in);
  text.expect_operands(2);
  bind_address(text, text.at(stores ? 0 : 1), in);
  operand const& data = text.at(stores ? 1 : 0);
  std::span<operand const> const parts = data.items.empty() ? std::span(&data, 1) : data.items;

  auto const vector = text.take_one_of({"v2", "v4", "v8"});
  in.count = vector ? 2 << *vector : 1;
  if (in.type.pair) in.count *= 2;  // `.b128`
  if (parts.size() != in.count || in.count > 8) text.refuse();
  for (std::size_t i = 0; i < parts.size(); ++i)
    in.rows[1 + i] = stores ? text.source(parts[i], in.type) : text.result(parts[i]);

  static constexpr handler loads[] = {load<std::uint8_t>, load<std::uint16_t>, load<std::uint32_t>,
                                      load<word>};
  static constexpr handler saves[] = {store<std::uint8_t>, store<std::uint16_t>,
                                      store<std::uint32_t>, store<word>};
  in.run = (stores ? saves : loads)[std::countr_zero(in.type.bits / 8U)];
}

void decode_atomic(statement& text, instruction& in, bool has_result) {
  take_qualifiers(text, in);
  text.take("noftz");
  auto const which =
      text.take_one_of({"add", "and", "or", "xor", "exch", "cas", "inc", "dec", "min", "max"});
  if (!which || in.type.pair || (in.type.is_float() && update{*which} != update::add))
    text.refuse();
  in.variant = *which;
  std::size_t const values = update{*which} == update::compare_swap ? 2 : 1;
  text.expect_operands(has_result + 1 + values);
  if (has_result) in.rows[1] = text.result(text.at(0));
  bind_address(text, text.at(has_result), in);
  for (std::size_t i = 0; i < values; ++i)
    in.rows[2 + i] = text.source(text.at(has_result + 1 + i), in.type);
  in.run = run_atomic;
}

}  // namespace

bool decode_memory(statement& text, instruction& in) {
  std::string_view const name = text.name;
  if (name == "ld" || name == "ldu" || name == "st") {
    decode_transfer(text, in, name == "st");
  } else if (name == "atom" || name == "red") {
    decode_atomic(text, in, name == "atom");
  } else if (name == "membar" || name == "fence" || name == "prefetch" || name == "nanosleep") {
    text.take_all();
    in.run = [](warp&, instruction const&, lane_mask) {};
  } else {
    return false;
  }
  return true;
}

}  // namespace ptx

// What copies values between registers: moves, packing and unpacking, selection, address casts.
#include "cuda_stand_in/ptx/float_values.hpp"
#include "cuda_stand_in/ptx/statement.hpp"
#include "cuda_stand_in/ptx/warp.hpp"

namespace ptx {
namespace {

constexpr handler copy = lanewise([](op in, word a) { return a + in.offset; });

// In these three, `from` is the type of an element.
void pack(warp& self, instruction const& in, lane_mask lanes) {
  for_each_lane(lanes, [&](int i) {
    word whole = 0;
    for (unsigned part = 0; part < in.count; ++part)
      whole |= in.from.truncate(self.in(in.rows[1 + part])[i]) << part * in.from.bits;
    self.out(in.rows[0])[i] = whole;
  });
}

void unpack(warp& self, instruction const& in, lane_mask lanes) {
  for_each_lane(lanes, [&](int i) {
    word const whole = self.in(in.rows[0])[i];
    for (unsigned part = 0; part < in.count; ++part)
      self.out(in.rows[1 + part])[i] = whole >> part * in.from.bits;
  });
}

void copy_two(warp& self, instruction const& in, lane_mask lanes) {
  for_each_lane(lanes, [&](int i) {
    word const high = self.in(in.rows[3])[i];
    self.out(in.rows[0])[i] = self.in(in.rows[2])[i];
    self.out(in.rows[1])[i] = high;
  });
}

void decode_vector_move(statement& text, instruction& in) {
  operand const& to = text.at(0);
  operand const& from = text.at(1);
  if (to.items.size() == 2 && from.items.size() == 2) {
    in.rows = {text.result(to.items[0]), text.result(to.items[1]), text.source(from.items[0]),
               text.source(from.items[1])};
    in.run = copy_two;
    return;
  }
  bool const packs = to.items.empty();
  std::vector<operand> const& parts = packs ? from.items : to.items;
  if (parts.size() != 2 && parts.size() != 4) text.refuse();
  in.count = parts.size();
  in.from.bits = in.type.bits / in.count;
  in.rows[0] = packs ? text.result(to) : text.source(from);
  for (std::size_t i = 0; i < parts.size(); ++i)
    in.rows[1 + i] = packs ? text.source(parts[i]) : text.result(parts[i]);
  in.run = packs ? pack : unpack;
}

void decode_copy(statement& text, instruction& in) {
  text.expect_operands(2);
  operand const& from = text.at(1);
  if (!text.at(0).items.empty() || !from.items.empty()) {
    decode_vector_move(text, in);
    return;
  }
  in.rows = {text.result(text.at(0)), from.base ? *from.base : text.source(from, in.type)};
  in.offset = from.base ? from.bits : 0;
  in.run = copy;
}

bool is_not_negative(op in, word value) {
  return in.from.is_float() ? read_float(in.from, value, in.flush) >= 0
                            : static_cast<std::int32_t>(value) >= 0;
}

/// `variant` counts the windows from the shared one; the global space is all that is in none.
bool is_in_space(op in, word address) {
  word const window = (address - shared_window) / window_size;
  return in.variant == 3 ? window >= 3 : window == in.variant;
}

}  // namespace

bool decode_move(statement& text, instruction& in) {
  if (text.name == "mov") {
    decode_copy(text, in);
  } else if (text.name == "cvta") {
    text.take("to");
    text.take_one_of({"global", "shared", "shared::cta", "local", "const", "param"});
    decode_copy(text, in);
  } else if (text.name == "selp") {
    text.bind(in, 3, in.type);
    in.run = lanewise([](op, word a, word b, word c) { return c & 1 ? a : b; });
  } else if (text.name == "slct") {
    in.flush = text.take("ftz");
    text.bind(in, 3, in.type);
    in.rows[3] = text.source(text.at(3), in.from);
    in.run = lanewise([](op i, word a, word b, word c) { return is_not_negative(i, c) ? a : b; });
  } else if (text.name == "isspacep") {
    in.variant = text.take_one_of({"shared", "local", "param", "global"}).value_or(3);
    text.bind(in, 1);
    in.run = lanewise([](op i, word a) { return is_in_space(i, a); });
  } else {
    return false;
  }
  return true;
}

}  // namespace ptx

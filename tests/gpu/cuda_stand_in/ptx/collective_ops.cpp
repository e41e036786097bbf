// What threads do together: votes, shuffles, matches, reductions and barriers, and the trap.
// The scheduler calls each handler once, with exactly the lanes that take part.
#include "cuda_stand_in/ptx/statement.hpp"
#include "cuda_stand_in/ptx/warp.hpp"

namespace ptx {
namespace {

void broadcast(warp& self, row_id to, lane_mask lanes, word value) {
  for_each_lane(lanes, [&](int i) { self.out(to)[i] = value; });
}

void vote(warp& self, instruction const& in, lane_mask lanes) {
  lane_mask const ballot = lanes & self.true_lanes(in.rows[2], in.operand_negated);
  word const results[] = {ballot, ballot == lanes, ballot != 0, ballot == 0 || ballot == lanes};
  broadcast(self, in.rows[0], lanes, results[in.variant]);
}

void shuffle(warp& self, instruction const& in, lane_mask lanes) {
  row const values = self.in(in.rows[2]);
  for_each_lane(lanes, [&](int i) {
    auto const operand = static_cast<int>(self.in(in.rows[3])[i] & 31);
    word const control = self.in(in.rows[4])[i];
    auto const segment = static_cast<int>(control >> 8 & 31);
    int const bound = (i & segment) | (static_cast<int>(control & 31) & ~segment);
    int const candidates[] = {i - operand, i + operand, i ^ operand,
                              (i & segment) | (operand & ~segment)};
    int const wanted = candidates[in.variant];
    bool const in_range = in.variant == 0 ? wanted >= bound : wanted <= bound;
    int const source = in_range ? wanted : i;
    // The value of a lane that does not take part is undefined.
    self.out(in.rows[0])[i] = lanes >> source & 1 ? values[source] : 0xa5a5'a5a5;
    self.out(in.rows[1])[i] = in_range;
  });
}

void match(warp& self, instruction const& in, lane_mask lanes) {
  row const values = self.in(in.rows[2]);
  for_each_lane(lanes, [&](int i) {
    lane_mask same = 0;
    for_each_lane(lanes, [&](int other) {
      if (in.type.truncate(values[i] ^ values[other]) == 0) same |= lane_mask{1} << other;
    });
    bool const needs_all = in.variant == 1;
    self.out(in.rows[0])[i] = needs_all && same != lanes ? 0 : same;
    self.out(in.rows[1])[i] = same == lanes;
  });
}

void reduce(warp& self, instruction const& in, lane_mask lanes) {
  auto const value = [&](int i) {
    return static_cast<std::int64_t>(in.type.extend(self.in(in.rows[2])[i]));
  };
  std::int64_t total = value(std::countr_zero(lanes));
  for_each_lane(lanes & (lanes - 1), [&](int i) {
    std::int64_t const next = value(i);
    std::int64_t const results[] = {total + next, std::min(total, next), std::max(total, next),
                                    total & next, total | next,          total ^ next};
    total = results[in.variant];
  });
  broadcast(self, in.rows[0], lanes, total);
}

void after_barrier(warp& self, instruction const& in, lane_mask lanes) {
  auto const [x, y, z] = self.block.shape.block;
  unsigned const votes = self.block.barrier_votes;
  word const results[] = {votes, votes == x * y * z, votes != 0};
  broadcast(self, in.rows[0], lanes, results[in.variant]);
}

/// `name.sync.mode result[|predicate], values..., mask`
void decode_warp_sync(statement& text, instruction& in, handler run, std::size_t values,
                      std::initializer_list<std::string_view> modes) {
  auto const mode = text.take_one_of(modes);
  if (!mode || !text.take("sync") || in.type.is_float()) text.refuse();
  text.expect_operands(values + 2);
  text.bind_two_results(in);
  for (std::size_t i = 0; i < values; ++i) in.rows[2 + i] = text.source(text.at(1 + i));
  in.operand_negated = text.at(1).negated;
  in.members = text.source(text.operands.back());
  in.variant = *mode;
  in.control = flow::warp_sync;
  in.run = run;
}

/// Only barriers of a whole block: a count of threads is refused.
void decode_barrier(statement& text, instruction& in) {
  text.take("cta");
  text.take("aligned");
  in.control = flow::block_sync;
  in.run = after_barrier;
  if (text.take("red")) {
    in.variant = text.take_one_of({"popc", "and", "or"}).value_or(0);
    text.expect_operands(3);
    in.rows = {text.result(text.at(0)), text.source(text.at(2))};
    in.operand_negated = text.at(2).negated;
    return;
  }
  if (!text.take("sync")) text.refuse();
  text.expect_operands(1);
  if (!text.take("warp")) return;
  in.control = flow::warp_sync;
  in.members = text.source(text.at(0));
  in.run = [](warp& self, op, lane_mask) { self.block.shared.warp_barrier(self.index); };
}

}  // namespace

bool decode_collective(statement& text, instruction& in) {
  if (text.name == "vote") {
    decode_warp_sync(text, in, vote, 1, {"ballot", "all", "any", "uni"});
  } else if (text.name == "shfl") {
    decode_warp_sync(text, in, shuffle, 3, {"up", "down", "bfly", "idx"});
  } else if (text.name == "match") {
    decode_warp_sync(text, in, match, 1, {"any", "all"});
  } else if (text.name == "redux") {
    decode_warp_sync(text, in, reduce, 1, {"add", "min", "max", "and", "or", "xor"});
  } else if (text.name == "bar" || text.name == "barrier") {
    decode_barrier(text, in);
  } else if (text.name == "activemask") {
    text.bind(in, 0);
    in.run = [](warp& self, op i, lane_mask lanes) { broadcast(self, i.rows[0], lanes, lanes); };
  } else if (text.name == "trap") {
    in.run = [](warp&, op, lane_mask) {
      throw device_model::fault(device_model::status::launch_failure, "the kernel trapped");
    };
  } else {
    return false;
  }
  return true;
}

}  // namespace ptx

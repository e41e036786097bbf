#include "plan/gpu_loops.hpp"

#include "graph/operation.hpp"

#include <algorithm>
#include <initializer_list>

namespace jitform {
namespace {

constexpr int widest_access = 16;  // In bytes.
// Of one column. With more, the threads of a wave would no longer share whole sectors.
constexpr int most_strip_bytes = 32;
// Of all columns. With more, registers would limit how many threads can run.
constexpr int most_thread_bytes = 128;
constexpr int most_instructions = 256;
constexpr int instructions_of_a_long_call = 24;

// Below this, packing the factors and reading the sums back takes longer than our own kernel.
constexpr std::int64_t least_library_side = 64;

struct strip_survey {
  bool is_possible = true;
  int instructions = 0;
  int narrowest = widest_access;
  int widest = 0;
  int bytes = 0;

  void add(array_access const& array) {
    if (array.as == encoding::value_bits || array.as == encoding::validity_bits) return;
    narrowest = std::min(narrowest, bytes_of(array.stored));
    widest = std::max(widest, bytes_of(array.stored));
    bytes += bytes_of(array.stored);
  }

  void operator()(instructions::load const& next) {
    if (next.index != no_register) add(next.from);
  }
  void operator()(instructions::store const& next) {
    is_possible &= next.index == no_register && next.to.elements == 1;
    add(next.to);
  }
  void operator()(instructions::call const& next) {
    is_possible &= !next.op->uses_scratch;
    instructions += next.op->is_exact && !next.op->is_costly ? 1 : instructions_of_a_long_call;
  }
  // A short strip repeats its last row, which a UDF with user data would notice.
  void operator()(instructions::call_udf const& next) {
    is_possible &= !next.code->has_user_data;
    instructions += instructions_of_a_long_call;
  }
  void operator()(auto const& /*other*/) { ++instructions; }
};

}  // namespace

int strip_size(kernel const& code) {
  if (!std::holds_alternative<loops::rows>(code.loop) ||
      std::ranges::count(code.registers, machine_type::text, &virtual_register::type) > 0 ||
      std::ranges::count(code.registers, machine_type::list, &virtual_register::type) > 0) {
    return 1;
  }
  strip_survey found;
  for (instruction const& next : code.body) std::visit(found, next);
  if (!found.is_possible) return 1;
  int size = found.widest == 0 ? 8 : std::max(widest_access / found.narrowest, 2);
  while (size > 1 &&
         (size * found.widest > most_strip_bytes || size * found.bytes > most_thread_bytes ||
          size * found.instructions > most_instructions)) {
    size /= 2;
  }
  return size;
}

std::optional<machine_type> library_terms(loops::product const& loop) {
  using enum machine_type;
  auto const are_among = [&](std::initializer_list<machine_type> types) {
    return std::ranges::all_of(loop.factors, [&](loops::product::factor const& factor) {
      return std::ranges::count(types, factor.values.array.stored) > 0;
    });
  };
  if (std::min(loop.n, loop.k) < least_library_side) return std::nullopt;
  if (loop.sum == f64) return f64;
  if (loop.sum != f32) return std::nullopt;
  if (loop.rounds || are_among({bf16, e4m3, e5m2, i8, u8})) return bf16;
  return are_among({f16, e4m3, e5m2, i8, u8}) ? f16 : f32;
}

}  // namespace jitform

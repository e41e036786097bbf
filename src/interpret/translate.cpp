// From a kernel's instructions to steps. It knows no operation: a call's step is found by its name
// and its types.
#include "interpret/step_program.hpp"

#include "graph/operation.hpp"
#include "interpret/step_names.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace jitform::interpret {
namespace {

using loop_name = instructions::loop_value::name;

struct step_request {
  std::vector<register_id> writes;
  std::vector<register_id> reads;
  std::vector<rt::i64> numbers;
  std::size_t slot = step_invocation::no_slot;
};

// A kernel's registers keep their numbers, and those that only steps need follow them.
class translator {
 public:
  translator(kernel const& code, step_set const& set)
      : kernel_{code}, set_{set}, registers_{code.registers}, unsettled_(registers_.size()) {
    for (register_id id = 0; id < unsettled_.size(); ++id) unsettled_[id] = id;
  }

  std::optional<step_program> run() && {
    if (std::holds_alternative<loops::product>(kernel_.loop)) return std::nullopt;
    auto const* const reduction = std::get_if<loops::reduction>(&kernel_.loop);
    if (auto const* const loop = std::get_if<loops::elements>(&kernel_.loop)) shape_ = {*loop};
    if (reduction != nullptr) shape_ = *reduction;
    if (!std::holds_alternative<loops::rows>(kernel_.loop))
      program_.elements = shape_.outer * shape_.depth * shape_.inner;

    for (instruction const& next : kernel_.body)
      std::visit([this](auto const& each) { this->translate(each); }, next);
    if (reduction != nullptr) {
      reduce(*reduction);
    } else {
      program_.failure = kernel_.failure;
    }
    if (!is_complete_) return std::nullopt;
    for (virtual_register const& used : registers_)
      program_.registers.push_back({.width = static_cast<std::uint32_t>(bytes_of(used.type))});
    allocate_registers(program_);
    return std::move(program_);
  }

 private:
  machine_type type(register_id id) const { return registers_[id].type; }
  register_id fresh(machine_type held, bool is_uniform) {
    registers_.push_back({held, is_uniform});
    return static_cast<register_id>(registers_.size() - 1);
  }
  register_id like(register_id id) { return fresh(type(id), registers_[id].is_uniform); }

  void append(std::string_view name, step_request const& step) {
    rt::step const function = find_step(set_, name);
    is_complete_ &= function != nullptr;
    bool const is_uniform = !step.writes.empty() && registers_[step.writes.front()].is_uniform;
    (is_uniform ? program_.before_loop : program_.loop)
        .push_back({.function = function,
                    .first_place = static_cast<std::uint32_t>(program_.places.size()),
                    .writes = static_cast<std::uint16_t>(step.writes.size()),
                    .reads = static_cast<std::uint16_t>(step.reads.size()),
                    .first_number = static_cast<std::uint32_t>(program_.numbers.size()),
                    .slot = static_cast<std::uint32_t>(step.slot)});
    program_.places.insert(program_.places.end(), step.writes.begin(), step.writes.end());
    program_.places.insert(program_.places.end(), step.reads.begin(), step.reads.end());
    program_.numbers.insert(program_.numbers.end(), step.numbers.begin(), step.numbers.end());
  }

  // What is uniform is computed for one row, and then copied through a block.
  void add(std::string_view name, step_request step) {
    if (!registers_[step.writes.front()].is_uniform) {
      append(name, step);
      return;
    }
    std::vector<register_id> const wanted = step.writes;
    for (register_id& id : step.writes) id = like(id);
    append(name, step);
    for (std::size_t i = 0; i < wanted.size(); ++i)
      append(copy_step("broadcast", type(wanted[i])), {{wanted[i]}, {step.writes[i]}});
  }

  register_id constant(machine_type held, rt::i64 value) {
    register_id const id = fresh(held, true);
    append(copy_step("constant", held), {.writes = {id}, .numbers = {value, 0}});
    return id;
  }
  register_id or_true(register_id flag) {
    if (flag == no_register && true_ == no_register) true_ = constant(machine_type::i1, 1);
    return flag != no_register ? flag : true_;
  }

  rt::text text_of(instructions::constant const& next) {
    if (next.slot) return {next.text.data(), std::ssize(next.text)};
    std::vector<char>& copy = program_.texts.emplace_back(next.text.size() + rt::scratch_slack);
    std::ranges::copy(next.text, copy.begin());
    return {copy.data(), std::ssize(next.text), copy.data() + copy.size()};
  }

  void translate(instructions::constant const& next) {
    std::vector<rt::i64> bytes(next.bits.begin(), next.bits.end());
    if (type(next.result) == machine_type::list) bytes.push_back(0);
    if (type(next.result) == machine_type::text) {
      // NOLINTNEXTLINE(bugprone-bitwise-pointer-cast): the step makes it a pointer again.
      auto const words = std::bit_cast<std::array<rt::i64, 3>>(text_of(next));
      bytes.assign(words.begin(), words.end());
    }
    append(copy_step("constant", type(next.result)),
           {.writes = {next.result}, .numbers = std::move(bytes)});
  }

  void count(register_id result, std::int64_t stride,
             std::int64_t extent = std::numeric_limits<std::int64_t>::max()) {
    append("count", {.writes = {result}, .numbers = {stride, extent}});
  }

  void translate(instructions::loop_value const& next) {
    std::int64_t const in_row = shape_.outer * shape_.depth * shape_.inner;
    if (next.which == loop_name::position || (next.which == loop_name::row && in_row == 1))
      positions_.push_back(next.result);
    switch (next.which) {
      case loop_name::row: count(next.result, in_row); break;
      case loop_name::position: count(next.result, 1); break;
      case loop_name::outer: count(next.result, shape_.depth * shape_.inner, shape_.outer); break;
      case loop_name::depth: count(next.result, shape_.inner, shape_.depth); break;
      case loop_name::inner: count(next.result, 1, shape_.inner); break;
      case loop_name::sum: is_complete_ = false; break;
      case loop_name::selected_row: {
        register_id const row = fresh(machine_type::i64, false);
        translate(instructions::loop_value{row, loop_name::row});
        translate(instructions::load{
            next.result,
            {.slot = step_invocation::selection_slot, .stored = machine_type::i64},
            row});
      }
    }
  }

  void translate(instructions::split_index const& next) {
    append("split_index", {{next.result}, {next.index}, {next.stride, next.extent}});
  }

  // Calls `merge(result, so_far, term)` for each term after the first, and the last has `result`.
  template <class Term, class Merge>
  void chain(register_id result, std::span<Term const> terms, Merge const& merge) {
    Term so_far = terms.front();
    for (std::size_t i = 1; i < terms.size(); ++i) {
      register_id const id = i + 1 == terms.size() ? result : like(result);
      merge(id, so_far, terms[i]);
      so_far = {id};
    }
  }

  void translate(instructions::join_index const& next) {
    std::vector terms = next.terms;
    if (terms.size() == 1) terms.push_back({terms.front().index, 0});
    chain<instructions::join_index::term>(next.result, terms, [&](auto id, auto a, auto b) {
      append("join_index", {{id}, {a.index, b.index}, {a.stride, b.stride}});
    });
  }

  void translate(instructions::all_of const& next) {
    std::vector terms = next.terms;
    if (terms.size() == 1) terms.push_back(terms.front());
    chain<instructions::all_of::term>(next.result, terms, [&](auto id, auto a, auto b) {
      add("both", {{id}, {a.flag, b.flag}, {a.is_negated, b.is_negated}});
    });
  }

  void translate(instructions::first_failure const& next) {
    std::vector backwards(next.candidates.rbegin(), next.candidates.rend());
    if (backwards.front().counts != no_register) {
      if (no_failure_ == no_register) no_failure_ = constant(machine_type::failure, 0);
      backwards.insert(backwards.begin(), {no_failure_});
    }
    chain<instructions::first_failure::candidate>(
        next.result, backwards, [&](auto id, auto later, auto earlier) {
          add("prefer_failure", {{id}, {earlier.failure, or_true(earlier.counts), later.failure}});
        });
  }

  void translate(instructions::has_failed const& next) {
    add("has_failed", {{next.result}, {next.failure}});
  }

  void translate(instructions::find_entry const& next) {
    append("find_entry",
           {{next.result}, {next.index.value, or_true(next.index.valid)}, {}, next.slot});
  }

  void translate(instructions::settle const& next) {
    unsettled_[next.result] = next.operand;
    add(settle_step(type(next.result)), {{next.result}, {next.operand}});
  }

  // Before the loop, its position is 0.
  void translate(instructions::load const& next) {
    bool const is_gather =
        next.index != no_register && std::ranges::find(positions_, next.index) == positions_.end();
    step_request step{{next.result}, {or_true(next.valid)}, {next.from.elements}, next.from.slot};
    if (is_gather) step.reads.push_back(next.index);
    add(load_step(next.from, type(next.result), is_gather), std::move(step));
  }

  // A store settles a float by itself, which saves a pass.
  void translate(instructions::store const& next) {
    if (next.index != no_register) {
      append(copy_step("scatter", type(next.source.value)),
             {{}, {next.source.value, next.index}, {next.to.elements}, next.to.slot});
      return;
    }
    register_id const source = unsettled_[next.source.value];
    step_request step{{}, {source}, {next.to.elements}, next.to.slot};
    if (type(source) == machine_type::text) step.reads.push_back(or_true(next.source.valid));
    append(store_step(next.to, type(source), source != next.source.value), step);
  }

  void translate(instructions::call const& next) {
    bool const is_uniform = registers_[next.results.front().value].is_uniform;
    auto const or_unread = [&](register_id id, machine_type held) {
      return id != no_register ? id : fresh(held, is_uniform);
    };
    step_request step{.writes = {or_unread(next.failure, machine_type::failure)},
                      .numbers = {next.overflow_code},
                      .slot = next.prepared.value_or(step_invocation::no_slot)};
    step.numbers.insert(step.numbers.end(), next.numbers.begin(), next.numbers.end());
    std::vector<machine_type> results;
    for (auto const& [value, valid] : next.results) {
      results.push_back(type(value));
      step.writes.insert(step.writes.end(), {value, or_unread(valid, machine_type::i1)});
    }
    if (next.op->is_costly) step.reads.push_back(or_true(next.guard));
    std::vector<machine_type> operands;
    for (auto const& [value, valid] : next.operands) {
      operands.push_back(type(value));
      step.reads.push_back(value);
      if (valid != no_register) step.reads.push_back(valid);
    }
    add(call_step(next.op->name, next.type_arguments, operands, results), std::move(step));
  }

  void translate(instructions::call_udf const& /*next*/) { is_complete_ = false; }

  void reduce(loops::reduction const& loop) {
    program_.unit = loop.depth * loop.inner;
    auto const fold = [&](std::string_view name, register_id elements, array_access const& to) {
      register_id const states = constant(machine_type::i128, 0);
      append(name, {{}, {elements, states}, {loop.depth, loop.inner, to.elements}, to.slot});
    };
    fold(reduce_step(loop.op->name, loop.values.stored, type(loop.element)), loop.element,
         loop.values);
    if (!loop.failures) return;
    fold(reduce_failures_step,
         kernel_.failure != no_register ? kernel_.failure : constant(machine_type::failure, 0),
         *loop.failures);
  }

  kernel const& kernel_;
  step_set const& set_;
  step_program program_;
  loops::reduction shape_;
  std::vector<virtual_register> registers_;
  std::vector<register_id> unsettled_;  // By register: itself, or what it is the settled form of.
  std::vector<register_id> positions_;  // Those that count as the loop does.
  register_id true_ = no_register;
  register_id no_failure_ = no_register;
  bool is_complete_ = true;
};

}  // namespace

std::optional<step_program> translate(kernel const& code, step_set const& set) {
  return translator{code, set}.run();
}

}  // namespace jitform::interpret

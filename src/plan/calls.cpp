// The instructions of one node: a call of its function, then its validity and its failure by the
// rules in its entry of the table. This is the only place that applies those rules.
#include "plan/kernel_context.hpp"

#include "graph/attributes.hpp"

namespace jitform {
namespace {

using flag_term = kernel_builder::flag_term;

// The caller's offsets for this result of a UDF, if it is an output that has them.
std::optional<array_access> supplied_offsets(kernel_context const& context, value_id result) {
  graph const& source = context.source();
  for (std::size_t i = 0; i < context.stage.outputs.size(); ++i) {
    auto const slot = context.stage.steps.outputs[i].offsets;
    node const& stored = source.maker(source.outputs[i].value);
    value_id const value =
        stored.is(operation_kind::null_check) ? stored.operands.front() : source.outputs[i].value;
    if (slot && value == result) return column_access(*slot, context.stage.outputs[i].type);
  }
  return std::nullopt;
}

class call_planner {
 public:
  call_planner(kernel_context& context, node const& made)
      : context_{context},
        code_{context.code},
        made_{made},
        rule_{null_rule_of(made)},
        facts_{context.facts(made.first_result)} {
    std::vector<flag_term> valid;
    for (value_id const operand : made.operands) {
      operands_.push_back(fetch(context, operand));
      valid.push_back({operands_.back().valid});
    }
    bool const is_asked =
        context.validity_wanted.contains(made.first_result) || reads_validity(made);
    if (is_asked && rule_ == null_rule::any_operand) present_ = code_.all_of(valid);
  }

  void plan() {
    instructions::invocation const called = invocation();
    code_.append(made_.is(operation_kind::udf) ? udf_call(called) : function_call(called));
    register_id const failure = failure_of(called);
    value_id id = made_.first_result;
    for (nullable_register const& result : called.results) {
      bool const is_wanted = facts_.nullable && context_.validity_wanted.contains(id);
      context_.known[id++] = {result.value, is_wanted ? validity_of(called, result) : no_register,
                              failure};
    }
  }

 private:
  // In a kernel over rows, a choice between tensors is made between zeros, for its validity alone.
  bool can_fail() const {
    return facts_.fallible && (context_.elements > 0 || !is_tensor_work(made_));
  }
  bool says_valid() const {
    return adds_nulls(made_) || (rule_ != null_rule::any_operand && rule_ != null_rule::never);
  }
  // A tensor is null as a whole or not at all, so an element that would be is invalid.
  bool refuses_nulls() const { return made_.typed.adds_nulls && !adds_nulls(made_); }

  // A costly node runs only where its operands are good and its result counts.
  register_id guard() {
    if (!made_.op->is_costly) return no_register;
    std::vector<flag_term> terms{{present_}};
    for (value_registers const& operand : operands_)
      terms.push_back(code_.unless_failed(operand.failure));
    auto const found = context_.stage.view.guards.find(made_.first_result);
    if (found != context_.stage.view.guards.end())
      terms.push_back({fetch(context_, found->second).value});
    return code_.all_of(terms);
  }

  nullable_register argument(std::size_t index) {
    value_registers const& operand = operands_[index];
    nullable_register passed{made_.op->keeps_bits ? fetch_settled(context_, made_.operands[index])
                                                  : operand.value};
    if (made_.op->nulls == null_rule::any_operand && rule_ == null_rule::any_operand) return passed;
    flag_term const caught = made_.op->catches ? code_.unless_failed(operand.failure) : flag_term{};
    passed.valid = code_.or_true(code_.all_of({{operand.valid}, caught}));
    return passed;
  }

  instructions::invocation invocation() {
    instructions::invocation made{.guard = guard()};
    bool is_uniform = facts_.uniform && code_.is_uniform(made.guard);
    for (std::size_t i = 0; i < operands_.size(); ++i) {
      nullable_register const passed = made.operands.emplace_back(argument(i));
      is_uniform &= code_.is_uniform(passed.value) && code_.is_uniform(passed.valid);
    }
    for (data_type const& type : made_.typed.results) {
      nullable_register& result = made.results.emplace_back();
      result.value = code_.add_register(held_type(type), is_uniform);
      if (says_valid() || refuses_nulls())
        result.valid = code_.add_register(machine_type::i1, is_uniform);
    }
    if (raises(made_) || made_.typed.fails == failure::made_null) {
      constexpr std::uint32_t never_reported = 2;
      made.failure = code_.add_register(machine_type::failure, is_uniform);
      made.overflow_code =
          raises(made_) && can_fail() ? context_.stage.slots.failure_code(made_) : never_reported;
    }
    return made;
  }

  instruction function_call(instructions::invocation const& called) {
    instructions::call made{called};
    made.op = made_.op;
    made.numbers = made_.typed.numbers;
    made.specifics = made_.typed.specifics;
    for (data_type const& type : made_.typed.type_arguments)
      made.type_arguments.push_back(held_type(type));
    if (made_.op->prepare != nullptr) made.prepared = context_.stage.slots.prepared(made_);
    context_.stage.work.uses_scratch |= made_.op->uses_scratch;
    return made;
  }

  instruction udf_call(instructions::invocation const& called) {
    instructions::call_udf made{called};
    made.code = &get_attribute<udf>(made_.attributes, "code");
    made.parameters = get_attribute<std::vector<data_type>>(made_.attributes, "parameters");
    made.takes_counts = has_flag(made_.attributes, "counts");
    value_id id = made_.first_result;
    for (data_type const& type : get_attribute<std::vector<data_type>>(made_.attributes, "results"))
      made.outputs.push_back({type, supplied_offsets(context_, id++)});
    context_.stage.steps.calls_udf = true;
    context_.stage.work.uses_scratch |=
        made.code->source.find("string_builder") != std::string::npos;
    if (made.code->has_user_data) {
      context_.stage.steps.passes_row_numbers = true;
      made.input_row = context_.input_row();
      made.run_slot = context_.stage.slots.run_values();
    }
    return made;
  }

  register_id validity_of(instructions::invocation const& called, nullable_register const& result) {
    bool const fails_to_null = made_.typed.fails == failure::made_null;
    return code_.all_of({{present_},
                         {says_valid() ? result.valid : no_register},
                         code_.unless_failed(fails_to_null ? called.failure : no_register)});
  }

  // Where an operand counts, given the first operand.
  register_id reached(reach test) {
    value_registers const& first = operands_.front();
    auto const first_is = [&](bool truth) {
      return code_.all_of({{first.valid}, {first.value, !truth}});
    };
    switch (test) {
      case reach::always: break;
      case reach::if_true: return first_is(true);
      case reach::unless_true: return code_.all_of({code_.negation(first_is(true))});
      case reach::unless_false: return code_.all_of({code_.negation(first_is(false))});
      case reach::if_null: return code_.all_of({code_.negation(first.valid)});
    }
    return no_register;
  }

  // The first failure among the operands that count, from the left, and then the node's own.
  register_id failure_of(instructions::invocation const& called) {
    if (!can_fail()) return no_register;
    std::vector<instructions::first_failure::candidate> candidates;
    for (std::size_t i = 0; i < operands_.size(); ++i) {
      if (operands_[i].failure != no_register)
        candidates.push_back({operands_[i].failure, reached(made_.op->reach_of(i))});
    }
    for (std::size_t i = 0; refuses_nulls() && i < called.results.size(); ++i) {
      candidates.push_back({code_.constant(machine_type::failure, called.overflow_code + 1),
                            code_.all_of({{present_}, code_.negation(called.results[i].valid)})});
    }
    if (raises(made_)) candidates.push_back({called.failure, present_});
    return code_.first_failure(std::move(candidates));
  }

  kernel_context& context_;
  kernel_builder& code_;
  node const& made_;
  null_rule rule_;
  node_facts const& facts_;
  std::vector<value_registers> operands_;
  register_id present_ = no_register;  // Where every operand is valid, if it is null elsewhere.
};

}  // namespace

void add_call(kernel_context& context, node const& made) {
  if (made.is(operation_kind::spread) || made.op->kind >= operation_kind::column_item) {
    value_registers const loaded = load_nested(context, made);
    context.known[made.first_result] = loaded;
  } else {
    call_planner{context, made}.plan();
  }
}

void add_validity(kernel_context& context, node const& made) {
  if (null_rule_of(made) != null_rule::any_operand) {
    add_call(context, made);
    return;
  }
  std::vector<flag_term> terms;
  for (value_id const operand : made.operands) terms.push_back({fetch(context, operand).valid});
  register_id const valid = context.code.all_of(terms);
  for (value_id i = 0; i < made.typed.results.size(); ++i) {
    value_registers held = filled_value(context, made.first_result + i);
    held.valid = valid;
    context.known[made.first_result + i] = held;
  }
}

}  // namespace jitform

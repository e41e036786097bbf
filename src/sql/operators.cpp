// Prefix, infix and postfix operators. A chain of them is folded from the left in a loop, so its
// length costs no stack.
#include "sql/expression_parser.hpp"
#include "sql/keywords.hpp"
#include "sql/read_type.hpp"
#include "types/fail.hpp"
#include "types/names.hpp"
#include "types/type_traits.hpp"

#include <array>

namespace jitform::parser {

struct infix_operator {
  /// What follows the operator.
  enum class shape : std::uint8_t {
    // clang-format off
    operand, negated_operand, nothing, test, range, list, pattern, similar, zone, type, member,
    subscript
    // clang-format on
  };

  std::string_view spelling;
  precedence level;
  std::string_view name;  ///< For `call`.
  shape form = shape::operand;
};

namespace {

using enum precedence;
using shape = infix_operator::shape;

constexpr auto infix_operators =
    std::to_array<infix_operator>({{"or", disjunction, "or"},
                                   {"and", conjunction, "and"},
                                   {"is", test, {}, shape::test},
                                   {"isnull", test, "is null", shape::nothing},
                                   {"notnull", test, "is not null", shape::nothing},
                                   {"=", comparison, "="},
                                   {"<>", comparison, "<>"},
                                   {"!=", comparison, "<>"},
                                   {"<", comparison, "<"},
                                   {"<=", comparison, "<="},
                                   {">", comparison, ">"},
                                   {">=", comparison, ">="},
                                   {"between", membership, {}, shape::range},
                                   {"in", membership, {}, shape::list},
                                   {"like", membership, "like", shape::pattern},
                                   {"ilike", membership, "ilike", shape::pattern},
                                   {"glob", membership, "glob"},
                                   {"similar", membership, "regexp_full_match", shape::similar},
                                   {"~", other, "regexp_full_match"},
                                   {"!~", other, "regexp_full_match", shape::negated_operand},
                                   {"~~~", other, "glob"},
                                   {"!", other, "factorial", shape::nothing},
                                   {"==", other, "="},
                                   {"&", other, "&"},
                                   {"|", other, "|"},
                                   {"<<", other, "<<"},
                                   {">>", other, ">>"},
                                   {"||", other, "||"},
                                   {"->", other, "->"},
                                   {"->>", other, "->>"},
                                   {"&&", other, "list_has_any"},
                                   {"@>", other, "list_has_all"},
                                   {"<@", other, "<@"},
                                   {"<->", other, "list_distance"},
                                   {"<=>", other, "list_cosine_distance"},
                                   {"^@", other, "starts_with"},
                                   {"~~", other, "like"},
                                   {"~~*", other, "ilike"},
                                   {"!~~", other, "like", shape::negated_operand},
                                   {"!~~*", other, "ilike", shape::negated_operand},
                                   {"+", sum, "+"},
                                   {"-", sum, "-"},
                                   {"*", product, "*"},
                                   {"/", product, "/"},
                                   {"//", product, "//"},
                                   {"%", product, "%"},
                                   {"^", power, "pow"},
                                   {"**", power, "pow"},
                                   {"::", postfix, {}, shape::type},
                                   {".", postfix, {}, shape::member},
                                   {"[", postfix, {}, shape::subscript}});

// These start with a word that means something else on its own.
constexpr infix_operator not_null{"null", negation, "is not null", shape::nothing};
constexpr infix_operator at_time_zone{"at", time_zone, "timezone", shape::zone};

// DuckDB's lexer knows these two only where they stand alone. Cut from a longer run, they bind
// like any other operator: `a + b//-1` is `(a + b) // -1`.
constexpr auto cut_operators =
    std::to_array<infix_operator>({{"//", other, "//"}, {"**", other, "pow"}});

struct prefix_operator {
  std::string_view spelling;
  precedence operand;  // The loosest operator that its operand takes in.
  std::string_view name;
};

constexpr auto prefix_operators = std::to_array<prefix_operator>({{"not", negation, "not"},
                                                                  {"~", sum, "~"},
                                                                  {"@", sum, "abs"},
                                                                  {"-", sign, "-"},
                                                                  {"+", sign, "+"}});

template <class Operator, std::size_t Size>
Operator const* find_operator(std::array<Operator, Size> const& table, token const& written) {
  for (Operator const& op : table) {
    if (written.is(op.spelling)) return &op;
  }
  return nullptr;
}

precedence tighter(precedence level) {
  return static_cast<precedence>(static_cast<int>(level) + 1);
}

}  // namespace

expression_parser::term expression_parser::read_term(precedence loosest) {
  term left = read_prefixed();
  for (auto const* op = peek_infix(); op != nullptr && op->level >= loosest; op = peek_infix()) {
    left = read_infix(*op, value_of(left));
  }
  return left;
}

expression_parser::term expression_parser::read_nested_term(precedence loosest) {
  if (++nesting_ > most_nesting_) {
    tokens_.located(tokens_.peek(), [&] {
      fail_over_limit("nesting", "the expression nests more than {} deep. Raise limits.nesting",
                      most_nesting_);
    });
  }
  term inner = read_term(loosest);
  --nesting_;
  return inner;
}

expr expression_parser::read_nested(precedence loosest) {
  return value_of(read_nested_term(loosest));
}

expression_parser::term expression_parser::read_prefixed() {
  prefix_operator const* const op = find_operator(prefix_operators, tokens_.peek());
  if (op == nullptr) return read_operand();
  token const& place = tokens_.take();
  term const operand = read_nested_term(op->operand);
  auto const* const number = std::get_if<number_literal>(&operand);
  if (number != nullptr && place.is("-")) return number_literal{number->digits, !number->negative};
  last_name_.clear();
  return apply(place, op->name, {value_of(operand)});
}

infix_operator const* expression_parser::peek_infix() {
  if (tokens_.peek().is_cut) {
    if (auto const* const op = find_operator(cut_operators, tokens_.peek())) return op;
  }
  if (tokens_.at({"at", "time", "zone"})) return &at_time_zone;
  if (!tokens_.at({"not"})) return find_operator(infix_operators, tokens_.peek());
  if (tokens_.peek(1).is("null")) return &not_null;
  infix_operator const* const op = find_operator(infix_operators, tokens_.peek(1));
  if (op != nullptr && op->level == membership) return op;
  tokens_.take();
  tokens_.unexpected("BETWEEN, IN, LIKE, ILIKE or NULL after NOT");
}

expr expression_parser::read_infix(infix_operator const& op, expr const& left) {
  bool const after_not = tokens_.accept("not");
  token const& place = tokens_.take();
  expr const result = [&]() -> expr {
    switch (op.form) {
      case shape::operand:
        if (op.level == comparison && tokens_.peek(1).is("(") &&
            (tokens_.at({"any"}) || tokens_.at({"some"}) || tokens_.at({"all"})))
          return read_quantified(place, op.name, left);
        [[fallthrough]];
      case shape::negated_operand: return apply(place, op.name, {left, read_right_side(op.level)});
      case shape::nothing: return apply(place, op.name, {left});
      case shape::test: return read_test(place, left);
      case shape::range: return read_between(place, left);
      case shape::list: return read_in(place, left);
      case shape::pattern: return read_like(place, op.name, left);
      case shape::similar:
        tokens_.expect("to");
        return apply(place, op.name, {left, read_right_side(op.level)});
      case shape::zone:
        tokens_.accept({"time", "zone"});
        return apply(place, op.name, {read_right_side(op.level), left});
      case shape::type: {
        data_type const type = read_type(tokens_);
        return tokens_.located(place, [&] { return cast(left, type); });
      }
      case shape::subscript: return read_subscript(place, left);
      case shape::member: break;
    }
    return read_member(left);
  }();
  if (op.form != shape::member) last_name_.clear();
  bool const negated = (after_not && op.level == membership) || op.form == shape::negated_operand;
  return negated ? apply(place, "not", {result}) : result;
}

expr expression_parser::read_right_side(precedence level) {
  expr right = value_of(read_term(tighter(level)));
  if (level >= test && level <= membership) refuse_chain(level);
  return right;
}

void expression_parser::refuse_chain(precedence level) {
  infix_operator const* const next = peek_infix();
  if (next == nullptr || next->level != level) return;
  tokens_.fail(tokens_.peek(), error_code::syntax,
               "comparisons do not chain, found {} after one. Use AND, or parentheses",
               shown(tokens_.peek().text));
}

expr expression_parser::read_test(token const& place, expr const& left) {
  bool const negated = tokens_.accept("not");
  if (tokens_.accept("distinct")) {
    tokens_.expect("from");
    return apply(place, negated ? "is not distinct from" : "is distinct from",
                 {left, read_right_side(test)});
  }
  if (tokens_.accept("true")) return apply(place, negated ? "is not true" : "is true", {left});
  if (tokens_.accept("false")) return apply(place, negated ? "is not false" : "is false", {left});
  if (!tokens_.accept("null") && !tokens_.accept("unknown")) {
    tokens_.unexpected("NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM");
  }
  return apply(place, negated ? "is not null" : "is null", {left});
}

expr expression_parser::read_between(token const& place, expr const& left) {
  tokens_.accept("asymmetric");
  expr const low = read_nested(test);
  tokens_.expect("and");
  return apply(place, "between", {left, low, read_right_side(membership)});
}

expr expression_parser::read_in(token const& place, expr const& left) {
  if (!tokens_.accept("(")) return apply(place, "contains", {read_right_side(membership), left});
  argument_list arguments{.values = {left}};
  read_argument(arguments);
  read_further_arguments(arguments);
  if (!arguments.names.empty())
    tokens_.fail(place, error_code::syntax, "the items of IN have no names");
  return apply(place, "in", arguments.values);
}

expr expression_parser::read_like(token const& place, std::string_view name, expr const& left) {
  expr const pattern = read_right_side(membership);
  if (!tokens_.accept("escape")) return apply(place, name, {left, pattern});
  return apply(place, name, {left, pattern, read_right_side(membership)});
}

expr expression_parser::read_member(expr const& left) {
  if (tokens_.at({"*"})) {
    tokens_.fail(tokens_.peek(), error_code::unsupported,
                 "`*` after a dot is not supported inside an expression");
  }
  token const& name = tokens_.expect_name("a field's name");
  if (tokens_.at({"("})) {
    expr result = read_call(name, {left});
    last_name_.clear();
    return result;
  }
  expr part = apply(name, is_map(left.type()) ? "map_extract_value" : "struct_extract",
                    {left, text_of(name)});
  std::vector<std::string_view> fields;
  for (field const& each : left.type().fields()) fields.emplace_back(each.name);
  last_name_ = unquoted(name);
  auto const matches = matching_names(last_name_, fields);
  if (matches.size() == 1) last_name_ = fields[matches.front()];
  return part;
}

}  // namespace jitform::parser

// An operation is one row of this table and one function in runtime/. The binder, the planner, the
// emitter and the function reference read the row's fields, and never test its name.
#pragma once

#include <jitform/expr.hpp>

#include "graph/signature.hpp"
#include "types/prepared_data.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace jitform {

/// What a later stage must know of an operation besides how to call its runtime function.
enum class operation_kind : std::uint8_t {
  function,  ///< Nothing.
  cast,      ///< Converts its first operand to the type in the attribute `to`.
  input,
  constant,
  row_index,
  field,  ///< Of a struct column.
  udf,
  annotation,  ///< Its operand, with metadata.
  null_test,   ///< Reads only its operand's validity.
  null_check,  ///< Its operand, but a null is an error.
  reshape,
  transpose,
  broadcast,
  slice,
  take,  ///< Entries of its first operand, at the indices that the second holds.
  concatenate,
  iota,       ///< 0, 1, 2 and so on.
  reduction,  ///< Over one axis of a tensor. In runtime/ it is a struct, not a function.
  dot,
  scaled_dot,
  product,    ///< A call of the matrix kernel, which only the planner makes.
  structure,  ///< A struct of its operands.
  member,     ///< A field of any struct, by its place.
  list_size,
  list_item,
  relabel,  ///< A map as a list of its entries, or the reverse.
  spread,   ///< A tensor as a list.
  /// Evaluates its last operand for each value of its first, which is a `lambda_index`.
  loop,
  lambda_index,  ///< Counts from 1 to its operand. It stands for its loop.
  lambda_state,  ///< In a fold: what the last turn gave, or at first its second operand.
  // Only the planner makes the rest. src/plan/nested/ describes them.
  lambda_item,
  lambda_counter,
  column_item,
  column_child,
};

/// When a result is null. With `any_operand` the function takes plain values; with the others it
/// takes `maybe<T>` and, but for `never`, says in its result whether that is valid.
enum class null_rule : std::uint8_t {
  any_operand,   ///< Where some operand is.
  all_operands,  ///< At most where every operand is, like COALESCE.
  some_operand,  ///< At most where some operand is, like AND.
  some_branch,   ///< At most where some operand after the first is, like IF.
  never,
};

/// A test of an operation's first operand. A later operand counts only in rows that pass its test:
/// elsewhere its failure is dropped, and costly work for it is skipped.
enum class reach : std::uint8_t { always, if_true, unless_true, unless_false, if_null };

/// A test of text that, beside a constant, reads only the other's size and as many of its first
/// bytes. Its function then also takes an `rt::text_head`. `equality` goes either way round.
enum class head_test : std::uint8_t { none, equality, prefix };

/// What becomes of a row for which the function reports `overflow` or `invalid`.
enum class failure : std::uint8_t { impossible, raised, made_null };

constexpr failure raised_if(bool possible) noexcept {
  return possible ? failure::raised : failure::impossible;
}

/// What is decided about one call. For the converted operands the same must be decided again, so
/// that a graph can be replayed. The runtime function is called as
/// `name<type_arguments...>([known<specifics...>,] [scratch&,] [memo&,] [void const* prepared,]
/// numbers..., operands...)`.
struct typed_call {
  std::vector<data_type> operands;  ///< What each operand is converted to.
  std::vector<data_type> results;
  std::vector<data_type> type_arguments;  ///< Each stands for the C++ type that holds its values.
  std::vector<std::int64_t> numbers;      ///< Scales, units and flags, the same in every row.
  failure fails = failure::impossible;
  bool adds_nulls = false;  ///< The function may call its result invalid for valid operands.
  bool saturates = false;   ///< A decimal operand that outgrows its conversion is clamped.
  /// It makes one character of each in its first operand, whatever the neighbours are, and its
  /// other operands are constants. Many rows can then be given to it as one.
  bool maps_characters = false;
  /// A pattern or a format as numbers, for which a compiled kernel may have code of its own. The
  /// function gives the same without them, which is how the interpreter calls it.
  std::vector<std::int64_t> specifics;
};

using operand_list = std::span<expr const>;

/// Adds to what the signature has decided: numbers, or a failure that only some operands allow.
using refinement = void (*)(operand_list, attribute_map const&, typed_call&);

/// These see only operands that suit the signature's parameters. They may still give nothing, and
/// the next row of that spelling is tried, or throw where they can say more than that.
using type_rule = std::optional<typed_call> (*)(operand_list, attribute_map const&);
using expansion = std::optional<expr> (*)(operand_list, attribute_map const&);

/// The results of a composite, made of other operations.
using decomposition = std::vector<expr> (*)(operand_list, attribute_map const&);

/// The function takes the data's address as a leading `void const*`.
using preparation = prepared_data (*)(attribute_map const&);

struct operation {
  std::string_view name;  ///< Stable. It is also the name of the function in runtime/.
  operation_kind kind = operation_kind::function;
  std::string_view spellings;  ///< For `call` and SQL, with commas between. The first is the usual.
  std::string_view form;       ///< How SQL writes it, with `{}` for operands, if not as a call.
  jitform::signature signature;  ///< It types the call, unless there is a `rule` or `expand`.
  /// All that a primitive's node may hold: "to:type,try:flag". declared_attributes.hpp has the
  /// kinds.
  std::string_view attributes;
  /// Values of its text attributes, with commas between, that together lead to every C++ type.
  std::string_view sample_texts;

  refinement refine = nullptr;
  type_rule rule = nullptr;      ///< Of a primitive whose types are computed.
  expansion expand = nullptr;    ///< Of sugar, which becomes other operations and is never a node.
  decomposition open = nullptr;  ///< Of a composite, which is a node until it is planned.
  preparation prepare = nullptr;
  /// A type of runtime/, in which the function keeps what it has worked out for the next row. It
  /// lasts for one call of a kernel, and no result may depend on it.
  std::string_view memo;

  null_rule nulls = null_rule::any_operand;
  reach second = reach::always;  ///< Where the second operand counts.
  reach third = reach::always;
  head_test tests_head = head_test::none;
  bool catches = false;       ///< An operand's failure reaches the function as a null.
  bool is_costly = false;     ///< Worth a real branch round it, and safe only for valid operands.
  bool uses_scratch = false;  ///< The function takes a `scratch&` first, to make text in.
  bool is_deferred = false;   ///< Its memo fills in its text, so only a later kernel may read that.
  bool takes_a_size = false;  ///< An integer operand decides the size of the text that it makes.
  bool keeps_bits = false;    ///< It can show or set a NaN's sign and payload.
  bool needs_host = false;    ///< It calls into src/host/, so only a CPU can run it.
  bool sees_cells = false;    ///< Its rule handles shapes. Any other maps over a cell's elements.
  bool is_exact = true;       ///< If false, within 1 ULP of the true value.
  bool is_deterministic = true;  ///< Equal operands give equal results, and it has no side effect.
  double cost = 0.1;             ///< Nanoseconds a row, roughly.
  bool in_duckdb = true;
  int since = 1;  ///< The version of the saved format that introduced it.

  std::string_view invalid;  ///< Why a row can be an `invalid_value`.
  std::string_view doc;      ///< Empty for an operation that users do not write.
  std::string_view example;  ///< SQL that is true. The tests run it.

  bool is_primitive() const noexcept { return expand == nullptr; }
  reach reach_of(std::size_t operand) const noexcept {
    if (operand == 1) return second;
    return operand == 2 ? third : reach::always;
  }
};

/// A section of the table, whose functions share a file.
struct operation_group {
  std::string_view title;
  std::string_view runtime_file;
  std::span<operation const> rows;
};

/// The whole table.
std::span<operation_group const* const> operation_groups();
/// The rows of that spelling, in the order in which to try them.
std::span<operation const* const> operations_spelled(std::string_view spelling);
/// Every spelling, for hints.
std::span<std::string_view const> all_spellings();
/// The primitive of that name, or null.
operation const* find_primitive(std::string_view name);
/// Its signature, parsed.
std::span<overload const> overloads_of(operation const& row);
std::string_view runtime_file_of(operation const& row);
std::string_view usual_spelling(operation const& row) noexcept;

}  // namespace jitform

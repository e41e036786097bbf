// A kernel: a loop, and the typed instructions that it runs for each row or element. The emitter
// prints them and the interpreter executes them. Neither knows SQL's rules for nulls and failures:
// the planner has spelled those out as instructions, so the two cannot disagree about them.
//
// Each register is written once, before it is read.
#pragma once

#include <jitform/udf.hpp>

#include "plan/machine_type.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

namespace jitform {

struct operation;

using register_id = std::uint32_t;
/// In the place of a condition it is true, of a failure none, and of an index 0.
inline constexpr register_id no_register = ~register_id{0};

struct virtual_register {
  machine_type type = machine_type::i1;
  bool is_uniform = false;  ///< It is the same throughout the loop, and is computed before it.
};

/// A value, and where it is not null.
struct nullable_register {
  register_id value = no_register;
  register_id valid = no_register;
};

enum class encoding : std::uint8_t {
  plain,     ///< An array of the stored type. A boolean is a byte.
  low_word,  ///< A decimal128 whose high word is only the sign.
  offsets,   ///< Text, whose offsets are of the stored type.
  views,     ///< Text.
  child,     ///< Read as one list of all its `rt::argument::entries`, whatever the index.
  elements,  ///< Read as a list that starts at the index.
  value_bits,
  validity_bits,  ///< All true where the slot has no bitmap.
};

/// An array that a slot holds.
struct array_access {
  std::size_t slot = 0;
  encoding as = encoding::plain;
  machine_type stored = machine_type::i1;
  std::int64_t elements = 1;  ///< In each of the slot's rows. Indices count these.
};

namespace instructions {

struct constant {
  register_id result = no_register;
  std::array<std::uint64_t, 2> bits{};  ///< The low word first.
  std::string_view text;                ///< It lies in `plan::source`.
  std::optional<std::size_t> slot;      ///< Where a long text lies, to keep it out of the source.
};

/// A number that the loop supplies.
struct loop_value {
  enum class name : std::uint8_t {
    row,           ///< Counted within the stage's domain.
    selected_row,  ///< The input's row, in a stage over a selection.
    position,      ///< Counts a tensor loop's elements through all of its rows.
    outer,
    depth,
    inner,
    sum,  ///< An element of a matrix product.
  };
  register_id result = no_register;
  name which = name::row;
};

/// `index / stride % extent`, in 32 bits: one axis of an index into a tensor.
struct split_index {
  register_id result = no_register;
  register_id index = no_register;
  std::int64_t stride = 1;
  std::int64_t extent = 1;
};

/// The sum of some indices, each times its stride.
struct join_index {
  struct term {
    register_id index = no_register;
    std::int64_t stride = 1;
    friend auto operator<=>(term const&, term const&) = default;
  };
  register_id result = no_register;
  std::vector<term> terms;
};

/// The dictionary entry that an index names; or the one past the last, which stands for null.
struct find_entry {
  register_id result = no_register;
  nullable_register index;
  std::size_t slot = 0;
};

struct load {
  register_id result = no_register;
  array_access from;
  register_id index = no_register;
  register_id valid = no_register;  ///< A view is followed only where this holds.
  bool is_from_input = false;       ///< It is a column's values, which may not be in the cache.
  /// Of text, if nothing reads more than its size and so many bytes. See plan/text_heads.hpp.
  std::optional<std::size_t> head_bytes;
};

struct store {
  array_access to;
  nullable_register source;  ///< Text is stored as empty where it is not valid.
  /// A place in a plain array. Without one, it is the loop's own row or position.
  register_id index = no_register;
};

/// A float, with every NaN made the same one. Which NaN the hardware gives depends on the code.
struct settle {
  register_id result = no_register;
  register_id operand = no_register;
};

struct all_of {
  struct term {
    register_id flag = no_register;
    bool is_negated = false;
    friend bool operator==(term const&, term const&) = default;
  };
  register_id result = no_register;
  std::vector<term> terms;
};

struct has_failed {
  register_id result = no_register;
  register_id failure = no_register;
};

/// The first of these that has failed and counts.
struct first_failure {
  struct candidate {
    register_id failure = no_register;
    register_id counts = no_register;
  };
  register_id result = no_register;
  std::vector<candidate> candidates;
};

/// What the two kinds of call share.
struct invocation {
  std::vector<nullable_register> operands;
  std::vector<nullable_register> results;  ///< `valid` is what the function itself says.
  /// Where it does not hold, the function is not called, and its results are zero or empty.
  register_id guard = no_register;
  register_id failure = no_register;
  std::uint32_t overflow_code = 0;  ///< An invalid value's is one more.
};

/// Of an operation's function in runtime/.
struct call : invocation {
  operation const* op = nullptr;
  std::vector<machine_type> type_arguments;
  std::span<std::int64_t const> numbers;    ///< They lie in `plan::source`.
  std::span<std::int64_t const> specifics;  ///< So do these.
  std::optional<std::size_t> prepared;      ///< A slot.
};

struct call_udf : invocation {
  struct output {
    data_type type;
    std::optional<array_access> offsets;  ///< If the caller says where its text goes.
  };
  udf const* code = nullptr;  ///< It lies in `plan::source`.
  std::span<data_type const> parameters;
  std::vector<output> outputs;
  register_id input_row = no_register;  ///< For a UDF with user data.
  std::size_t run_slot = 0;             ///< With that, `plan::run_slot`, whose rows come before it.
  bool takes_counts = false;            ///< Even a template gets decimals and times as integers.
};

}  // namespace instructions

using instruction =
    std::variant<instructions::constant, instructions::loop_value, instructions::split_index,
                 instructions::join_index, instructions::find_entry, instructions::load,
                 instructions::store, instructions::settle, instructions::all_of,
                 instructions::has_failed, instructions::first_failure, instructions::call,
                 instructions::call_udf>;

namespace loops {

struct rows {
  enum class pace : std::uint8_t { by_row, vectors, wide };  ///< As `rt::pace`.
  pace speed = pace::by_row;
  /// It works on flags, and so keeps too few loads in flight for the CPU to see them coming.
  bool prefetches = false;
};

/// Each row has `outer` times `inner` of them.
struct elements {
  std::int64_t outer = 1;
  std::int64_t inner = 1;
};

/// Reduces the middle axis. A failure is stored beside its result, and is not raised.
struct reduction : elements {
  std::int64_t depth = 1;
  operation const* op = nullptr;
  register_id element = no_register;
  array_access values;
  std::optional<array_access> failures;
};

/// The matrix kernel of runtime/product.hpp. The instructions are its epilogue.
struct product : elements {
  struct matrix {
    enum class place : std::uint8_t { by_row, selected, shared };  ///< As `rt::cell_place`.
    array_access array;
    place rows = place::by_row;
  };
  struct factor {
    matrix values;
    std::optional<matrix> scales;
    std::int64_t block = 1;
  };
  std::int64_t batch = 1;
  std::int64_t m = 1;
  std::int64_t n = 1;
  std::int64_t k = 1;
  std::int64_t panel = 1;
  bool rounds = false;
  machine_type sum = machine_type::f32;
  std::array<factor, 2> factors;
};

}  // namespace loops

struct kernel {
  std::variant<loops::rows, loops::elements, loops::reduction, loops::product> loop;
  std::vector<virtual_register> registers;
  std::vector<instruction> body;
  register_id failure = no_register;  ///< What makes a row fail.
};

}  // namespace jitform

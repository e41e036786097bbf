// How a program runs: which kernels, in which order, on which columns. The emitter and the
// interpreter read its kernels, and the driver follows the rest. None of them knows the graph.
#pragma once

#include <jitform/error.hpp>

#include "plan/kernel.hpp"
#include "types/prepared_data.hpp"

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace jitform {

/// An input, or a field some levels down in it.
struct column_path {
  /// Other steps than to a child. The first three show a list's bounds as columns of integers.
  static constexpr std::size_t starts = ~std::size_t{0};
  static constexpr std::size_t ends = starts - 1;
  static constexpr std::size_t sizes = starts - 2;
  static constexpr std::size_t indices = starts - 3;  ///< Of a dictionary.
  static constexpr std::size_t entries = starts - 4;
  static constexpr std::size_t whole = starts - 5;  ///< The same column, for `encoding::child`.
  /// Of a string column on the host: all its offsets, with its validity; and all its bytes.
  static constexpr std::size_t offsets = starts - 6;
  static constexpr std::size_t bytes = starts - 7;

  std::size_t input = 0;
  std::vector<std::size_t> fields;
  friend bool operator==(column_path const&, column_path const&) = default;
};

/// What one element of a kernel's `arguments` is. All kernels of a plan share one such list.
struct slot {
  enum class role : std::uint8_t {
    column,    ///< `path`; of a dictionary, its indices.
    entries,   ///< The values of the dictionary at `path`.
    part,      ///< `path`, which is read at positions that kernels compute.
    prepared,  ///< `prepared`.
    buffer,    ///< An array of `width` bytes a row, which one kernel writes and later ones read.
    mask,      ///< A filter's bits.
    output,    ///< An output. Text is written to a buffer of `rt::text`, and copied from there.
    offsets,   ///< The supplied offsets of an output, and the bytes that they point into.
  };

  role is = role::column;
  column_path path;
  prepared_data prepared;
  std::int64_t width = 0;
  bool is_text = false;  ///< It is a buffer of `rt::text`.
};

/// What a stage's kernels go over.
enum class domain : std::uint8_t {
  once,        ///< One row, for what depends on scalars alone.
  dictionary,  ///< Each entry of a dictionary, and one more that stands for null.
  rows,        ///< Every row of the batch.
  selection,   ///< The rows that the latest mask kept.
};

/// A buffer that gets the selected rows of a column side by side, before a chunk's kernels run.
struct packed_column {
  std::size_t column = 0;
  std::size_t to = 0;
  encoding as = encoding::plain;  ///< Whether it is the values, a boolean's, or the validity.
};

/// A stage's buffer whose kept rows are copied to one that has a place for every row of the input.
struct handed_buffer {
  std::size_t from = 0;
  std::size_t to = 0;
};

struct stage;

/// The buffers that hold a value in each row of a stage.
struct buffered_value {
  std::size_t values = 0;
  std::optional<std::size_t> validity;  ///< A byte a row.
  std::optional<std::size_t> failures;
};

/// A lambda. Its body is a stage whose rows are the turns of the loop, in all the rows of a chunk
/// of the stage that owns it. The body's buffers hold some of those turns at a time, from offset 0.
struct planned_loop {
  struct parameter {
    enum class kind : std::uint8_t {
      counter,  ///< From the source, or else from 1.
      item,     ///< Of the list that is the source; null beyond its end.
      state,    ///< At first the source, and then the result of the same number.
    };
    kind is = kind::counter;
    std::size_t slot = 0;  ///< One of the body's buffers. All but a counter have a bitmap too.
    std::optional<buffered_value> source;
    bool is_read = true;  ///< A counter may serve only to place the body's packed columns.
  };
  struct result {
    std::size_t items = 0;  ///< The slot to which the body stores.
    bool has_bitmap = false;
    std::optional<std::size_t> failures;  ///< One of the body's buffers.
    /// The owner's. It takes a list of the items, or the last state, and the row's first failure.
    /// For an output it takes the number of items in the chunk's rows up to that one.
    buffered_value to;
  };

  std::size_t before_kernel = 0;  ///< Counted among the owner's.
  std::shared_ptr<stage const> body;
  bool folds = false;  ///< The body then takes one turn of each row at a time.
  /// On a CPU: the last result makes no list, and the turns in which it is null are dropped.
  bool filters = false;
  /// On a CPU: an output takes the whole chunk's items from the results' slots, and no list is
  /// made.
  bool fills_output = false;
  buffered_value size;
  std::optional<std::size_t> guard;  ///< The owner's buffer that says which rows need the loop.
  std::optional<std::size_t> rows;   ///< The body's buffer that has the owner's row for each turn.
  /// On a CPU: buffers of the owner's, whose value for each turn's row is in one of the body's.
  std::vector<handed_buffer> repeated;
  std::vector<parameter> parameters;
  std::vector<result> results;
};

/// Its results but for a filter's condition.
inline std::span<planned_loop::result const> lists_made_by(planned_loop const& loop) noexcept {
  return {loop.results.data(), loop.results.size() - (loop.filters ? 1 : 0)};
}

/// Kernels that go over the same rows, one after another. When one fails, the later ones see only
/// the rows before that, so the failure that is left is the lowest row's first.
struct stage {
  domain over = domain::rows;
  std::size_t first_kernel = 0;
  std::size_t kernels = 0;
  std::vector<std::size_t> buffers;  ///< The slots that need memory while it runs.
  /// For each kernel, the elements that it goes over in a row; 0 if it goes over rows. One that
  /// goes over elements can be shared out among threads however few the rows.
  std::vector<std::int64_t> elements;
  /// Its buffers and its text cover its whole domain, at offset 0, and last until the run ends.
  /// Those of `once` and `dictionary` do so whatever this says.
  bool keeps_buffers = false;
  /// The slot that it writes, with a bit for each of its rows, which narrows those of later stages.
  std::optional<std::size_t> mask;
  std::vector<handed_buffer> hands_on;  ///< With a mask: what later stages need not compute again.
  /// Over a selection; or in a loop's body, where the rows are the counter that has a source.
  std::vector<packed_column> packed;
  bool reads_row_numbers = true;  ///< Over a selection: it needs them listed.
  /// Under `on_error::report`: the buffers, over its whole domain, in which kernels store the code
  /// of each row's or element's failure, in place of raising it.
  std::vector<std::size_t> failures;
  std::size_t indices = 0;  ///< With `entries`, the slots of the `dictionary` that it goes over.
  std::size_t entries = 0;
  std::vector<planned_loop> loops;  ///< In the order in which they run.
  bool uses_scratch = false;
  /// In its buffers, so what lies in its scratch memory cannot be moved.
  bool holds_lists = false;
  bool multiplies = false;  ///< It has a matrix kernel, which does best with many rows at once.
  double cost = 0;  ///< Nanoseconds a row, roughly. It decides when threads are worth waking.
};

/// An output that is a string column with each character mapped to another. Both have offsets.
struct mapped_column {
  std::size_t source = 0;  ///< The column's slot.
  /// One kernel that makes this output alone. It can be given many rows' bytes as one row.
  std::shared_ptr<stage const> work;
};

struct planned_output {
  /// Set where the output is an input as it stands. Nothing else applies then.
  std::optional<std::size_t> passed_input;
  /// With that, the way down to a field which is passed in the input's place.
  std::vector<std::size_t> passed_fields;
  /// On a CPU: the text or binary data that it has in every row. Nothing else applies then.
  std::optional<std::string_view> repeated;
  std::size_t slot = 0;
  std::optional<std::size_t> offsets;  ///< The slot of its supplied offsets.
  /// Of a nested output, in the place of all else: the slots of the buffers of its leaves, each of
  /// which is followed by one with a byte of validity a row. See nested/split.hpp.
  std::vector<std::size_t> leaves;
  /// Of a list that a loop fills, whose only leaf then says which rows are null: the slot that
  /// counts the items, and those of the items' leaves.
  std::size_t item_ends = 0;
  std::vector<std::size_t> items;
  /// Of a struct, on a CPU: the fields that are input columns as they are, and have no leaves.
  std::map<std::size_t, column_path> shared_fields;
  std::optional<mapped_column> mapped;  ///< On a CPU. The last stage then leaves it out.
  /// The slots whose nulls can reach it.
  std::vector<std::size_t> null_sources;
  bool makes_nulls = false;  ///< It can be null where none of those is.
  /// It is null exactly where one of those is. The driver then ANDs their bitmaps, and the
  /// kernel leaves validity alone.
  bool by_words = false;
};

/// A slot of prepared data that each run makes anew: the categories of these ordered dictionaries.
struct planned_order {
  std::size_t slot = 0;
  std::vector<column_path> columns;
};

/// A column that kernels cannot read as it is. A run decodes it, and adds it to the arguments.
struct decoded_input {
  enum class form : std::uint8_t {
    values,
    nulls,          ///< It has no decoded type, and becomes booleans with its nulls.
    whole_tensors,  ///< Booleans that are false where a tensor holds a null.
  };
  column_path path;
  form as = form::values;
};

class graph;

/// What to tell the user when an operation fails.
struct failure_site {
  std::string expression;
  std::string overflow;
  std::string invalid;
  error_code invalid_code = error_code::invalid_value;
  /// Of `error()` with a message that is no constant: a lowered graph, and that value in it.
  std::shared_ptr<graph const> message_graph;
  std::uint32_t message = 0;
};

struct plan {
  std::vector<slot> slots;
  /// They run in order. The last writes the outputs, and may have no kernels.
  std::vector<stage> stages;
  std::vector<kernel> kernels;
  std::shared_ptr<void const> source;  ///< The graph, in which instructions have their constants.
  std::vector<planned_output> outputs;
  std::vector<planned_order> orders;
  std::vector<decoded_input> decoded;   ///< Paths count these on from the program's inputs.
  std::optional<std::size_t> run_slot;  ///< Of the `rt::run_values`, which each run makes anew.
  std::vector<failure_site> sites;      ///< In the order in which `rt::fault::code` counts them.
  std::vector<std::string> choices;     ///< How each dot was lowered, for `explain`.
  std::vector<std::size_t> tensor_columns;  ///< The slots of the tensor columns that are read.
  bool has_supplied_offsets = false;
  /// A chunk of such a plan is never cut short to save memory, which would show the UDF text that
  /// is not in the data.
  bool calls_udf = false;
  bool passes_row_numbers = false;  ///< To a UDF, as 32 bits.
};

bool has_filter(plan const& steps) noexcept;

/// One line for each stage, for `explain`.
std::string describe(plan const& steps);

}  // namespace jitform

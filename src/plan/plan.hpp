// How a program runs: which kernels, in which order, on which columns. The code generator writes a
// plan beside the source, and the dispatcher follows it without knowing the graph.
#pragma once

#include "types/prepared_data.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace jitform {

/// An input, or a field some levels down in it.
struct column_path {
  std::size_t input = 0;
  std::vector<std::size_t> fields;
};

/// What one element of a launch's `arguments` is. All launches of a plan share one such list.
struct slot {
  enum class role : std::uint8_t {
    column,    ///< `path`; of a dictionary, its indices.
    entries,   ///< The values of the dictionary at `path`.
    prepared,  ///< `prepared`.
    relay,     ///< An array of `width` bytes a row, which one launch writes and later ones read.
    mask,      ///< The filter's bits.
    output,    ///< An output. Text is written to a relay of `rt::text`, and copied from there.
    room,      ///< The supplied offsets of an output, and the bytes that they point into.
  };

  role is = role::column;
  column_path path;
  prepared_data prepared;
  std::int64_t width = 0;
};

/// Launches that go over the same rows, one after another. When one fails, the later ones see only
/// the rows before that, so the failure that is left is the lowest row's first.
struct stage {
  std::size_t first_launch = 0;
  std::size_t launches = 0;
  std::vector<std::size_t> relays;  ///< The slots that need memory while it runs.
  /// For each launch, the elements that it goes over in a row; 0 if it goes over rows. One that
  /// goes over elements can be shared out among threads however few the rows.
  std::vector<std::int64_t> elements;
  bool uses_scratch = false;
  bool multiplies = false;  ///< It has a matrix kernel, which does best with many rows at once.
  double cost = 0;  ///< Nanoseconds a row, roughly. It decides when threads are worth waking.
};

/// Computes what depends on one dictionary column alone, once for each entry and once for null.
struct dictionary_stage {
  stage work;
  std::size_t indices = 0;  ///< Slots.
  std::size_t entries = 0;
};

struct planned_output {
  /// Set where the output is an input as it stands. Nothing else applies then.
  std::optional<std::size_t> passed_input;
  /// With that, the way down to a field which is passed in the input's place.
  std::vector<std::size_t> passed_fields;
  std::size_t slot = 0;
  std::optional<std::size_t> room;  ///< The slot of its supplied offsets.
  /// The slots whose nulls can reach it.
  std::vector<std::size_t> null_sources;
  bool makes_nulls = false;  ///< It can be null where none of those is.
  /// It is null exactly where one of those is. The dispatcher then ANDs their bitmaps, and the
  /// kernel leaves validity alone.
  bool by_words = false;
};

/// What to tell the user when an operation fails.
struct failure_site {
  std::string expression;
  std::string overflow;
  std::string invalid;
};

struct plan {
  std::vector<slot> slots;
  /// What is made of cells and depends on scalars alone. It runs first, as one row.
  std::optional<stage> scalars;
  std::vector<dictionary_stage> dictionaries;
  std::optional<stage> filter;  ///< Writes the mask. `rows` then covers only the rows it keeps.
  std::size_t mask = 0;
  stage rows;
  std::size_t launches = 0;
  std::vector<planned_output> outputs;
  std::vector<failure_site> sites;        ///< In the order in which `rt::fault::code` counts them.
  std::vector<std::string> choices;       ///< How each dot was lowered, for `explain`.
  std::vector<std::size_t> cell_columns;  ///< The slots of the columns of cells that are read.
  bool has_supplied_offsets = false;
  bool passes_row_numbers = false;  ///< To a UDF, as 32 bits.
};

/// One line for each stage, for `explain`.
std::string describe(plan const& steps);

}  // namespace jitform

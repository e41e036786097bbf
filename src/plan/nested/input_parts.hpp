// Reads a nested input where it lies. To take a field or an item only narrows a reference, so
// `events[1].tags[2]` is a few loads, however long the lists and however wide the struct.
#pragma once

#include "graph/graph.hpp"
#include "plan/nested/item_loop.hpp"
#include "plan/plan.hpp"

#include <cstddef>
#include <optional>
#include <vector>

namespace jitform::nested {

/// One row of a column some levels down in an input.
struct input_part {
  column_path path;
  data_type stored;
  expr position;                ///< It can always be read, and is never null.
  std::optional<expr> witness;  ///< Null where something around the part is, or lacks it.
  std::optional<std::size_t> entry_field;  ///< Of a map: it stands for its keys, or its values.
};

/// The row that a kernel is at, of an input or a field of one.
input_part part_of_column(expr const& column);

/// True, or null where the part is.
expr presence_of(input_part const& part);
input_part field_of(input_part const& record, std::size_t place);

expr size_of(input_part const& list);
input_part item_of(input_part const& list, expr const& place);
/// The same at the index of a loop over that list, which needs no check.
input_part item_in_loop(input_part const& list, expr const& index);
/// Whether kernels can use the list's items as they lie: they have a fixed width, and need no
/// conversion.
bool is_held_in_place(input_part const& list);

/// The place of the first string that equals `key`, found without making a list of them. Nothing
/// unless the items are strings with offsets. Only a CPU can.
std::optional<expr> find_in_place(input_part const& list, expr const& key);

/// The loop that reads all of a list's items.
item_loop loop_over(input_part const& list);
/// As split.hpp describes them. A list that is not held in place takes a loop.
std::vector<expr> leaves_of(input_part const& part);

/// The column that a `column_item` or a `column_child` reads.
column_path path_read_by(node const& made);

}  // namespace jitform::nested

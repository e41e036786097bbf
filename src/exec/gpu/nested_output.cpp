#include "exec/gpu/nested_output.hpp"

#include "columns/array_builder.hpp"
#include "exec/contract.hpp"
#include "exec/nested_checks.hpp"
#include "types/type_traits.hpp"

#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace jitform::gpu {
namespace {

// One leaf in each row of an array. It is zeros where it is null.
struct leaf {
  memory values;
  memory bits;
  std::int64_t width = 0;
};

// The bytes in which kernels hold each leaf of a type.
void add_leaf_widths(data_type const& type, bool is_in_list, std::vector<std::int64_t>& widths) {
  if (!has_items(type))
    widths.push_back(bytes_of(is_in_list ? machine_type::list : held_type(type)));
  if (!is_nested(type)) return;
  for (field const& part : type.fields())
    add_leaf_widths(part.type, is_in_list || has_items(type), widths);
}

std::vector<std::int64_t> leaf_widths(data_type const& type) {
  std::vector<std::int64_t> widths;
  add_leaf_widths(type, false, widths);
  return widths;
}

class collector {
 public:
  collector(run_context const& run, std::size_t index)
      : run_{run}, index_{index}, spec_{run.state.program.outputs[index]} {}

  column_view collect(std::int64_t rows) {
    std::vector<leaf> leaves;
    for (std::size_t const slot : run_.state.steps.outputs[index_].leaves) {
      leaves.push_back(laid_out({.turns = {.count = rows},
                                 .from = run_.state.slots[slot].values,
                                 .valid = static_cast<rt::u8*>(run_.state.slots[slot + 1].values),
                                 .width = run_.state.steps.slots[slot].width}));
    }
    return column(spec_.type, leaves, rows);
  }

 private:
  // Its nulls, and then the two of `place_turns` or of `measure_text`.
  static constexpr std::size_t counters_per_array = 3;

  struct array {
    data_type const& type;
    std::span<leaf const> leaves;
    memory starts{};
    rt::tile_job text{};
    std::span<std::int64_t const> counts{};
  };

  memory allocate(std::int64_t count, std::int64_t each) const {
    run_.state.budget.take(count, each);
    return run_.work.allocate(count * each);
  }

  // Strings and lists never become a buffer of the result, so the stage's own are settled in place.
  leaf laid_out(rt::item_job job) const {
    bool const stays = job.turns.starts == nullptr && job.width == sizeof(rt::list);
    leaf made{stays ? memory{memory{}, const_cast<void*>(job.from)}
                    : allocate(job.turns.count, job.width),
              allocate((job.turns.count + 7) / 8, 1), job.width};
    job.to = made.values.get();
    job.bits = static_cast<rt::u8*>(made.bits.get());
    kernels_.launch(job);
    return made;
  }

  // Those that have the same rows: a struct, and then its fields.
  static void add_arrays(data_type const& type, std::span<leaf const> leaves,
                         std::vector<array>& arrays) {
    arrays.push_back({type, leaves});
    if (!is_struct(type)) return;
    leaves = leaves.subspan(1);
    for (field const& part : type.fields()) {
      std::size_t const count = leaf_widths(part.type).size();
      add_arrays(part.type, leaves.first(count), arrays);
      leaves = leaves.subspan(count);
    }
  }

  column_view column(data_type const& type, std::span<leaf const> leaves, std::int64_t rows) {
    std::vector<array> arrays;
    add_arrays(type, leaves, arrays);
    std::vector<std::int64_t> const counts =
        run_.kernels.counted(counters_per_array * arrays.size(), [&](rt::u64* counters) {
          for (std::size_t i = 0; i < arrays.size(); ++i)
            measure(arrays[i], rows, counters + counters_per_array * i);
        });
    for (std::size_t i = 0; i < arrays.size(); ++i)
      arrays[i].counts = std::span{counts}.subspan(counters_per_array * i, counters_per_array);
    std::span<array const> rest{arrays};
    return fill(rest, rows);
  }

  void measure(array& next, std::int64_t rows, rt::u64* counters) const {
    leaf const& first = next.leaves.front();
    run_.kernels.count_nulls({.bits = static_cast<rt::u8*>(first.bits.get())}, rows, counters);
    if (is_bytes(next.type)) {
      next.text = run_.kernels.measure_text(first.values.get(), rows, layout_of(next.type).width,
                                            counters + 1);
    } else if (has_items(next.type)) {
      next.starts = allocate(rows + 1, sizeof(rt::i64));
      kernels_.place_turns({.rows = rows,
                            .sizes = static_cast<char*>(first.values.get()) +
                                     (rows > 0 ? offsetof(rt::list, size) : 0),
                            .stride = sizeof(rt::list),
                            .counts = static_cast<rt::i64*>(next.starts.get())},
                           counters + 1);
    }
  }

  // Takes an array, and those of its fields, from the front of `rest`.
  column_view fill(std::span<array const>& rest, std::int64_t rows) {
    array const& own = rest.front();
    rest = rest.subspan(1);
    leaf const& first = own.leaves.front();
    layout const shape = layout_of(own.type);
    std::int64_t const nulls = is_null(own.type) ? rows : own.counts[0];
    array_builder builder{rows, nulls};
    if (shape.has_validity()) builder.add_shared_buffer(nulls != 0 ? first.bits : nullptr);
    if (is_struct(own.type)) {
      for (field const& part : own.type.fields()) add_child(builder, part, fill(rest, rows), nulls);
    } else if (has_items(own.type)) {
      add_items(builder, own, rows);
    } else if (is_bytes(own.type)) {
      add_text(builder, own, rows);
    } else if (shape.has_values()) {
      builder.add_shared_buffer(resized(first.values, rows, first.width, shape.width));
    }
    return builder.to_column(own.type, {}, run_.work.id());
  }

  void add_child(array_builder& builder, field const& part, column_view const& child,
                 std::int64_t allowed_nulls) const {
    check_part_nulls(place_, part, child.null_count(), allowed_nulls);
    builder.add_child(child);
  }

  // A width of 0 is a bit.
  memory resized(memory const& values, std::int64_t count, std::int64_t from,
                 std::int64_t to) const {
    if (from == to) return values;
    memory made = to == 0 ? allocate((count + 7) / 8, 1) : allocate(count, to);
    kernels_.launch(rt::resize_job{values.get(), from, made.get(), to, count});
    return made;
  }

  void add_text(array_builder& builder, array const& own, std::int64_t rows) const {
    check_offsets_reach(place_, own.type, own.counts[1]);
    check_text_fits(index_, spec_, 0, own.counts[2]);
    memory const offsets = allocate(rows + 1, own.text.width);
    memory const bytes = allocate(own.counts[1], 1);
    run_.kernels.fill_text(own.text, offsets.get(), bytes.get());
    builder.add_shared_buffer(offsets);
    builder.add_shared_buffer(bytes);
  }

  void add_items(array_builder& builder, array const& own, std::int64_t rows) {
    std::int64_t const total = own.counts[1];
    if (own.counts[2] != 0) run_.state.budget.refuse();
    check_offsets_reach(place_, own.type, total);
    builder.add_shared_buffer(resized(own.starts, rows + 1, 8, layout_of(own.type).width));

    field const& item = own.type.fields().front();
    std::vector<leaf> leaves;
    for (std::int64_t const width : leaf_widths(item.type)) {
      leaves.push_back(laid_out({.turns = {static_cast<rt::i64*>(own.starts.get()), rows, 0, total},
                                 .from = own.leaves[leaves.size()].values.get(),
                                 .width = width}));
    }
    add_child(builder, item, column(item.type, leaves, total), 0);
  }

  run_context const& run_;
  std::size_t index_;
  transform_output_spec const& spec_;
  std::string place_ = place_name("output", index_, spec_.name);
  list_support kernels_ = run_.lists();
};

}  // namespace

column_view collect_nested(run_context const& run, std::size_t index, std::int64_t rows) {
  return collector{run, index}.collect(rows);
}

}  // namespace jitform::gpu

#include "exec/cpu/nested_output.hpp"

#include "columns/array_builder.hpp"
#include "columns/bitmap.hpp"
#include "exec/contract.hpp"
#include "exec/cpu/on_workers.hpp"
#include "exec/cpu/output_level.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <utility>

namespace jitform::cpu {
namespace {

data_type computed_part(data_type const& type, planned_output const& output) {
  if (output.shared_fields.empty()) return type;
  std::vector<field> fields;
  for (std::size_t i = 0; i < type.fields().size(); ++i) {
    if (!output.shared_fields.contains(i)) fields.push_back(type.fields()[i]);
  }
  return structure(std::move(fields));
}

}  // namespace

class nested_output::piece {
 public:
  piece(run_state& run, std::size_t index)
      : plan{run.budget, place_name("output", index, run.program.outputs[index].name)},
        top{computed_part(run.program.outputs[index].type, run.steps.outputs[index])},
        steps_{run.steps},
        output_{run.steps.outputs[index]} {}

  void append(std::span<rt::argument const> slots, std::int64_t begin, std::int64_t end) {
    runs_.resize(std::max(output_.leaves.size(), output_.items.size()));
    bitmaps_.resize(output_.leaves.size());
    for (std::size_t i = 0; i < output_.leaves.size(); ++i) {
      std::size_t const slot = output_.leaves[i];
      runs_[i] = {{rows_from<char>(slots[slot], begin, steps_.slots[slot].width), end - begin,
                   as_bits(rows_from<std::uint8_t>(slots[slot + 1], begin), end - begin, i)}};
    }
    if (output_.items.empty()) {
      top.append(runs_, plan);
      return;
    }
    append_from_loop(slots, {rows_from<std::int64_t>(slots[output_.item_ends], begin),
                             static_cast<std::size_t>(end - begin)});
  }

  growth plan;
  output_level top;

 private:
  // As `rt::list::validity`.
  std::uint64_t as_bits(std::uint8_t const* valid, std::int64_t rows, std::size_t leaf) {
    if (std::memchr(valid, 0, static_cast<std::size_t>(rows)) == nullptr) return 0;
    std::vector<std::uint64_t>& words = bitmaps_[leaf];
    words.clear();
    for (std::int64_t row = 0; row < rows; row += 64)
      words.push_back(flags_as_bits(valid + row, std::min<std::int64_t>(64, rows - row)));
    return address_of_bits(reinterpret_cast<std::uint8_t const*>(words.data()));
  }

  void append_from_loop(std::span<rt::argument const> slots, std::span<std::int64_t const> ends) {
    rt::list const rows = runs_.front().front();
    for (std::size_t i = 0; i < runs_.size(); ++i) {
      rt::argument const& items = slots[output_.items[i]];
      runs_[i] = {
          {static_cast<char const*>(items.values), ends.back(), address_of_bits(items.validity)}};
    }
    if (!has_items_under_null(rows, ends)) {
      top.append_divided(runs_, ends, validity_of(rows), plan);
      return;
    }
    // A row has turned null after its turns, as one does that fails under TRY.
    std::vector<rt::list> lists(runs_.size() * ends.size());
    for (std::size_t i = 0; i < runs_.size(); ++i) {
      rt::list* const own = &lists[i * ends.size()];
      cut_into_lists(runs_[i].front(), steps_.slots[output_.items[i]].width, ends, own);
      runs_[i] = {{reinterpret_cast<char const*>(own), rows.size, rows.validity}};
    }
    top.append(runs_, plan);
  }

  static bool has_items_under_null(rt::list rows, std::span<std::int64_t const> ends) {
    std::uint8_t const* const valid = validity_of(rows).bitmap;
    for (std::int64_t first = 0; valid != nullptr && first < rows.size; first += 64) {
      std::uint64_t nulls = ~load<std::uint64_t>(valid, first / 64) & low_bits(rows.size - first);
      for (; nulls != 0; nulls &= nulls - 1) {
        auto const row = static_cast<std::size_t>(first + std::countr_zero(nulls));
        if (ends[row] != (row > 0 ? ends[row - 1] : 0)) return true;
      }
    }
    return false;
  }

  jitform::plan const& steps_;
  planned_output const& output_;
  std::vector<std::vector<rt::list>> runs_;
  std::vector<std::vector<std::uint64_t>> bitmaps_;
};

nested_output::nested_output(run_state& run, std::size_t index, std::int64_t rows)
    : run_{run}, index_{index}, rows_{rows} {}
nested_output::nested_output(nested_output&& other) noexcept = default;
nested_output::~nested_output() = default;

void nested_output::cut(std::int64_t piece_rows) {
  piece_rows_ = piece_rows;
  pieces_.resize(static_cast<std::size_t>((rows_ + piece_rows - 1) / piece_rows));
}

nested_output::piece& nested_output::piece_for(std::int64_t begin, std::int64_t end) {
  std::unique_ptr<piece>& part = pieces_[static_cast<std::size_t>(begin / piece_rows_)];
  if (part == nullptr) part = std::make_unique<piece>(run_, index_);
  std::int64_t const start = begin / piece_rows_ * piece_rows_;
  part->plan.remaining = static_cast<double>(std::min(start + piece_rows_, rows_) - end) /
                         static_cast<double>(end - start);
  return *part;
}

char* nested_output::room_for(std::size_t slot, std::int64_t begin, std::int64_t end,
                              std::int64_t count) {
  std::vector<std::size_t> const& items = run_.steps.outputs[index_].items;
  auto const leaf = static_cast<std::size_t>(std::ranges::find(items, slot) - items.begin());
  if (leaf == items.size()) return nullptr;
  piece& part = piece_for(begin, end);
  return part.top.room_for_items(leaf, count, part.plan);
}

void nested_output::append(std::span<rt::argument const> slots, std::int64_t begin,
                           std::int64_t end) {
  piece_for(begin, end).append(slots, begin, end);
}

// The pieces have been counted, and each is freed once it has been copied.
column_view nested_output::joined(int workers) {
  std::string const& name = run_.program.outputs[index_].name;
  run_budget uncounted{run_budget::most, {}};
  if (pieces_.size() == 1)
    return pieces_.front()->top.finish(name, {uncounted, pieces_.front()->plan.place});
  piece whole{run_, index_};
  growth const plan{uncounted, whole.plan.place};
  std::vector<output_level*> tops;
  tops.reserve(pieces_.size());
  for (std::unique_ptr<piece> const& part : pieces_) tops.push_back(&part->top);
  whole.top.await(tops, plan);
  std::atomic<std::size_t> next{0};
  on_workers(std::min(workers, static_cast<int>(pieces_.size())), [&] {
    for (std::size_t i = next++; i < pieces_.size(); i = next++)
      std::exchange(pieces_[i], nullptr)->top.move_out();
  });
  return whole.top.finish(name, plan);
}

column_view nested_output::finish(std::span<column_view const> shared, int workers) {
  transform_output_spec const& spec = run_.program.outputs[index_];
  column_view computed = joined(workers);
  if (shared.empty()) return computed;
  array_builder record{rows_, computed.null_count(), 0, computed.owner()};
  record.add_buffer(computed.validity());
  for (std::size_t i = 0, taken = 0; i < spec.type.fields().size(); ++i) {
    bool const is_shared = run_.steps.outputs[index_].shared_fields.contains(i);
    record.add_child(is_shared ? shared[taken++] : computed.child(i - taken));
  }
  return record.to_column(spec.type, spec.name);
}

}  // namespace jitform::cpu

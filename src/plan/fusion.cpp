#include "plan/fusion.hpp"

#include "types/type_traits.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>

namespace jitform {
namespace {

constexpr int most_fused = 200;
constexpr int tallest_repeated_scalar = 6;

// One way in which a kernel reaches a value. Uses of one `path` read the same element.
struct use {
  std::size_t kernel = 0;
  std::size_t path = 0;
  bool in_place = true;       // The element read is the one being written.
  bool is_repeated = false;   // It is under a broadcast.
  bool is_shared = false;     // There is another path too.
  bool needs_memory = false;  // A matrix kernel reads it, or it holds indices.
};

class fusion {
 public:
  explicit fusion(stage_view& view) : view_{view} {}

  void visit(action const& step) {
    node const& made = view_.source.maker(step.value);
    if (step.what == action::verb::compute) {
      if (made.is(operation_kind::spread)) add_use(made.operands.front(), {.needs_memory = true});
      if (is_tensor_work(made)) visit(made);
    } else if (is_tensor(view_.source.type(step.value))) {
      add_use(step.value,
              step.what == action::verb::buffer ? use{.needs_memory = true} : begin_kernel());
    }
  }

 private:
  struct fused_kernel {
    int weight = 0;
    bool has_product = false;
  };

  use begin_kernel() {
    kernels_.emplace_back();
    return {.kernel = kernels_.size() - 1, .path = ++paths_};
  }

  void add_use(value_id value, use const& more) {
    if (!is_tensor(view_.source.type(value))) return;
    auto const [found, is_new] = uses_.try_emplace(view_.source.maker_id(value), more);
    found->second.is_shared |= more.is_shared || found->second.path != more.path;
    found->second.is_repeated |= more.is_repeated;
    found->second.needs_memory |= more.needs_memory;
  }

  bool must_be_stored(node const& made, use const& how) const {
    if (how.needs_memory || made.is(operation_kind::reduction) ||
        made.is(operation_kind::concatenate) || kernels_[how.kernel].weight >= most_fused)
      return true;
    // A sum over a repeated transposition would stride through memory every time.
    if (is_rearrangement(made)) return how.is_repeated && made.is(operation_kind::transpose);
    if (made.is(operation_kind::product) && (!how.in_place || kernels_[how.kernel].has_product))
      return true;
    return how.is_shared || how.is_repeated;
  }

  void visit(node const& made) {
    node_id const id = view_.source.maker_id(made.first_result);
    auto const found = uses_.find(id);
    bool const is_flat = !is_tensor(made.typed.results.front());
    if (found == uses_.end() && !is_flat) return;  // Only whether it is null is asked.
    bool const is_stored = is_flat || must_be_stored(made, found->second);
    if (is_stored) view_.stored.insert(id);

    if (made.is(operation_kind::concatenate)) {
      for (value_id const operand : made.operands) add_use(operand, begin_kernel());
      return;
    }
    if (made.is(operation_kind::take)) add_use(made.operands.back(), {.needs_memory = true});

    use how = is_stored ? begin_kernel() : found->second;
    ++kernels_[how.kernel].weight;
    kernels_[how.kernel].has_product |= made.is(operation_kind::product);
    if (made.op->sees_cells) how.path = ++paths_;
    how.in_place &= !made.op->sees_cells || made.is(operation_kind::reshape);
    how.is_repeated |= made.is(operation_kind::broadcast) || made.is(operation_kind::take);
    how.needs_memory = made.is(operation_kind::product);
    for (value_id const operand : made.operands) add_use(operand, how);
  }

  stage_view& view_;
  std::unordered_map<node_id, use> uses_;
  std::vector<fused_kernel> kernels_;
  std::size_t paths_ = 0;
};

// Cheap work on scalars is repeated before a kernel's loop, where Clang can fold it.
bool is_repeated_scalar(stage_view const& view, value_id value) {
  node const& made = view.source.maker(value);
  node_facts const& facts = view.facts[value];
  return facts.uniform && !is_computed_once(facts) && facts.height <= tallest_repeated_scalar &&
         !made.op->is_costly && std::ranges::none_of(made.typed.operands, is_bytes);
}

}  // namespace

bool is_fused(stage_view const& view, action const& fill, value_id value) {
  node_id const id = view.source.maker_id(value);
  if (fill.what == action::verb::fill && id == view.source.maker_id(fill.value)) return true;
  if (view.is_leaf(value)) return false;
  return is_tensor(view.source.type(value)) ? !view.stored.contains(id)
                                            : is_repeated_scalar(view, value);
}

tensor_work work_of(stage_view const& view, action const& fill) {
  tensor_work work{.values = {fill.value}, .cost = 0.1};
  std::unordered_set<value_id> seen{fill.value};
  std::vector<value_id> stored_tensors;
  for (std::size_t next = 0; next < work.values.size(); ++next) {
    value_id const value = work.values[next];
    if (!is_fused(view, fill, value)) {
      (is_tensor(view.source.type(value)) ? stored_tensors : work.reads).push_back(value);
      continue;
    }
    node const& made = view.source.maker(value);
    if (made.is(operation_kind::product)) work.product = &made;
    work.needs_validity |= reads_validity(made);
    bool const is_part = made.is(operation_kind::concatenate);
    work.is_rearranged |= is_part || (is_rearrangement(made) && !made.is(operation_kind::reshape));
    work.cost += made.op->cost;
    std::span const operands{made.operands};
    for (value_id const operand : is_part ? operands.subspan(fill.part, 1) : operands) {
      if (seen.insert(operand).second) work.values.push_back(operand);
    }
  }
  if (work.needs_validity)
    work.reads.insert(work.reads.end(), stored_tensors.begin(), stored_tensors.end());
  return work;
}

std::vector<action> with_fills(stage_view& view, std::span<action const> order) {
  fusion analysis{view};
  for (action const& step : order | std::views::reverse) analysis.visit(step);

  std::vector<action> backwards;
  std::unordered_set<node_id>
      asked;  // Of those computed element by element, whose validity is read.
  auto const add = [&](action const& step) {
    backwards.push_back(step);
    if (step.is_fill() && !work_of(view, step).needs_validity) return;
    for (value_id const value : view.needs(step)) asked.insert(view.source.maker_id(value));
  };
  for (action const& step : order | std::views::reverse) {
    node_id const id = view.source.maker_id(step.value);
    bool const is_nullable = view.facts[step.value].nullable;
    bool const by_elements = is_tensor_work(view.source.maker(step.value));
    if (step.what == action::verb::output && is_tensor(view.source.type(step.value))) {
      if (!step.by_words) add(step);
      add({.what = action::verb::fill_output, .value = step.value, .output = step.output});
    } else if (step.what == action::verb::compute && by_elements) {
      if (is_nullable && asked.contains(id)) add(step);
      node const& made = view.source.maker(step.value);
      std::size_t part = made.is(operation_kind::concatenate) ? made.operands.size() : 1;
      while (view.stored.contains(id) && part-- > 0)
        add({.what = action::verb::fill, .value = step.value, .part = part});
    } else if (step.what != action::verb::buffer || !by_elements || is_nullable) {
      add(step);
    }
  }
  return {backwards.rbegin(), backwards.rend()};
}

}  // namespace jitform

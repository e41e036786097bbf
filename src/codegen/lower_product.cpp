// Turns a dot into a `product`: its operands in the order that runtime/product.hpp describes, with
// whatever varies by row on the left, so that a batch of rows is one tall matrix.
#include "codegen/product.hpp"

#include "graph/attributes.hpp"
#include "graph/dot_shape.hpp"
#include "graph/promotion.hpp"
#include "types/type_traits.hpp"

#include <algorithm>

namespace jitform {
namespace {

// Its operands are the left factor, its scales if "lhs_block" is there, the same for the right, and
// then flat values that carry the factors' failures.
constexpr operation product_row{
    .name = "product", .operands = {2, arity::many}, .sees_cells = true};

struct factor {
  expr elements;
  std::optional<expr> scales;
  dot_side side;
};

bool is_in_order(axis_span shape, axis_list axes) {
  std::erase_if(axes,
                [&](std::int64_t axis) { return shape[static_cast<std::size_t>(axis)] == 1; });
  return std::ranges::is_sorted(axes);
}

// The kernel sees only memory, so a reshape would be a needless copy.
expr laid_out(expr x, axis_list const& axes) {
  if (logical_type(x) == float64) x = cast(x, bfloat16);
  if (!is_tensor(x.type())) return broadcast(x, {1});
  if (!is_in_order(x.type().shape(), axes)) return permute(x, axes);
  while (x.primitive() == "reshape" && is_tensor(x.operands().front().type()))
    x = x.operands().front();
  return x;
}

class product_maker {
 public:
  explicit product_maker(graph_facts& facts) : facts_{facts} {}

  expr make(factor const& lhs, factor const& rhs, bool rounds) && {
    dot_side const& left = lhs.side;
    dot_side const& right = rhs.side;
    std::int64_t const depth = size_of(left.extents(left.contracting));
    axis_list const by_row = joined({right.batch, right.contracting, right.free});
    // What is constant is rearranged once, when the program is built.
    bool const by_column = !is_in_order(right.shape, by_row) && !facts_of(rhs.elements).constant;
    attributes_ = {{"batch", size_of(left.extents(left.batch))},
                   {"m", size_of(left.extents(left.free))},
                   {"n", size_of(right.extents(right.free))},
                   {"k", depth},
                   {"column_axes", std::ssize(right.free)},
                   {"rhs_by_column", by_column},
                   {"rounds", rounds}};
    add(lhs, joined({left.batch, left.free, left.contracting}), "lhs_block", depth);
    add(rhs, by_column ? joined({right.batch, right.free, right.contracting}) : by_row, "rhs_block",
        depth);
    for (expr const& operand : std::vector{operands_}) {
      if (facts_of(operand).fallible) operands_.push_back(reduce_max(reshape(operand, {-1}), 0));
    }

    axis_list const shape = dot_shape{left, right}.result();
    attributes_.emplace("shape", shape);
    signature typed{.results = {tensor(float32, shape)}};
    for (expr const& operand : operands_) typed.operands.push_back(logical_type(operand));
    return graph::current().add(product_row, operands_, attributes_, std::move(typed)).front();
  }

 private:
  node_facts facts_of(expr const& value) {
    facts_.update();
    return facts_[graph::current().id_of(value)];
  }

  void add(factor const& part, axis_list const& axes, char const* block_name, std::int64_t depth) {
    operands_.push_back(laid_out(part.elements, axes));
    if (!part.scales) return;
    axis_span const scales = part.scales->type().shape();
    attributes_.emplace(block_name, scales.empty()
                                        ? depth
                                        : depth / size_of(picked(scales, part.side.contracting)));
    operands_.push_back(laid_out(*part.scales, axes));
  }

  graph_facts& facts_;
  std::vector<expr> operands_;
  attribute_map attributes_;
};

}  // namespace

bool is_product(node const& made) noexcept { return made.op == &product_row; }

std::optional<expr> as_product(node const& made, operand_list operands, graph_facts& facts) {
  bool const rounds = made.is("scaled_dot");
  if (!rounds && !made.is("dot_general")) return std::nullopt;
  data_type const& type = made.typed.results.front().element_type();
  auto const is_single = [](expr const& x) { return widened(logical_type(x)) == float32; };
  if (widened(type) != float32 || (!rounds && !std::ranges::all_of(operands, is_single)))
    return std::nullopt;
  dot_call const dot{operands, made.attributes};
  auto const has_blocks = [](expr const& scale) { return is_tensor(scale.type()); };
  if (dot.shape.lhs.contracting.size() != 1 && std::ranges::any_of(operands.subspan(2), has_blocks))
    return std::nullopt;

  factor const lhs{dot.lhs, dot.lhs_scale, dot.shape.lhs};
  factor const rhs{dot.rhs, dot.rhs_scale, dot.shape.rhs};
  facts.update();
  auto const is_uniform = [&](expr const& x) { return facts[graph::current().id_of(x)].uniform; };
  if (!is_uniform(dot.lhs) || is_uniform(dot.rhs))
    return cast(product_maker{facts}.make(lhs, rhs, rounds), type);

  expr const swapped = cast(product_maker{facts}.make(rhs, lhs, rounds), type);
  std::int64_t const batch = std::ssize(lhs.side.batch);
  std::int64_t const rows = std::ssize(rhs.side.free);
  axis_list const back = joined(
      {counting(batch), counting(std::ssize(lhs.side.free), batch + rows), counting(rows, batch)});
  return is_in_order(swapped.type().shape(), back) ? reshape(swapped, dot.shape.result())
                                                   : permute(swapped, back);
}

}  // namespace jitform

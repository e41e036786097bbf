// DuckDB's functions on two vectors. Each is made of dots and sums.
#include "graph/cells.hpp"
#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/rules.hpp"
#include "graph/vector_literal.hpp"

namespace jitform::ops {
namespace {

// A string literal is read as a vector like the other operand.
expr as_vector(expr const& x, expr const& other) {
  if (!is_tensor(other.type())) return x;
  data_type const element = logical_type(other) == float64 ? float64 : float32;
  auto const literal = vector_literal(x, tensor(element, shape_of(other)));
  return literal ? expr{*literal} : x;
}

template <expr (*Measure)(expr const&, expr const&)>
std::optional<expr> of_vectors(operand_list operands, attribute_map const&) {
  expr const a = as_vector(operands[0], operands[1]);
  expr const b = as_vector(operands[1], operands[0]);
  auto const holds_floats = [](expr const& x) { return is_float(widened(logical_type(x))); };
  if (rank_of(a) != 1 || rank_of(b) != 1 || (!holds_floats(a) && !holds_floats(b)))
    return std::nullopt;
  if (shape_of(a) != shape_of(b)) {
    fail(error_code::type, "the vectors differ in size: `{}` is {}, and `{}` is {}", to_string(a),
         to_string(a.type()), to_string(b), to_string(b.type()));
  }
  return Measure(a, b);
}

expr inner_product(expr const& a, expr const& b) { return dot_general(a, b); }
expr negative_inner_product(expr const& a, expr const& b) { return -dot_general(a, b); }

// DuckDB gives -1 where there is no angle, which sorts such a vector last.
expr cosine_similarity(expr const& a, expr const& b) {
  expr const dot = dot_general(a, b);
  auto const norm = [&](expr const& x) {
    expr const wide = cast(x, dot.type());
    return call("sqrt", {cast(reduce_sum(wide * wide, 0), float64)});
  };
  expr const cosine = dot / (norm(a) * norm(b));
  // `least` and `greatest` would skip a null.
  expr const is_lowest = call("isnan", {cosine}) || cosine < -1.0;
  return cast(call("if", {is_lowest, -1.0, call("if", {cosine > 1.0, 1.0, cosine})}), dot.type());
}

expr cosine_distance(expr const& a, expr const& b) { return 1 - cosine_similarity(a, b); }

// From the differences: by way of dots, the distance of near vectors would be lost to rounding.
expr distance(expr const& a, expr const& b) {
  expr const gap = a - b;
  return call("sqrt", {reduce_sum(gap * gap, 0)});
}

std::optional<expr> cross_product(operand_list x, attribute_map const&) {
  auto const is_single = [](expr const& vector) {
    return item_type(type_as_item(is_untyped(vector) ? list_of(null) : vector.type())) == float32;
  };
  data_type const type = tensor(is_single(x[0]) && is_single(x[1]) ? float32 : float64, {3});
  auto const turned = [&](expr const& vector, int by) {
    return take(cast(vector, type),
                plus(primitive("iota", {}, {{"size", std::int64_t{3}}}), by) % 3);
  };
  return turned(x[0], 1) * turned(x[1], 2) - turned(x[0], 2) * turned(x[1], 1);
}

constexpr operation function(std::string_view spellings, expansion expand, std::string_view doc,
                             std::string_view example) {
  return {.name = spellings.substr(0, spellings.find(',')),
          .spellings = spellings,
          .signature =
              "(a: tensor(integer|float), b: tensor(integer|float)) -> float where both "
              "have one axis, and one holds floats",
          .expand = expand,
          .sees_cells = true,
          .doc = doc,
          .example = example};
}

constexpr operation rows[] = {
    function("array_inner_product,array_dot_product", of_vectors<inner_product>,
             "The sum of the products of the elements.",
             "array_inner_product('[1, 2]'::FLOAT[2], '[3, 4]'::FLOAT[2]) = 11"),
    function("array_negative_inner_product,array_negative_dot_product",
             of_vectors<negative_inner_product>, "The inner product, negated.",
             "array_negative_inner_product('[1, 2]'::FLOAT[2], '[3, 4]'::FLOAT[2]) = -11"),
    function("array_cosine_similarity", of_vectors<cosine_similarity>,
             "The cosine of the angle between two vectors. It is -1 if one is all zeros, or has a "
             "NaN or an infinity.",
             "array_cosine_similarity('[3, 4]'::DOUBLE[2], '[1, 0]'::DOUBLE[2]) = 0.6"),
    function("array_cosine_distance", of_vectors<cosine_distance>, "1 minus the cosine similarity.",
             "array_cosine_distance('[3, 0]'::FLOAT[2], '[0, 1]'::FLOAT[2]) = 1"),
    function("array_distance", of_vectors<distance>, "The Euclidean distance.",
             "array_distance('[1, 1]'::FLOAT[2], '[4, 5]'::FLOAT[2]) = 5"),
    {.name = "array_cross_product",
     .spellings = "array_cross_product",
     .signature = "(a: list, b: list) -> tensor(float) where both hold three numbers",
     .expand = cross_product,
     .sees_cells = true,
     .doc = "The cross product. Each vector is a tensor or a list.",
     .example = "array_cross_product([1, 0, 0], [0, 1, 0])[3] = 1"},
};

}  // namespace

constinit operation_group const vector_measures{.title = "Tensors", .rows = rows};

}  // namespace jitform::ops

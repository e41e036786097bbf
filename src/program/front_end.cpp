#include "program/front_end.hpp"

#include "columns/layout.hpp"
#include "exec/contract.hpp"
#include "graph/attributes.hpp"
#include "graph/blame.hpp"
#include "graph/promotion.hpp"
#include "intercept/rewrite.hpp"
#include "program/constant_columns.hpp"
#include "sql/bind_sql.hpp"
#include "threads/large_stack.hpp"
#include "types/decoded_type.hpp"
#include "types/json_type.hpp"
#include "types/type_detail.hpp"
#include "types/type_traits.hpp"

#include <algorithm>

namespace jitform {
namespace {

using output_specs = std::span<transform_output_spec const>;

// Whether kernels read and write it. Booleans in cells would be bits.
bool is_storable(data_type const& type) {
  return is_tensor(type) ? !is_boolean(type.element_type()) : is_flat(type);
}

// An ordered dictionary cannot, as nothing says what its order should be.
bool can_be_computed(data_type const& type) {
  if (type.id() != type_id::dictionary) return is_storable(type) && !is_null(type);
  return type.detail()->flags == 0 && is_flat(type.value_type()) && !is_null(type.value_type());
}

// Whether a nested output can be built in this layout.
bool is_buildable(data_type const& type) {
  if (!is_nested(type)) return is_tensor(type) || (is_flat(type) && !is_view(type));
  if (has_items(type) && !layout_of(type).has_offsets()) return false;
  return std::ranges::all_of(type.fields(), is_buildable, &field::type);
}

// At any depth, a bare NULL is what DuckDB gives for it, a field has a name, and a vector in a
// struct is a list.
data_type as_output(data_type const& type) {
  if (is_list(type)) return list_of(as_output(item_type(type)));
  if (!is_nested(type)) return is_null(type) ? int32 : type;
  std::vector<field> fields;
  for (field const& part : (is_map(type) ? item_type(type) : type).fields())
    fields.push_back(
        {part.name.empty() ? fmt::format("v{}", fields.size() + 1) : part.name,
         as_output(part.type.shape().size() == 1 ? type_as_item(part.type) : part.type)});
  return is_map(type) ? map_of(fields[0].type, fields[1].type) : structure(std::move(fields));
}

void check_inputs(std::span<transform_input_spec const> inputs) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (is_tensor(inputs[i].type) && !is_storable(inputs[i].type))
      fail(error_code::unsupported, "{}: a column cannot hold {}",
           place_name("input", i, inputs[i].name), to_string(inputs[i].type));
    if (inputs[i].is_scalar && !is_storable(inputs[i].type) && !is_nested(inputs[i].type)) {
      fail(error_code::unsupported, "{}: a scalar cannot be {}",
           place_name("input", i, inputs[i].name), to_string(inputs[i].type));
    }
  }
}

void bind_text(graph& target, sql const& text, limits const& bounds) {
  // The parser recurses, and text cannot nest deeper than it is long.
  constexpr std::size_t stack_per_level = 8 << 10;
  auto const levels = std::min(static_cast<std::size_t>(std::max<std::int64_t>(bounds.nesting, 0)),
                               text.select.size() + text.where.size());
  on_large_stack(
      [&] {
        graph::scope const here{target};
        builder inputs{target};
        bind_sql(inputs, text, bounds);
      },
      (levels + 128) * stack_per_level);
}

void bind_udf(builder& target, udf const& code, output_specs declared) {
  if (declared.empty())
    fail(error_code::spec, "a UDF needs output specs: its outputs cannot be inferred");
  std::vector<expr> operands;
  std::vector<data_type> parameters;
  for (transform_input_spec const& input : target.inputs()) {
    operands.push_back(target.input(operands.size()));
    parameters.push_back(input.type);
  }
  std::vector<data_type> results;
  for (transform_output_spec const& output : declared) results.push_back(output.type);
  attribute_map attributes{{"code", code},
                           {"name", std::string{"udf"}},
                           {"parameters", parameters},
                           {"results", results}};
  if (std::ranges::any_of(declared, &transform_output_spec::supplied_offsets))
    attributes.emplace("in_place", true);
  for (expr const& result : jitform::bind("udf", operands, attributes)) target.output({}, result);
}

// The input that a value is, if it is a column.
transform_input_spec const* column_input(graph const& source, value_id value) {
  node const& made = source.maker(source.unannotated(value));
  if (!made.is(operation_kind::input)) return nullptr;
  auto const& spec = source.inputs()[static_cast<std::size_t>(
      get_attribute<std::int64_t>(made.attributes, "index"))];
  return spec.is_scalar ? nullptr : &spec;
}

// A field that no kernel can write. Unions and runs have no bitmap to take their struct's nulls.
bool is_nested_field(graph const& source, value_id value) {
  data_type const& type = source.type(value);
  value_id column = source.unannotated(value);
  if (!source.maker(column).is(operation_kind::field) || is_flat(type) ||
      !layout_of(type).has_validity())
    return false;
  while (source.maker(column).is(operation_kind::field))
    column = source.unannotated(source.maker(column).operands.front());
  return column_input(source, column) != nullptr;
}

transform_output_spec inferred(graph const& source, graph_output const& output) {
  if (auto const* const input = column_input(source, output.value)) {
    return {.name = output.name,
            .type = input->type,
            .nullability = input->nullable ? nullability::preserve : nullability::all_valid};
  }
  data_type const& given = source.type(output.value);
  data_type const plain = without_json(given);
  bool const is_field = source.maker(source.unannotated(output.value)).is(operation_kind::field);
  bool const is_carried =
      (is_field && is_json(given)) ||
      (is_nested_field(source, output.value) &&
       (is_nested(given) || given.id() == type_id::other || decoded_type(given) != given));
  return {.name = output.name, .type = is_carried ? given : as_output(logical_type(plain))};
}

// Whether the output has to itself a result that a UDF writes in place, in every row.
bool is_written_in_place(graph const& source, std::size_t index) {
  auto const written = [&](graph_output const& output) {
    node const& made = source.maker(output.value);
    return made.is(operation_kind::null_check) ? made.operands.front() : output.value;
  };
  value_id const value = written(source.outputs[index]);
  return has_flag(source.maker(value).attributes, "in_place") && !source.filter &&
         std::ranges::count(source.outputs, value, written) == 1;
}

void check_offsets(graph const& source, std::size_t index, transform_output_spec const& spec) {
  if (!spec.supplied_offsets) return;
  if (!is_bytes(spec.type) || is_view(spec.type) || !is_written_in_place(source, index) ||
      logical_type(spec.type) != source.type(source.outputs[index].value)) {
    fail(error_code::spec,
         "{}: offsets can be supplied only for a UDF's text or binary output that has offsets",
         place_name("output", index, spec.name));
  }
}

bool is_known_valid(graph const& source, value_id value) {
  if (auto const* const input = column_input(source, value)) return !input->nullable;
  node const& made = source.maker(source.unannotated(value));
  return made.is(operation_kind::null_check) || made.is(operation_kind::row_index);
}

// Doing it again changes nothing, so a loaded graph stays as it was saved.
void conform(graph& source, std::size_t index, transform_output_spec const& spec) try {
  std::string const place = place_name("output", index, spec.name);
  graph_output& output = source.outputs[index];
  output.name = spec.name;
  auto const* const input = column_input(source, output.value);
  auto const needs_check = [&](value_id value) {
    return spec.nullability == nullability::all_valid && !is_known_valid(source, value);
  };
  bool const is_passed = source.type(source.unannotated(output.value)) == spec.type &&
                         !needs_check(output.value) &&
                         (input != nullptr || is_nested_field(source, output.value));
  if (is_passed) return;
  if (is_tensor(spec.type) && !is_storable(spec.type))
    fail(error_code::unsupported, "{}: a column cannot hold {}. Cast it to TINYINT", place,
         to_string(spec.type));
  if (!is_tensor(spec.type) && !is_list(spec.type) && is_tensor(source.type(output.value))) {
    fail(error_code::type, "{}: there is no cast from {} to {}", place,
         to_string(source.type(output.value)), to_string(spec.type));
  }
  if (is_nested(spec.type) && !is_buildable(spec.type)) {
    fail(error_code::unsupported,
         "{}: {} can only be passed through. What is computed has offsets, like {}", place,
         to_string(spec.type), to_string(logical_type(spec.type)));
  }
  if (!is_nested(spec.type) && !can_be_computed(spec.type)) {
    fail(error_code::unsupported,
         "{}: {} can only be an input column or its field, passed through as it is", place,
         to_string(spec.type));
  }
  try {
    expr value = cast(source.at(output.value), spec.type);
    if (needs_check(source.id_of(value))) value = jitform::bind("require_valid", {value}).front();
    output.value = source.id_of(value);
  } catch (error const& why) {
    throw why.within(place);
  }
} catch (error const& why) {
  blame_operands(why, {source.at(source.outputs[index].value)});
}

value_id row_index_in(graph& source) {
  graph::scope const here{source};
  return source.id_of(jitform::bind("row_index", {}).front());
}

void shape_filter_result(graph& source, filter_result wanted) {
  if (wanted == filter_result::rows) return;
  if (!source.filter)
    fail(error_code::spec,
         "program_options.filter asks for a mask or indices, but the program has no `where`");
  if (wanted == filter_result::indices) {
    source.outputs.insert(source.outputs.begin(), {"row_index", row_index_in(source)});
    return;
  }
  if (!source.outputs.empty())
    fail(error_code::spec, "a program that gives a mask has no select list, got {} outputs",
         source.outputs.size());
  source.outputs = {{"mask", source.id_of(call("is true", {source.at(*source.filter)}))}};
  source.filter.reset();
}

// Those who run or load a program rely on the output that `filter_result` promises.
void check_filter_output(transform_output_spec const& spec, filter_result filter) {
  data_type const promised = filter == filter_result::mask ? boolean : int64;
  if (filter == filter_result::rows || spec.type == promised) return;
  fail(error_code::spec, "{}: program_options.filter makes it {}, got a spec of {}",
       place_name("output", 0, spec.name), to_string(promised), to_string(spec.type));
}

std::vector<transform_output_spec> settle_outputs(graph& source, output_specs declared) {
  graph::scope const here{source};
  std::vector<transform_output_spec> specs;
  for (std::size_t i = 0; i < source.outputs.size(); ++i) {
    transform_output_spec spec =
        declared.empty() ? inferred(source, source.outputs[i]) : declared[i];
    if (spec.name.empty()) spec.name = source.outputs[i].name;
    check_offsets(source, i, spec);
    conform(source, i, spec);
    specs.push_back(std::move(spec));
  }
  return specs;
}

}  // namespace

typed_graph build_graph(std::vector<transform_input_spec> inputs, output_specs declared,
                        computation const& what, program_options const& options) {
  check_inputs(inputs);
  typed_graph built{.source = std::make_shared<graph>(std::move(inputs), options.limits),
                    .filter = options.filter};
  graph& source = *built.source;
  source.map_constants = map_constants;
  source.read_type = parse_type;
  graph::scope const here{source};
  builder target{source};
  if (auto const* const text = std::get_if<sql>(&what)) {
    bind_text(source, *text, options.limits);
  } else if (auto const* const code = std::get_if<udf>(&what)) {
    bind_udf(target, *code, declared);
  } else if (auto const& build = std::get<std::function<void(builder&)>>(what)) {
    build(target);
  }
  shape_filter_result(source, options.filter);

  if (source.outputs.empty())
    fail(error_code::spec,
         "the program has no output. To filter alone, select `*`, or ask for a mask or indices");
  if (!declared.empty() && declared.size() != source.outputs.size()) {
    fail(error_code::spec, "the program gives {} outputs, got specs for {}", source.outputs.size(),
         declared.size());
  }
  if (!declared.empty()) check_filter_output(declared.front(), options.filter);
  built.outputs = settle_outputs(source, declared);
  if (options.interceptors.empty()) return built;

  // Types stay, but an output may have ceased to be an input that is passed through, or become one.
  std::shared_ptr<graph> changed = intercepted(built.source, options.interceptors);
  if (options.filter == filter_result::indices)
    changed->outputs.front().value = row_index_in(*changed);
  std::vector<transform_output_spec> outputs = settle_outputs(*changed, declared);
  return {std::move(changed), std::move(outputs), built.filter};
}

}  // namespace jitform

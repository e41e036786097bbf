#include "program/gpu_program.hpp"

#include "backend/gpu/gpu_backend.hpp"
#include "exec/contract.hpp"
#include "exec/gpu/loaded_plan.hpp"
#include "graph/attributes.hpp"
#include "graph/print.hpp"
#include "graph/replay.hpp"
#include "graph/udf_source.hpp"
#include "types/fail.hpp"

#include <ranges>

namespace jitform {
namespace {

void refuse_host_operations(graph const& source, std::string_view target) {
  std::vector<bool> const live = live_nodes(source);
  for (node const& made : source.nodes() | std::views::reverse) {
    if (!made.op->needs_host || !live[source.maker_id(made.first_result)]) continue;
    if (made.is(operation_kind::loop)) {
      fail(error_code::unsupported,
           "`{}` folds a list, which runs only on the CPU, and the target is {}",
           get_attribute<std::string>(made.attributes, "function"), target);
    }
    fail(error_code::unsupported, "`{}` runs only on the CPU, and the target is {}",
         as_sql(source, made.first_result), target);
  }
}

void refuse_linked_udfs(graph const& source, std::string_view target) {
  for (node const& made : source.nodes()) {
    udf const* const code = udf_of(made);
    if (code == nullptr || code->language == udf_language::cpp) continue;
    fail(error_code::unsupported,
         "a UDF in {} runs only on CUDA, and the target is {}. Give it as C++ source",
         name_of(code->language), target);
  }
}

}  // namespace

void check_gpu_can_run(graph const& source, std::span<transform_output_spec const> outputs,
                       std::string_view target) {
  if (gpu::kind_of(target) != device_kind::cuda) refuse_linked_udfs(source, target);
  if (gpu::kind_of(target) == device_kind::cpu) return;
  refuse_host_operations(source, target);
  for (std::size_t i = 0; source.filter && i < outputs.size(); ++i) {
    node const& made = source.maker(source.outputs[i].value);
    if (gpu::can_gather(outputs[i].type) ||
        source.type(source.outputs[i].value) != outputs[i].type ||
        !(made.is(operation_kind::input) || made.is(operation_kind::field)))
      continue;
    fail(error_code::unsupported, "{}: a filter carries {} only on the CPU, and the target is {}",
         place_name("output", i, outputs[i].name), to_string(outputs[i].type), target);
  }
}

void check_gpu_layouts(executable const& program, std::string_view target) {
  if (!program.steps.decoded.empty()) {
    column_path const& path = program.steps.decoded.front().path;
    transform_input_spec const& spec = program.inputs[path.input];
    data_type const* type = &spec.type;
    for (std::size_t const field : path.fields) type = &type->fields()[field].type;
    fail(error_code::unsupported, "{}: {} is read only on the CPU, and the target is {}",
         place_name("input", path.input, spec.name), to_string(*type), target);
  }
  if (!program.encoded.empty()) {
    std::size_t const index = program.encoded.front().index;
    fail(error_code::unsupported, "{}: a dictionary is made only on the CPU, and the target is {}",
         place_name("output", index, program.outputs[index].name), target);
  }
}

}  // namespace jitform

#include "program/gpu_program.hpp"

#include "backend/gpu/gpu_backend.hpp"
#include "dispatch/contract.hpp"
#include "graph/print.hpp"
#include "types/fail.hpp"

#include <ranges>

namespace jitform {
namespace {

void refuse_host_operations(graph const& source, std::string_view target) {
  std::vector<bool> is_used(source.nodes().size());
  for (graph_output const& output : source.outputs) is_used[source.maker_id(output.value)] = true;
  if (source.filter) is_used[source.maker_id(*source.filter)] = true;
  for (node const& made : source.nodes() | std::views::reverse) {
    if (!is_used[source.maker_id(made.first_result)]) continue;
    if (made.op->needs_host) {
      fail(error_code::unsupported, "`{}` runs only on the CPU, and the target is {}",
           as_sql(source, made.first_result), target);
    }
    for (value_id const operand : made.operands) is_used[source.maker_id(operand)] = true;
  }
}

std::shared_ptr<gpu::module const> module_of(std::shared_ptr<compiled_kernels const> const& code) {
  if (code == nullptr) return nullptr;
  return {code, &dynamic_cast<gpu::module const&>(*code->loaded)};
}

}  // namespace

void check_gpu_can_run(graph const& source, std::span<transform_output_spec const> outputs,
                       std::string_view target) {
  if (gpu::kind_of(target) == device_kind::cpu) return;
  refuse_host_operations(source, target);
  for (std::size_t i = 0; source.filter && i < outputs.size(); ++i) {
    if (gpu::can_gather(outputs[i].type)) continue;
    fail(error_code::unsupported, "{}: a filter carries {} only on the CPU, and the target is {}",
         place_name("output", i, outputs[i].name), to_string(outputs[i].type), target);
  }
}

std::shared_ptr<gpu::loaded_plan const> load_on_gpu(
    plan const& steps, std::shared_ptr<compiled_kernels const> const& code,
    program_options const& options) {
  device_kind const kind = gpu::kind_of(options.target);
  if (kind == device_kind::cpu) return nullptr;
  auto const support = obtain_kernels({.source = std::string{gpu::support_source}}, options, [] {
    return std::vector<cache::field>{{"program", "(the kernels that all GPU programs share)"}};
  });
  if (options.compile_only) return nullptr;
  return std::make_shared<gpu::loaded_plan>(gpu::device::open({kind, options.device}), steps,
                                            module_of(code), module_of(support));
}

}  // namespace jitform

#include "cuda_stand_in/driver/entry.hpp"

#include <new>

namespace cuda_stand_in {
namespace {

struct early_result {
  CUresult code;
  std::string misuse;
};

CUresult code_of(model::status cause) {
  switch (cause) {
    case model::status::invalid_value: return CUDA_ERROR_INVALID_VALUE;
    case model::status::invalid_handle: return CUDA_ERROR_INVALID_HANDLE;
    case model::status::out_of_memory: return CUDA_ERROR_OUT_OF_MEMORY;
    case model::status::not_permitted: return CUDA_ERROR_NOT_PERMITTED;
    case model::status::illegal_address: return CUDA_ERROR_ILLEGAL_ADDRESS;
    case model::status::misaligned_address: return CUDA_ERROR_MISALIGNED_ADDRESS;
    case model::status::illegal_instruction: return CUDA_ERROR_ILLEGAL_INSTRUCTION;
    default: return CUDA_ERROR_LAUNCH_FAILED;
  }
}

}  // namespace

void give(CUresult code) { throw early_result{code}; }

void misuse(CUresult code, std::string const& why) { throw early_result{code, why}; }

CUresult entry(std::string_view name, needs what, std::function<void()> const& body) {
  auto const held = model::lock();
  name = name.substr(0, name.find('_'));
  if (int const injected = model::enter(name)) return CUresult{injected};
  try {
    if (model::in_callback()) misuse(CUDA_ERROR_NOT_PERMITTED, "called from a host function");
    if (what != needs::nothing && !is_initialised())
      misuse(CUDA_ERROR_NOT_INITIALIZED, "called before cuInit");
    int const device = what >= needs::context ? current_device() : -1;
    if (what == needs::context) model::check_healthy(device);
    body();
    if (what == needs::context_to_release) model::check_healthy(device);
    return CUDA_SUCCESS;
  } catch (early_result const& early) {
    if (!early.misuse.empty()) model::report_violation(std::string(name) + ": " + early.misuse);
    return early.code;
  } catch (model::fault const& problem) {
    return code_of(problem.code);
  } catch (std::bad_alloc const&) {
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
}

}  // namespace cuda_stand_in

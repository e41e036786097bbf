#include "api/entry.hpp"

#include "device_model/ledger.hpp"

#include <utility>

namespace jitform::hip_stand_in {
namespace {

struct early_return : std::exception {
  explicit early_return(hipError_t result) : code{result} {}
  hipError_t code;
};

thread_local hipError_t last_error = hipSuccess;
thread_local char const* current_function = "";

hipError_t translate(model::status code) {
  switch (code) {
    case model::status::invalid_value: return hipErrorInvalidValue;
    case model::status::invalid_handle: return hipErrorInvalidHandle;
    case model::status::out_of_memory: return hipErrorOutOfMemory;
    case model::status::not_permitted: return hipErrorNotSupported;
    case model::status::illegal_address:
    case model::status::misaligned_address: return hipErrorIllegalAddress;
    default: return hipErrorLaunchFailure;
  }
}

hipError_t attempt(std::function<void()> const& body) try {
  if (int const injected = model::enter(current_function)) return hipError_t{injected};
  if (model::in_callback()) refuse(hipErrorNotSupported, "it was called from a host function");
  if (model::setting("devices", 1) == 0) return hipErrorNoDevice;
  body();
  return hipSuccess;
} catch (early_return const& result) {
  return result.code;
} catch (model::fault const& problem) {
  return translate(problem.code);
} catch (std::bad_alloc const&) {
  return hipErrorOutOfMemory;
}

struct error_text {
  hipError_t code;
  char const* name;
  char const* meaning;
};

#define ERROR_TEXT(code, meaning) {code, #code, meaning}
constexpr error_text error_texts[] = {
    ERROR_TEXT(hipErrorUnknown, "unknown error"),
    ERROR_TEXT(hipSuccess, "no error"),
    ERROR_TEXT(hipErrorInvalidValue, "invalid argument"),
    ERROR_TEXT(hipErrorOutOfMemory, "out of memory"),
    ERROR_TEXT(hipErrorNotInitialized, "initialization error"),
    ERROR_TEXT(hipErrorInvalidConfiguration, "invalid configuration argument"),
    ERROR_TEXT(hipErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"),
    ERROR_TEXT(hipErrorNoDevice, "no ROCm-capable device is detected"),
    ERROR_TEXT(hipErrorInvalidDevice, "invalid device ordinal"),
    ERROR_TEXT(hipErrorInvalidImage, "device kernel image is invalid"),
    ERROR_TEXT(hipErrorNoBinaryForGpu, "no kernel image is available for execution on the device"),
    ERROR_TEXT(hipErrorInvalidHandle, "invalid resource handle"),
    ERROR_TEXT(hipErrorNotFound, "named symbol not found"),
    ERROR_TEXT(hipErrorNotReady, "device not ready"),
    ERROR_TEXT(hipErrorIllegalAddress, "an illegal memory access was encountered"),
    ERROR_TEXT(hipErrorLaunchOutOfResources, "too many resources requested for launch"),
    ERROR_TEXT(hipErrorLaunchFailure, "unspecified launch failure"),
    ERROR_TEXT(hipErrorNotSupported, "operation not supported"),
};

error_text const& text_of(hipError_t code) {
  for (error_text const& each : error_texts) {
    if (each.code == code) return each;
  }
  return error_texts[0];
}

}  // namespace

hipError_t entry(char const* function, std::function<void()> const& body) {
  auto const held = model::lock();
  current_function = function;
  hipError_t const result = attempt(body);
  if (result != hipSuccess && result != hipErrorNotReady) last_error = result;
  return result;
}

void answer(hipError_t code) { throw early_return{code}; }

void refuse(hipError_t code, std::string const& why) {
  model::report_violation(current_function + (": " + why));
  answer(code);
}

}  // namespace jitform::hip_stand_in

using namespace jitform::hip_stand_in;

char const* hipGetErrorName(hipError_t error) { return text_of(error).name; }

char const* hipGetErrorString(hipError_t error) { return text_of(error).meaning; }

hipError_t hipGetLastError() { return std::exchange(last_error, hipSuccess); }

hipError_t hipPeekAtLastError() { return last_error; }

// Each device's primary context, and each thread's stack of current ones.
#include "cuda_stand_in/driver/entry.hpp"

using namespace cuda_stand_in;

namespace {

constexpr std::uintptr_t first_handle = 0x100;
int references[64];

// Plain data, so that it outlives a thread's destructors. A stack this deep lacks a pop.
thread_local CUcontext stack[64];
thread_local std::size_t depth = 0;

int device_behind(CUcontext context) {
  std::uintptr_t const device = static_cast<std::uintptr_t>(context) - first_handle;
  if (device >= std::size(references)) misuse(CUDA_ERROR_INVALID_CONTEXT, "this is no context");
  if (references[device] == 0)
    misuse(CUDA_ERROR_CONTEXT_IS_DESTROYED, "the context is not retained");
  return static_cast<int>(device);
}

void push(CUcontext context) {
  device_behind(context);
  if (depth == std::size(stack)) misuse(CUDA_ERROR_INVALID_VALUE, "contexts are never popped");
  stack[depth++] = context;
}

}  // namespace

namespace cuda_stand_in {

int current_device() {
  if (depth == 0) misuse(CUDA_ERROR_INVALID_CONTEXT, "this thread has no current context");
  return device_behind(stack[depth - 1]);
}

CUcontext context_of(int device) { return CUcontext{first_handle + device}; }

}  // namespace cuda_stand_in

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return entry(__func__, needs::init, [&] {
    required(context) = context_of(checked_device(device));
    ++references[device];
    ++model::counts().contexts;
  });
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
  return entry(__func__, needs::init, [&] {
    --references[device_behind(context_of(device))];
    --model::counts().contexts;
  });
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
  return entry(__func__, needs::init, [&] { push(context); });
}

CUresult cuCtxPopCurrent_v2(CUcontext* context) {
  return entry(__func__, needs::init, [&] {
    if (depth == 0) misuse(CUDA_ERROR_INVALID_CONTEXT, "this thread has no current context");
    --depth;
    if (context) *context = stack[depth];
  });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return entry(__func__, needs::init, [&] {
    if (context != CUcontext{}) device_behind(context);
    if (depth > 0) --depth;
    if (context != CUcontext{}) push(context);
  });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return entry(__func__, needs::init,
               [&] { required(context) = depth == 0 ? CUcontext{} : stack[depth - 1]; });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return entry(__func__, needs::init, [&] {
    if (depth == 0) give(CUDA_ERROR_INVALID_CONTEXT);
    required(device) = current_device();
  });
}

CUresult cuCtxSynchronize() {
  return entry(__func__, needs::context, [] { model::synchronise_device(current_device()); });
}

// Streams, events and host functions.
#include <set>

#include "cuda_stand_in/driver/entry.hpp"

using namespace cuda_stand_in;

namespace {

model::event_id event_of(CUevent event) {
  return model::event_id{static_cast<std::uintptr_t>(event)};
}

std::set<CUevent>& untimed_events() {
  static auto* const the = new std::set<CUevent>;
  return *the;
}

}  // namespace

model::stream_id cuda_stand_in::stream_of(CUstream stream) {
  if (stream == CUstream{} || stream == CU_STREAM_LEGACY)
    return model::legacy_stream(current_device());
  if (stream == CU_STREAM_PER_THREAD) return model::per_thread_stream(current_device());
  return model::stream_id{static_cast<std::uintptr_t>(stream)};
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return entry(__func__, needs::context, [&] {
    if (flags > CU_STREAM_NON_BLOCKING) misuse(CUDA_ERROR_INVALID_VALUE, "unknown flags");
    CUstream& created = required(stream);
    auto const mode = flags ? model::blocking::no : model::blocking::yes;
    created = CUstream{static_cast<std::uintptr_t>(model::create_stream(current_device(), mode))};
  });
}

CUresult cuStreamDestroy_v2(CUstream stream) {
  return entry(__func__, needs::context_to_release,
               [&] { model::destroy_stream(stream_of(stream)); });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return entry(__func__, needs::context, [&] { model::synchronise(stream_of(stream)); });
}

CUresult cuStreamQuery(CUstream stream) {
  return entry(__func__, needs::context, [&] {
    if (!model::query(stream_of(stream))) give(CUDA_ERROR_NOT_READY);
  });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return entry(__func__, needs::context, [&] {
    if (flags != 0) misuse(CUDA_ERROR_INVALID_VALUE, "unknown flags");
    model::wait(stream_of(stream), event_of(event));
  });
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return entry(__func__, needs::init,
               [&] { required(context) = context_of(model::device_of(stream_of(stream))); });
}

CUresult cuLaunchHostFunc(CUstream stream, void (*function)(void*), void* data) {
  return entry(__func__, needs::context, [&] {
    required(function);
    model::enqueue_callback(stream_of(stream), [function, data] { function(data); });
  });
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return entry(__func__, needs::context, [&] {
    if (flags > 3) misuse(CUDA_ERROR_INVALID_VALUE, "unknown flags");
    CUevent& created = required(event);
    created = CUevent{static_cast<std::uintptr_t>(model::create_event(current_device()))};
    if (flags & CU_EVENT_DISABLE_TIMING) untimed_events().insert(created);
  });
}

CUresult cuEventDestroy_v2(CUevent event) {
  return entry(__func__, needs::context_to_release, [&] {
    model::destroy_event(event_of(event));
    untimed_events().erase(event);
  });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return entry(__func__, needs::context,
               [&] { model::record(event_of(event), stream_of(stream)); });
}

CUresult cuEventSynchronize(CUevent event) {
  return entry(__func__, needs::context, [&] { model::synchronise(event_of(event)); });
}

CUresult cuEventQuery(CUevent event) {
  return entry(__func__, needs::context, [&] {
    if (!model::query(event_of(event))) give(CUDA_ERROR_NOT_READY);
  });
}

CUresult cuEventElapsedTime_v2(float* milliseconds, CUevent start, CUevent end) {
  return entry(__func__, needs::context, [&] {
    for (CUevent const event : {start, end}) {
      if (untimed_events().contains(event))
        misuse(CUDA_ERROR_INVALID_HANDLE, "an event has no timing");
      if (!model::is_complete(event_of(event))) give(CUDA_ERROR_NOT_READY);
    }
    required(milliseconds) = model::elapsed_milliseconds(event_of(start), event_of(end));
  });
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return cuEventElapsedTime_v2(milliseconds, start, end);
}

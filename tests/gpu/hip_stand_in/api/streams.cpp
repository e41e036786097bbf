// Streams and events. The null stream is that of the calling thread's current device.
#include "api/entry.hpp"

#include <set>

namespace jitform::hip_stand_in {
namespace {

model::event_id id(hipEvent_t event) { return static_cast<model::event_id>(event); }

std::set<hipEvent_t>& untimed_events() {
  static auto* const all = new std::set<hipEvent_t>;
  return *all;
}

void create(hipStream_t& stream, unsigned flags) {
  if (flags > hipStreamNonBlocking) refuse(hipErrorInvalidValue, "a flag is unknown");
  stream = static_cast<hipStream_t>(
      model::create_stream(current_device(), flags ? model::blocking::no : model::blocking::yes));
}

void create(hipEvent_t& event, unsigned flags) {
  constexpr unsigned known = 0xE000'0007;
  if (flags & ~known) refuse(hipErrorInvalidValue, "a flag is unknown");
  event = static_cast<hipEvent_t>(model::create_event(current_device()));
  if (flags & hipEventDisableTiming) untimed_events().insert(event);
}

}  // namespace

model::stream_id resolve(hipStream_t stream) {
  switch (stream) {
    case hipStream_t::null:
    case hipStream_t::legacy: return model::legacy_stream(current_device());
    case hipStream_t::per_thread: return model::per_thread_stream(current_device());
  }
  return static_cast<model::stream_id>(stream);
}

model::stream_id resolve_for_work(hipStream_t stream) {
  model::stream_id const queue = resolve(stream);
  model::check_healthy(model::device_of(queue));
  return queue;
}

}  // namespace jitform::hip_stand_in

using namespace jitform::hip_stand_in;

hipError_t hipStreamCreate(hipStream_t* stream) {
  return entry(__func__, [&] { create(out(stream), 0); });
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return entry(__func__, [&] { create(out(stream), flags); });
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  return entry(__func__, [&] { model::destroy_stream(resolve(stream)); });
}

hipError_t hipStreamGetDevice(hipStream_t stream, int* device) {
  return entry(__func__, [&] { out(device) = model::device_of(resolve(stream)); });
}

hipError_t hipStreamQuery(hipStream_t stream) {
  return entry(__func__, [&] {
    if (!model::query(resolve(stream))) answer(hipErrorNotReady);
  });
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  return entry(__func__, [&] { model::synchronise(resolve(stream)); });
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  return entry(__func__, [&] {
    if (flags != 0) refuse(hipErrorInvalidValue, "the flags must be 0");
    model::wait(resolve(stream), id(event));
  });
}

hipError_t hipLaunchHostFunc(hipStream_t stream, void (*function)(void*), void* argument) {
  return entry(__func__, [&] {
    if (!function) refuse(hipErrorInvalidValue, "the function is null");
    model::enqueue_callback(resolve_for_work(stream), [=] { function(argument); });
  });
}

hipError_t hipEventCreate(hipEvent_t* event) {
  return entry(__func__, [&] { create(out(event), 0); });
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return entry(__func__, [&] { create(out(event), flags); });
}

hipError_t hipEventDestroy(hipEvent_t event) {
  return entry(__func__, [&] {
    model::destroy_event(id(event));
    untimed_events().erase(event);
  });
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return entry(__func__, [&] { model::record(id(event), resolve(stream)); });
}

hipError_t hipEventQuery(hipEvent_t event) {
  return entry(__func__, [&] {
    if (!model::query(id(event))) answer(hipErrorNotReady);
  });
}

hipError_t hipEventSynchronize(hipEvent_t event) {
  return entry(__func__, [&] { model::synchronise(id(event)); });
}

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t end) {
  return entry(__func__, [&] {
    if (untimed_events().contains(start) || untimed_events().contains(end))
      refuse(hipErrorInvalidHandle, "an event was created without timing");
    if (!model::is_complete(id(start)) || !model::is_complete(id(end))) answer(hipErrorNotReady);
    out(milliseconds) = model::elapsed_milliseconds(id(start), id(end));
  });
}

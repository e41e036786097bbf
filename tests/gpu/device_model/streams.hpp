// Streams and events. Work runs as late as the rules allow: only when the host waits for it,
// on the waiting thread. A fault in it sticks to the device, and later work there is dropped.
#pragma once

#include <cstdint>
#include <functional>

#include "device_model/moment.hpp"
#include "device_model/status.hpp"

namespace device_model {

/// Handles are never reused, and are not addresses. A stale one is a violation.
enum class stream_id : std::uintptr_t {};
enum class event_id : std::uintptr_t {};

/// Whether a stream takes turns with the legacy stream.
enum class blocking : std::uint8_t { no, yes };

stream_id legacy_stream(int device);
stream_id per_thread_stream(int device);
stream_id create_stream(int device, blocking mode);
/// Work that is queued still runs.
void destroy_stream(stream_id stream);
int device_of(stream_id stream);
blocking mode_of(stream_id stream);

using work = std::function<void(moment const&)>;

/// Queues `action`, which may throw `fault`, and says where it stands.
stamp enqueue(stream_id stream, work action);
/// Queues `action` even on a faulted device, for what must be released in any case.
void enqueue_release(stream_id stream, work action);
/// Queues a kernel: it is counted, and the setting "faulting_launch" can make it fault.
void enqueue_launch(stream_id stream, work kernel);
/// Queues a host function, during which `in_callback()` holds.
void enqueue_callback(stream_id stream, std::function<void()> callback);
/// Driver calls are not permitted from a host function.
bool in_callback();

event_id create_event(int device);
void destroy_event(event_id event);
void record(event_id event, stream_id stream);
void wait(stream_id stream, event_id event);
/// Between two recorded events that are complete: the host's time when the model reached them.
float elapsed_milliseconds(event_id start, event_id end);
bool is_complete(event_id event);

/// Each runs what it waits for, counts as a synchronisation, and throws the device's fault.
void synchronise(stream_id stream);
void synchronise(event_id event);
void synchronise_device(int device);

/// False the first time that it finds given work queued; asked again, it runs the work. So a
/// caller sees "not ready", and a polling loop still ends.
bool query(stream_id stream);
bool query(event_id event);

/// Runs all of a device's work, without counting or throwing.
void drain(int device);
/// Throws the device's sticky fault, if it has one.
void check_healthy(int device);
/// Runs all work, and clears every device's fault.
void recover();

}  // namespace device_model

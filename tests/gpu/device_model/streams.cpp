#include "device_model/streams.hpp"

#include <chrono>
#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include "device_model/ledger.hpp"

namespace device_model {
namespace {

using time_point = std::chrono::steady_clock::time_point;

struct queued {
  moment when;
  work action;
  bool despite_fault;
};

struct stream_state {
  int device;
  blocking mode;
  bool is_default;
  bool destroyed = false;
  history seen;  ///< What the next work here comes after.
};

struct event_state {
  int device;
  history seen;
  std::shared_ptr<time_point> reached;
};

struct schedule {
  std::uint64_t next_handle = 0x1000;
  std::map<std::uint64_t, stream_state> streams;
  std::map<event_id, event_state> events;
  std::map<int, stream_id> legacy;
  std::map<int, fault> faults;
  std::deque<queued> queue;  ///< In the order of submission, which every dependency respects.
  history host;              ///< What the host has waited for.
  std::set<std::pair<std::uint64_t, std::uint64_t>> polled;
  bool in_callback = false;
};

schedule& state() {
  static auto* const the = new schedule;
  return *the;
}

std::uint64_t number(stream_id stream) { return static_cast<std::uint64_t>(stream); }

stream_state& find(stream_id stream) {
  auto const found = state().streams.find(number(stream));
  if (found == state().streams.end() || found->second.destroyed)
    violate(status::invalid_handle, "stream " + hex(number(stream)) + " does not exist");
  return found->second;
}

event_state& find(event_id event) {
  auto const found = state().events.find(event);
  if (found == state().events.end())
    violate(status::invalid_handle,
            "event " + hex(static_cast<std::uint64_t>(event)) + " does not exist");
  return found->second;
}

stream_id add_stream(stream_state stream) {
  std::uint64_t const handle = state().next_handle += 16;
  state().streams.emplace(handle, std::move(stream));
  return stream_id{handle};
}

/// What comes before the next work on `stream`, with the legacy stream's implicit waits.
history predecessors(stream_id stream) {
  stream_state const& self = find(stream);
  history result = self.seen;
  if (self.mode == blocking::no) return result;
  stream_id const legacy = legacy_stream(self.device);
  result.join(find(legacy).seen);
  if (stream != legacy) return result;
  for (auto const& [handle, other] : state().streams)
    if (other.device == self.device && other.mode == blocking::yes) result.join(other.seen);
  return result;
}

stamp submit(stream_id stream, work action, bool despite_fault) {
  stream_state& self = find(stream);
  self.seen = predecessors(stream);
  self.seen.join(state().host);
  stamp const at{number(stream), ++self.seen.ticks[number(stream)]};
  state().queue.push_back({{self.device, at, self.seen}, std::move(action), despite_fault});
  ++counts().pending;
  return at;
}

void run(queued const& next) {
  --counts().pending;
  state().polled.erase({next.when.at.stream, next.when.at.tick});
  if (state().faults.contains(next.when.device) && !next.despite_fault) return;
  try {
    next.action(next.when);
  } catch (fault const& problem) {
    report_violation(problem.what());
    state().faults.emplace(next.when.device, problem);
  }
}

void run_until(history const& goal) {
  std::deque<queued> all = std::exchange(state().queue, {});
  for (queued& next : all) {
    if (goal.covers(next.when.at))
      run(next);
    else
      state().queue.push_back(std::move(next));
  }
  state().host.join(goal);
}

std::optional<stamp> last_pending(history const& goal) {
  std::optional<stamp> last;
  for (queued const& next : state().queue)
    if (goal.covers(next.when.at)) last = next.when.at;
  return last;
}

void block_on(history const& goal, int device) {
  ++counts().synchronisations;
  run_until(goal);
  check_healthy(device);
}

bool poll(history const& goal, int device) {
  check_healthy(device);
  if (auto const last = last_pending(goal);
      last && state().polled.emplace(last->stream, last->tick).second)
    return false;
  run_until(goal);
  check_healthy(device);
  return true;
}

}  // namespace

stream_id legacy_stream(int device) {
  auto const [place, fresh] = state().legacy.try_emplace(device);
  if (fresh) place->second = add_stream({device, blocking::yes, true});
  return place->second;
}

stream_id per_thread_stream(int device) {
  // An array, so that it outlives the thread's destructors, which may call the driver.
  thread_local stream_id mine[64] = {};
  if (mine[device] == stream_id{}) mine[device] = add_stream({device, blocking::yes, true});
  return mine[device];
}

stream_id create_stream(int device, blocking mode) {
  ++counts().streams;
  return add_stream({device, mode, false});
}

void destroy_stream(stream_id stream) {
  if (find(stream).is_default) violate(status::invalid_handle, "a default stream was destroyed");
  find(stream).destroyed = true;
  --counts().streams;
}

int device_of(stream_id stream) { return find(stream).device; }

blocking mode_of(stream_id stream) { return find(stream).mode; }

stamp enqueue(stream_id stream, work action) { return submit(stream, std::move(action), false); }

void enqueue_release(stream_id stream, work action) { submit(stream, std::move(action), true); }

void enqueue_launch(stream_id stream, work kernel) {
  if (counts().launches + 1 == setting("faulting_launch", 0)) {
    kernel = [](moment const& now) {
      state().faults.emplace(now.device, fault(status::illegal_address, "an injected fault"));
    };
  }
  enqueue(stream, std::move(kernel));
  ++counts().launches;
}

void enqueue_callback(stream_id stream, std::function<void()> callback) {
  enqueue(stream, [callback = std::move(callback)](moment const&) {
    state().in_callback = true;
    callback();
    state().in_callback = false;
  });
}

bool in_callback() { return state().in_callback; }

event_id create_event(int device) {
  event_id const event{state().next_handle += 16};
  state().events.emplace(event, event_state{device});
  ++counts().events;
  return event;
}

void destroy_event(event_id event) {
  find(event);
  state().events.erase(event);
  --counts().events;
}

void record(event_id event, stream_id stream) {
  event_state& self = find(event);
  if (self.device != device_of(stream))
    violate(status::invalid_handle, "an event was recorded on a stream of another device");
  self.reached = std::make_shared<time_point>();
  enqueue(stream,
          [reached = self.reached](moment const&) { *reached = std::chrono::steady_clock::now(); });
  self.seen = find(stream).seen;
}

void wait(stream_id stream, event_id event) { find(stream).seen.join(find(event).seen); }

bool is_complete(event_id event) { return !last_pending(find(event).seen); }

float elapsed_milliseconds(event_id start, event_id end) {
  if (!find(start).reached || !find(end).reached)
    violate(status::invalid_handle, "the time was asked of an event that was never recorded");
  return std::chrono::duration<float, std::milli>(*find(end).reached - *find(start).reached)
      .count();
}

void synchronise(stream_id stream) { block_on(predecessors(stream), device_of(stream)); }

void synchronise(event_id event) { block_on(find(event).seen, find(event).device); }

void synchronise_device(int device) {
  ++counts().synchronisations;
  drain(device);
  check_healthy(device);
}

bool query(stream_id stream) { return poll(predecessors(stream), device_of(stream)); }

bool query(event_id event) { return poll(find(event).seen, find(event).device); }

void drain(int device) {
  history goal;
  for (queued const& next : state().queue)
    if (next.when.device == device) goal.join(next.when.after);
  run_until(goal);
}

void check_healthy(int device) {
  if (auto const found = state().faults.find(device); found != state().faults.end())
    throw fault(found->second);
}

void recover() {
  while (!state().queue.empty()) drain(state().queue.front().when.device);
  state().faults.clear();
}

}  // namespace device_model

#include "device_model/ledger.hpp"

#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "device_model/controls.h"
#include "device_model/status.hpp"
#include "device_model/streams.hpp"

namespace device_model {
namespace {

struct injection {
  std::string function;
  std::int64_t calls_left;
  bool always;
  int code;
};

struct ledger {
  std::recursive_mutex mutex;
  counters counts;
  std::map<std::string, std::int64_t, std::less<>> settings;
  std::map<std::string, std::int64_t, std::less<>> calls;
  std::vector<injection> injections;
  std::string last_violation;
};

// Never destroyed: a program's own static destructors may still call the driver.
ledger& state() {
  static auto* const the = new ledger;
  return *the;
}

std::int64_t count(std::string_view name) {
  static constexpr std::pair<std::string_view, std::int64_t counters::*> fields[] = {
      {"allocations", &counters::allocations},
      {"allocated_bytes", &counters::allocated_bytes},
      {"pinned_allocations", &counters::pinned_allocations},
      {"events", &counters::events},
      {"streams", &counters::streams},
      {"pending", &counters::pending},
      {"descriptors", &counters::descriptors},
      {"modules", &counters::modules},
      {"contexts", &counters::contexts},
      {"launches", &counters::launches},
      {"copies", &counters::copies},
      {"synchronisations", &counters::synchronisations},
      {"violations", &counters::violations}};
  for (auto const& [known, field] : fields)
    if (known == name) return counts().*field;
  if (!name.starts_with("calls:")) return -1;
  auto const found = state().calls.find(name.substr(6));
  return found == state().calls.end() ? 0 : found->second;
}

}  // namespace

std::unique_lock<std::recursive_mutex> lock() { return std::unique_lock(state().mutex); }

counters& counts() { return state().counts; }

std::int64_t setting(std::string_view name, std::int64_t otherwise) {
  if (auto const found = state().settings.find(name); found != state().settings.end())
    return found->second;
  std::string variable = "STAND_IN_";
  for (char const c : name) variable += static_cast<char>(std::toupper(c));
  char const* const text = std::getenv(variable.c_str());
  return text ? std::strtoll(text, nullptr, 10) : otherwise;
}

int enter(std::string_view function) {
  // The real drivers take themselves apart in exit handlers.
  static bool has_exited = false;
  [[maybe_unused]] static int const handler = std::atexit([] { has_exited = true; });
  if (has_exited) {
    report_violation(std::string(function) + " is called after the driver's exit handler");
    std::_Exit(1);
  }
  ++state().calls[std::string(function)];
  ++state().calls["*"];
  int code = 0;
  for (injection& planned : state().injections) {
    if (planned.function != function && planned.function != "*") continue;
    if (planned.always || --planned.calls_left == 0) code = planned.code;
  }
  return code;
}

void report_violation(std::string const& message) {
  ++counts().violations;
  state().last_violation = message;
  if (!setting("quiet", 0)) std::fprintf(stderr, "stand-in driver: %s\n", message.c_str());
}

void violate(status code, std::string const& message) {
  report_violation(message);
  throw fault(code, message);
}

std::string hex(std::uint64_t value) {
  char text[19];
  std::snprintf(text, sizeof text, "0x%llx", static_cast<unsigned long long>(value));
  return text;
}

}  // namespace device_model

using namespace device_model;

std::int64_t stand_in_count(char const* name) {
  auto const held = lock();
  return count(name);
}

void stand_in_set(char const* name, std::int64_t value) {
  auto const held = lock();
  state().settings[name] = value;
}

void stand_in_fail(char const* function, std::int64_t nth, int code) {
  auto const held = lock();
  state().injections.push_back({function, nth, nth == 0, code});
}

char const* stand_in_last_violation() {
  auto const held = lock();
  thread_local std::string copy;
  copy = state().last_violation;
  return copy.c_str();
}

void stand_in_reset() {
  auto const held = lock();
  recover();
  state().settings.clear();
  state().injections.clear();
  state().last_violation.clear();
  counts().violations = 0;
}

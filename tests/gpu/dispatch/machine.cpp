#include "gpu/dispatch/machine.hpp"

#include <jitform/process.hpp>

#include "gpu/device_model/controls.h"
#include "support/test_columns.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <map>
#include <sstream>

namespace jitform::testing {
namespace {

device_kind kind_of(std::string const& target) {
  if (target == "cuda") return device_kind::cuda;
  return target == "hip" ? device_kind::hip : device_kind::cpu;
}

// A function of the driver that jitform opens, or null.
template <class Function>
Function* driver_function(std::string const& target, char const* name) {
  if (kind_of(target) == device_kind::cpu) return nullptr;
  try {
    synchronise({kind_of(target)});
  } catch (error const&) {  // NOLINT(bugprone-empty-catch): it is open all the same, if it exists.
  }
  std::vector const files = target == "cuda" ? std::vector{"libcuda.so.1"}
                                             : std::vector{"libamdhip64.so.7", "libamdhip64.so.6"};
  for (char const* const file : files) {
    if (void* const library = dlopen(file, RTLD_NOW | RTLD_NOLOAD))
      return reinterpret_cast<Function*>(dlsym(library, name));
  }
  return nullptr;
}

// Looked up once, since opening the driver waits for the device.
#define JITFORM_CONTROL(target, name)                                                \
  [](std::string const& of) {                                                        \
    static std::map<std::string, decltype(&(name))> known;                           \
    if (!known.contains(of)) known[of] = driver_function<decltype(name)>(of, #name); \
    return known[of];                                                                \
  }(target)

bool is_stand_in(std::string const& target) {
  return JITFORM_CONTROL(target, stand_in_count) != nullptr;
}

std::vector<device_stream>& streams_of(std::string const& target) {
  static std::map<std::string, std::vector<device_stream>> streams;
  return streams.try_emplace(target, 1).first->second;
}

}  // namespace

std::vector<std::string> all_targets() {
  std::vector<std::string> targets;
  if (char const* const given = std::getenv("JITFORM_TEST_TARGETS")) {
    std::istringstream list{given};
    for (std::string name; std::getline(list, name, ',');) targets.push_back(name);
    return targets;
  }
  static std::vector<std::string> const found = [] {
    std::vector<std::string> names{"cuda", "hip"};
    std::erase_if(names,
                  [](auto const& name) { return inspect_gpus(kind_of(name)).devices.empty(); });
    return names;
  }();
  return found;
}

std::vector<std::string> gpu_targets() {
  std::vector<std::string> targets = all_targets();
  std::erase(targets, "cpu");
  return targets;
}

std::vector<std::string> stand_in_targets() {
  std::vector<std::string> targets = all_targets();
  std::erase_if(targets, [](auto const& target) { return !is_stand_in(target); });
  return targets;
}

void machine::SetUp() {
  if (is_gpu()) {
    static std::map<std::string, gpu_report> reports;
    if (!reports.contains(GetParam())) reports[GetParam()] = inspect_gpus(device().kind);
    std::string const& problem = reports[GetParam()].compiler_problem;
    // CI has both compilers, so there a skip would hide that these tests no longer run.
    char const* const ci = std::getenv("CI");
    if (!problem.empty() && ci != nullptr && std::string_view{ci} == "true") FAIL() << problem;
    if (!problem.empty()) GTEST_SKIP() << problem;
  }
  // It keeps the support kernels loaded from test to test.
  static auto* const idle = new std::map<std::string, transform_program>;
  idle->try_emplace(GetParam(), parse_inputs("a INTEGER"), sql{.select = "a"}, options());
  if (is_stand_in(GetParam())) before_ = resources();
}

void machine::TearDown() {
  if (before_.empty()) return;
  EXPECT_EQ(resources(), before_) << "allocations, events or modules have leaked";
  EXPECT_EQ(count("violations"), 0) << JITFORM_CONTROL(GetParam(), stand_in_last_violation)();
  reset();
}

device_id machine::device() { return {kind_of(GetParam())}; }

transform_program machine::build(std::vector<column_view> const& samples, std::string select,
                                 std::string where) {
  return {samples, sql{.select = std::move(select), .where = std::move(where)}, options()};
}

std::vector<column_view> machine::placed(std::vector<column_view> columns) {
  for (column_view& column : columns) column = placed(column);
  return columns;
}

std::pair<mutable_column_view, column_view> machine::room_for(data_type const& type,
                                                              std::int64_t rows) {
  std::vector<std::uint8_t> const zeros(static_cast<std::size_t>(16 * rows));
  column_view const view = placed(
      column_view{{.type = type, .size = rows, .validity = zeros.data(), .values = zeros.data()}});
  mutable_column_view room{type, rows, const_cast<void*>(view.data()),
                           const_cast<std::uint8_t*>(view.validity())};
  room.device = device();
  return {room, view};
}

std::vector<std::string> machine::fetched(column_view const& column) {
  return rows_of(copy_to(column, {}));
}

device_stream machine::new_stream() {
  constexpr unsigned non_blocking = 1;
  using create = int(void**, unsigned);
  device_stream stream = nullptr;
  if (device().kind == device_kind::hip) {
    EXPECT_EQ(driver_function<create>("hip", "hipStreamCreateWithFlags")(&stream, non_blocking), 0);
  } else if (device().kind == device_kind::cuda) {
    void* context = nullptr;
    driver_function<int(void**, int)>("cuda", "cuDevicePrimaryCtxRetain")(&context, 0);
    driver_function<int(void*)>("cuda", "cuCtxPushCurrent_v2")(context);
    EXPECT_EQ(driver_function<create>("cuda", "cuStreamCreate")(&stream, non_blocking), 0);
    driver_function<int(void**)>("cuda", "cuCtxPopCurrent_v2")(&context);
  }
  return streams_of(GetParam()).emplace_back(stream);
}

std::int64_t machine::count(char const* name) {
  return JITFORM_CONTROL(GetParam(), stand_in_count)(name);
}

void machine::set(char const* name, std::int64_t value) {
  JITFORM_CONTROL(GetParam(), stand_in_set)(name, value);
}

void machine::fail_call(char const* cuda, char const* hip, std::int64_t nth, int code) {
  JITFORM_CONTROL(GetParam(), stand_in_fail)(GetParam() == "cuda" ? cuda : hip, nth, code);
}

void machine::reset() {
  EXPECT_EQ(count("violations"), 0);
  JITFORM_CONTROL(GetParam(), stand_in_reset)();
}

std::vector<std::int64_t> machine::resources() {
  // Twice, as what is let go after one stream's work may be freed on another.
  for (int pass = 0; pass < 2; ++pass) {
    for (device_stream stream : streams_of(GetParam())) synchronise(device(), stream);
    release_memory();
    synchronise(device());
  }
  return {count("allocations"), count("events"), count("modules"), count("descriptors")};
}

}  // namespace jitform::testing

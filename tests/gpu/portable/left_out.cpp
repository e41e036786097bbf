// Takes the place of the parts that need LLVM, workers or a shared library. The GPU tests use none.
#include "backend/cpu/cpu_backend.hpp"
#include "backend/process/location.hpp"
#include "host/math_bindings.hpp"
#include "host/zones.hpp"
#include "program/log.hpp"
#include "threads/workers.hpp"
#include "types/fail.hpp"

namespace jitform {
namespace {

[[noreturn]] void lacks(std::string_view part) {
  fail(error_code::unsupported, "jitform_gpu_check is built without {}", part);
}

}  // namespace

std::vector<backend const*> cpu::backends_for(std::string_view /*target*/) { lacks("LLVM"); }

// It is its own compiler process, so that it stays one file.
std::string compiler_executable() { return "/proc/self/exe"; }

std::optional<std::int64_t> host::fixed_offset(std::string_view /*zone*/) { lacks("time zones"); }
void host::check_zone(std::string_view /*zone*/) { lacks("time zones"); }
prepared_data host::zone_table(std::string_view /*zone*/, zone_key /*key*/) { lacks("time zones"); }

void const* host::find_symbol(std::string_view /*name*/) { return nullptr; }

// What the interpreter's steps call. Here it only converts constants.
// clang-format off
#define JITFORM_LACKS(name, part) extern "C" void name() { lacks(part); }
#define JITFORM_LACKS_MATH(name, arity, kind, lanes) JITFORM_LACKS(jitform_math_##name##_##lanes, "SLEEF")
JITFORM_FUNCTIONS(JITFORM_LACKS_MATH, f32x4) JITFORM_FUNCTIONS(JITFORM_LACKS_MATH, f32x8)
JITFORM_FUNCTIONS(JITFORM_LACKS_MATH, f64x2) JITFORM_FUNCTIONS(JITFORM_LACKS_MATH, f64x4)
JITFORM_LACKS(jitform_md5, "Nettle") JITFORM_LACKS(jitform_sha1, "Nettle") JITFORM_LACKS(jitform_sha256, "Nettle")
JITFORM_LACKS(jitform_normalize, "utf8proc") JITFORM_LACKS(jitform_reverse_graphemes, "utf8proc")
JITFORM_LACKS(jitform_skip_graphemes, "utf8proc") JITFORM_LACKS(jitform_parse_json, "simdjson")
    // clang-format on

    int default_threads() {
  return 1;
}
void run_workers(int /*workers*/, std::function<void()> const& work) { work(); }

void log_debug(std::string_view /*message*/) {}
void log_info(std::string_view /*message*/) {}
void log_warning(std::string_view message) { fmt::print(stderr, "jitform: {}\n", message); }
void log_urgently(std::string_view message) { log_warning(message); }

}  // namespace jitform

#include "backend/gpu/vendor.hpp"

#include "backend/gpu/device.hpp"
#include "backend/process/pool.hpp"
#include "threads/fork_guard.hpp"
#include "types/fail.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <map>
#include <mutex>

namespace jitform {
namespace {

std::mutex mutex;

std::map<device_kind, std::string>& chosen_compilers() {
  static auto* const paths = new std::map<device_kind, std::string>;  // Never destroyed.
  return *paths;
}

template <class Use>
auto with_chosen_compilers(Use use) {
  fork_guard const guard;
  std::scoped_lock const lock{mutex};
  return use(chosen_compilers());
}

std::string compiler_path(gpu::vendor const& maker) {
  return with_chosen_compilers([&](auto const& paths) -> std::string {
    if (auto const found = paths.find(maker.kind); found != paths.end()) return found->second;
    char const* const given = secure_getenv(maker.compiler_variable);
    return given != nullptr ? given : "";
  });
}

// Like ".88". NVRTC tells only the first two of its numbers, but writes all three into a cubin.
std::string build_of_nvrtc(gpu::vendor const& maker, gpu::release told) {
  std::string const cubin = gpu::ask(maker, {.options = {"-arch=sm_80"}}, {}).text;
  std::size_t const at = cubin.find(fmt::format(", V{}.{}.", told[0], told[1]));
  return at == std::string::npos ? "" : fmt::format(".{}", gpu::release_in(cubin.substr(at))[2]);
}

}  // namespace

void gpu::driver::check(int status, std::string_view doing) const {
  if (status == 0) return;
  fail(status == status_out_of_memory ? error_code::limit : error_code::device, "{} failed: {}",
       doing, status_text(status));
}

gpu::vendor const& gpu::vendor_of(device_kind kind) {
  if (kind == device_kind::cuda) return cuda_vendor();
  if (kind == device_kind::hip) return hip_vendor();
  fail(error_code::spec, "a GPU is cuda or hip, got the CPU");
}

gpu::release gpu::release_in(std::string_view text) noexcept {
  release numbers{};
  char const* next = text.data() + std::min(text.find_first_of("0123456789"), text.size());
  char const* const end = text.data() + text.size();
  for (int& number : numbers) {
    next = std::from_chars(next, end, number).ptr;
    if (next == end || *next != '.') break;
    ++next;
  }
  return numbers;
}

std::vector<std::string> gpu::compiler_libraries(vendor const& maker) {
  std::string const path = compiler_path(maker);
  return path.empty() ? maker.compiler_libraries() : std::vector{path};
}

compiler::reply gpu::ask(vendor const& maker, compiler::request wanted, limits const& bounds) {
  wanted.tool = maker.tool;
  wanted.libraries = compiler_libraries(maker);
  compiler::reply reply = ask_compiler(std::move(wanted), bounds);
  if (reply.result == compiler::outcome::no_library)
    fail(error_code::device, "{} ({})", maker.compiler_is_missing, reply.text);
  return reply;
}

std::string gpu::compiler_version(vendor const& maker) {
  // Remembered, since each use of cached code asks. Never destroyed.
  static auto* const known = new std::map<std::vector<std::string>, std::string>;
  std::vector<std::string> const libraries = compiler_libraries(maker);
  std::string version = with_chosen_compilers([&](auto const&) { return (*known)[libraries]; });
  if (!version.empty()) return version;

  version = result_of(ask(maker, {.wanted = compiler::job::tell_version}, {}));
  // A library whose file's name has only a major number may be any release of that.
  release const found = release_in(version);
  if (version.find('.') != std::string::npos ? found < maker.oldest_compiler
                                             : found[0] < maker.oldest_compiler[0]) {
    fail(error_code::device, "{} is too old. Install {}.{} or later, or set {} to the path of one",
         version, maker.oldest_compiler[0], maker.oldest_compiler[1], maker.compiler_variable);
  }
  if (maker.kind == device_kind::cuda) version += build_of_nvrtc(maker, found);
  with_chosen_compilers([&](auto const&) { (*known)[libraries] = version; });
  return version;
}

void set_gpu_compiler(device_kind kind, std::string const& path) {
  with_chosen_compilers([&](auto& paths) { paths[gpu::vendor_of(kind).kind] = path; });
}

gpu_report inspect_gpus(device_kind kind) {
  gpu::vendor const& maker = gpu::vendor_of(kind);
  gpu_report report{.kind = kind};
  try {
    report.compiler = gpu::compiler_version(maker);
  } catch (error const& problem) {
    report.compiler_problem = problem.what();
  }
  try {
    auto const [calls, count] = gpu::open_driver(kind);
    for (int index = 0; index < count; ++index) {
      gpu::device_facts const facts = calls.facts_of(index);
      report.devices.push_back({.id = {kind, index},
                                .name = facts.name,
                                .target = fmt::format("{}:{}", maker.name, facts.architecture),
                                .memory_bytes = static_cast<std::int64_t>(facts.memory_bytes)});
    }
  } catch (error const& problem) {
    report.device_problem = problem.what();
  }
  return report;
}

}  // namespace jitform

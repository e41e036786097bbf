#include "backend/gpu/gpu_backend.hpp"

#include "backend/cuda/linked_udfs.hpp"
#include "backend/gpu/device.hpp"
#include "backend/gpu/trace_range.hpp"
#include "backend/process/pool.hpp"
#include "backend/runtime_files.hpp"
#include "threads/fork_guard.hpp"
#include "types/fail.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <mutex>

namespace jitform::gpu {
namespace {

// These compilers find a header by its name alone, and each UDF has a folder to itself. So each of
// a UDF's includes that names a file in its folder is given that file's whole name.
std::string with_whole_names(std::string const& name, std::string_view text,
                             header_map const& headers) {
  std::string const folders[] = {name.substr(0, name.rfind('/') + 1),
                                 name.substr(0, name.find('/') + 1)};
  std::string made = fmt::format("#line 1 \"{}\"\n", name.substr(folders[1].size()));
  while (!text.empty()) {
    std::string line{text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1)};
    text.remove_prefix(line.size());
    auto const skip = [&](std::size_t from) { return line.find_first_not_of(" \t", from); };
    std::size_t at = skip(0);
    bool is_include = at != std::string::npos && line[at] == '#';
    is_include = is_include && (at = skip(at + 1)) != std::string::npos &&
                 line.compare(at, 7, "include") == 0 && (at = skip(at + 7)) != std::string::npos;
    std::size_t const close = is_include ? line.find_first_of("\">", at + 1) : std::string::npos;
    for (std::string const& folder : folders) {
      if (close == std::string::npos) break;
      std::string const whole = folder + line.substr(at + 1, close - at - 1);
      if (!headers.contains(whole)) continue;
      line.replace(at, close - at + 1, "<" + whole + ">");
      break;
    }
    made += line;
  }
  return made + "\n";
}

class gpu_backend final : public backend {
 public:
  gpu_backend(vendor const& maker, std::string architecture, int device_index)
      : vendor_{maker},
        architecture_{std::move(architecture)},
        target_{fmt::format("{}:{}", maker.name, architecture_)},
        device_{maker.kind, device_index} {}

  std::string_view target() const noexcept override { return target_; }
  std::string_view runtime_folder() const noexcept override { return vendor_.runtime_folder; }

  // The compiler is only recorded, so that a machine without one finds the same entries.
  std::vector<std::pair<std::string_view, std::string>> identity() const override {
    return {{"options", fmt::format("{}", fmt::join(vendor_.compile_options(architecture_), " "))},
            {"target", target_}};
  }

  std::string unkeyed_compiler() const override { return compiler_version(vendor_); }

  bool has_newer_compiler(std::string_view recorded) const override {
    try {
      return !lacks_compiler_ && release_in(compiler_version(vendor_)) > release_in(recorded);
    } catch (error const& problem) {
      if (problem.code() == error_code::cancelled) throw;
      lacks_compiler_ = true;
      return false;
    }
  }

  std::vector<std::byte> compile(std::string_view source, header_map const& headers,
                                 limits const& bounds) const override {
    using compiler::outcome;
    trace_range const range{vendor_.kind, "jitform compile"};
    compiler::request wanted = request_for(source, runtime_folder());
    wanted.options = vendor_.compile_options(architecture_);
    for (auto const& [name, text] : headers) {
      if (!cuda::is_linked_udf(name))
        wanted.headers.push_back({name, with_whole_names(name, text, headers)});
    }

    compiler_version(vendor_);  // One that is too old would blame the source.
    compiler::reply reply = wanted.headers.size() == headers.size()
                                ? ask(vendor_, std::move(wanted), bounds)
                                : cuda::compile_and_link(std::move(wanted), headers, bounds);
    if (reply.result != outcome::rejected && reply.result != outcome::ended)
      return code_of(std::move(reply));
    reply.text.erase(reply.text.find_last_not_of("\n ") + 1);
    if (reply.result == outcome::ended && vendor_.kind == device_kind::hip)
      reply.text += "\nhiprtc ends its process for an architecture that it does not know";
    fail(error_code::compile, "{} does not compile for {}:\n{}",
         headers.empty() ? "the program" : "the UDF", target_, reply.text);
  }

  void check_can_run() const override {
    device_facts const& facts = device::open(device_).facts();
    std::vector<std::string> const runnable = vendor_.runs_code_for(facts.architecture);
    if (std::ranges::find(runnable, architecture_) != runnable.end()) return;
    fail(error_code::device,
         "{} ({}, {}) cannot run code for {}. To only fill the cache, set "
         "program_options.compile_only",
         to_string(device_), facts.name, facts.architecture, target_);
  }

  std::unique_ptr<loaded_code> load(std::span<std::byte const> code,
                                    std::size_t kernels) const override {
    check_can_run();
    return std::make_unique<module>(device::open(device_), code, kernels);
  }

 private:
  vendor const& vendor_;
  std::string architecture_;
  std::string target_;
  device_id device_;
  mutable std::atomic<bool> lacks_compiler_{false};  // To ask again would start another process.
};

// Never destroyed: programs may be built while the process exits.
backend const* backend_of(vendor const& maker, std::string const& architecture, int device_index) {
  fork_guard const guard;
  static std::mutex mutex;
  static auto* const made = new std::map<std::pair<std::string, int>, gpu_backend>;
  std::scoped_lock const lock{mutex};
  return &made->try_emplace({architecture, device_index}, maker, architecture, device_index)
              .first->second;
}

}  // namespace

device_kind kind_of(std::string_view target) noexcept {
  std::string_view const name = target.substr(0, target.find(':'));
  if (name == cuda_vendor().name) return device_kind::cuda;
  return name == hip_vendor().name ? device_kind::hip : device_kind::cpu;
}

std::vector<backend const*> backends_for(std::string_view target, int device_index) {
  vendor const& maker = vendor_of(kind_of(target));
  std::vector<std::string> architectures;
  if (target == maker.name) {
    architectures =
        maker.runs_code_for(device::open({maker.kind, device_index}).facts().architecture);
  } else if (auto const given = target.substr(maker.name.size() + 1);
             maker.is_architecture(given)) {
    architectures.emplace_back(given);
  } else {
    fail(error_code::unsupported,
         "unknown target `{0}`. Write {1}, or an architecture like {1}:{2}", target, maker.name,
         maker.example_architecture);
  }
  std::vector<backend const*> chosen;
  chosen.reserve(architectures.size());
  for (std::string const& each : architectures)
    chosen.push_back(backend_of(maker, each, device_index));
  return chosen;
}

std::string disassemble(std::span<std::byte const> code) {
  // The text of each module is stored with a zero byte for each line's end, among binary data.
  std::string_view const bytes{reinterpret_cast<char const*>(code.data()), code.size()};
  constexpr std::string_view mark = ".version ";
  std::string all;
  for (std::size_t start = bytes.find(mark); start != std::string_view::npos;) {
    std::size_t const next = bytes.find(mark, start + 1);
    std::string text;
    for (char const c : bytes.substr(start, next - start)) {
      if (c != 0 && c != '\t' && (c < ' ' || c > '~')) break;
      if (c != 0 || !text.ends_with("\n\n")) text += c == 0 ? '\n' : c;
    }
    // Sections of debugging data follow the last function.
    if (text.find(".target sm_") != std::string::npos)
      all += text.substr(0, text.rfind("\n}", text.find(".section")) + 2) + "\n";
    start = next;
  }
  if (all.empty()) fail(error_code::format, "the cubin carries no PTX");
  return all;
}

}  // namespace jitform::gpu

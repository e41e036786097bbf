#include "program/kernels.hpp"

#include <jitform/process.hpp>

#include "backend/runtime_files.hpp"
#include "intercept/dispatch_hooks.hpp"
#include "program/log.hpp"
#include "program/process_cache.hpp"
#include "threads/fork_guard.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

namespace jitform {
namespace {

cache::key key_for(kernel_source const& code, backend const& compiler) {
  cache::key key;
  key.add("source", code.text);
  // runtime/abi.hpp is one of these, so the kernel ABI is part of every key.
  for (embedded_file const& file : runtime_files_for(code.text, compiler.runtime_folder())) {
    key.add(fmt::format("runtime {}", file.name), file.digest);
  }
  for (auto const& [name, text] : code.headers) key.add("header " + name, text);
  key.add("jitform", version());
  for (auto const& [name, value] : compiler.identity()) key.add(name, value);
  return key;
}

code_origin origin_of(cache::origin from) {
  if (from == cache::origin::compiled) return code_origin::compiled;
  return from == cache::origin::disk ? code_origin::disk : code_origin::memory;
}

// The code that live programs hold, by the key that they asked for.
class live_kernels {
 public:
  using pointer = std::shared_ptr<compiled_kernels const>;

  static live_kernels& instance() {
    fork_guard const guard;
    static auto* const only = new live_kernels;  // Never destroyed, as programs may outlive it.
    return *only;
  }

  pointer find(cache::key const& key) {
    fork_guard const guard;
    std::scoped_lock const lock{mutex_};
    auto const found = by_digest_.find(key.id().hex());
    return found != by_digest_.end() && found->second.key == key ? found->second.code.lock()
                                                                 : nullptr;
  }

  pointer share(cache::key const& key, compiled_kernels made) {
    std::string digest = key.id().hex();
    // Made first: if its copy of the digest failed beside the `new`, the code would leak.
    auto drop = [this, digest](compiled_kernels const* dropped) {
      forget(digest);
      delete dropped;
    };
    pointer code{new compiled_kernels{std::move(made)}, std::move(drop)};
    fork_guard const guard;
    std::scoped_lock const lock{mutex_};
    by_digest_[digest] = {key, code};
    return code;
  }

 private:
  struct holder {
    cache::key key;
    std::weak_ptr<compiled_kernels const> code;
  };

  void forget(std::string const& digest) {
    fork_guard const guard;
    std::scoped_lock const lock{mutex_};
    auto const found = by_digest_.find(digest);
    if (found != by_digest_.end() && found->second.code.expired()) by_digest_.erase(found);
  }

  std::mutex mutex_;
  std::map<std::string, holder> by_digest_;
};

}  // namespace

obtained_code obtain_kernels(code_request const& wanted) {
  auto const start = std::chrono::steady_clock::now();
  auto const result = [&](code_origin origin, live_kernels::pointer got) {
    code_event event{origin, got->target, got->entry->key.id().hex(), time_since(start)};
    return obtained_code{std::move(got), std::move(event)};
  };
  kernel_source const& code = wanted.source;
  std::vector<backend const*> compilers = backends_for(wanted.target, wanted.device);
  backend const& compiler = *compilers.front();
  std::vector keys{key_for(code, compiler)};
  cache::key live_key = keys.front();  // Each GPU loads the code for itself.
  live_key.add("device", std::to_string(wanted.device));
  // The cache holds code before it is linked, so it knows no address.
  for (auto const& [name, address] : wanted.host_functions)
    live_key.add("host " + name, fmt::format("{}", address));
  if (wanted.compile_only) {
    compilers.resize(1);  // What was asked for, even if something that would do is there.
  } else {
    compiler.check_can_run();
    if (auto shared = live_kernels::instance().find(live_key)) {
      count_shared_code();
      return result(code_origin::memory, std::move(shared));
    }
  }
  while (keys.size() < compilers.size()) keys.push_back(key_for(code, *compilers[keys.size()]));

  compiled_kernels made;
  cache::request request{
      .candidates = keys, .make = [&] {
        cache::artifact compiled{.code = compiler.compile(code.text, code.headers, wanted.limits)};
        compiled.description = wanted.describe();
        compiled.description.push_back({"target", std::string{compiler.target()}});
        if (std::string by = compiler.unkeyed_compiler(); !by.empty())
          compiled.description.push_back({"compiler", std::move(by)});
        return compiled;
      }};
  request.describe = wanted.describe;
  request.is_outdated = [&](cache::entry const& entry) {
    auto const recorded = std::ranges::find(entry.description, "compiler", &cache::field::name);
    return recorded != entry.description.end() && compiler.has_newer_compiler(recorded->value);
  };
  if (!wanted.compile_only) {
    request.link = [&](cache::entry const& entry) {
      made.loaded = compiler.load_calling(entry.code, code.kernels, wanted.host_functions);
    };
  }
  cache::fetched const found = process_cache()->fetch(request);
  made.target = compilers[found.candidate]->target();
  made.entry = found.entry;
  if (found.from == cache::origin::compiled) {
    log_info(fmt::format("compiled {} for {} in {:.1f} ms", keys.front().id().hex(), made.target,
                         static_cast<double>(found.entry->compile_time.count()) / 1000));
  }
  return result(origin_of(found.from),
                wanted.compile_only ? std::make_shared<compiled_kernels>(std::move(made))
                                    : live_kernels::instance().share(live_key, std::move(made)));
}

}  // namespace jitform

#include "backend/gpu/shared_library.hpp"

#include "types/fail.hpp"

#include <dlfcn.h>

#include <cstdlib>

namespace jitform::gpu {

shared_library::shared_library(std::vector<std::string> const& candidates,
                               std::string_view missing) {
  std::string reason;
  for (int const only_loaded : {RTLD_NOLOAD, 0}) {
    for (std::string const& candidate : candidates) {
      name_ = candidate;
      handle_ = dlopen(candidate.c_str(), RTLD_NOW | RTLD_LOCAL | only_loaded);
      if (handle_ != nullptr) return;
      // A file that is there and will not load says more than one that is not there.
      char const* const why = dlerror();
      if (only_loaded != 0 || why == nullptr) continue;
      if (reason.empty() || !std::string_view{why}.starts_with(candidate + ": cannot open"))
        reason = why;
    }
  }
  fail(error_code::device, "{} ({})", missing, reason);
}

void* shared_library::find(char const* name) const {
  void* const function = dlsym(handle_, name);
  if (function == nullptr) fail(error_code::device, "{} is too old: it has no {}", name_, name);
  return function;
}

std::vector<std::string> library_candidates(std::vector<std::string> const& names,
                                            char const* variable, char const* usual,
                                            std::string_view subfolder) {
  char const* const given = secure_getenv(variable);
  std::vector<std::string> candidates = names;
  for (std::string const& name : names) {
    candidates.push_back(
        fmt::format("{}/{}/{}", given != nullptr && *given != 0 ? given : usual, subfolder, name));
  }
  return candidates;
}

}  // namespace jitform::gpu

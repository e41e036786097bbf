// A library that is opened at run time, so that one build of ours runs with or without it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace jitform::gpu {

/// It is never closed: drivers and compilers leave threads and exit handlers behind.
class shared_library {
 public:
  /// The first of `candidates` that the process has loaded already, else the first that opens.
  /// A `device` error, which starts with `missing`, if there is none.
  shared_library(std::vector<std::string> const& candidates, std::string_view missing);

  /// A `device` error if the library has no such function.
  template <class Function>
  void bind(Function*& function, char const* name) const {
    function = reinterpret_cast<Function*>(find(name));
  }

 private:
  void* find(char const* name) const;

  void* handle_ = nullptr;
  std::string name_;
};

/// Each of `names` as the loader finds it, then each in `subfolder` of the toolkit: the folder that
/// the environment's `variable` names, or else `usual`.
std::vector<std::string> library_candidates(std::vector<std::string> const& names,
                                            char const* variable, char const* usual,
                                            std::string_view subfolder);

}  // namespace jitform::gpu

#include "backend/gpu/trace_range.hpp"

#include <jitform/error.hpp>

#include "backend/gpu/shared_library.hpp"

namespace jitform::gpu {
namespace {

struct markers {
  int (*push)(char const*) = nullptr;
  int (*pop)() = nullptr;
};

markers find_markers(std::vector<std::string> const& candidates, std::string const& prefix) try {
  shared_library const library{candidates, {}};
  markers found;
  library.bind(found.push, (prefix + "RangePushA").c_str());
  library.bind(found.pop, (prefix + "RangePop").c_str());
  return found;
} catch (error const&) {
  return {};
}

markers const& markers_of(device_kind kind) {
  if (kind == device_kind::cuda) {
    static markers const nvtx =
        find_markers(library_candidates({"libnvtx3interop.so.1", "libnvToolsExt.so.1"}, "CUDA_HOME",
                                        "/usr/local/cuda", "lib64"),
                     "nvtx");
    return nvtx;
  }
  static markers const roctx = find_markers(
      library_candidates({"libroctx64.so.4"}, "ROCM_PATH", "/opt/rocm", "lib"), "roctx");
  return roctx;
}

}  // namespace

trace_range::trace_range(device_kind kind, char const* name) {
  markers const& found = markers_of(kind);
  if (found.push == nullptr) return;
  found.push(name);
  pop_ = found.pop;
}

}  // namespace jitform::gpu

// Where compiled kernels are kept, and how much of them.
// The cache changes speed and nothing else: no setting but `strict` can make a call fail.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace jitform {

/// Each field starts from the environment variable named beside it.
struct cache_settings {
  /// The folder that new kernels are written to, made on first use; none keeps them in memory only.
  /// `JITFORM_CACHE_DIR`, else `jitform` in the XDG cache folder.
  std::optional<std::string> folder;
  /// Folders that are searched in order before `folder`, and never written. `JITFORM_CACHE_LAYERS`.
  std::vector<std::string> layers;
  /// The most that the entries in `folder` may add up to. `JITFORM_CACHE_MAX_SIZE`.
  std::uint64_t max_disk_bytes = std::uint64_t{1} << 30;
  /// The most entries that `folder` may hold. `JITFORM_CACHE_MAX_FILES`.
  std::uint64_t max_disk_files = 20'000;
  /// The most that this process keeps in memory. `JITFORM_CACHE_MAX_MEMORY`.
  std::uint64_t max_memory_bytes = std::uint64_t{64} << 20;
  /// Also trust files of the user's groups, and let the group write ours. Every member can then run
  /// code as every other. `JITFORM_CACHE_SHARED`.
  bool share_with_group = false;
  /// Makes a miss a `compile` error, to prove that the layers are complete. `JITFORM_CACHE_STRICT`.
  bool strict = false;
  /// How long to wait for another process's compile of the same kernel. `JITFORM_CACHE_LOCK_WAIT`.
  std::chrono::milliseconds lock_wait = std::chrono::seconds{10};
};

}  // namespace jitform

#include "cache/file_names.hpp"

#include <unistd.h>

#include <atomic>
#include <chrono>

namespace jitform::cache {
namespace {

constexpr std::string_view entry_suffix = ".jfk";
constexpr std::string_view lock_suffix = ".jfk-lock";
constexpr std::string_view temporary_suffix = ".jfk-tmp-";

}  // namespace

std::string entry_name(digest const& id) { return id.hex().append(entry_suffix); }

std::string lock_name(digest const& id) { return id.hex().append(lock_suffix); }

std::string temporary_name(digest const& id) {
  // Containers that share a folder often share a process id too, hence the clock.
  static constinit std::atomic<std::int64_t> calls{0};
  std::array<std::int64_t, 3> const unique{
      ::getpid(), std::chrono::system_clock::now().time_since_epoch().count(), calls++};
  return id.hex().append(temporary_suffix) + digest::of(std::as_bytes(std::span{unique})).hex();
}

std::optional<file_name> parse_file_name(std::string_view name) {
  auto const id = digest::from_hex(name.substr(0, digest::hex_size));
  if (!id) return std::nullopt;
  auto const suffix = name.substr(digest::hex_size);
  if (suffix == entry_suffix) return file_name{*id, file_kind::entry};
  if (suffix == lock_suffix) return file_name{*id, file_kind::lock};
  if (suffix.starts_with(temporary_suffix) &&
      digest::from_hex(suffix.substr(temporary_suffix.size())))
    return file_name{*id, file_kind::temporary};
  return std::nullopt;
}

}  // namespace jitform::cache

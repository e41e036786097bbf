#include "cache/trust.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

namespace jitform::cache {
namespace {

bool is_member_of(gid_t group) {
  if (group == ::getegid()) return true;
  std::vector<gid_t> groups(static_cast<std::size_t>(std::max(::getgroups(0, nullptr), 0)));
  return ::getgroups(static_cast<int>(groups.size()), groups.data()) > 0 &&
         std::ranges::find(groups, group) != groups.end();
}

}  // namespace

std::optional<std::string> reason_to_distrust(struct stat const& status, sharing shared) {
  if (status.st_mode & S_IWOTH) return "anyone can write it (chmod o-w)";
  if (shared == sharing::group && is_member_of(status.st_gid)) return std::nullopt;
  if (status.st_uid != ::geteuid() && status.st_uid != 0)
    return fmt::format("it belongs to user {}, who is neither this user nor root", status.st_uid);
  // With an access control list these bits are its mask, so a named writer is caught here too.
  if (status.st_mode & S_IWGRP)
    return shared == sharing::group
               ? fmt::format("group {} can write it, and this user is no member", status.st_gid)
               : "its group can write it (chmod g-w, or set JITFORM_CACHE_SHARED=1)";
  return std::nullopt;
}

}  // namespace jitform::cache

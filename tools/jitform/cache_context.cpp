#include "cache_context.hpp"

#include "cache_text.hpp"
#include "types/fail.hpp"

#include <nlohmann/json.hpp>

#include <filesystem>
#include <ostream>

namespace jitform::cli {

cache_context::cache_context(cache_settings settings, style format, std::ostream& out)
    : settings_{std::move(settings)}, format_{format}, out_{out} {
  if (!settings_.folder)
    fail(error_code::io, "there is no cache folder: set JITFORM_CACHE_DIR, or pass --dir");
  std::error_code failure;
  if (auto const absolute = std::filesystem::absolute(path(), failure); !failure)
    settings_.folder = absolute;
  if (auto opened = cache::folder::open(path(), cache::sharing_of(settings_)))
    folder_.emplace(std::move(*opened));
}

std::vector<cache::listed_file> cache_context::files() const {
  return folder_ ? folder_->list() : std::vector<cache::listed_file>{};
}

void cache_context::for_each_entry(
    std::function<void(cache::inspected_entry&)> const& visit) const {
  for (auto left = files(); !left.empty(); left.pop_back()) {
    if (left.back().kind != cache::file_kind::entry) continue;
    if (auto found = cache::inspect(*folder_, left.back())) visit(*found);
  }
}

cache::inspected_entry cache_context::find(std::string_view prefix) const {
  auto matches = files();
  std::erase_if(matches, [&](cache::listed_file const& file) {
    return file.kind != cache::file_kind::entry || !file.name.starts_with(prefix);
  });
  if (matches.size() > 1)
    fail(error_code::spec, "{} keys start with `{}`, among them {} and {}: give more digits",
         matches.size(), prefix, matches[0].id.hex(), matches[1].id.hex());
  auto found = matches.empty() ? std::nullopt : cache::inspect(*folder_, matches[0]);
  if (!found)
    fail(error_code::spec, "no key in {} starts with `{}`; `jitform cache list` shows them", path(),
         prefix);
  if (!found->contents)
    fail(found->state == cache::health::unreadable ? error_code::io : error_code::format,
         "cannot use {}: {}", folder_->path_of(found->file.name), found->problem);
  return std::move(*found);
}

json cache_context::describe(cache::listed_file const& file) const {
  json result;
  result["key"] = file.id.hex();
  result["path"] = folder_->path_of(file.name);
  result["bytes"] = file.bytes;
  result["last_used"] = iso_time(std::chrono::floor<std::chrono::seconds>(file.used));
  return result;
}

json cache_context::describe(cache::inspected_entry const& found) const {
  auto result = describe(found.file);
  result["state"] = to_string(found.state);
  result["target"] = described(found, "target");
  if (!found.contents) {
    result["problem"] = found.problem;
    return result;
  }
  result["program"] = described(found, "program");
  result["specs"] = described(found, "specs");
  result["created"] = iso_time(found.contents->created);
  result["compile_seconds"] = std::chrono::duration<double>{found.contents->compile_time}.count();
  result["code_bytes"] = found.contents->code.size();
  return result;
}

void cache_context::print(json const& as_json, std::string_view as_text) const {
  if (format_ == style::for_programs) {
    out_ << as_json.dump(2, ' ', false, json::error_handler_t::replace) << '\n';
  } else {
    out_ << as_text;
  }
}

std::string_view to_string(cache::health state) {
  switch (state) {
    case cache::health::sound: return "sound";
    case cache::health::other_version: return "other_version";
    case cache::health::unreadable: return "unreadable";
    case cache::health::damaged: break;
  }
  return "damaged";
}

std::string_view described(cache::inspected_entry const& found, std::string_view name) {
  return found.contents ? cache::value_of(found.contents->description, name) : "";
}

}  // namespace jitform::cli

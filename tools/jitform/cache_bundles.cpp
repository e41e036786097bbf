// `jitform cache export` and `import`: entries to and from a bundle file.
#include "cache/bundle.hpp"
#include "cache_actions.hpp"
#include "cache_text.hpp"
#include "types/fail.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include <cerrno>
#include <cstdio>
#include <map>

namespace jitform::cli {
namespace {

cache::file open_file(std::string const& path, int flags, std::string_view verb) {
  int const descriptor = ::open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor < 0) cache::fail_io(verb, path, errno);
  return {descriptor, path};
}

/// An earlier file survives a failure. A link, a pipe or a device is written through.
void save(std::string const& path, cache::byte_span contents) {
  auto const write = [&](cache::file out) {
    out.append(contents);
    out.close();
  };
  if (struct stat status{}; ::lstat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    write(open_file(path, O_WRONLY | O_CREAT | O_TRUNC, "write"));
    return;
  }
  auto const temporary = fmt::format("{}.{}.tmp", path, ::getpid());
  auto out = open_file(temporary, O_WRONLY | O_CREAT | O_EXCL, "create");
  try {
    write(std::move(out));
    if (::rename(temporary.c_str(), path.c_str()) != 0) cache::fail_io("write", path, errno);
  } catch (...) {
    ::unlink(temporary.c_str());
    throw;
  }
}

/// Reads a pipe as well as a file, and stops early on one that is no bundle.
std::vector<cache::entry> load(std::string const& path) {
  constexpr std::size_t block = std::size_t{1} << 16;
  auto const in = open_file(path, O_RDONLY, "open");
  std::vector<std::byte> data;
  while (data.size() < block || cache::starts_like_bundle(data)) {
    auto const size = data.size();
    data.resize(size + block);
    auto const got = ::read(in.descriptor(), &data[size], block);
    if (got < 0) cache::fail_io("read", path, errno);
    data.resize(size + static_cast<std::size_t>(got));
    if (got == 0) break;
  }
  try {
    return cache::decode_bundle(data);
  } catch (error const& failure) {
    fail(failure.code(), "cannot import {}: {}", path, failure.what());
  }
}

}  // namespace

void export_bundle(cache_context const& context, export_options const& options) {
  // In order of key, so that the same entries always make the same file.
  std::map<cache::digest, cache::entry> chosen;
  std::uint64_t skipped = 0;
  auto const consider = [&](cache::inspected_entry& found) {
    if (!found.contents) {
      ++skipped;
    } else if (options.target.empty() || options.target == described(found, "target")) {
      chosen.emplace(found.file.id, std::move(*found.contents));
    }
  };
  if (options.keys.empty()) context.for_each_entry(consider);
  for (auto const& key : options.keys) {
    auto found = context.find(key);
    consider(found);
  }
  if (chosen.empty())
    fail(error_code::spec, "nothing to export: {} has no usable entry{}", context.path(),
         options.target.empty() ? "" : fmt::format(" for the target `{}`", options.target));

  std::vector<cache::entry> entries;
  entries.reserve(chosen.size());
  for (auto& [id, entry] : chosen) entries.push_back(std::move(entry));
  auto const bundle = cache::encode_bundle(entries);
  save(options.path, bundle);

  json result;
  result["file"] = options.path;
  result["entries"] = entries.size();
  result["bytes"] = bundle.size();
  result["skipped"] = skipped;
  auto text = fmt::format("Exported {} ({}) to {}\n", count_of_entries(entries.size()),
                          human_size(bundle.size()), options.path);
  if (skipped > 0)
    text += fmt::format("Skipped {} that cannot be used; see `jitform cache verify`\n",
                        count_of_entries(skipped));
  context.print(result, text);
}

void import_bundle(cache_context const& context, std::string const& path) {
  std::map<cache::digest, std::vector<std::byte>> incoming;
  std::uint64_t bytes = 0;
  auto const& settings = context.settings();
  for (auto const& entry : load(path)) {
    auto const [place, is_new] = incoming.emplace(entry.key.id(), cache::encode_entry(entry));
    if (is_new) bytes += place->second.size();
  }
  if (bytes > settings.max_disk_bytes || incoming.size() > settings.max_disk_files)
    fail(error_code::limit,
         "{} holds {} ({}), and the cache at most {} ({}): raise JITFORM_CACHE_MAX_FILES or "
         "JITFORM_CACHE_MAX_SIZE",
         path, count_of_entries(incoming.size()), human_size(bytes), settings.max_disk_files,
         human_size(settings.max_disk_bytes));

  // Room is made first and among the others, so that no imported entry evicts another.
  auto const place = cache::folder::create(context.path(), cache::sharing_of(settings));
  auto others = place.list();
  std::erase_if(others, [&](cache::listed_file const& file) { return incoming.contains(file.id); });
  auto const victims =
      cache::choose_victims(others, {.max_bytes = settings.max_disk_bytes - bytes,
                                     .max_files = settings.max_disk_files - incoming.size()});
  cache::remove_files(place, victims);
  for (auto const& [id, encoded] : incoming) place.write(id, encoded);
  cache::reset_tally(place);

  auto const evicted = cache::usage_of(victims).files;
  json result;
  result["folder"] = context.path();
  result["entries"] = incoming.size();
  result["bytes"] = bytes;
  result["evicted"] = evicted;
  auto text = fmt::format("Imported {} ({}) into {}\n", count_of_entries(incoming.size()),
                          human_size(bytes), context.path());
  if (evicted > 0) text += fmt::format("Evicted {} to make room\n", count_of_entries(evicted));
  context.print(result, text);
}

}  // namespace jitform::cli

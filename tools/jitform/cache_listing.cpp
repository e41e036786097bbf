// `jitform cache list` and `stats`: the folder at a glance.
#include "cache_actions.hpp"
#include "cache_text.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <map>

namespace jitform::cli {
namespace {

constexpr std::size_t program_width = 60;

struct totals {
  std::uint64_t entries = 0;
  std::uint64_t bytes = 0;
  std::chrono::microseconds compile_time{};

  void add(cache::inspected_entry const& found) {
    ++entries;
    bytes += found.file.bytes;
    if (found.contents) compile_time += found.contents->compile_time;
  }

  void describe(json& object) const {
    object["entries"] = entries;
    object["bytes"] = bytes;
    object["compile_seconds"] = std::chrono::duration<double>{compile_time}.count();
  }
};

}  // namespace

void list_entries(cache_context const& context) {
  auto entries = json::array();
  text_table table{"llrrrl"};
  table.add({"KEY", "TARGET", "SIZE", "COMPILE", "LAST USED", "PROGRAM"});
  context.for_each_entry([&](cache::inspected_entry const& found) {
    entries.push_back(context.describe(found));
    bool const sound = found.contents.has_value();
    table.add({short_key(found.file.id), sound ? one_line(described(found, "target")) : "-",
               human_size(found.file.bytes),
               sound ? human_duration(found.contents->compile_time) : "-",
               human_age(found.file.used),
               sound ? one_line(described(found, "program"), program_width)
                     : fmt::format("({})", to_string(found.state))});
  });
  context.print(entries,
                entries.empty() ? fmt::format("No entries in {}\n", context.path()) : table.str());
}

void show_stats(cache_context const& context) {
  totals all;
  std::map<std::string, totals> by_target;
  std::uint64_t unusable = 0;
  context.for_each_entry([&](cache::inspected_entry const& found) {
    all.add(found);
    if (found.contents) {
      by_target[std::string{described(found, "target")}].add(found);
    } else {
      ++unusable;
    }
  });

  auto const& settings = context.settings();
  json result;
  result["folder"] = context.path();
  result["layers"] = settings.layers;
  all.describe(result);
  result["unusable"] = unusable;
  result["max_bytes"] = settings.max_disk_bytes;
  result["max_files"] = settings.max_disk_files;
  result["targets"] = json::object();

  text_table facts{"ll"};
  facts.add({"folder", context.path() + (context.folder() ? "" : " (not made yet)")});
  for (auto const& layer : settings.layers) facts.add({"layer", layer});
  facts.add({"entries", fmt::format("{} of {}", all.entries, settings.max_disk_files)});
  facts.add({"size",
             fmt::format("{} of {}", human_size(all.bytes), human_size(settings.max_disk_bytes))});
  facts.add({"compile time", human_duration(all.compile_time)});
  if (unusable > 0)
    facts.add({"unusable", fmt::format("{} (see `jitform cache verify`)", unusable)});

  text_table targets{"lrrr"};
  targets.add({"TARGET", "ENTRIES", "SIZE", "COMPILE"});
  for (auto const& [target, sum] : by_target) {
    sum.describe(result["targets"][target]);
    targets.add({one_line(target), std::to_string(sum.entries), human_size(sum.bytes),
                 human_duration(sum.compile_time)});
  }
  context.print(result, facts.str() + (by_target.empty() ? "" : '\n' + targets.str()));
}

}  // namespace jitform::cli

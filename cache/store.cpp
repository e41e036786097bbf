#include "cache/store.hpp"

#include "cache/disk.hpp"
#include "cache/memory.hpp"
#include "cache/near_miss.hpp"
#include "types/fail.hpp"
#include "types/out_of_memory.hpp"

namespace jitform::cache {
namespace {

std::optional<std::string> link_failure(request const& wanted, entry const& cached) {
  try {
    if (wanted.link) wanted.link(cached);
    return std::nullopt;
  } catch (std::exception const& failure) {
    if (is_shortage(failure)) throw;
    return failure.what();
  }
}

entry compile(request const& wanted) {
  using namespace std::chrono;
  auto const start = steady_clock::now();
  auto [description, code] = wanted.make();
  return {.key = wanted.candidates.front(),
          .description = std::move(description),
          .created = floor<seconds>(system_clock::now()),
          .compile_time = floor<microseconds>(steady_clock::now() - start),
          .code = std::move(code)};
}

}  // namespace

class store::state {
 public:
  state(cache_settings settings, event_handler on_event)
      : memory_{settings.max_memory_bytes}, disk_{std::move(settings), std::move(on_event)} {}

  cache_settings const& settings() const { return disk_.settings(); }

  statistics stats() const {
    return {.compiles = compiles_,
            .disk_hits = disk_hits_,
            .memory_hits = memory_hits_,
            .cache_faults = disk_.faults()};
  }

  fetched fetch(request const& wanted) {
    if (wanted.candidates.empty()) fail(error_code::internal, "a cache request needs a key");
    std::vector<digest> ids;
    ids.reserve(wanted.candidates.size());
    for (auto const& candidate : wanted.candidates) ids.push_back(candidate.id());

    while (true) {
      if (auto hit = from_memory(wanted, ids)) return *hit;
      std::optional<fetched> own;
      auto const shared = memory_.fetch_once(ids.front(), [&] {
        // Another thread may have finished between the look above and now.
        own = from_memory(wanted, ids);
        if (!own) own = from_disk_or_compiler(wanted, ids);
        return own->entry;
      });
      if (own) return *own;
      // If that thread's compile failed, this one tries in turn and gets an error of its own.
      if (auto hit = adopt(shared, wanted, ids)) return *hit;
    }
  }

 private:
  std::optional<fetched> from_memory(request const& wanted, std::span<digest const> ids) {
    for (auto const& id : ids)
      if (auto hit = adopt(memory_.find(id), wanted, ids)) return hit;
    return std::nullopt;
  }

  /// A memory hit, if `held` is one of the candidates and links.
  std::optional<fetched> adopt(memory::shared_entry const& held, request const& wanted,
                               std::span<digest const> ids) {
    if (!held) return std::nullopt;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (held->key != wanted.candidates[i]) continue;
      if (auto const reason = link_failure(wanted, *held)) {
        memory_.erase(ids[i]);
        disk_.count_fault(level::warning,
                          fmt::format("dropping kernel {} from memory: its code does not link: {}",
                                      ids[i].hex(), *reason));
        return std::nullopt;
      }
      ++memory_hits_;
      return fetched{.entry = held, .candidate = i, .from = origin::memory};
    }
    return std::nullopt;
  }

  fetched from_disk_or_compiler(request const& wanted, std::span<digest const> ids) {
    disk::visit visit{disk_, [&](entry const& cached) { return link_failure(wanted, cached); },
                      settings().strict ? nullptr : wanted.is_outdated};
    for (std::size_t i = 0; i < ids.size(); ++i)
      if (auto found = visit.find(wanted.candidates[i], ids[i]))
        return remember(std::move(*found), ids, i, origin::disk);

    if (settings().strict)
      fail(error_code::compile,
           "kernel {} is not in the cache, and JITFORM_CACHE_STRICT (cache_settings::strict) "
           "forbids compiling it.{} Build it ahead with `jitform compile`",
           ids.front().hex(),
           wanted.describe ? explain_miss(settings(), wanted.candidates, wanted.describe()) : "");
    if (auto found = visit.wait_for_turn(wanted.candidates.front(), ids.front()))
      return remember(std::move(*found), ids, 0, origin::disk);

    auto made = compile(wanted);
    if (wanted.link) wanted.link(made);
    visit.keep(made, ids.front());
    return remember(std::move(made), ids, 0, origin::compiled);
  }

  fetched remember(entry value, std::span<digest const> ids, std::size_t index, origin from) {
    auto shared = std::make_shared<entry const>(std::move(value));
    memory_.insert(ids[index], shared);
    ++(from == origin::disk ? disk_hits_ : compiles_);
    disk_.say(level::debug, from == origin::disk
                                ? fmt::format("loaded kernel {} from disk", ids[index].hex())
                                : fmt::format("compiled kernel {} in {} ms", ids[index].hex(),
                                              shared->compile_time.count() / 1000));
    return {.entry = std::move(shared), .candidate = index, .from = from};
  }

  memory memory_;
  disk disk_;
  std::atomic<std::int64_t> compiles_{0};
  std::atomic<std::int64_t> disk_hits_{0};
  std::atomic<std::int64_t> memory_hits_{0};
};

store::store(cache_settings settings, event_handler on_event)
    : state_{std::make_unique<state>(std::move(settings), std::move(on_event))} {}

store::~store() = default;

fetched store::fetch(request const& wanted) { return state_->fetch(wanted); }

cache_settings const& store::settings() const { return state_->settings(); }

statistics store::stats() const { return state_->stats(); }

}  // namespace jitform::cache

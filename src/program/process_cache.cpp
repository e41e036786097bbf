#include "program/process_cache.hpp"

#include <jitform/process.hpp>

#include "cache/environment.hpp"
#include "program/log.hpp"
#include "threads/fork_guard.hpp"

#include <atomic>
#include <mutex>

namespace jitform {
namespace {

// Never destroyed: programs may be built while the process exits.
struct shared_state {
  std::mutex mutex;
  std::shared_ptr<cache::store> store;
  statistics of_earlier_stores;
};

shared_state& the_state() {
  static auto* const state = new shared_state;
  return *state;
}

template <class Use>
auto with_state(Use use) {
  fork_guard const guard;
  std::scoped_lock const lock{the_state().mutex};
  return use(the_state());
}

std::atomic<std::int64_t> shared_code_hits{0};

void log_event(cache::level level, std::string_view message) {
  (level == cache::level::warning ? log_warning : log_debug)(message);
}

statistics counts_of(std::shared_ptr<cache::store> const& store) {
  return store ? store->stats() : statistics{};
}

void add(statistics& total, statistics const& more) {
  total.compiles += more.compiles;
  total.disk_hits += more.disk_hits;
  total.memory_hits += more.memory_hits;
  total.cache_faults += more.cache_faults;
}

}  // namespace

// Stores are made, read and dropped outside `with_state`, as they take locks that fork() does too.
std::shared_ptr<cache::store> process_cache() {
  if (auto store = with_state([](shared_state& state) { return state.store; })) return store;
  auto const made =
      std::make_shared<cache::store>(cache::settings_from_environment(log_event), log_event);
  return with_state(
      [&](shared_state& state) { return state.store ? state.store : state.store = made; });
}

void count_shared_code() noexcept { ++shared_code_hits; }

cache_settings get_cache_settings() { return process_cache()->settings(); }

void set_cache_settings(cache_settings const& settings) {
  auto store = std::make_shared<cache::store>(settings, log_event);
  with_state([&](shared_state& state) { state.store.swap(store); });
  with_state(
      [counts = counts_of(store)](shared_state& state) { add(state.of_earlier_stores, counts); });
}

statistics stats() {
  auto [total, store] = with_state(
      [](shared_state& state) { return std::pair{state.of_earlier_stores, state.store}; });
  add(total, counts_of(store));
  total.memory_hits += shared_code_hits;
  return total;
}

std::string_view version() noexcept { return JITFORM_VERSION; }

}  // namespace jitform

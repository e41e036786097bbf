// What a store returns, and from where, when nothing on disk goes wrong.
#include "scene.hpp"

#include <unistd.h>

namespace jitform::cache::testing {
namespace {

using store_test = scene;

artifact must_not_compile() { throw std::logic_error{"compiled"}; }

TEST_F(store_test, compiles_once_then_hits_memory_then_disk) {
  auto first = fresh_store();
  EXPECT_EQ(fetch(first, "a"), origin::compiled);
  EXPECT_EQ(fetch(first, "a"), origin::memory);
  EXPECT_EQ(fetch(first, "a"), origin::memory);
  auto second = fresh_store();
  EXPECT_EQ(fetch(second, "a"), origin::disk);
  EXPECT_EQ(fetch(second, "a"), origin::memory);

  auto const counts = [](statistics s) {
    return std::vector{s.compiles, s.disk_hits, s.memory_hits, s.cache_faults};
  };
  EXPECT_EQ(counts(first.stats()), counts({.compiles = 1, .memory_hits = 2}));
  EXPECT_EQ(counts(second.stats()), counts({.disk_hits = 1, .memory_hits = 1}));
  EXPECT_TRUE(warnings.empty());
  EXPECT_EQ(names_in(dir),
            (std::vector<std::string>{key_of("a").id().hex() + ".jfk", "usage.jfk-tally"}));
}

TEST_F(store_test, each_part_of_the_key_changed_alone_misses) {
  std::vector<std::string> const names{"source", "runtime",  "headers", "options",
                                       "abi",    "compiler", "target",  "features"};
  auto const origin_with = [&](std::string const& changed) {
    key wanted[1];
    for (auto const& name : names) wanted[0].add(name, name == changed ? "2" : "1");
    auto const got =
        fresh_store().fetch({.candidates = wanted, .make = [&] { return artifact_of(changed); }});
    EXPECT_EQ(got.entry->code, artifact_of(changed).code);
    return got.from;
  };
  EXPECT_EQ(origin_with("nothing"), origin::compiled);
  for (auto const& name : names) EXPECT_EQ(origin_with(name), origin::compiled) << name;
  for (auto const& name : names) EXPECT_EQ(origin_with(name), origin::disk) << name;
  EXPECT_EQ(origin_with("nothing"), origin::disk);
}

TEST_F(store_test, a_note_is_stored_but_does_not_tell_keys_apart) {
  key const built[] = {key_of("a").note("compiler", "nvrtc 12.4")};
  fresh_store().fetch({.candidates = built, .make = [] { return artifact_of("a"); }});
  key const wanted[] = {key_of("a").note("compiler", "none")};
  auto const got = fresh_store().fetch({.candidates = wanted, .make = must_not_compile});
  EXPECT_EQ(value_of(got.entry->key.notes(), "compiler"), "nvrtc 12.4");
  EXPECT_EQ(value_of(got.entry->description, "program"), "a + 1");
}

TEST_F(store_test, takes_the_best_candidate_that_exists_and_compiles_only_the_first) {
  key const wanted[] = {key_of("host"), key_of("v3"), key_of("v2")};
  request const any{.candidates = wanted, .make = [] { return artifact_of("host"); }};
  fetch_afresh("v4");
  fetch_afresh("v2");
  EXPECT_EQ(fresh_store().fetch(any).candidate, 2U);
  fetch_afresh("v3");
  auto const got = fresh_store().fetch(any);
  EXPECT_EQ(got.candidate, 1U);
  EXPECT_EQ(got.entry->code, artifact_of("v3").code);

  ::unlink(entry_path("v3").c_str());
  ::unlink(entry_path("v2").c_str());
  EXPECT_EQ(fresh_store().fetch(any).from, origin::compiled);
  EXPECT_EQ(fetch_afresh("host"), origin::disk);
}

TEST_F(store_test, searches_layers_in_order_before_the_folder_and_never_writes_them) {
  key const wanted[] = {key_of("a")};
  for (std::string const name : {"first", "second", "kernels"})
    store{{.folder = root + '/' + name}}.fetch(
        {.candidates = wanted, .make = [&] { return artifact_of(name); }});
  auto const code = [&] {
    return fresh_store().fetch({.candidates = wanted, .make = must_not_compile}).entry->code;
  };
  settings.layers = {root + "/first", root + "/second"};
  EXPECT_EQ(code(), artifact_of("first").code);

  auto const damaged = root + "/first/" + wanted[0].id().hex() + ".jfk";
  write_file(damaged, "junk");
  auto const before = names_in(root + "/first");
  EXPECT_EQ(code(), artifact_of("second").code);
  EXPECT_EQ(fetch_afresh("b"), origin::compiled);
  EXPECT_EQ(names_in(root + "/first"), before);
  EXPECT_EQ(read_file(damaged), "junk");
}

TEST_F(store_test, warns_once_of_a_missing_layer) {
  settings.layers = {root + "/typo"};
  auto cache = fresh_store();
  fetch(cache, "a");
  fetch(cache, "b");
  EXPECT_EQ(warnings, std::vector{"the cache layer " + root + "/typo does not exist"});
}

TEST_F(store_test, strict_mode_allows_hits_and_names_itself_on_a_miss) {
  fetch_afresh("a");
  settings.strict = true;
  EXPECT_EQ(fetch_afresh("a"), origin::disk);
  auto const message = error_of([&] { fetch_afresh("b"); });
  EXPECT_CONTAINS(message, "compile: kernel " + key_of("b").id().hex());
  EXPECT_CONTAINS(message, "JITFORM_CACHE_STRICT");
}

TEST_F(store_test, a_failed_compile_reaches_the_caller_and_leaves_nothing) {
  auto cache = fresh_store();
  EXPECT_EQ(error_of([&] { fetch(cache, "a", [] { throw error{error_code::compile, "bad"}; }); }),
            "compile: bad");
  EXPECT_TRUE(names_in(dir).empty());
  EXPECT_EQ(fetch(cache, "a"), origin::compiled);
  EXPECT_EQ(cache.stats().cache_faults, 0);
}

TEST_F(store_test, an_entry_that_does_not_link_is_a_fault_and_is_rebuilt) {
  key const wanted[] = {key_of("a")};
  auto const link = [](entry const& candidate) {
    if (candidate.code != artifact_of("a").code) throw std::runtime_error{"undefined symbol"};
  };
  request const bad{.candidates = wanted, .make = [] { return artifact_of("broken"); }};
  fresh_store().fetch(bad);

  auto cache = fresh_store();
  request const good{.candidates = wanted, .make = [] { return artifact_of("a"); }, .link = link};
  EXPECT_EQ(cache.fetch(good).from, origin::compiled);
  EXPECT_EQ(cache.stats().cache_faults, 1);
  EXPECT_CONTAINS(warnings.at(0), "does not link: undefined symbol");
  EXPECT_EQ(fresh_store().fetch(good).from, origin::disk);

  store in_memory{{}};
  in_memory.fetch(bad);
  EXPECT_EQ(in_memory.fetch(good).from, origin::compiled);
  EXPECT_EQ(in_memory.fetch(good).from, origin::memory);
  EXPECT_EQ(in_memory.stats().cache_faults, 1);
}

TEST_F(store_test, new_code_that_does_not_link_is_an_error_and_is_not_kept) {
  key const wanted[] = {key_of("a")};
  auto cache = fresh_store();
  request const unlinkable{.candidates = wanted,
                           .make = [] { return artifact_of("a"); },
                           .link = [](entry const&) { throw error{error_code::compile, "no"}; }};
  EXPECT_EQ(error_of([&] { cache.fetch(unlinkable); }), "compile: no");
  EXPECT_EQ(fetch(cache, "a"), origin::compiled);
}

TEST_F(store_test, memory_drops_the_least_recently_used_past_its_bound) {
  store cache{{.max_memory_bytes = 250'000}};
  auto const get = [&](std::string const& name, std::size_t bytes = 100'000) {
    key const wanted[] = {key_of(name)};
    auto const make = [&] { return artifact{.code = std::vector<std::byte>(bytes)}; };
    return cache.fetch({.candidates = wanted, .make = make}).from;
  };
  for (auto const* name : {"a", "b", "a", "c"}) get(name);
  EXPECT_EQ(get("huge", 300'000), origin::compiled);
  EXPECT_EQ(get("huge", 300'000), origin::compiled);
  EXPECT_EQ(get("a"), origin::memory);
  EXPECT_EQ(get("c"), origin::memory);
  EXPECT_EQ(get("b"), origin::compiled);
}

}  // namespace
}  // namespace jitform::cache::testing

// Threads that build, run, save, load and drop programs at once, and results that outlast all that.
#include "process/scenes.hpp"

#include <barrier>
#include <thread>

namespace jitform::testing {
namespace {

constexpr int thread_count = 4;

void on_threads(std::function<void(int)> const& work) {
  std::barrier start{thread_count};
  std::vector<std::jthread> threads;
  for (int id = 0; id < thread_count; ++id) {
    threads.emplace_back([&, id] {
      start.arrive_and_wait();
      work(id);
    });
  }
}

TEST(threads, build_run_save_load_and_drop_programs_of_every_kind_at_once) {
  on_threads([](int id) {
    for (std::size_t turn = 0; turn < 3 * scenes().size(); ++turn) {
      scene const& each = scenes()[(turn + id / 2) % scenes().size()];
      std::string saved;
      {
        transform_program const program = each.build();
        EXPECT_TRUE(each.is_run_by(program));
        saved = program.save();
      }
      EXPECT_TRUE(each.is_run_by(load(saved, {.allow_native_code = true}, each.options)));
      EXPECT_TRUE(each.is_result(transform(each.arguments, each.what, {}, each.options)));
    }
  });
}

TEST(threads, share_programs_while_others_compile_and_each_kernel_is_compiled_once) {
  std::vector<transform_program> shared;
  for (scene const& each : scenes()) shared.emplace_back(each.build()).run(each.arguments);
  std::vector const wanted_by_all{new_scene(), new_scene()};
  memory_only_cache const cold;
  std::int64_t const before = stats().compiles;
  on_threads([&](int) {
    for (scene const& fresh : {wanted_by_all[0], new_scene(), wanted_by_all[1]}) {
      EXPECT_TRUE(fresh.is_run_by(fresh.build()));
      for (std::size_t i = 0; i < shared.size(); ++i) EXPECT_TRUE(scenes()[i].is_run_by(shared[i]));
    }
  });
  EXPECT_EQ(stats().compiles - before, 2 + thread_count);
}

TEST(threads, build_while_the_cache_is_replaced_and_a_shared_interceptor_misses_no_run) {
  auto const trace = std::make_shared<interceptors::trace>();
  scene traced = scene_named("plain");
  traced.options.interceptors = {trace};
  on_threads([&](int id) {
    for (int round = 0; round < 25; ++round) {
      if (id == 0) set_cache_settings(get_cache_settings());
      EXPECT_TRUE(traced.is_run_by(traced.build()));
      EXPECT_THAT(trace->timeline(), HasSubstr("rows_out"));
    }
  });
  EXPECT_EQ(trace->counters().runs, 25 * thread_count);
}

TEST(results, outlive_their_program_its_cache_and_the_threads_that_made_them) {
  std::vector<table> results;
  std::jthread{[&] {
    for (scene const& each : scenes()) results.push_back(each.build().run(each.arguments));
  }}.join();
  set_cache_settings(get_cache_settings());
  // Whatever was freed too soon is now written over.
  for (scene const& each : scenes()) each.build().run(each.arguments);
  for (std::size_t i = 0; i < results.size(); ++i) EXPECT_TRUE(scenes()[i].is_result(results[i]));
  EXPECT_EQ(results[1].column(0).name(), "a_name_too_long_to_be_held_in_place");
}

}  // namespace
}  // namespace jitform::testing

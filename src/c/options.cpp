#include "c/options.hpp"

#include "c/allocator.hpp"
#include "c/errors.hpp"

#include <fmt/format.h>

#include <cmath>
#include <initializer_list>
#include <limits>
#include <stop_token>
#include <utility>

struct jitform_stop {
  std::stop_source source;
};

namespace jitform::c {
namespace {

template <class Options>
jitform_error* change(Options* options, auto const& edit) noexcept {
  return guarded([&] { edit(required(options, "options")); });
}

/// The constants of each family count from 1.
template <class T>
T chosen(int given, std::string_view family, std::initializer_list<T> choices) {
  if (given < 1 || std::cmp_greater(given, choices.size()))
    refuse(fmt::format("{} is not one of the constants {}", given, family));
  return choices.begin()[given - 1];
}

std::stop_token token_of(jitform_stop const* stop) {
  return stop != nullptr ? stop->source.get_token() : std::stop_token{};
}

void set_limit(limits& bounds, std::string_view name, double value) {
  if (!(value >= 0)) refuse(fmt::format("the limit `{}` cannot be {}", name, value));
  std::int64_t const count =
      value < 0x1p63 ? static_cast<std::int64_t>(value) : std::numeric_limits<std::int64_t>::max();
  if (name == "nesting") {
    bounds.nesting = count;
  } else if (name == "nodes") {
    bounds.nodes = count;
  } else if (name == "columns") {
    bounds.columns = count;
  } else if (name == "text_bytes") {
    bounds.text_bytes = count;
  } else if (name == "saved_bytes") {
    bounds.saved_bytes = count;
  } else if (name == "run_bytes") {
    bounds.run_bytes = count;
  } else if (name == "compile_seconds") {
    bounds.compile_seconds = value;
  } else if (name == "compile_bytes") {
    bounds.compile_bytes = count;
  } else {
    refuse(fmt::format("there is no limit `{}`. jitform.h lists them", name));
  }
}

}  // namespace

std::optional<time_limit> to_timeout(double seconds) {
  if (!(seconds >= 0)) refuse(fmt::format("a timeout cannot be {} seconds", seconds));
  return std::isinf(seconds) ? std::nullopt : std::optional{time_limit{seconds}};
}

}  // namespace jitform::c

using namespace jitform;
using namespace jitform::c;

jitform_error* jitform_stop_new(jitform_stop** out) {
  return create(out, [] { return jitform_stop{}; });
}

void jitform_stop_request(jitform_stop const* stop) {
  if (stop != nullptr) std::stop_source{stop->source}.request_stop();
}

void jitform_stop_free(jitform_stop* stop) { delete stop; }

jitform_error* jitform_options_new(jitform_options** out) {
  return create(out, [] { return jitform_options{}; });
}

jitform_error* jitform_options_set_target(jitform_options* options, char const* target,
                                          int device) {
  return change(options, [&](auto& self) {
    self.build.target = required_text(target, "target");
    self.build.device = device;
  });
}

jitform_error* jitform_options_set_threads(jitform_options* options, int threads) {
  return change(options, [&](auto& self) {
    if (threads < 0) refuse(fmt::format("a run cannot use {} threads", threads));
    self.build.threads = threads;
  });
}

jitform_error* jitform_options_set_compile(jitform_options* options, int mode) {
  return change(options, [&](auto& self) {
    using enum compile_mode;
    self.build.compile = chosen(mode, "JITFORM_COMPILE_*", {eager, adaptive, never});
  });
}

jitform_error* jitform_options_set_compile_only(jitform_options* options, bool compile_only) {
  return change(options, [&](auto& self) { self.build.compile_only = compile_only; });
}

jitform_error* jitform_options_set_filter(jitform_options* options, int result) {
  return change(options, [&](auto& self) {
    using enum filter_result;
    self.build.filter = chosen(result, "JITFORM_FILTER_*", {rows, indices, mask});
  });
}

jitform_error* jitform_options_set_on_error(jitform_options* options, int action) {
  return change(options, [&](auto& self) {
    self.build.on_error = chosen(action, "JITFORM_ON_ERROR_*", {on_error::raise, on_error::report});
  });
}

jitform_error* jitform_options_set_layouts(jitform_options* options, int accepted) {
  return change(options, [&](auto& self) {
    self.build.layouts = chosen(accepted, "JITFORM_LAYOUTS_*", {layouts::exact, layouts::any});
  });
}

jitform_error* jitform_options_add_host_function(jitform_options* options, char const* name,
                                                 void (*function)()) {
  return change(options, [&](auto& self) {
    if (function == nullptr) refuse_null("function");
    self.build.host_functions.insert_or_assign(std::string{required_text(name, "name")},
                                               reinterpret_cast<void const*>(function));
  });
}

jitform_error* jitform_options_set_limit(jitform_options* options, char const* name, double value) {
  return change(options, [&](auto& self) {
    set_limit(self.build.limits, required_text(name, "name"), value);
  });
}

jitform_error* jitform_options_set_allow_native_code(jitform_options* options, bool allow) {
  return change(options, [&](auto& self) { self.load.allow_native_code = allow; });
}

jitform_error* jitform_options_set_stop(jitform_options* options, jitform_stop const* stop) {
  return change(options, [&](auto& self) { self.build.stop = token_of(stop); });
}

jitform_error* jitform_options_set_timeout(jitform_options* options, double seconds) {
  return change(options, [&](auto& self) { self.build.timeout = to_timeout(seconds); });
}

void jitform_options_free(jitform_options* options) { delete options; }

jitform_error* jitform_run_options_new(jitform_run_options** out) {
  return create(out, [] { return jitform_run_options{}; });
}

jitform_error* jitform_run_options_set_validate_contents(jitform_run_options* options,
                                                         bool validate) {
  return change(options, [&](auto& self) {
    self.run.validation = validate ? validation::contents : validation::specs;
  });
}

jitform_error* jitform_run_options_set_user_data(jitform_run_options* options, void* user_data) {
  return change(options, [&](auto& self) { self.run.user_data = user_data; });
}

jitform_error* jitform_run_options_set_device_stream(jitform_run_options* options, void* stream) {
  return change(options, [&](auto& self) { self.run.stream = stream; });
}

jitform_error* jitform_run_options_set_allocator(jitform_run_options* options,
                                                 jitform_allocator const* allocator) {
  return change(options, [&](auto& self) {
    self.allocator = allocator != nullptr ? allocator->shared : nullptr;
    self.run.allocator = self.allocator.get();
  });
}

jitform_error* jitform_run_options_set_measure_memory(jitform_run_options* options, bool measure) {
  return change(options, [&](auto& self) {
    self.usage = measure ? std::make_shared<run_usage>() : nullptr;
    self.run.usage = self.usage.get();
  });
}

int64_t jitform_run_options_peak_bytes(jitform_run_options const* options) {
  return options != nullptr && options->usage ? options->usage->peak_bytes : 0;
}

int64_t jitform_run_options_result_bytes(jitform_run_options const* options) {
  return options != nullptr && options->usage ? options->usage->result_bytes : 0;
}

jitform_error* jitform_run_options_set_stop(jitform_run_options* options,
                                            jitform_stop const* stop) {
  return change(options, [&](auto& self) { self.run.stop = token_of(stop); });
}

jitform_error* jitform_run_options_set_timeout(jitform_run_options* options, double seconds) {
  return change(options, [&](auto& self) { self.run.timeout = to_timeout(seconds); });
}

jitform_error* jitform_run_options_set_now(jitform_run_options* options, int64_t microseconds) {
  return change(options,
                [&](auto& self) { self.run.now.emplace(std::chrono::microseconds{microseconds}); });
}

jitform_error* jitform_run_options_set_seed(jitform_run_options* options, uint64_t seed,
                                            int64_t first_row) {
  return change(options, [&](auto& self) {
    self.run.seed = seed;
    self.run.first_row = first_row;
  });
}

void jitform_run_options_free(jitform_run_options* options) { delete options; }

#include "host/regex.hpp"

#include "host/regex_engine.hpp"
#include "host/regex_program.hpp"
#include "threads/abandonable.hpp"
#include "types/fail.hpp"
#include "types/stop.hpp"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <span>
#include <string>
#include <utility>

namespace jitform::host {
namespace {

using shared_program = std::shared_ptr<rt::regexes::program const>;

constexpr std::size_t longest_pattern = 1 << 20;
constexpr std::int64_t largest_expansion = 500'000;
constexpr std::int64_t recent_regex_bytes = 2 << 20;

RE2::Options options_of(std::int64_t flags) {
  RE2::Options options{RE2::Quiet};
  options.set_case_sensitive((flags & regex_flag::ignore_case) == 0);
  options.set_literal((flags & regex_flag::literal) != 0);
  options.set_dot_nl((flags & regex_flag::dot_matches_newline) != 0);
  return options;
}

// About how many parts RE2 makes of the counted repeats and the Unicode classes.
std::int64_t expansion_of(piece pattern, std::int64_t flags) {
  constexpr std::int64_t most_repeats = 1000;
  constexpr std::int64_t parts_of_a_class = 100;
  if ((flags & regex_flag::literal) != 0) return 0;
  std::int64_t parts = 0;
  std::int64_t count = -1;  // The number that is being read, after a brace.
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    char const c = pattern[i];
    if (count >= 0 && c >= '0' && c <= '9') {
      count = std::min(10 * count + (c - '0'), most_repeats);
      continue;
    }
    parts += std::max<std::int64_t>(count, 0);
    count = c == '{' || (c == ',' && count >= 0) ? 0 : -1;
    if (c != '\\' || ++i == pattern.size()) continue;
    if (pattern[i] == 'p' || pattern[i] == 'P') parts += parts_of_a_class;
    if (pattern[i] == 'x') ++i;  // A code point may be in braces.
  }
  return parts;
}

RE2 const& engine_within(piece pattern, std::int64_t flags, std::int64_t bytes) {
  constexpr std::int64_t least_bytes = 4 << 10;
  RE2::Options options = options_of(flags);
  for (bytes = std::max(bytes, least_bytes);; bytes *= 2) {
    options.set_max_mem(std::min(bytes, most_regex_bytes));
    auto made = std::make_unique<RE2>(pattern, options);
    if (made->error_code() != RE2::ErrorPatternTooLarge || bytes >= most_regex_bytes)
      return *made.release();
  }
}

// A search follows at most one thread for each character of the pattern with its repeats written
// out. The program's size says more where a class is many ranges of bytes, of which few can match.
std::int64_t steps_per_byte_of(RE2 const& engine) {
  bool const has_repeats = engine.pattern().find('{') != std::string::npos;
  std::int64_t const size = std::max(engine.ProgramSize(), 1);
  return has_repeats ? size : std::min(size, 4 + 4 * std::ssize(engine.pattern()));
}

// RE2 cannot be stopped while it compiles, and a few bytes can repeat a large class 1,000 times.
std::shared_ptr<regex const> compile(piece pattern, std::int64_t flags, std::int64_t bytes) {
  constexpr std::int64_t always_quick = 110;
  if (std::ssize(pattern) / 8 + expansion_of(pattern, flags) <= always_quick) {
    check_stop();
    return regex::make(pattern, flags, bytes);
  }
  auto const made = std::make_shared<std::shared_ptr<regex const>>();
  if (!run_abandonably([made, text = std::string{pattern}, flags, bytes] {
        *made = regex::make(text, flags, bytes);
      })) {
    check_stop();
  }
  return *made;
}

// It is compiled again in any case, so that its cache goes when its program does.
prepared_data with_cache_of(prepared_data const& self, std::int64_t bytes) {
  regex const& known = regex_at(self.address.get());
  return {.address = shared_program{compile(known.engine.pattern(), known.flags, bytes)}};
}

// A character goes with the part that has its first byte.
piece whole_characters(piece s, piece part) {
  if (part.data() == nullptr) return part;
  auto const next_start = [&](char const* at) {
    while (at != s.data() + s.size() && (*at & 0xC0) == 0x80) ++at;
    return at;
  };
  char const* const first = next_start(part.data());
  return {first, static_cast<std::size_t>(next_start(part.data() + part.size()) - first)};
}

using regex_list = std::array<std::shared_ptr<regex const>, 16>;
using regex_lists = std::map<int, regex_list>;

// Not a thread_local, which would be destroyed before the host's own destructors had run programs.
pthread_key_t const list_key = [] {
  pthread_key_t key{};
  pthread_key_create(&key, [](void* list) { delete static_cast<regex_lists*>(list); });
  return key;
}();

// The host's code, when it is asked about an interrupt, must not drop a pattern that is in use.
regex_list& list_of_this_thread() {
  auto* lists = static_cast<regex_lists*>(pthread_getspecific(list_key));
  if (lists == nullptr) {
    auto made = std::make_unique<regex_lists>();
    if (pthread_setspecific(list_key, made.get()) != 0) throw std::bad_alloc{};
    lists = made.release();
  }
  return (*lists)[questions_to_host()];
}

}  // namespace

regex::regex(piece pattern, std::int64_t given, std::int64_t bytes)
    : rt::regexes::program{},
      engine{engine_within(pattern, given, bytes)},
      flags{given},
      steps_per_byte{steps_per_byte_of(engine)},
      matches_bytes_{engine.pattern().find("\\C") != std::string::npos} {
  try {
    if (engine.ok()) compile_common_regex(engine.pattern(), flags, *this);
    is.groups = static_cast<rt::u8>(
        std::clamp(1 + engine.NumberOfCapturingGroups(), 1, rt::regexes::most_groups));
    is.is_global = (flags & regex_flag::every_match) != 0;
  } catch (...) {
    delete &engine;
    throw;
  }
}

std::shared_ptr<regex const> regex::make(piece pattern, std::int64_t given, std::int64_t bytes) {
  auto made = std::make_shared<regex>(pattern, given, bytes);
  made->self_ = made;
  return made;
}

regex::~regex() {
  if (!is_inherited()) delete &engine;
  delete heir_.load();
}

bool regex::search(piece s, std::size_t start, piece* groups, int count) const {
  if (is_inherited()) return heir().search(s, start, groups, count);
  auto const anchor = (flags & regex_flag::whole_text) != 0 ? RE2::ANCHOR_BOTH : RE2::UNANCHORED;
  if (!engine.Match(s, start, s.size(), anchor, groups, count)) return false;
  if (matches_bytes_ && count > 0 && !groups[0].empty()) {
    for (piece& group : std::span{groups, static_cast<std::size_t>(count)})
      group = whole_characters(s, group);
  }
  return true;
}

regex const& regex::heir() const {
  regex const* found = heir_;
  if (found != nullptr) return *found;
  auto made = std::make_unique<regex const>(engine.pattern(), flags, engine.options().max_mem());
  return heir_.compare_exchange_strong(found, made.get()) ? *made.release() : *found;
}

bool is_too_large(piece pattern, std::int64_t flags) {
  constexpr std::size_t always_short_enough = 2000;
  if (pattern.size() <= always_short_enough) return false;
  return pattern.size() > longest_pattern || expansion_of(pattern, flags) > largest_expansion;
}

std::shared_ptr<regex const> const& recent_regex(piece pattern, std::int64_t flags) {
  regex_list& recent = list_of_this_thread();
  auto* found = std::ranges::find_if(recent, [&](auto const& known) {
    return known && known->flags == flags && known->engine.pattern() == pattern;
  });
  if (found == recent.end()) {
    auto made = compile(pattern, flags, recent_regex_bytes);
    *--found = std::move(made);
  }
  std::rotate(recent.begin(), found, found + 1);
  return recent.front();
}

void forget_recent_regexes() { list_of_this_thread() = {}; }

prepared_data compiled_regex(std::string_view pattern, std::int64_t flags) {
  if (is_too_large({pattern.data(), pattern.size()}, flags)) {
    fail(error_code::limit,
         "a regular expression has at most {} bytes, and expands to at most {} parts",
         longest_pattern, largest_expansion);
  }
  auto const& made = recent_regex({pattern.data(), pattern.size()}, flags);
  if (made->engine.error_code() == RE2::ErrorPatternTooLarge)
    fail(error_code::limit, "the regular expression compiles to more than RE2's bound of 8 MiB");
  if (!made->engine.ok()) {
    fail(error_code::syntax, "the regular expression is not valid: {:.200}", made->engine.error());
  }
  return {.address = shared_program{made}, .with_cache_of = with_cache_of};
}

std::optional<std::vector<std::string>> first_match(std::string_view pattern,
                                                    std::string_view text) {
  prepared_data const made = compiled_regex(pattern, 0);
  regex const& compiled = regex_at(made.address.get());
  std::array<piece, 10> groups;
  int const count = std::min(1 + compiled.engine.NumberOfCapturingGroups(), 10);
  if (!compiled.search({text.data(), text.size()}, 0, groups.data(), count)) return std::nullopt;
  return std::vector<std::string>(groups.begin(), groups.begin() + count);
}

std::vector<std::int64_t> regex_specifics(std::string_view pattern, std::int64_t flags) {
  // A longer program would take too long to compile for what that gains.
  constexpr std::size_t most_steps = 80;
  prepared_data const made = compiled_regex(pattern, flags);
  rt::regexes::program const& code = regex_at(made.address.get());
  if (code.is.steps == 0 || code.is.steps > most_steps) return {};
  std::vector<std::int64_t> words((sizeof code.is + code.is.steps * sizeof(rt::regexes::step)) / 8);
  std::memcpy(words.data(), &code, 8 * words.size());
  return words;
}

int regex_groups(std::string_view pattern, std::int64_t flags) {
  prepared_data const made = compiled_regex(pattern, flags);
  return regex_at(made.address.get()).engine.NumberOfCapturingGroups();
}

std::int64_t regex_bytes(std::string_view pattern, std::int64_t flags) {
  constexpr std::int64_t per_part = 16;
  prepared_data const made = compiled_regex(pattern, flags);
  return per_part * (regex_at(made.address.get()).engine.ProgramSize() +
                     expansion_of({pattern.data(), pattern.size()}, flags));
}

}  // namespace jitform::host

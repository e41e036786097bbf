#include "host/regex.hpp"

#include "host/symbols.hpp"
#include "runtime/host_text.hpp"
#include "threads/fork_guard.hpp"
#include "types/fail.hpp"

#include <pthread.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <type_traits>

namespace jitform::host {
namespace {

using piece = re2::StringPiece;
/// The whole match, and groups 1 to 9.
using group_array = std::array<piece, 10>;

// Never a null pointer, which RE2 keeps for a group that took no part.
piece piece_of(rt::text s) {
  return s.size > 0 ? piece{s.data, static_cast<std::size_t>(s.size)} : piece{""};
}

rt::text text_of(piece s) { return {s.data(), static_cast<rt::i64>(s.size())}; }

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

// RE2 bounds what it compiles, but not what it parses and expands before that.
constexpr std::size_t longest_pattern = 1 << 20;
constexpr std::int64_t largest_expansion = 500'000;
bool is_too_large(piece pattern, std::int64_t flags) {
  constexpr std::size_t always_short_enough = 2000;
  if (pattern.size() <= always_short_enough) return false;
  return pattern.size() > longest_pattern || expansion_of(pattern, flags) > largest_expansion;
}

struct regex {
  regex(piece pattern, std::int64_t given)
      : engine{*new RE2{pattern, options_of(given)}}, flags{given} {}
  regex(regex const&) = delete;
  ~regex() {
    if (!is_inherited()) delete &engine;
    delete heir_.load();
  }

  /// Fills the first `count` of `groups`.
  bool search(piece s, std::size_t start, piece* groups, int count) const {
    if (is_inherited()) return heir().search(s, start, groups, count);
    auto const anchor = (flags & regex_flag::whole_text) != 0 ? RE2::ANCHOR_BOTH : RE2::UNANCHORED;
    return engine.Match(s, start, s.size(), anchor, groups, count);
  }

  RE2 const& engine;
  std::int64_t flags;

 private:
  // RE2 builds its automaton under a lock while it matches, and fork() may have come just then. So
  // a child neither matches with its parent's engine nor frees it.
  bool is_inherited() const { return generation_ != fork_generation(); }

  regex const& heir() const {
    regex const* found = heir_;
    if (found != nullptr) return *found;
    auto made = std::make_unique<regex const>(engine.pattern(), flags);
    return heir_.compare_exchange_strong(found, made.get()) ? *made.release() : *found;
  }

  int generation_ = fork_generation();
  mutable std::atomic<regex const*> heir_{nullptr};
};

using regex_list = std::array<std::shared_ptr<regex const>, 16>;

// Not a thread_local, which would be destroyed before the host's own destructors had run programs.
pthread_key_t const list_key = [] {
  pthread_key_t key{};
  pthread_key_create(&key, [](void* list) { delete static_cast<regex_list*>(list); });
  return key;
}();

regex_list& list_of_this_thread() {
  if (void* const list = pthread_getspecific(list_key)) return *static_cast<regex_list*>(list);
  auto made = std::make_unique<regex_list>();
  if (pthread_setspecific(list_key, made.get()) != 0) throw std::bad_alloc{};
  return *made.release();
}

// From the patterns that this thread used last, of which bad ones are kept too.
std::shared_ptr<regex const> const& recent_regex(piece pattern, std::int64_t flags) {
  regex_list& recent = list_of_this_thread();
  auto* found = std::ranges::find_if(recent, [&](auto const& known) {
    return known && known->flags == flags && known->engine.pattern() == pattern;
  });
  if (found == recent.end()) *--found = std::make_shared<regex const>(pattern, flags);
  std::rotate(recent.begin(), found, found + 1);
  return recent.front();
}

// Text of a size not known beforehand, written straight into scratch memory.
class growing_text {
 public:
  explicit growing_text(rt::scratch& memory) : memory_{memory} {}

  void append(piece part) {
    rt::i64 const size = size_ + text_of(part).size;
    if (part.empty() || (memory_.end - memory_.next < size && !move_to(size + size / 2))) return;
    std::memcpy(memory_.next + size_, part.data(), part.size());
    size_ = size;
  }

  bool is_refused() const { return is_refused_; }

  rt::text keep() {
    memory_.next += size_;
    return {memory_.next - size_, size_};
  }

 private:
  bool move_to(rt::i64 room) {
    char const* const old = memory_.next;
    is_refused_ = !memory_.refill(memory_, room);
    if (!is_refused_) std::copy_n(old, size_, memory_.next);
    return !is_refused_;
  }

  rt::scratch& memory_;
  rt::i64 size_ = 0;
  bool is_refused_ = false;
};

// Stops, and returns false, at a backslash before anything but a digit or another.
bool append_rewritten(growing_text& out, piece rewrite, group_array const& groups) {
  for (std::size_t at = 0; (at = rewrite.find('\\')) != piece::npos;
       rewrite.remove_prefix(at + 2)) {
    out.append(rewrite.substr(0, at));
    char const next = at + 1 < rewrite.size() ? rewrite[at + 1] : '\0';
    if (next != '\\' && (next < '0' || next > '9')) return false;
    out.append(next == '\\' ? piece{"\\"} : groups[static_cast<std::size_t>(next - '0')]);
  }
  out.append(rewrite);
  return true;
}

// The results of RE2::Replace and RE2::GlobalReplace, which would allocate for every row.
rt::text replaced(rt::scratch& memory, regex const& pattern, piece s, piece rewrite) {
  int const count = 1 + RE2::MaxSubmatch(rewrite);
  if (count > 1 + pattern.engine.NumberOfCapturingGroups()) return text_of(s);
  bool const is_global = (pattern.flags & regex_flag::every_match) != 0;
  group_array groups;
  growing_text out{memory};
  std::size_t copied = 0;
  bool has_matched = false;
  for (std::size_t at = 0; at <= s.size() && pattern.search(s, at, groups.data(), count);) {
    auto const start = static_cast<std::size_t>(groups[0].data() - s.data());
    if (has_matched && groups[0].empty() && start == copied) {
      // An empty match right after another does not count: try from the next character.
      ++at;
      while (at < s.size() && (s[at] & 0xC0) == 0x80) ++at;
      continue;
    }
    out.append(s.substr(copied, start - copied));
    if (!append_rewritten(out, rewrite, groups) && !is_global) return text_of(s);
    at = copied = start + groups[0].size();
    has_matched = true;
    if (!is_global || out.is_refused()) break;
  }
  if (!has_matched) return text_of(s);
  out.append(s.substr(copied));
  return out.keep();
}

// RE2 throws only for want of memory. A request that cannot be met makes the run end in that error.
template <class Action>
std::invoke_result_t<Action> without_throwing(rt::scratch& memory, Action action) noexcept {
  try {
    return action();
  } catch (...) {
    memory.refill(memory, rt::i64{1} << 56);
    return {};
  }
}

regex const& regex_at(void const* address) { return *static_cast<regex const*>(address); }

}  // namespace

prepared_data compiled_regex(std::string_view pattern, std::int64_t flags) {
  if (is_too_large({pattern.data(), pattern.size()}, flags)) {
    fail(error_code::limit,
         "a regular expression has at most {} bytes, and expands to at most {} parts",
         longest_pattern, largest_expansion);
  }
  auto const& made = recent_regex({pattern.data(), pattern.size()}, flags);
  if (!made->engine.ok()) {
    fail(error_code::syntax, "the regular expression is not valid: {:.200}", made->engine.error());
  }
  return {.address = made};
}

std::int64_t regex_bytes(std::string_view pattern, std::int64_t flags) {
  constexpr std::int64_t per_part = 16;
  prepared_data const made = compiled_regex(pattern, flags);
  return per_part * (regex_at(made.address.get()).engine.ProgramSize() +
                     expansion_of({pattern.data(), pattern.size()}, flags));
}

std::span<symbol const> regex_symbols() {
  static symbol const symbols[] = {symbol_of("jitform_regex_of", rt::jitform_regex_of),
                                   symbol_of("jitform_regex_matches", rt::jitform_regex_matches),
                                   symbol_of("jitform_regex_extract", rt::jitform_regex_extract),
                                   symbol_of("jitform_regex_replace", rt::jitform_regex_replace)};
  return symbols;
}

}  // namespace jitform::host

namespace jitform::rt {

void const* jitform_regex_of(scratch& memory, text pattern, i64 flags) noexcept {
  if (host::is_too_large(host::piece_of(pattern), flags)) return nullptr;
  return host::without_throwing(memory, [&] {
    host::regex const* const found = host::recent_regex(host::piece_of(pattern), flags).get();
    return found->engine.ok() ? found : nullptr;
  });
}

bool jitform_regex_matches(scratch& memory, void const* regex, text s) noexcept {
  return host::without_throwing(
      memory, [&] { return host::regex_at(regex).search(host::piece_of(s), 0, nullptr, 0); });
}

void jitform_regex_extract(scratch& memory, void const* regex, text& s, i64 group) noexcept {
  s = host::without_throwing(memory, [&] {
    host::regex const& pattern = host::regex_at(regex);
    host::group_array groups;
    bool const is_found =
        group >= 0 && group < std::ssize(groups) &&
        group <= pattern.engine.NumberOfCapturingGroups() &&
        pattern.search(host::piece_of(s), 0, groups.data(), static_cast<int>(group) + 1);
    return is_found ? host::text_of(groups[static_cast<std::size_t>(group)]) : text{};
  });
}

void jitform_regex_replace(scratch& memory, void const* regex, text& s, text rewrite) noexcept {
  s = host::without_throwing(memory, [&] {
    return host::replaced(memory, host::regex_at(regex), host::piece_of(s),
                          host::piece_of(rewrite));
  });
}

}  // namespace jitform::rt

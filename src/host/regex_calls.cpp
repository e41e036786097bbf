// Searching and replacing by RE2, for what kernels leave undecided.
#include "host/growing_list.hpp"
#include "host/growing_text.hpp"
#include "host/regex.hpp"
#include "host/regex_search.hpp"
#include "host/symbols.hpp"
#include "host_regex_lists.hpp"
#include "host_text.hpp"
#include "text.hpp"

#include <algorithm>
#include <span>
#include <type_traits>
#include <vector>

namespace jitform::host {
namespace {

// Never a null pointer, which RE2 keeps for a group that took no part.
piece piece_of(rt::text s) {
  return s.size > 0 ? piece{s.data, static_cast<std::size_t>(s.size)} : piece{""};
}

rt::text text_of(piece s) { return {s.data(), static_cast<rt::i64>(s.size())}; }

// Stops, and returns false, at a backslash before anything but a digit or another.
bool append_rewritten(growing_text& out, piece rewrite, group_array const& groups) {
  rt::step_poll poll;
  for (rt::i64 steps = 0; poll.goes_on(steps); ++steps) {
    std::size_t const at = rewrite.find('\\');
    if (at == piece::npos) {
      out.append(rewrite);
      return true;
    }
    out.append(rewrite.substr(0, at));
    char const next = at + 1 < rewrite.size() ? rewrite[at + 1] : '\0';
    if (next != '\\' && (next < '0' || next > '9')) return false;
    out.append(next == '\\' ? piece{"\\"} : groups[static_cast<std::size_t>(next - '0')]);
    rewrite.remove_prefix(at + 2);
  }
  return false;
}

// As RE2::MaxSubmatch, which cannot be stopped.
int highest_group(piece rewrite) {
  int highest = 0;
  rt::step_poll poll;
  for (std::size_t at = 0; at + 1 < rewrite.size() && poll.goes_on(static_cast<rt::i64>(at));
       ++at) {
    if (rewrite[at] != '\\') continue;
    if (char const next = rewrite[++at]; next <= '9') highest = std::max(highest, next - '0');
  }
  return highest;
}

// The results of RE2::Replace and RE2::GlobalReplace, which would allocate for every row.
rt::text replaced(rt::scratch& memory, regex const& pattern, piece s, piece rewrite) {
  bool const is_global = (pattern.flags & regex_flag::every_match) != 0;
  int const count = 1 + highest_group(rewrite);
  if (count > 1 + pattern.engine.NumberOfCapturingGroups()) return text_of(s);
  match_finder matches{pattern, s, count,
                       is_global ? match_series::replacing : match_series::first};
  group_array groups;
  rt::scan_poll poll;
  rt::i64 work = 0;
  growing_text out{memory};
  std::size_t copied = 0;
  bool has_matched = false;
  while (matches.next(groups.data())) {
    auto const start = static_cast<std::size_t>(groups[0].data() - s.data());
    out.append(s.substr(copied, start - copied));
    if (!append_rewritten(out, rewrite, groups) && !is_global) return text_of(s);
    copied = start + groups[0].size();
    has_matched = true;
    work += std::ssize(rewrite);
    if (!is_global || out.is_refused() || !poll.goes_on(work)) break;
  }
  if (!has_matched) return text_of(s);
  out.append(s.substr(copied));
  return out.keep();
}

rt::list groups_in(rt::scratch& memory, regex const& pattern, piece s, int first, int end) {
  bool const is_global = (pattern.flags & regex_flag::every_match) != 0;
  match_finder matches{pattern, s, end, is_global ? match_series::extracting : match_series::first};
  std::vector<piece> groups(static_cast<std::size_t>(end));
  growing_list out{memory};
  while (!out.is_refused() && matches.next(groups.data())) {
    for (piece const group : std::span{groups}.subspan(static_cast<std::size_t>(first)))
      out.append(text_of(group));
    if (!is_global) break;
  }
  return out.keep();
}

rt::list parts_between(rt::scratch& memory, regex const& pattern, piece s) {
  match_finder matches{pattern, s, 1, match_series::splitting};
  growing_list out{memory};
  std::size_t start = 0;
  for (piece match; start < s.size() && !out.is_refused() && matches.next(&match);) {
    auto at = static_cast<std::size_t>(match.data() - s.data());
    std::size_t end = at + match.size();
    if (end == start) {
      at = end = after_character(s, start);
      if (end == s.size()) break;
    }
    out.append(text_of(s.substr(start, at - start)));
    start = end;
  }
  out.append(text_of(s.substr(start)));
  return out.keep();
}

// RE2 throws only for want of memory. A request that cannot be met makes the run end in that error,
// unless it has been stopped.
template <class Action>
std::invoke_result_t<Action> without_throwing(rt::scratch& memory, Action action) noexcept {
  try {
    return action();
  } catch (...) {
    memory.refill(memory, rt::i64{1} << 56);
    return {};
  }
}

}  // namespace

std::span<symbol const> regex_symbols() {
  static symbol const symbols[] = {symbol_of("jitform_regex_of", rt::jitform_regex_of),
                                   symbol_of("jitform_regex_search", rt::jitform_regex_search),
                                   symbol_of("jitform_regex_groups", rt::jitform_regex_groups),
                                   symbol_of("jitform_regex_split", rt::jitform_regex_split),
                                   symbol_of("jitform_regex_replace", rt::jitform_regex_replace)};
  return symbols;
}

}  // namespace jitform::host

namespace jitform::rt {

void const* jitform_regex_of(scratch& memory, text pattern, i64 flags) noexcept {
  if (host::is_too_large(host::piece_of(pattern), flags)) return nullptr;
  return host::without_throwing(memory, [&] {
    host::regex const& found = *host::recent_regex(host::piece_of(pattern), flags);
    return found.engine.ok() ? static_cast<regexes::program const*>(&found) : nullptr;
  });
}

bool jitform_regex_search(scratch& memory, void const* regex, text s, i64 groups,
                          i64* edges) noexcept {
  return host::without_throwing(memory, [&] {
    host::piece const whole = host::piece_of(s);
    host::group_array found;
    if (!host::find_first(host::regex_at(regex), whole, found.data(), static_cast<int>(groups)))
      return false;
    for (host::piece const group : std::span{found}.first(static_cast<std::size_t>(groups))) {
      i64 const start = group.data() != nullptr ? group.data() - whole.data() : 0;
      *edges++ = start;
      *edges++ = start + std::ssize(group);
    }
    return true;
  });
}

bool jitform_regex_groups(scratch& memory, void const* regex, text const& s, i64 first, i64 count,
                          list& found) noexcept {
  host::regex const& pattern = host::regex_at(regex);
  if (count > 1 + pattern.engine.NumberOfCapturingGroups() - first)
    return !jitform_regex_search(memory, regex, s, 0, nullptr);
  found = host::without_throwing(memory, [&] {
    return host::groups_in(memory, pattern, host::piece_of(s), static_cast<int>(first),
                           static_cast<int>(first + count));
  });
  return true;
}

void jitform_regex_split(scratch& memory, void const* regex, text const& s, list& parts) noexcept {
  parts = host::without_throwing(memory, [&] {
    return host::parts_between(memory, host::regex_at(regex), host::piece_of(s));
  });
}

void jitform_regex_replace(scratch& memory, void const* regex, text& s, text rewrite) noexcept {
  s = host::without_throwing(memory, [&] {
    return host::replaced(memory, host::regex_at(regex), host::piece_of(s),
                          host::piece_of(rewrite));
  });
}

}  // namespace jitform::rt

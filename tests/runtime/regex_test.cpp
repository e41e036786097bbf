// The matcher for common patterns, against RE2. JITFORM_REGEX_PATTERNS sets how many are drawn.
#include "host/regex.hpp"
#include "exact_memory.hpp"
#include "ops/regex.hpp"

#include <gtest/gtest.h>
#include <re2/re2.h>

#include <cstdlib>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace jitform::rt::regexes {
namespace {

namespace regex_flag = host::regex_flag;

class drawing {
 public:
  std::size_t below(std::size_t count) { return random_() % count; }
  std::string one_of(std::initializer_list<char const*> all) {
    return all.begin()[below(all.size())];
  }

  std::string pattern(int depth = 0) {
    std::string made;
    for (std::size_t left = below(depth == 0 ? 5 : 3) + (depth == 0); left > 0; --left) {
      if (depth < 3 && below(4) == 0) {
        made += one_of({"(", "(", "(?:", "(?P<n>"}) + pattern(depth + 1) + ")";
      } else if (below(8) == 0) {
        made += one_of({"^", "$", "\\b", "\\B", "\\A", "\\z", "|", "|", "|"});
        continue;
      } else {
        made += one_of({"a",           "a",          "b",           "ab",
                        "k",           "S",          "1",           "é",
                        "\\.",         "-",          " ",           "\\n",
                        ".",           ".",          "\\d",         "\\D",
                        "\\w",         "\\W",        "\\s",         "\\S",
                        "[ab]",        "[^a]",       "[a-c]",       "[^a-k1]",
                        "[]a]",        "[a-]",       "[-a]",        "[\\d-a]",
                        "[^\\W]",      "[\\S\\s]",   "[A-Z_]",      "}",
                        "[+--]",       "[\\]]",      "[a[]",        "{",
                        "\\_",         "\\x61",      "[é]",         "(?i)",
                        "\\pL",        "[^\\p{Lu}]", "[[:alpha:]]", "[^[:upper:][:space:]]",
                        "[[:punct:]]", "[k-é]"});
      }
      if (below(2) == 0)
        made += one_of({"*", "+", "?", "*", "+", "{2}", "{0,2}", "{1,}", "{2,3}", "{0}", "{,2}"}) +
                one_of({"", "", "?"});
    }
    return made;
  }

  std::string text() {
    std::string made;
    std::size_t const kind = below(3);
    for (std::size_t left = below(below(4) == 0 ? 120 : 8); left > 0; --left) {
      if (kind == 0 || below(3) > 0) {
        made += one_of({"a", "a", "a", "b", "ab", "c", "A", "k", "s", "1", "_", " ", ".", "-", "\n",
                        "\v", "]", "aaaaaaaa"});
      } else if (kind == 1 || below(4) > 0) {
        made += one_of({"é", "é", "É", "語", "😀"});
      } else {
        made += one_of({"\u212A", "\u017F", "\xC3", "\xA9", "\xE0\x80\x80", "\xED\xA0\x80",
                        "\xF4\x90\x80\x80", "\xC0\x80", "\xFF"});
      }
    }
    return made;
  }

 private:
  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
};

RE2::Options options_of(std::int64_t flags) {
  RE2::Options options{RE2::Quiet};
  options.set_case_sensitive((flags & regex_flag::ignore_case) == 0);
  options.set_literal((flags & regex_flag::literal) != 0);
  options.set_dot_nl((flags & regex_flag::dot_matches_newline) != 0);
  return options;
}

// Each group as its start and its size, which are 0 if it took no part; or nothing.
using places = std::vector<std::pair<i64, i64>>;

places found_by(RE2 const& oracle, std::int64_t flags, std::string const& s) {
  std::vector<re2::StringPiece> groups(std::min(oracle.NumberOfCapturingGroups() + 1, most_groups));
  auto const anchor = (flags & regex_flag::whole_text) != 0 ? RE2::ANCHOR_BOTH : RE2::UNANCHORED;
  places all;
  if (!oracle.Match(s, 0, s.size(), anchor, groups.data(), static_cast<int>(groups.size())))
    return all;
  for (auto const& group : groups)
    all.emplace_back(group.data() == nullptr ? 0 : group.data() - s.data(), group.size());
  return all;
}

std::optional<places> found_by(prepared_data const& regex, text s) {
  loaded_code const code = code_at(regex.address.get());
  group_edges edges;
  verdict const found = search(code, s, edges);
  if (found == verdict::undecided) return std::nullopt;
  EXPECT_EQ(search(code, s), found);
  places all;
  for (i64 i = 0; found == verdict::found && std::cmp_less(i, code.is().groups); ++i)
    all.emplace_back(edges.at[2 * i], edges.group(s, i).size);
  return all;
}

void expect_replaced_alike(RE2 const& oracle, prepared_data const& regex, text s) {
  exact_memory memory;
  rewrite_memo last;
  std::string const rewrite =
      oracle.NumberOfCapturingGroups() > 0 ? R"(<\1\\\0>)" : std::string(s.size % 2, '_');
  std::string wanted{view_of(s)};
  RE2::GlobalReplace(&wanted, oracle, rewrite);
  EXPECT_EQ(view_of(regex_replace(memory, last, regex.address.get(), s, memory.copy_of(rewrite))),
            wanted);
}

TEST(common_regex, finds_the_match_and_the_groups_that_re2_does) {
  char const* const setting = std::getenv("JITFORM_REGEX_PATTERNS");
  int const patterns = setting != nullptr ? std::stoi(setting) : 1000;
  constexpr int texts = 20;
  drawing draw;
  int decided = 0;
  for (int i = 0; i < patterns && !HasFailure(); ++i) {
    std::string const pattern = draw.pattern();
    std::int64_t flags = regex_flag::every_match;
    for (std::int64_t const flag : {regex_flag::ignore_case, regex_flag::literal,
                                    regex_flag::dot_matches_newline, regex_flag::whole_text})
      flags |= draw.below(flag == regex_flag::literal ? 30 : 6) == 0 ? flag : 0;
    RE2 const oracle{pattern, options_of(flags)};
    if (!oracle.ok()) continue;
    prepared_data const regex = host::compiled_regex(pattern, flags);
    exact_memory memory;
    for (int j = 0; j < texts; ++j) {
      std::string const s = draw.text();
      text const held = memory.copy_of(s, draw.below(2) * draw.below(250));
      SCOPED_TRACE(pattern + " with flags " + std::to_string(flags) + " in " + s);
      auto const ours = found_by(regex, held);
      if (!ours) continue;
      ++decided;
      EXPECT_EQ(*ours, found_by(oracle, flags, s));
      // After an empty match, RE2 steps through what is not UTF-8 in its own way.
      if ((flags & regex_flag::whole_text) == 0 && RE2::FullMatch(s, "(?s)[^\\x{800}-\\x{FFF}]*"))
        expect_replaced_alike(oracle, regex, held);
    }
  }
  EXPECT_GT(decided, patterns * texts / 3);
}

TEST(common_regex, decides_everyday_patterns_by_itself) {
  std::string const line = "GET https://www.example.org/a/ü?id=42 by ada@example.com on 2024-02-03";
  exact_memory memory;
  for (char const* const pattern :
       {R"(https?://(?:www\.)?([^/]+)/.*$)", R"((\w+)@(\w+)\.com)", R"(\d{4}-\d\d-\d\d)",
        R"(^(GET|POST|PUT) (\S+))", R"(\s+)", R"([?&]id=(\d+))", R"(/(.*?)\?)", R"((.*) on (.*))",
        R"(//((?:[a-z]+\.)+)org)", R"((?i)\bADA\b)"}) {
    places const wanted = found_by(RE2{pattern}, 0, line);
    EXPECT_FALSE(wanted.empty()) << pattern;
    EXPECT_EQ(found_by(host::compiled_regex(pattern, 0), memory.copy_of(line)), wanted) << pattern;
  }
}

TEST(common_regex, decides_where_backtracking_would_not_end) {
  exact_memory memory;
  text const s = memory.copy_of(std::string(1000, 'a'));
  for (char const* const pattern : {"(a|a)*b", "(a+)+b", "a*a*a*b", "(?:a?a){30}b", "a.*b"})
    EXPECT_EQ(found_by(host::compiled_regex(pattern, 0), s), places{}) << pattern;
}

TEST(common_regex, is_looked_up_again_when_the_pattern_changes) {
  exact_memory memory;
  pattern_memo last;
  text const s = memory.copy_of("ab 12");
  auto const group_of = [&](std::string_view pattern) {
    return varying_regex_extract(memory, last, 0, s, memory.copy_of(pattern), 1);
  };
  EXPECT_EQ(view_of(group_of(R"((\d+))").value), "12");
  EXPECT_EQ(view_of(group_of(R"((\w+))").value), "ab");
  EXPECT_TRUE(group_of("(").invalid);
  EXPECT_EQ(view_of(group_of(R"(\B(.))").value), "b");
}

}  // namespace
}  // namespace jitform::rt::regexes

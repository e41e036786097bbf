// Parses the common part of RE2's syntax. RE2 has accepted the pattern already, so whatever is not
// understood here is no error: it is left to RE2.
#pragma once

#include <bitset>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

namespace jitform::host {

/// Some ASCII characters, and either all others or none.
struct character_set {
  std::bitset<128> ascii;
  bool has_others = false;
};

struct regex_node {
  enum class kind : std::uint8_t {
    byte,  ///< `number`.
    set,
    sequence,
    choice,
    repeat,
    group,  ///< That of `number`.
    text_start,
    text_end,
    word_edge,
  };
  static constexpr int unbounded = std::numeric_limits<int>::max();

  kind is = kind::sequence;
  int number = 0;
  character_set set;
  int least = 1;
  int most = 1;
  bool is_lazy = false;
  std::vector<regex_node> parts;
};

struct regex_tree {
  regex_node root;
  bool ignores_case = false;  ///< It was parsed as if only ASCII had any. K and S have a third.
  bool needs_ascii = false;   ///< Some set has only a part of the other characters.
};

/// `flags` are of `regex_flag`.
std::optional<regex_tree> parse_common_regex(std::string_view pattern, std::int64_t flags);

}  // namespace jitform::host

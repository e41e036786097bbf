// Cuts SQL text into tokens by DuckDB's rules. A token is a view of the text as it was written,
// which is also its place in messages; literals.hpp reads the values.
#pragma once

#include "sql/source.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace jitform::parser {

enum class token_kind : std::uint8_t {
  word,         ///< A keyword or a bare name.
  quoted_name,  ///< `"b c"`
  scalar_name,  ///< `$rate`, `$"b c"`, `$1` or `?1`
  placeholder,  ///< `?`
  number,       ///< Without a sign.
  string,       ///< `'it''s'`, `E'a\n'` or `$tag$it's$tag$`
  symbol,       ///< An operator or a punctuation mark.
  end,
};

struct token {
  token_kind kind;
  std::string_view text;
  bool is_cut = false;      ///< It is an operator, and a sign or a comment follows without a blank.
  std::size_t group = 1;    ///< The tokens from an opening bracket through its closing one.
  std::size_t ordinal = 0;  ///< Which placeholder it is, from 1.

  /// Whether it is this symbol or, in any case, this lower-case keyword. Other tokens never are,
  /// because their text includes their quotes.
  bool is(std::string_view spelling) const noexcept {
    return std::ranges::equal(text, spelling, {},
                              [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; });
  }
  bool is_name() const noexcept {
    return kind == token_kind::word || kind == token_kind::quoted_name;
  }
};

inline bool is_digit(char c) noexcept { return c >= '0' && c <= '9'; }

/// The tokens of `input`, without blanks and comments. The last one is the `end`.
std::vector<token> tokenize(source const& input);

}  // namespace jitform::parser

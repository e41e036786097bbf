// A cursor over the tokens of one text, with the steps that every rule of the grammar takes:
// look ahead, accept, expect, and fail at a place.
#pragma once

#include "sql/lexer.hpp"
#include "sql/source.hpp"

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace jitform::parser {

/// References to its tokens are valid for as long as it is.
class token_stream {
 public:
  /// Its placeholders are numbered on from so many in an earlier text.
  explicit token_stream(source const& input, std::size_t placeholders = 0);

  std::size_t placeholders() const noexcept { return placeholders_; }

  /// Past the end, the `end` token again.
  token const& peek(std::size_t ahead = 0) const noexcept {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  bool at_end() const noexcept { return peek().kind == token_kind::end; }
  token const& take() noexcept;
  /// How many tokens have been taken.
  std::size_t position() const noexcept { return next_; }
  /// Goes back or ahead to a position.
  void move_to(std::size_t position) noexcept;
  /// The position of that keyword or symbol, if it comes outside any brackets that open here, and
  /// no later than the next comma or closing bracket.
  std::optional<std::size_t> find_in_item(std::string_view spelling) const noexcept;
  /// The text from `first` to the last token taken.
  std::string_view text_since(token const& first) const noexcept;

  /// Whether these symbols or lower-case keywords come next.
  bool at(std::initializer_list<std::string_view> phrase) const noexcept;
  /// Takes the whole phrase, or nothing.
  bool accept(std::initializer_list<std::string_view> phrase) noexcept;
  bool accept(std::string_view spelling) noexcept;
  /// Takes `mark` from the front of a symbol, which tells apart the brackets of `a<b<c>>`.
  bool accept_mark(char mark);
  void expect(std::string_view spelling);
  token const& expect_name(std::string_view expected);

  /// Fails at the next token: as `unsupported` if it starts such a feature, else as `syntax`.
  [[noreturn, gnu::cold]] void unexpected(std::string_view expected) const;

  template <class... Parts>
  [[noreturn]] void fail(token const& place, error_code code, fmt::format_string<Parts...> message,
                         Parts&&... parts) const {
    input_.fail(place.text, code, message, std::forward<Parts>(parts)...);
  }

  /// Runs `step`, which knows nothing of the text, and gives its errors a place.
  template <class Step>
  auto located(token const& place, Step const& step) const {
    try {
      return step();
    } catch (error const& cause) {
      input_.fail(place.text, cause);
    }
  }

 private:
  source input_;
  std::vector<token> tokens_;
  std::size_t placeholders_;
  std::size_t next_ = 0;
  std::vector<std::size_t> shortened_;  // For each mark that was accepted, the token that had it.
  std::string_view last_taken_;
};

}  // namespace jitform::parser

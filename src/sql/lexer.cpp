#include "sql/lexer.hpp"

#include "types/stop.hpp"

#include <array>
#include <utility>

namespace jitform::parser {
namespace {

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }
bool is_operator_part(char c) { return is_one_of(c, "+-*/<>=~!@^&|`%"); }
bool is_word_start(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
         static_cast<unsigned char>(c) >= 0x80;
}
bool is_word_part(char c) { return is_word_start(c) || is_digit(c) || c == '$'; }

class lexer {
 public:
  explicit lexer(source const& input) : input_{input} {}

  std::vector<token> run() && {
    while (skip_blanks()) scan_token();
    emit(token_kind::end);
    return std::move(tokens_);
  }

 private:
  bool at_end() const { return next_ >= input_.text.size(); }
  // Past the end it gives a zero byte, which is part of no token but a quoted one.
  char peek(std::size_t ahead = 0) const {
    return next_ + ahead < input_.text.size() ? input_.text[next_ + ahead] : '\0';
  }
  bool at(std::string_view pair) const { return peek() == pair[0] && peek(1) == pair[1]; }
  std::string_view scanned() const { return input_.text.substr(start_, next_ - start_); }

  void emit(token_kind kind) {
    tokens_.push_back({kind, scanned()});
    if (tokens_.size() % 4096 == 0) check_stop();
    start_ = next_;
  }

  [[noreturn]] void fail_unclosed(std::string_view mark) const {
    input_.fail(scanned(), error_code::syntax, "expected `{}` to close {}, found the end", mark,
                shown(scanned()));
  }

  // Returns whether a token follows.
  bool skip_blanks() {
    for (start_ = next_; !at_end(); start_ = next_) {
      if (is_one_of(peek(), " \t\n\r\f")) {
        ++next_;
      } else if (at("--")) {
        while (!at_end() && !is_one_of(peek(), "\n\r")) ++next_;
      } else if (at("/*")) {
        skip_block_comment();
      } else {
        return true;
      }
    }
    return false;
  }

  void skip_block_comment() {
    next_ += 2;
    for (std::int64_t open = 1; open > 0;) {
      if (at_end()) fail_unclosed("*/");
      int const change = int{at("/*")} - int{at("*/")};
      open += change;
      next_ += change == 0 ? 1 : 2;
    }
  }

  void scan_token() {
    char const first = peek();
    if (first == '\'' || at("e'") || at("E'")) {
      scan_string();
    } else if (first == '"' || is_word_start(first)) {
      skip_name();
      emit(first == '"' ? token_kind::quoted_name : token_kind::word);
    } else if (first == '$') {
      if (!scan_dollar_quoted()) scan_scalar_name();
    } else if (first == '?') {
      for (++next_; is_digit(peek());) ++next_;
      emit(scanned() == "?" ? token_kind::placeholder : token_kind::scalar_name);
    } else if (is_digit(first) || (first == '.' && is_digit(peek(1)))) {
      scan_number();
    } else if (is_operator_part(first)) {
      scan_operators();
    } else {
      next_ += at("::") || at(":=") ? 2 : 1;
      emit_symbol();
    }
  }

  void skip_quoted(bool has_escapes) {
    char const quote = peek();
    ++next_;
    while (peek() != quote || peek(1) == quote) {
      if (at_end()) fail_unclosed({&quote, 1});
      next_ += peek() == quote || (has_escapes && peek() == '\\') ? 2 : 1;
    }
    ++next_;
  }

  void scan_string() {
    bool const has_escapes = peek() != '\'';
    if (has_escapes) ++next_;
    skip_quoted(has_escapes);
    emit(token_kind::string);
  }

  void skip_name() {
    if (at("\"\"") && peek(2) != '"') {
      input_.fail(scanned(), error_code::syntax, "expected a name between the quotes, found none");
    }
    if (peek() == '"') {
      skip_quoted(false);
    } else {
      while (is_word_part(peek())) ++next_;
    }
  }

  bool scan_dollar_quoted() {
    std::size_t size = 1;
    while (is_word_start(peek(size)) || (size > 1 && is_digit(peek(size)))) ++size;
    if (peek(size) != '$') return false;
    next_ += size + 1;
    std::string_view const tag = scanned();
    // A tag has `$` only at its ends, so this search is linear.
    std::size_t const close = input_.text.find(tag, next_);
    if (close == std::string_view::npos) {
      input_.fail(tag, error_code::syntax,
                  "expected a second {} to close the string, found the end", shown(tag));
    }
    next_ = close + tag.size();
    emit(token_kind::string);
    return true;
  }

  void scan_scalar_name() {
    ++next_;
    if (peek() != '"' && !is_word_part(peek())) {
      input_.fail(scanned(), error_code::syntax, "expected a name directly after `$`");
    }
    skip_name();
    emit(token_kind::scalar_name);
  }

  void skip_digits() {
    while (is_digit(peek())) next_ += peek(1) == '_' && is_digit(peek(2)) ? 2 : 1;
  }

  void scan_number() {
    skip_digits();
    if (peek() == '.') {
      ++next_;
      skip_digits();
    }
    std::size_t const exponent = is_one_of(peek(1), "+-") ? 2 : 1;
    if (is_one_of(peek(), "eE") && is_digit(peek(exponent))) {
      next_ += exponent;
      skip_digits();
    }
    // DuckDB reads `0x1F` as 0 with the alias x1F, which nobody means.
    if (is_word_start(peek())) {
      skip_name();
      input_.fail(scanned(), error_code::syntax, "expected a number, found {}", shown(scanned()));
    }
    emit(token_kind::number);
  }

  // A run of operator characters is one operator. Signs at its end stand alone, as in `a<-1`,
  // unless the run has a character that standard SQL's operators lack.
  void scan_operators() {
    while (is_operator_part(peek()) && !at("--") && !at("/*")) ++next_;
    std::size_t const end = next_;
    if (scanned().find_first_of("~!@^&|`%") == std::string_view::npos) {
      while (next_ > start_ + 1 && is_one_of(scanned().back(), "+-")) --next_;
    }
    emit_symbol();
    tokens_.back().is_cut = is_operator_part(peek());
    while (next_ < end) {
      ++next_;
      emit(token_kind::symbol);
    }
  }

  void emit_symbol() {
    if (scanned() == "#")
      input_.fail(scanned(), error_code::unsupported,
                  "positional columns are not supported, found `#`");
    emit(token_kind::symbol);
  }

  source input_;
  std::size_t start_ = 0;  // Of the token or comment being scanned.
  std::size_t next_ = 0;
  std::vector<token> tokens_;
};

}  // namespace

std::vector<token> tokenize(source const& input) { return lexer{input}.run(); }

}  // namespace jitform::parser

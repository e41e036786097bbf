// Splits PTX into tokens: names with their dots, directives, numbers, strings and punctuation.
// Tokens are views of the text, which must outlive them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ptx {

class lexer {
 public:
  explicit lexer(std::string_view text) : text_(text) { advance(); }

  /// Empty at the end of the text.
  std::string_view peek() const { return token_; }
  std::uint32_t line() const { return line_; }

  std::string_view take();
  bool take_if(std::string_view token);
  void expect(std::string_view token);
  std::uint64_t take_integer();
  /// Drops what is left of the line of the token that was taken last.
  void skip_line();
  void skip_past(std::string_view token);

  [[noreturn]] void fail(std::string const& why) const;

 private:
  void skip_blanks();
  void advance();

  std::string_view text_;
  std::string_view token_;
  std::size_t position_ = 0;
  std::uint32_t line_ = 1;
  std::uint32_t previous_line_ = 1;
};

/// "line 7 of the PTX, `ld.u32 %r1, [%rd1];`"
std::string quote_line(std::string_view text, std::uint32_t line);

}  // namespace ptx

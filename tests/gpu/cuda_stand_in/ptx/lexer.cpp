#include "cuda_stand_in/ptx/lexer.hpp"

#include <algorithm>
#include <charconv>

#include "cuda_stand_in/ptx/program.hpp"

namespace ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_name_part(char c) {
  return is_digit(c) || ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || c == '$' || c == '%';
}

std::size_t name_length(std::string_view rest) {
  bool const directive = rest[0] == '.';
  bool const decimal =
      is_digit(rest[0]) && rest.size() > 1 && (is_digit(rest[1]) || rest[1] == '.');
  std::size_t length = 1;
  while (length < rest.size()) {
    char const c = rest[length];
    bool const exponent_sign = decimal && (c == '-' || c == '+') && (rest[length - 1] | 32) == 'e';
    if (is_name_part(c) || (c == '.' && !directive) || exponent_sign)
      ++length;
    else if (rest.substr(length).starts_with("::"))
      length += 2;
    else
      break;
  }
  return length;
}

}  // namespace

void lexer::skip_blanks() {
  while (position_ < text_.size()) {
    std::string_view const rest = text_.substr(position_);
    std::size_t length = 1;
    if (rest.starts_with("//"))
      length = std::min(rest.find('\n'), rest.size());
    else if (rest.starts_with("/*"))
      length = std::min(rest.find("*/", 2), rest.size() - 2) + 2;
    else if (static_cast<unsigned char>(rest[0]) > ' ')
      return;
    line_ += std::count(rest.begin(), rest.begin() + length, '\n');
    position_ += length;
  }
}

void lexer::advance() {
  previous_line_ = line_;
  skip_blanks();
  std::string_view const rest = text_.substr(position_);
  std::size_t length = 1;
  if (rest.starts_with('"'))
    length = std::min(rest.find('"', 1), rest.size()) + 1;
  else if (!rest.empty() && (rest[0] == '.' || is_name_part(rest[0])))
    length = name_length(rest);
  token_ = rest.substr(0, length);
  position_ += token_.size();
}

std::string_view lexer::take() {
  if (token_.empty()) fail("the text ends too soon");
  std::string_view const taken = token_;
  advance();
  return taken;
}

bool lexer::take_if(std::string_view token) {
  if (token_ != token) return false;
  advance();
  return true;
}

void lexer::expect(std::string_view token) {
  if (!take_if(token))
    fail("expected `" + std::string(token) + "`, found `" + std::string(token_) + "`");
}

std::uint64_t lexer::take_integer() {
  std::string_view digits = take();
  if (digits.ends_with('U')) digits.remove_suffix(1);
  int base = digits.starts_with('0') ? 8 : 10;
  if (digits.size() > 2 && digits[0] == '0' && !is_digit(digits[1])) {
    base = (digits[1] | 32) == 'x' ? 16 : 2;
    digits.remove_prefix(2);
  }
  std::uint64_t value = 0;
  auto const [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error != std::errc{} || end != digits.end()) fail("expected an integer");
  return value;
}

void lexer::skip_line() {
  for (auto const line = previous_line_; !token_.empty() && line_ == line;) advance();
}

void lexer::skip_past(std::string_view token) {
  while (take() != token) {
  }
}

void lexer::fail(std::string const& why) const {
  throw syntax_error(why + ", at " + quote_line(text_, previous_line_));
}

std::string quote_line(std::string_view text, std::uint32_t line) {
  for (std::uint32_t i = 1; i < line; ++i) text.remove_prefix(text.find('\n') + 1);
  text = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return "line " + std::to_string(line) + " of the PTX, `" + std::string(text.substr(0, 160)) + "`";
}

}  // namespace ptx

#include "sql/token_stream.hpp"

#include "sql/keywords.hpp"

#include <string>

namespace jitform::parser {
namespace {

// The lexer reads `a%-1` as DuckDB does, with the one operator `%-`.
std::string operator_hint(token const& found) {
  std::string_view const text = found.text;
  if (found.kind != token_kind::symbol || text.size() < 2) return "";
  if (!text.ends_with('-') && !text.ends_with('+') && !text.ends_with('~') &&
      !text.ends_with('@')) {
    return "";
  }
  return fmt::format(". Put a space before the last `{}`", text.back());
}

}  // namespace

token_stream::token_stream(source const& input, std::size_t placeholders)
    : input_{input}, tokens_{tokenize(input)}, placeholders_{placeholders} {
  std::vector<token*> open;
  for (token& each : tokens_) {
    if (each.kind == token_kind::placeholder) each.ordinal = ++placeholders_;
    if (each.is("(") || each.is("[") || each.is("{")) open.push_back(&each);
    if (open.empty() || !(each.is(")") || each.is("]") || each.is("}"))) continue;
    open.back()->group = static_cast<std::size_t>(&each - open.back()) + 1;
    open.pop_back();
  }
}

std::optional<std::size_t> token_stream::find_in_item(std::string_view spelling) const noexcept {
  for (std::size_t at = next_; at < tokens_.size(); at += tokens_[at].group) {
    token const& each = tokens_[at];
    if (each.is(spelling)) return at;
    bool const is_unclosed = each.group == 1 && (each.is("(") || each.is("[") || each.is("{"));
    if (is_unclosed || each.is(",") || each.is(")") || each.is("]") || each.is("}")) break;
  }
  return std::nullopt;
}

void token_stream::move_to(std::size_t position) noexcept {
  for (; !shortened_.empty() && shortened_.back() >= position; shortened_.pop_back()) {
    std::string_view& symbol = tokens_[shortened_.back()].text;
    symbol = {symbol.data() - 1, symbol.size() + 1};
  }
  next_ = position;
  if (position > 0) last_taken_ = tokens_[position - 1].text;
}

token const& token_stream::take() noexcept {
  token const& taken = peek();
  last_taken_ = taken.text;
  ++next_;
  return taken;
}

std::string_view token_stream::text_since(token const& first) const noexcept {
  return spanning(first.text, last_taken_);
}

bool token_stream::at(std::initializer_list<std::string_view> phrase) const noexcept {
  std::size_t ahead = 0;
  for (std::string_view const spelling : phrase) {
    if (!peek(ahead++).is(spelling)) return false;
  }
  return true;
}

bool token_stream::accept(std::initializer_list<std::string_view> phrase) noexcept {
  if (!at(phrase)) return false;
  for (std::size_t i = 0; i < phrase.size(); ++i) take();
  return true;
}

bool token_stream::accept(std::string_view spelling) noexcept {
  if (!peek().is(spelling)) return false;
  take();
  return true;
}

bool token_stream::accept_mark(char mark) {
  if (peek().kind != token_kind::symbol || !peek().text.starts_with(mark)) return false;
  std::string_view& symbol = tokens_[next_].text;
  if (symbol.size() == 1) {
    take();
  } else {
    last_taken_ = symbol.substr(0, 1);
    shortened_.push_back(next_);
    symbol.remove_prefix(1);
  }
  return true;
}

void token_stream::expect(std::string_view spelling) {
  if (accept(spelling)) return;
  std::string upper{spelling};
  for (char& c : upper) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  unexpected(upper == spelling ? shown(spelling) : upper);
}

token const& token_stream::expect_name(std::string_view expected) {
  if (!peek().is_name()) unexpected(expected);
  return take();
}

void token_stream::unexpected(std::string_view expected) const {
  token const& found = peek();
  if (std::string_view const feature = unsupported_feature(found); !feature.empty()) {
    fail(found, error_code::unsupported, "{} are not supported, found {}", feature,
         shown(found.text));
  }
  fail(found, error_code::syntax, "expected {}, found {}{}", expected,
       at_end() ? "the end" : shown(found.text), operator_hint(found));
}

}  // namespace jitform::parser

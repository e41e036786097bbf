#include "host/json_path.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

namespace jitform::host {
namespace {

std::optional<std::uint64_t> as_index(std::string_view digits) {
  std::uint64_t index = 0;
  char const* const end = digits.data() + digits.size();
  auto const read = std::from_chars(digits.data(), end, index);
  return read.ec == std::errc{} && read.ptr == end ? std::optional{index} : std::nullopt;
}

json_step wildcard(json_step::reach goes_to) { return {.goes_to = goes_to}; }

}  // namespace

bool json_step::names(std::string_view member) const noexcept {
  if (!key || written_with == escapes::none) return key == member;
  std::string_view rest = *key;
  for (char const wanted : member) {
    if (rest.empty()) return false;
    char c = rest.front();
    char const next = rest.size() > 1 ? rest[1] : '\0';
    bool is_escape = false;
    if (written_with == escapes::backslash && c == '\\' && (next == '"' || next == '\\')) {
      is_escape = true;
      c = next;
    } else if (written_with == escapes::tilde && c == '~') {
      if (next != '0' && next != '1') return false;
      is_escape = true;
      c = next == '0' ? '~' : '/';
    }
    if (c != wanted) return false;
    rest.remove_prefix(is_escape ? 2 : 1);
  }
  return rest.empty();
}

json_path::json_path(std::string_view text) noexcept : rest_{text} {
  if (skip('$')) {
    syntax_ = syntax::dollar;
  } else if (text.starts_with('/')) {
    syntax_ = syntax::pointer;
  }
}

std::optional<json_step> json_path::take() noexcept {
  if (syntax_ == syntax::pointer) return take_reference();
  if (syntax_ == syntax::key) {
    std::string_view const key = take_until(rest_.size());
    return key == "*" ? wildcard(json_step::reach::members) : json_step{.key = key};
  }
  if (skip('.')) return take_member();
  return skip('[') ? take_element() : std::nullopt;
}

std::optional<json_step> json_path::take_member() noexcept {
  if (rest_.starts_with("**") || rest_.starts_with(".*") || rest_.starts_with(".[")) {
    take_until(rest_[1] == '*' ? 2 : 1);
    return wildcard(json_step::reach::descendants);
  }
  if (rest_.starts_with('.')) return wildcard(json_step::reach::descendants);
  if (skip('*')) return wildcard(json_step::reach::members);
  if (!skip('"')) {
    std::string_view const key = take_until(rest_.find_first_of(".["));
    if (key.empty()) return std::nullopt;
    return json_step{.key = key};
  }
  std::size_t end = 0;
  while (end < rest_.size() && rest_[end] != '"') end += rest_[end] == '\\' ? 2 : 1;
  std::string_view const key = take_until(end);
  if (!skip('"') || key.empty()) return std::nullopt;
  if (key == "*") return wildcard(json_step::reach::members);  // As in DuckDB.
  return json_step{.key = key, .written_with = json_step::escapes::backslash};
}

// `[2]`, `[-1]` or `[#-1]`, where `#` is the length. As in DuckDB, -0 is the first.
std::optional<json_step> json_path::take_element() noexcept {
  if (skip('*'))
    return skip(']') ? std::optional{wildcard(json_step::reach::elements)} : std::nullopt;
  bool const has_length = skip('#');
  if (has_length && skip(']')) return json_step{};
  bool const is_negative = skip('-');
  auto const index = as_index(take_until(rest_.find(']')));
  if (!index || !skip(']') || (has_length && !is_negative)) return std::nullopt;
  return json_step{.index = index, .counts_from_end = is_negative && *index > 0};
}

json_step json_path::take_reference() noexcept {
  skip('/');
  std::string_view const key = take_until(rest_.find('/'));
  bool const has_leading_zero = key.size() > 1 && key.front() == '0';
  return {.key = key,
          .written_with = json_step::escapes::tilde,
          .index = has_leading_zero ? std::nullopt : as_index(key)};
}

std::string_view json_path::take_until(std::size_t end) noexcept {
  std::string_view const taken = rest_.substr(0, end);
  rest_.remove_prefix(taken.size());
  return taken;
}

bool json_path::skip(char c) noexcept {
  if (!rest_.starts_with(c)) return false;
  rest_.remove_prefix(1);
  return true;
}

prepared_json_path::prepared_json_path(std::string text) : text_{std::move(text)} {
  auto const descends = [](json_step const& step) {
    return step.goes_to == json_step::reach::descendants;
  };
  for (json_path rest{text_}; is_well_formed_ && !rest.is_at_end();) {
    std::optional const step = rest.take();
    is_well_formed_ = step && (steps_.empty() || !descends(steps_.back()) || !descends(*step));
    if (!step) continue;
    steps_.push_back(*step);
    if (step->key && step->key->find_first_of("\\~") == std::string_view::npos)
      steps_.back().written_with = json_step::escapes::none;
  }
}

bool prepared_json_path::has_wildcard() const noexcept {
  return std::ranges::any_of(
      steps_, [](json_step const& step) { return step.goes_to != json_step::reach::one; });
}

}  // namespace jitform::host

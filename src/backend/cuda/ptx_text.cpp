#include "backend/cuda/ptx_text.hpp"

#include "types/fail.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <map>

namespace jitform::cuda {
namespace {

bool is_in_word(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
         c == '$' || c == '%';
}

// Words, each with its leading dot, and single marks. They are views of the text.
std::vector<std::string_view> tokens_of(std::string_view text) {
  std::vector<std::string_view> tokens;
  auto const skip_past = [&](std::string_view end, std::size_t from) {
    text.remove_prefix(std::min(text.find(end, from), text.size() - end.size()) + end.size());
  };
  while (!text.empty()) {
    if (text.starts_with("//")) {
      skip_past("\n", 2);
    } else if (text.starts_with("/*")) {
      skip_past("*/", 2);
    } else if (text[0] == '"') {
      skip_past("\"", 1);
    } else if (static_cast<unsigned char>(text[0]) <= ' ') {
      text.remove_prefix(1);
    } else {
      std::size_t size = 1;
      while ((text[0] == '.' || is_in_word(text[0])) && size < text.size() &&
             is_in_word(text[size]))
        ++size;
      tokens.push_back(text.substr(0, size));
      text.remove_prefix(size);
    }
  }
  return tokens;
}

std::size_t number_in(std::string_view digits) {
  std::uint32_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

class signature_reader {
 public:
  signature_reader(std::vector<std::string_view> const& tokens, std::size_t place)
      : tokens_{tokens}, next_{place} {}

  std::string_view take() { return next_ < tokens_.size() ? tokens_[next_++] : ""; }

  // Like `(.param .b64 a, .param .align 8 .b8 b[16])`, if one comes next.
  std::vector<ptx_parameter> list() {
    std::vector<ptx_parameter> found;
    if (next_ >= tokens_.size() || tokens_[next_] != "(") return found;
    for (std::string_view token = take(); !token.empty() && token != ")"; token = take()) {
      if (token == ".param" || token == ".reg") {
        found.emplace_back();
      } else if (!found.empty() && token == "[") {
        found.back() = {found.back().bytes * number_in(take()), true};
      } else if (!found.empty() && token.size() > 2 && token[0] == '.') {
        found.back().bytes = std::max(found.back().bytes, number_in(token.substr(2)) / 8);
      }
    }
    return found;
  }

  bool has_body() {
    std::string_view token = take();
    while (!token.empty() && token != "{" && token != ";") token = take();
    return token == "{";
  }

 private:
  std::vector<std::string_view> const& tokens_;
  std::size_t next_;
};

}  // namespace

ptx_function find_function(std::string_view ptx, std::string_view entry) {
  std::vector<std::string_view> const tokens = tokens_of(ptx);
  std::vector<ptx_function> defined;
  std::map<std::string_view, int> uses;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    ++uses[tokens[i]];
    if (tokens[i] != ".func") continue;
    signature_reader reader{tokens, i + 1};
    std::vector<ptx_parameter> const results = reader.list();
    std::string_view const name = reader.take();
    --uses[name];
    ptx_function function{
        .name = std::string{name},
        .result = results.empty() ? ptx_parameter{} : results.front(),
        .parameters = reader.list(),
        .is_visible = i > 0 && (tokens[i - 1] == ".visible" || tokens[i - 1] == ".weak"),
        .start = static_cast<std::size_t>(tokens[i].data() - ptx.data())};
    if (reader.has_body()) defined.push_back(std::move(function));
  }
  auto const named =
      std::ranges::find(defined, entry.empty() ? "transform" : entry, &ptx_function::name);
  if (named != defined.end()) return *named;
  if (!entry.empty()) fail(error_code::compile, "the UDF defines no device function `{}`", entry);

  std::erase_if(defined, [&](ptx_function const& each) { return uses[each.name] > 0; });
  if (defined.empty()) {
    fail(error_code::compile,
         "the UDF's PTX defines no device function (`.func`). A kernel (`.entry`) cannot be a UDF");
  }
  if (defined.size() != 1)
    fail(error_code::compile, "the UDF's PTX defines several functions. Name one as the entry");
  return defined.front();
}

std::string linkable(std::string_view ptx, ptx_function const& function, std::string_view symbol) {
  std::vector<std::string_view> const tokens = tokens_of(ptx);
  // libcudf takes a function without a module's heading, and one that assumes its outputs to be in
  // global memory. Ours are local. An address in global memory is also a generic one.
  std::string made = std::ranges::find(tokens, ".version") != tokens.end()
                         ? ""
                         : ".version 8.0 .target sm_50 .address_size 64 ";
  char const* copied = ptx.data();
  auto const replace = [&](std::string_view first, std::string_view last, std::string_view text) {
    made.append(copied, first.data()).append(text);
    copied = last.data() + last.size();
  };
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    auto const is_followed_by = [&](std::size_t distance, std::string_view word) {
      return i + distance < tokens.size() && tokens[i + distance] == word;
    };
    std::string_view const token = tokens[i];
    if (token == function.name) {
      replace(token, token, symbol);
    } else if (token.data() == ptx.data() + function.start && !function.is_visible) {
      replace(token, token, ".visible .func");
    } else if (token == "cvta" && is_followed_by(1, ".to") && is_followed_by(2, ".global")) {
      replace(token, tokens[i + 2], "mov");
    } else if ((token == "ld" || token == "st") && is_followed_by(1, ".global")) {
      replace(token, tokens[i + (is_followed_by(2, ".nc") ? 2 : 1)], token);
    }
  }
  made.append(copied, ptx.data() + ptx.size());
  made.erase(made.find_last_not_of('\0') + 1);
  return made;
}

}  // namespace jitform::cuda

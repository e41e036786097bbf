#include "graph/udf_source.hpp"

#include "types/fail.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <array>

namespace jitform {
namespace {

bool is_word_character(char c) {
  return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

bool is_identifier(std::string_view word) {
  return !word.empty() && (word[0] < '0' || word[0] > '9') &&
         std::ranges::all_of(word, is_word_character);
}

// Words, literals and single marks, without blanks and comments. A directive is one token.
class tokenizer {
 public:
  explicit tokenizer(std::string_view source) : rest_{source} {}

  std::string_view next() {
    skip_blanks();
    if (rest_.empty()) return {};
    char const first = rest_[0];
    if (first == '#') return take(end_of_line());
    if (first == '"' || first == '\'') return take(end_of_quotes());
    if (!is_word_character(first)) return take(1);
    std::size_t size = 1;
    bool const is_number = first >= '0' && first <= '9';
    while (size < rest_.size() &&
           (is_word_character(rest_[size]) || (is_number && rest_[size] == '\'')))
      ++size;
    if (rest_[size - 1] == 'R' && rest_.substr(size).starts_with('"'))
      return take(end_of_raw_string(size + 1));
    return take(size);
  }

 private:
  std::string_view take(std::size_t size) {
    std::string_view const token = rest_.substr(0, size);
    rest_.remove_prefix(token.size());
    return token;
  }

  std::size_t after(std::string_view mark, std::size_t from) const {
    auto const at = rest_.find(mark, from);
    return at == std::string_view::npos ? rest_.size() : at + mark.size();
  }

  void skip_blanks() {
    while (!rest_.empty()) {
      if (rest_.starts_with("//")) {
        take(end_of_line());
      } else if (rest_.starts_with("/*")) {
        take(after("*/", 2));
      } else if (static_cast<unsigned char>(rest_[0]) <= ' ') {
        take(1);
      } else {
        return;
      }
    }
  }

  std::size_t end_of_line() const {
    std::size_t end = after("\n", 0);
    while (end < rest_.size() &&
           (rest_.substr(0, end).ends_with("\\\n") || rest_.substr(0, end).ends_with("\\\r\n"))) {
      end = after("\n", end);
    }
    return end;
  }

  std::size_t end_of_quotes() const {
    std::size_t at = 1;
    while (at < rest_.size() && rest_[at] != rest_[0]) at += rest_[at] == '\\' ? 2 : 1;
    return at + 1;
  }

  std::size_t end_of_raw_string(std::size_t start) const {
    std::size_t const open = after("(", start);
    return after(")" + std::string{rest_.substr(start, open - start - 1)} + '"', open);
  }

  std::string_view rest_;
};

class outliner {
 public:
  explicit outliner(std::string_view source) : tokens_{source} {}

  source_outline read() && {
    for (std::string_view token = next(); !token.empty(); token = next()) {
      if (token == "(") {
        note_parameters();
      } else if (token == "{") {
        open_brace();
      } else if (token == "}" || token == ";") {
        if (token == "}" && !scopes_.empty()) scopes_.pop_back();
        end_declaration();
      } else {
        declaration_.push_back(token);
      }
    }
    return std::move(outline_);
  }

 private:
  std::string_view next() {
    std::string_view token = tokens_.next();
    for (; token.starts_with('#'); token = tokens_.next()) {
      tokenizer words{token.substr(1)};
      std::string_view const directive = words.next();
      if (directive == "define") {
        if (auto const name = words.next(); is_identifier(name)) outline_.macros.emplace_back(name);
      } else if (auto const open = token.find_first_of("<\"");
                 directive == "include" && open != std::string_view::npos) {
        token.remove_prefix(open + 1);
        outline_.includes.emplace_back(token.substr(0, token.find_first_of(">\"")));
      }
    }
    return token;
  }

  void skip_to_match(std::string_view open, std::string_view close) {
    for (int depth = 1; depth > 0;) {
      std::string_view const token = next();
      if (token.empty()) return;
      depth += (token == open) - (token == close);
    }
  }

  bool has(std::string_view token) const {
    return std::ranges::find(declaration_, token) != declaration_.end();
  }

  // The function's name is the first word before a bracket that is not a specifier.
  void note_parameters() {
    static constexpr auto specifiers = std::to_array<std::string_view>(
        {"__attribute__", "alignas", "decltype", "noexcept", "requires", "sizeof"});
    std::size_t const size = declaration_.size();
    bool const in_template_head =
        std::ranges::count(declaration_, "<") > std::ranges::count(declaration_, ">");
    bool const in_attribute =
        std::ranges::count(declaration_, "[") > std::ranges::count(declaration_, "]");
    if (name_.empty() && size >= 2 && is_identifier(declaration_.back()) &&
        declaration_[size - 2] != ":" && declaration_[size - 2] != "=" && !has("operator") &&
        !in_template_head && !in_attribute &&
        std::ranges::find(specifiers, declaration_.back()) == specifiers.end()) {
      name_ = declaration_.back();
    }
    skip_to_match("(", ")");
  }

  void open_brace() {
    if (name_.empty() && (has("namespace") || (has("extern") && declaration_.size() == 2))) {
      std::string scope = scopes_.empty() ? "" : scopes_.back();
      for (std::string_view const word : declaration_) {
        if (is_identifier(word) && word != "namespace" && word != "inline" && word != "extern") {
          scope += std::string{word} + "::";
        }
      }
      scopes_.push_back(std::move(scope));
    } else {
      if (!name_.empty())
        outline_.functions.push_back((scopes_.empty() ? "" : scopes_.back()) + std::string{name_});
      skip_to_match("{", "}");
    }
    end_declaration();
  }

  void end_declaration() {
    declaration_.clear();
    name_ = {};
  }

  tokenizer tokens_;
  std::vector<std::string_view> declaration_;
  std::string_view name_;
  std::vector<std::string> scopes_;
  source_outline outline_;
};

// After the opening bracket, and through the closing one.
std::vector<std::string> read_parameters(tokenizer& tokens) {
  std::vector<std::string> parameters(1);
  bool in_default = false;
  int depth = 0;
  for (std::string_view token = tokens.next(); !token.empty(); token = tokens.next()) {
    if (depth <= 0 && token == ")") break;
    depth += (token == "(" || token == "<") - (token == ")" || token == ">");
    std::string& written = parameters.back();
    if (depth <= 0 && (token == "," || token == "=")) {
      in_default = token == "=";
      if (!in_default) parameters.emplace_back();
    } else if (!in_default && (is_identifier(token) ||
                               std::string_view{"<>:&*,"}.find(token) != std::string_view::npos)) {
      bool const is_joined = written.empty() || written.ends_with('<') || written.ends_with(':');
      written += is_identifier(token) && !is_joined ? " " : "";
      written += token;
    }
  }
  return parameters;
}

template <std::size_t Size>
bool is_among(std::string_view word, std::array<std::string_view, Size> const& words) {
  return std::ranges::find(words, word) != words.end();
}

// Like `int64_t const& n` or `optional<long>* out`.
bool is_plain_number(std::string_view parameter) {
  static constexpr auto numbers = std::to_array<std::string_view>(
      {"__int128", "__int128_t", "bool",     "char",     "double",  "float",   "int",
       "int16_t",  "int32_t",    "int64_t",  "int8_t",   "long",    "short",   "signed",
       "size_t",   "uint16_t",   "uint32_t", "uint64_t", "uint8_t", "unsigned"});
  static constexpr auto trimmings =
      std::to_array<std::string_view>({"__restrict__", "const", "cuda", "cudf", "optional", "std"});
  tokenizer tokens{parameter};
  bool has_number = false;
  for (std::string_view token = tokens.next(); !token.empty(); token = tokens.next()) {
    if (is_among(token, numbers)) {
      has_number = true;
    } else if (is_identifier(token) && !is_among(token, trimmings)) {
      return has_number && tokens.next().empty();  // It is the parameter's name.
    }
  }
  return has_number;
}

bool has_word(std::string_view text, std::string_view word) {
  return text.find(word) != std::string_view::npos;
}

}  // namespace

std::string_view name_of(udf_language language) {
  constexpr std::array names{"C++", "PTX", "LTO-IR"};
  return names.at(static_cast<std::size_t>(language));
}

source_outline outline_of(std::string_view source) { return outliner{source}.read(); }

std::string entry_of(udf const& code) {
  for (std::string_view rest = code.entry; !code.entry.empty();) {
    auto const end = rest.find("::");
    if (!is_identifier(rest.substr(0, end))) {
      fail(error_code::compile, "the UDF's entry, `{}`, is not the name of a function", code.entry);
    }
    if (end == std::string_view::npos) return code.entry;
    rest.remove_prefix(end + 2);
  }
  auto const functions = outline_of(code.source).functions;
  if (functions.empty()) {
    fail(error_code::compile,
         "the UDF defines no function. It should be like `__device__ void transform(double* out, "
         "double in) {{ ... }}`; if a macro or a header defines it, name it as the entry");
  }
  auto const named = std::ranges::find_if(functions, [](std::string const& name) {
    return name == "transform" || name.ends_with("::transform");
  });
  return named != functions.end() ? *named : functions.front();
}

std::vector<std::vector<std::string>> declared_parameters(udf const& code) {
  std::string const entry = entry_of(code);
  std::string_view const name = std::string_view{entry}.substr(entry.rfind(':') + 1);
  std::vector<std::vector<std::string>> overloads;
  tokenizer tokens{code.source};
  std::string_view last;
  bool follows_a_type = false;  // Unlike a call.
  for (std::string_view token = tokens.next(); !token.empty(); token = tokens.next()) {
    if (token == "(" && last == name && follows_a_type)
      overloads.push_back(read_parameters(tokens));
    follows_a_type = is_identifier(last) && last != "return" && last != "else";
    last = token;
  }
  return overloads;
}

bool has_unit(data_type const& type) {
  if (type.id() == type_id::dictionary) return has_unit(type.value_type());
  return is_decimal(type) || is_date(type) || is_time_of_day(type) || is_timestamp(type) ||
         is_duration(type);
}

bool declares_number(udf const& code, std::size_t place) {
  auto overloads = declared_parameters(code);
  std::erase_if(overloads, [&](auto const& parameters) { return parameters.size() <= place; });
  return !overloads.empty() && std::ranges::all_of(overloads, [&](auto const& parameters) {
    return is_plain_number(parameters[place]);
  });
}

bool may_deduce(udf const& code, std::size_t place) {
  if (declares_number(code, place)) return false;
  auto const mentions = [&](std::string_view word) {
    return has_word(code.source, word) ||
           std::ranges::any_of(code.headers,
                               [&](auto const& header) { return has_word(header.second, word); });
  };
  return mentions("template") || mentions("auto");
}

}  // namespace jitform

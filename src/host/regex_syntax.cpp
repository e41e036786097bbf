#include "host/regex_syntax.hpp"

#include "host/regex.hpp"

#include <array>
#include <charconv>
#include <span>
#include <utility>

namespace jitform::host {
namespace {

using kind = regex_node::kind;

constexpr std::size_t longest_pattern = 400;  // It also bounds the parser's recursion.
constexpr int case_bit = 0x20;

// Pairs of a first and a last character.
character_set ranges(std::string_view bounds) {
  character_set set;
  for (std::size_t i = 0; i < bounds.size(); i += 2) {
    std::size_t const last = static_cast<unsigned char>(bounds[i + 1]);
    for (std::size_t c = static_cast<unsigned char>(bounds[i]); c <= last; ++c) set.ascii.set(c);
  }
  return set;
}

character_set complement(character_set const& set) { return {~set.ascii, !set.has_others}; }

std::optional<character_set> class_escape(char letter) {
  character_set set;
  switch (letter | case_bit) {
    case 'd': set = ranges("09"); break;
    case 's': set = ranges("\t\n\f\r  "); break;
    case 'w': set = ranges("09AZ__az"); break;
    default: return std::nullopt;
  }
  return (letter & case_bit) != 0 ? set : complement(set);
}

// How a class is written, and its ranges within ASCII.
using named_class = std::pair<std::string_view, std::string_view>;
constexpr auto posix_classes = std::to_array<named_class>({{"[:alnum:]", "09AZaz"},
                                                           {"[:alpha:]", "AZaz"},
                                                           {"[:blank:]", "\t\t  "},
                                                           {"[:digit:]", "09"},
                                                           {"[:graph:]", "!~"},
                                                           {"[:lower:]", "az"},
                                                           {"[:print:]", " ~"},
                                                           {"[:punct:]", "!/:@[`{~"},
                                                           {"[:space:]", "\t\r  "},
                                                           {"[:upper:]", "AZ"},
                                                           {"[:word:]", "09AZ__az"},
                                                           {"[:xdigit:]", "09AFaf"}});
constexpr auto unicode_classes = std::to_array<named_class>({{"\\pL", "AZaz"},
                                                             {"\\p{L}", "AZaz"},
                                                             {"\\p{Lu}", "AZ"},
                                                             {"\\p{Ll}", "az"},
                                                             {"\\pN", "09"},
                                                             {"\\p{N}", "09"},
                                                             {"\\p{Nd}", "09"}});

bool is_letter(int c) { return (c | case_bit) >= 'a' && (c | case_bit) <= 'z'; }

class parser {
 public:
  parser(std::string_view pattern, std::int64_t flags)
      : rest_{pattern},
        ignores_case_{(flags & regex_flag::ignore_case) != 0},
        dot_is_any_{(flags & regex_flag::dot_matches_newline) != 0},
        is_literal_{(flags & regex_flag::literal) != 0} {}

  std::optional<regex_tree> parse() && {
    regex_node root;
    if (is_literal_) {
      while (!rest_.empty()) root.parts.push_back(character());
    } else {
      ignores_case_ |= take("(?i)");
      dot_is_any_ |= take("(?s)");
      root = choice();
    }
    if (!is_understood_ || !rest_.empty()) return std::nullopt;
    return regex_tree{std::move(root), ignores_case_, needs_ascii_};
  }

 private:
  bool take(std::string_view start) {
    if (!rest_.starts_with(start)) return false;
    rest_.remove_prefix(start.size());
    return true;
  }

  // A byte, and after the end a value that no rule takes.
  int next() {
    if (rest_.empty()) return give_up();
    auto const byte = static_cast<unsigned char>(rest_.front());
    rest_.remove_prefix(1);
    return byte;
  }

  int give_up() {
    is_understood_ = false;
    rest_ = {};
    return 0;
  }

  regex_node choice() {
    regex_node all{.is = kind::choice};
    do {
      regex_node& one = all.parts.emplace_back();
      while (!rest_.empty() && rest_.front() != '|' && rest_.front() != ')')
        one.parts.push_back(repeated(atom()));
    } while (take("|"));
    return all.parts.size() == 1 ? std::move(all.parts.front()) : std::move(all);
  }

  int count() {
    int value = 0;
    auto const [end, problem] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    auto const digits = static_cast<std::size_t>(end - rest_.data());
    // To RE2, braces with anything else in them are plain text.
    if (problem != std::errc{} || rest_.front() == '-' || digits > 4 ||
        (digits > 1 && rest_.front() == '0'))
      return give_up();
    rest_.remove_prefix(digits);
    return value;
  }

  regex_node repeated(regex_node body) {
    regex_node repeat{.is = kind::repeat, .least = 0, .most = regex_node::unbounded};
    if (take("+")) {
      repeat.least = 1;
    } else if (take("?")) {
      repeat.most = 1;
    } else if (take("{")) {
      repeat.least = count();
      if (!take(",}")) {
        repeat.most = take(",") ? count() : repeat.least;
        if (!take("}")) give_up();
      }
    } else if (!take("*")) {
      return body;
    }
    repeat.is_lazy = take("?");
    repeat.parts.push_back(std::move(body));
    return repeat;
  }

  regex_node atom() {
    if (take("(")) return group();
    if (take("[")) return {.is = kind::set, .set = bracketed()};
    if (take(".")) return {.is = kind::set, .set = complement(ranges(dot_is_any_ ? "" : "\n\n"))};
    if (take("^") || take("\\A")) return {.is = kind::text_start};
    if (take("$") || take("\\z")) return {.is = kind::text_end};
    if (take("\\b")) return {.is = kind::word_edge};
    if (auto const set = take_class_escape()) return {.is = kind::set, .set = *set};
    if (take("\\")) return ascii(escaped());
    if (std::string_view{"*+?{"}.find(rest_.front()) != std::string_view::npos) give_up();
    return character();
  }

  regex_node group() {
    regex_node made{.is = kind::sequence};
    if (!take("?:")) {
      if (take("?P<")) {
        while (next() != '>' && is_understood_) continue;
      }
      made = {.is = kind::group, .number = ++groups_};
    }
    made.parts.push_back(choice());
    if (!take(")")) give_up();
    return made;
  }

  regex_node character() {
    int const first = next();
    if (first < 0x80) return ascii(first);
    if (ignores_case_) give_up();
    regex_node bytes{.parts = {{.is = kind::byte, .number = first}}};
    while (!rest_.empty() && (rest_.front() & 0xC0) == 0x80)
      bytes.parts.push_back({.is = kind::byte, .number = next()});
    return bytes;
  }

  regex_node ascii(int c) const {
    if (!ignores_case_ || !is_letter(c)) return {.is = kind::byte, .number = c};
    regex_node both{.is = kind::set};
    add(both.set, c);
    return both;
  }

  void add(character_set& set, int c) const {
    set.ascii.set(static_cast<std::size_t>(c));
    if (ignores_case_ && is_letter(c)) set.ascii.set(static_cast<std::size_t>(c ^ case_bit));
  }

  std::optional<character_set> take_class_escape() {
    auto const set = rest_.size() > 1 && rest_[0] == '\\' ? class_escape(rest_[1]) : std::nullopt;
    if (set) {
      rest_.remove_prefix(2);
      return set;
    }
    auto const named = take_named(unicode_classes);
    needs_ascii_ |= named.has_value();
    return named;
  }

  std::optional<character_set> take_named(std::span<named_class const> classes) {
    for (auto const& [name, bounds] : classes) {
      if (!take(name)) continue;
      character_set set = ranges(bounds);
      for (int c = 0; c < 0x80; ++c) {
        if (set.ascii[static_cast<std::size_t>(c)]) add(set, c);
      }
      return set;
    }
    return std::nullopt;
  }

  // After a backslash.
  int escaped() {
    int const c = next();
    if (c == 'x' && rest_.size() >= 2) {
      unsigned code = 0;
      char const* const end = rest_.data() + 2;
      if (std::from_chars(rest_.data(), end, code, 16).ptr != end || code >= 0x80) return give_up();
      rest_.remove_prefix(2);
      return static_cast<int>(code);
    }
    if (auto const place = std::string_view{"tnvfr"}.find(static_cast<char>(c));
        place != std::string_view::npos) {
      return '\t' + static_cast<int>(place);
    }
    return c >= 0x80 || is_letter(c) || (c >= '0' && c <= '9') ? give_up() : c;
  }

  // Every character beyond ASCII is given as the first of them.
  int member() {
    if (rest_.starts_with("[:")) return give_up();
    int const c = take("\\") ? escaped() : next();
    if (c < 0x80) return c;
    while (!rest_.empty() && (rest_.front() & 0xC0) == 0x80) next();
    needs_ascii_ = true;
    return ignores_case_ ? give_up() : 0x80;
  }

  character_set bracketed() {
    bool const is_negated = take("^");
    character_set set;
    do {
      auto more = take_named(posix_classes);
      if (!more) more = take_class_escape();
      if (more) {
        set = {set.ascii | more->ascii, set.has_others || more->has_others};
        continue;
      }
      int const first = member();
      int const last = !rest_.starts_with("-]") && take("-") ? member() : first;
      for (int c = first; c <= last && c < 0x80; ++c) add(set, c);
    } while (is_understood_ && !take("]"));
    return is_negated ? complement(set) : set;
  }

  std::string_view rest_;
  bool ignores_case_;
  bool dot_is_any_;
  bool is_literal_;
  bool is_understood_ = true;
  bool needs_ascii_ = false;
  int groups_ = 0;
};

}  // namespace

std::optional<regex_tree> parse_common_regex(std::string_view pattern, std::int64_t flags) {
  if (pattern.size() > longest_pattern) return std::nullopt;
  return parser{pattern, flags}.parse();
}

}  // namespace jitform::host

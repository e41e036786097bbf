// From a pattern's tree to steps. A counted repeat is written out, and a repeat of one character is
// a step of its own.
#include "host/regex_program.hpp"

#include "host/regex.hpp"
#include "host/regex_syntax.hpp"

#include <algorithm>
#include <optional>
#include <ranges>
#include <span>
#include <vector>

namespace jitform::host {
namespace {

using kind = regex_node::kind;
using rt::u8;
using rt::regexes::opcode;
using rt::regexes::set_shape;
using rt::regexes::step;

bool can_be_empty(regex_node const& node) {
  if (node.is == kind::byte || node.is == kind::set) return false;
  if (node.is == kind::choice) return std::ranges::any_of(node.parts, can_be_empty);
  return node.least == 0 || std::ranges::all_of(node.parts, can_be_empty);
}

// The set that a node is one character of, if it is.
std::optional<character_set> as_set(regex_node const& node) {
  if (node.is == kind::set) return node.set;
  if (node.is == kind::sequence && node.parts.size() == 1) return as_set(node.parts.front());
  if (node.is != kind::byte || node.number >= 0x80) return std::nullopt;
  return character_set{std::bitset<128>{}.set(static_cast<std::size_t>(node.number))};
}

step taking(character_set const& set) {
  step made{.is = opcode::one, .has_others = set.has_others};
  std::size_t const count = set.ascii.count();
  if (count == 1) made.shape = set_shape::only_byte;
  if (count == 127) made.shape = set_shape::all_but_byte;
  if (count == 128) made.shape = set_shape::all;
  for (std::size_t c = 0; c < set.ascii.size(); ++c) {
    if (set.ascii[c]) made.members[c % 16] |= static_cast<u8>(1 << c / 16);
    if (made.shape != set_shape::any && set.ascii[c] == (count == 1))
      made.byte = static_cast<u8>(c);
  }
  return made;
}

bool takes_a_byte(step const& next) { return next.is == opcode::byte || next.is == opcode::one; }

bool is_chain(std::span<step const> code) {
  if (!code.empty() && code.front().is == opcode::text_start) code = code.subspan(1);
  if (!code.empty() && code.back().is == opcode::text_end) code = code.first(code.size() - 1);
  return std::ranges::all_of(code, [](step const& next) {
    return takes_a_byte(next) || next.is == opcode::optional || next.is == opcode::run ||
           next.is == opcode::mark;
  });
}

// Gives each step its offset, if the program `is_fixed`. It has no loops.
bool fix_offsets(std::span<step> code) {
  constexpr int varies = rt::regexes::farthest_offset + 1;
  std::vector<std::optional<int>> offsets(code.size() + 1);
  auto const reach = [&](std::size_t place, int offset) {
    offsets[place] = offsets[place].value_or(offset) == offset ? offset : varies;
  };
  for (std::size_t place = 0; place < code.size(); ++place) {
    step& next = code[place];
    int const offset = offsets[place].value_or(0);
    if (takes_a_byte(next)) {
      if (offset == varies) return false;
      next.offset = static_cast<u8>(offset);
      next.closes = place + 1 == code.size() || !takes_a_byte(code[place + 1]);
    } else if (next.is == opcode::split || next.is == opcode::jump) {
      reach(next.number, offset);
    } else if (next.is != opcode::mark) {
      return false;
    }
    if (next.is != opcode::jump) reach(place + 1, offset + takes_a_byte(next));
  }
  return true;
}

class compiler {
 public:
  void compile(regex_tree const& tree, bool is_whole, rt::regexes::program& made) && {
    if (is_whole) add({.is = opcode::text_start});
    add(tree.root);
    if (is_whole) add({.is = opcode::text_end});
    if (!fits()) return;
    made.is = {.steps = here(),
               .choices = 1,
               .ignores_case = tree.ignores_case,
               .needs_ascii = tree.needs_ascii};
    for (step& each : code_) {
      if (each.is == opcode::optional || each.is == opcode::run || each.is == opcode::split)
        each.choice = made.is.choices++;
      bool const is_run = each.is == opcode::run;
      bool const is_optional = each.is == opcode::optional;
      each.is_greedy = (each.is == opcode::one || is_optional || is_run) && !each.is_lazy;
      each.repeats = is_run ? -1 : 0;
      each.may_skip =
          is_optional || (is_run && each.number == 0) || each.is == opcode::mark ? -1 : 0;
      made.is.has_loops |= each.starts_loop;
      made.is.has_others |= each.has_others;
    }
    made.is.is_chain = !code_.empty() && is_chain(code_);
    made.is.is_fixed = !code_.empty() && !made.is.has_loops && !made.is.has_others &&
                       !made.is.needs_ascii && fix_offsets(code_);
    u8 bytes = 0;
    for (step& each : code_ | std::views::reverse) {
      bytes = each.is == opcode::byte ? bytes + 1 : 0;
      if (bytes > 0) each.number = bytes;
    }
    std::ranges::copy(code_, made.steps);
  }

 private:
  bool fits() const { return is_possible_ && code_.size() <= rt::regexes::most_steps; }
  u8 here() const { return static_cast<u8>(code_.size()); }

  std::size_t add(step const& next) {
    code_.push_back(next);
    return code_.size() - 1;
  }

  void aim_here(std::size_t from) { code_[from].number = here(); }

  void add(regex_node const& node) {
    if (!fits()) return;
    switch (node.is) {
      case kind::byte: add({.is = opcode::byte, .byte = static_cast<u8>(node.number)}); break;
      case kind::set: add(taking(node.set)); break;
      case kind::sequence: add_all(node.parts); break;
      case kind::choice: add_choice(node.parts); break;
      case kind::repeat: add_repeat(node); break;
      case kind::group: add_group(node); break;
      case kind::text_start: add({.is = opcode::text_start}); break;
      case kind::text_end: add({.is = opcode::text_end}); break;
      case kind::word_edge: add({.is = opcode::word_edge}); break;
    }
  }

  void add_all(std::span<regex_node const> parts) {
    for (regex_node const& part : parts) add(part);
  }

  void add_characters(character_set const& set, regex_node const& counts) {
    step next = taking(set);
    bool const is_run = counts.most == regex_node::unbounded;
    for (int turn = is_run ? 1 : 0; turn < counts.least && fits(); ++turn) add(next);
    next.is_lazy = counts.is_lazy;
    next.is = is_run ? opcode::run : opcode::optional;
    if (is_run) {
      next.number = counts.least > 0;
      add(next);
      return;
    }
    for (int turn = counts.least; turn < counts.most && fits(); ++turn) add(next);
  }

  void add_group(regex_node const& node) {
    bool const is_kept = node.number < rt::regexes::most_groups;
    if (is_kept) add({.is = opcode::mark, .number = static_cast<u8>(2 * node.number)});
    add_all(node.parts);
    if (is_kept) add({.is = opcode::mark, .number = static_cast<u8>(2 * node.number + 1)});
  }

  void add_choice(std::span<regex_node const> ways) {
    std::vector<std::size_t> exits;
    for (regex_node const& way : ways.first(ways.size() - 1)) {
      std::size_t const split = add({.is = opcode::split});
      add(way);
      exits.push_back(add({.is = opcode::jump}));
      aim_here(split);
    }
    add(ways.back());
    for (std::size_t const exit : exits) aim_here(exit);
  }

  void add_repeat(regex_node const& node) {
    regex_node const& body = node.parts.front();
    if (auto const set = as_set(body)) {
      add_characters(*set, node);
      return;
    }
    // Engines differ on a turn that takes nothing.
    is_possible_ &= node.most == 1 || !can_be_empty(body);
    bool const loops = node.most == regex_node::unbounded;
    for (int turn = 0; turn < node.least && fits(); ++turn) add(body);
    std::vector<std::size_t> exits;
    for (int turn = node.least; turn < node.most && fits(); ++turn) {
      u8 const top = here();
      std::size_t const split = add({.is = opcode::split, .starts_loop = loops});
      exits.push_back(node.is_lazy ? add({.is = opcode::jump}) : split);
      if (node.is_lazy) aim_here(split);
      add(body);
      if (!loops) continue;
      add({.is = opcode::jump, .number = top});
      break;
    }
    for (std::size_t const exit : exits) aim_here(exit);
  }

  std::vector<step> code_;
  bool is_possible_ = true;
};

}  // namespace

void compile_common_regex(std::string_view pattern, std::int64_t flags,
                          rt::regexes::program& made) {
  if (auto const tree = parse_common_regex(pattern, flags))
    compiler{}.compile(*tree, (flags & regex_flag::whole_text) != 0, made);
}

}  // namespace jitform::host

#include "graph/print.hpp"

#include "graph/attributes.hpp"
#include "graph/replay.hpp"
#include "graph/udf_source.hpp"
#include "types/type_traits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace jitform {
namespace {

std::string identifier(std::string_view name) {
  auto const is_digit = [](char c) { return c >= '0' && c <= '9'; };
  auto const is_plain = [&](char c) {
    return c == '_' || is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  };
  if (!name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, is_plain)) {
    return std::string{name};
  }
  std::string text = "\"";
  for (char const c : printable(name)) text.append(c == '"' ? 2 : 1, c);
  return text + '"';
}

constexpr std::size_t longest = 160;

// The start of a text, in whole characters. One long text may be shown in very many places.
std::string_view start_of(std::string_view text) {
  std::size_t size = std::min(text.size(), longest);
  while (size > 0 && size < text.size() && (text[size] & 0xC0) == 0x80) --size;
  return text.substr(0, size);
}

std::string shortened(std::string_view text) {
  return std::string{start_of(text)} + (text.size() > longest ? "..." : "");
}

std::string input_name(graph const& source, node const& input, bool is_whole) {
  auto const index = get_attribute<std::int64_t>(input.attributes, "index");
  transform_input_spec const& spec = source.inputs()[static_cast<std::size_t>(index)];
  return (spec.is_scalar ? "$" : "") + identifier(is_whole ? spec.name : shortened(spec.name));
}

struct attribute_printer {
  std::string operator()(bool flag) const { return flag ? "true" : "false"; }
  std::string operator()(std::int64_t number) const { return std::to_string(number); }
  std::string operator()(std::string const& text) const { return to_string(scalar{text}); }
  std::string operator()(data_type const& type) const { return to_string(type); }
  std::string operator()(scalar const& constant) const { return to_string(constant); }
  std::string operator()(udf const& code) const {
    return fmt::format("<{} bytes of {}>", code.source.size(), name_of(code.language));
  }
  template <class T>
  std::string operator()(std::vector<T> const& items) const {
    constexpr std::size_t most_shown = 8;
    std::string text;
    for (std::size_t i = 0; i < std::min(items.size(), most_shown); ++i) {
      text += (i == 0 ? "" : ", ") + (*this)(items[i]);
    }
    return "(" + text + (items.size() > most_shown ? ", ...)" : ")");
  }
};

std::string briefly(attribute const& value) {
  auto const* const text = std::get_if<std::string>(&value);
  return text != nullptr ? attribute_printer{}(shortened(*text))
                         : shortened(std::visit(attribute_printer{}, value));
}

// Whether it needs brackets beside another. A form like `strptime({}, {format})` is a call.
bool is_operator(operation const& row) {
  std::string_view const form = row.form;
  bool const is_call = (form.ends_with(')') || form.ends_with("{items}")) && form.front() >= 'a' &&
                       form.front() <= 'z';
  return !form.empty() && !is_call && !form.ends_with(']') && form != "{1}" &&
         form.find('{') != std::string_view::npos;
}

bool is_hidden(node const& made) {
  return has_flag(made.attributes, "implicit") || made.op->form == "{}";
}

class sql_printer {
 public:
  explicit sql_printer(graph const& source) : source_{source} {}

  std::string print(value_id value) && {
    write(source_.maker(value), 0);
    return std::move(text_);
  }

 private:
  static constexpr int deepest = 6;
  static constexpr int most_hidden = 16;  // Implicit casts. A loaded graph can chain any number.

  void write_operand(value_id value, int depth, bool beside_operator) {
    node const* made = &source_.maker(value);
    for (int i = 0; i < most_hidden && is_hidden(*made); ++i) {
      made = &source_.maker(made->operands.front());
    }
    if (!made->operands.empty() && (depth >= deepest || text_.size() > longest)) {
      text_ += "...";
      return;
    }
    bool const bracketed = beside_operator && is_operator(*made->op);
    if (bracketed) text_ += '(';
    write(*made, depth + 1);
    if (bracketed) text_ += ')';
  }

  // `{}` is the next operand, `{1}` the second, `{*}` all of them, and `{name}` the attribute that
  // sugar made of an argument. `{=name}` is an attribute that is SQL already.
  void write_form(node const& made, int depth) {
    std::string_view rest = made.op->form;
    auto operand = made.operands.begin();
    for (auto hole = rest.find('{'); hole != std::string_view::npos; hole = rest.find('{')) {
      std::string_view const key = rest.substr(hole + 1, rest.find('}', hole) - hole - 1);
      if (key.empty() && operand == made.operands.end()) break;
      text_ += rest.substr(0, hole);
      rest.remove_prefix(hole + key.size() + 2);
      if (key.empty()) {
        write_operand(*operand++, depth, is_operator(*made.op) && made.op->form != "{}");
      } else if (key == "*") {
        for (std::string_view separator; value_id const each : made.operands) {
          text_ += std::exchange(separator, ", ");
          write_operand(each, depth, false);
        }
      } else if (key == "1") {
        write_operand(made.operands[1], depth, false);
      } else if (key.starts_with('=')) {
        text_ += printable(shortened(get_attribute<std::string>(made.attributes, key.substr(1))));
      } else if (auto const found = made.attributes.find(key); found != made.attributes.end()) {
        text_ += briefly(found->second);
      }
    }
    text_ += rest;
  }

  void write_call(node const& made, int depth) {
    auto const* const name = made.is(operation_kind::udf)
                                 ? find_attribute<std::string>(made.attributes, "name")
                                 : nullptr;
    text_ += name != nullptr ? identifier(shortened(*name)) : usual_spelling(*made.op);
    std::string_view separator;
    text_ += '(';
    for (value_id const operand : made.operands) {
      text_ += std::exchange(separator, ", ");
      if (text_.size() > longest) {
        text_ += "...";
        break;
      }
      write_operand(operand, depth, false);
    }
    // What sugar took out of the arguments, such as a pattern, is shown after them.
    for (auto const& [key, value] : made.attributes) {
      if (name != nullptr || text_.size() > longest) break;
      text_ += std::exchange(separator, ", ");
      text_ += briefly(value);
    }
    text_ += ')';
  }

  void write(node const& made, int depth) {
    if (made.is(operation_kind::input)) {
      text_ += input_name(source_, made, false);
    } else if (made.is(operation_kind::constant)) {
      auto const& constant = get_attribute<scalar>(made.attributes, "value");
      bool const is_long = is_bytes(constant.type()) && constant.text().size() > longest;
      text_ += is_long ? "'...'" : to_string(constant);
    } else if (made.is(operation_kind::field)) {
      write_operand(made.operands.front(), depth, true);
      text_ += "." + identifier(shortened(get_attribute<std::string>(made.attributes, "name")));
    } else if (made.is(operation_kind::member)) {
      write_operand(made.operands.front(), depth, true);
      auto const place =
          static_cast<std::size_t>(get_attribute<std::int64_t>(made.attributes, "place"));
      std::string const& name = source_.type(made.operands.front()).fields()[place].name;
      text_ += name.empty() ? fmt::format("[{}]", place + 1) : "." + identifier(shortened(name));
    } else if (made.is(operation_kind::cast)) {
      if (has_flag(made.attributes, "try")) text_ += "TRY_";
      text_ += made.op->form.substr(0, made.op->form.find('{'));
      write_operand(made.operands.front(), depth, false);
      text_ += " AS " + briefly(made.attributes.at("to")) + ")";
    } else if (made.op->form.empty()) {
      write_call(made, depth);
    } else {
      write_form(made, depth);
    }
  }

  graph const& source_;
  std::string text_;
};

std::string node_line(graph const& source, node const& made) {
  std::vector<std::string> results;
  results.reserve(made.typed.results.size());
  value_id result = made.first_result;
  for (data_type const& type : made.typed.results) {
    results.push_back(fmt::format("%{}: {}", result++, to_string(type)));
  }
  std::vector<std::string> arguments;
  if (made.is(operation_kind::input)) {
    arguments.push_back(input_name(source, made, true));
  } else if (made.is(operation_kind::constant)) {
    arguments.push_back(to_string(get_attribute<scalar>(made.attributes, "value")));
  } else {
    for (value_id const operand : made.operands) arguments.push_back(fmt::format("%{}", operand));
    for (auto const& [name, value] : made.attributes) {
      if (name == "to" || name == "implicit" || name == "results") continue;
      arguments.push_back(name + "=" + std::visit(attribute_printer{}, value));
    }
  }
  return fmt::format("  {} = {}({})\n", fmt::join(results, ", "), made.op->name,
                     fmt::join(arguments, ", "));
}

}  // namespace

std::string printable(std::string_view given) {
  std::string text;
  for (char const c : given) {
    if (static_cast<unsigned char>(c) < ' ') {
      text += fmt::format("\\x{:02X}", static_cast<int>(c));
    } else {
      text += c;
    }
  }
  return text;
}

std::string as_sql(graph const& source, value_id value) {
  if (node_id const id = source.maker_id(value); id < source.written_as.size())
    return as_sql(*source.written, source.written_as[id]);
  return sql_printer{source}.print(value);
}

std::string listing(graph const& source) {
  std::string text;
  std::vector<bool> const live = live_nodes(source);
  for (std::size_t i = 0; i < live.size(); ++i) {
    if (live[i]) text += node_line(source, source.nodes()[i]);
  }
  if (source.filter) text += fmt::format("  where %{}\n", *source.filter);
  for (graph_output const& output : source.outputs) {
    text += fmt::format("  output {} = %{}\n", identifier(output.name), output.value);
  }
  return text;
}

}  // namespace jitform

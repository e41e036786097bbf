// A tree to text, with a node or a column on each line, so that two programs can be compared.
#include "serde/json.hpp"
#include "types/fail.hpp"

namespace jitform::serde {
namespace {

class printer {
 public:
  std::string print(json const& root) && {
    write(root);
    return std::move(text_) + '\n';
  }

 private:
  void write(json const& item) {
    std::visit([this](auto const& value) { write_value(value); }, item.value);
  }

  void write_value(std::monostate /*null*/) { text_ += "null"; }
  void write_value(bool flag) { text_ += flag ? "true" : "false"; }
  void write_value(std::int64_t number) { text_ += std::to_string(number); }
  void write_value(double number) { text_ += fmt::format("{}", number); }

  void write_value(std::string const& value) {
    text_ += '"';
    for (char const c : value) {
      if (c == '"' || c == '\\') text_ += '\\';
      if (static_cast<unsigned char>(c) >= ' ') {
        text_ += c;
      } else {
        text_ += c == '\n' ? "\\n" : "\\u00" + to_hex({&c, 1});
      }
    }
    text_ += '"';
  }

  void write_value(json::array const& items) {
    write_list("[]", items, depth_ == 1, [this](json const& item) { write(item); });
  }

  void write_value(json::object const& parts) {
    write_list("{}", parts, depth_ == 0, [this](auto const& part) {
      write_value(part.first);
      text_ += ": ";
      write(part.second);
    });
  }

  template <class Items, class Write>
  void write_list(std::string_view brackets, Items const& items, bool on_lines, Write write_item) {
    if (++depth_ > json::most_depth) {
      fail(error_code::limit, "a type is nested too deep for a saved program");
    }
    text_ += brackets.front();
    for (auto const& item : items) {
      if (&item != items.data()) text_ += on_lines ? "," : ", ";
      if (on_lines) new_line();
      write_item(item);
    }
    --depth_;
    if (on_lines && !items.empty()) new_line();
    text_ += brackets.back();
  }

  void new_line() { text_.append(1, '\n').append(2 * depth_, ' '); }

  std::string text_;
  std::size_t depth_ = 0;
};

}  // namespace

std::string print_json(json const& root) { return printer{}.print(root); }

}  // namespace jitform::serde

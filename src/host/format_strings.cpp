#include "host/format_strings.hpp"

#include <jitform/scalar.hpp>

#include "types/fail.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

namespace jitform::host {
namespace {

class format_reader {
 public:
  format_reader(std::string_view function, std::string_view format)
      : function_{function}, rest_{format} {}

  // `%[n$][flags][width][.precision][length]letter`
  std::vector<format_piece> printf_pieces() && {
    while (reach_field("%")) {
      format_field field{.align = '>'};
      auto const position = take_position();
      take_printf_flags(field);
      field.width = take_printf_count();
      if (take_any(".") != 0) {
        field.precision = take_printf_count();
        // A bare point separates an integer's thousands.
        if (!field.precision && rest_.substr(0, 1).find_first_of("diu") == 0) {
          field.separator = '.';
        } else if (!field.precision) {
          field.precision = format_count{};
        }
      }
      if (take_any("ljztL") == 'l') take_any("l");
      field.style = take_any("diuxXobBcsfFeEgG");
      if (field.style == 0) refuse("a field ends in one of d i u x X o b B c s f F e E g G");
      if (field.style == 'i') field.style = 'd';
      field.argument = argument_at(position);
      add(std::move(field));
    }
    return std::move(pieces_);
  }

  // `{[n][:[[fill]align][sign][#][0][width][separator][.precision][letter]]}`
  std::vector<format_piece> brace_pieces() && {
    while (reach_field("{}")) {
      if (field_start_.front() == '}') refuse("a plain `}` is written `}}`");
      format_field field{.argument = argument_at(take_number())};
      if (take_any(":") != 0) take_brace_options(field);
      if (take_any("}") == 0)
        refuse("a field is like {}, {0} or {:*>+#08,.2f}, with one of d x X o b B s f F e E g G");
      add(std::move(field));
    }
    return std::move(pieces_);
  }

 private:
  [[noreturn]] void refuse(std::string_view rule) const {
    // As far as it was read, and the rest of the character that is in the way.
    std::size_t size = std::min<std::size_t>(field_start_.size() - rest_.size() + 1, 40);
    while (size < field_start_.size() && size < 44 && (field_start_[size] & 0xC0) == 0x80) ++size;
    fail(error_code::syntax, "`{}` cannot read {} in its format: {}", function_,
         to_string(scalar{field_start_.substr(0, size)}), rule);
  }

  // The next character if it is one of these, else 0.
  char take_any(std::string_view characters) {
    if (rest_.substr(0, 1).find_first_of(characters) != 0) return 0;
    char const taken = rest_.front();
    rest_.remove_prefix(1);
    return taken;
  }

  // Takes plain text, in which a doubled mark is itself, and then the mark of a field if any.
  bool reach_field(std::string_view marks) {
    std::string& text = pieces_.emplace_back().text;
    for (;;) {
      std::size_t const at = std::min(rest_.find_first_of(marks), rest_.size());
      text += rest_.substr(0, at);
      rest_.remove_prefix(at);
      field_start_ = rest_;
      char const mark = take_any(marks);
      if (mark == 0 || take_any({&mark, 1}) == 0) return mark != 0;
      text += mark;
    }
  }

  void add(format_field field) {
    field.written = field_start_.substr(0, field_start_.size() - rest_.size());
    pieces_.back().field = std::move(field);
  }

  std::optional<std::int32_t> take_number() {
    std::string_view const digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
    if (digits.empty()) return std::nullopt;
    rest_.remove_prefix(digits.size());
    std::int32_t number = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec != std::errc{})
      refuse("the number is too large");
    return number;
  }

  std::size_t argument_at(std::optional<std::int32_t> position) {
    (position ? has_numbered_ : has_unnumbered_) = true;
    if (has_numbered_ && has_unnumbered_) refuse("number all of the arguments, or none");
    return position ? static_cast<std::size_t>(*position) : next_argument_++;
  }

  // `n$`, which counts from 1.
  std::optional<std::int32_t> take_position() {
    std::size_t const end = rest_.find_first_not_of("0123456789");
    if (end == 0 || end == std::string_view::npos || rest_[end] != '$') return std::nullopt;
    std::int32_t const position = take_number().value_or(0);
    if (position == 0) refuse("arguments count from 1");
    take_any("$");
    return position - 1;
  }

  void take_printf_flags(format_field& field) {
    while (char const flag = take_any("-+ 0#,_'")) {
      switch (flag) {
        case '-': field.align = '<'; break;
        case '+':
        case ' ': field.plus = field.plus == '+' ? '+' : flag; break;
        case '0': field.fill = '0'; break;
        case '#': field.is_alternate = true; break;
        default: field.separator = flag;
      }
    }
  }

  std::optional<format_count> take_written_count() {
    auto const number = take_number();
    return number ? std::optional{format_count{.value = *number}} : std::nullopt;
  }

  std::optional<format_count> take_printf_count() {
    if (take_any("*") == 0) return take_written_count();
    return format_count{.argument = argument_at(take_position())};
  }

  std::optional<format_count> take_brace_count() {
    if (take_any("{") == 0) return take_written_count();
    format_count const count{.argument = argument_at(take_number())};
    if (take_any("}") == 0) refuse("a width or a precision from an argument is like {} or {1}");
    return count;
  }

  // Any ASCII character but a brace.
  char take_plain(std::string_view purpose) {
    if (rest_.empty() || rest_.front() == '\0' || (rest_.front() & 0x80) != 0 ||
        rest_.starts_with('{') || rest_.starts_with('}'))
      refuse(std::string{purpose} + " is an ASCII character other than a brace");
    return take_any(rest_.substr(0, 1));
  }

  void take_brace_options(format_field& field) {
    constexpr std::string_view alignments = "<>^=";
    if (!rest_.starts_with('}') && rest_.substr(0, 2).find_first_of(alignments, 1) == 1)
      field.fill = take_plain("the fill");
    field.align = take_any(alignments);
    if (char const sign = take_any("+- "); sign != '-') field.plus = sign;
    field.is_alternate = take_any("#") != 0;
    auto const take_separator = [&] {
      char const mark = take_any(",_'t");
      if (mark != 0) field.separator = mark == 't' ? take_plain("the separator") : mark;
    };
    take_separator();  // Here in DuckDB, and after the width in Python.
    if (take_any("0") != 0) {
      field.fill = '0';
      field.align = '=';
    }
    field.width = take_brace_count();
    take_separator();
    if (take_any(".") != 0) {
      field.precision = take_brace_count();
      if (!field.precision) refuse("a precision must follow the point");
    }
    field.style = take_any("dxXobBsfFeEgG");
  }

  std::string_view function_;
  std::string_view rest_;
  std::string_view field_start_;
  std::vector<format_piece> pieces_;
  std::size_t next_argument_ = 0;
  bool has_numbered_ = false;
  bool has_unnumbered_ = false;
};

}  // namespace

std::vector<format_piece> read_printf(std::string_view format) {
  return format_reader{"printf", format}.printf_pieces();
}

std::vector<format_piece> read_format(std::string_view format) {
  return format_reader{"format", format}.brace_pieces();
}

}  // namespace jitform::host

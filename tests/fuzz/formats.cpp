// The format strings of `printf` and `format`. Whatever is read must account for all of the text,
// and a float in any layout must fit the room that its kernel reserves.
#include "fuzzer.hpp"
#include "host/format_strings.hpp"
#include "host_fields.hpp"

#include <algorithm>
#include <limits>
#include <span>

namespace jitform::fuzz {
namespace {

void check_room(host::format_field const& field) {
  std::int32_t const precision = field.precision ? field.precision->value : -1;
  bool const is_for_floats =
      field.style == 0 || std::string_view{"fFeEgG"}.find(field.style) != std::string_view::npos;
  if (!is_for_floats || precision > rt::most_precision) return;
  rt::float_layout const layout{field.style, field.plus, field.separator, field.is_alternate,
                                precision};
  using limits = std::numeric_limits<double>;
  for (double const x : {0.0, -0.00099999, 999.95, limits::lowest(), limits::denorm_min(),
                         limits::infinity(), limits::quiet_NaN()}) {
    std::vector<char> room(static_cast<std::size_t>(rt::longest_float_field + precision));
    auto const size = rt::jitform_float_field(x, layout, room.data());
    require(size > 0 && size <= std::ssize(room), "a float fits its room");
  }
}

void check_pieces(std::string_view format, std::span<host::format_piece const> pieces,
                  std::string_view marks) {
  std::string again;
  for (host::format_piece const& piece : pieces) {
    for (char const c : piece.text)
      again.append(marks.find(c) == std::string_view::npos ? 1 : 2, c);
    require(piece.field.has_value() == (&piece != &pieces.back()), "only the last piece is plain");
    if (!piece.field) continue;
    again += piece.field->written;
    check_room(*piece.field);
  }
  require(again == format, "the pieces spell the format");
}

}  // namespace

void check(std::string_view input) {
  if (auto const pieces = unless_refused([&] { return host::read_printf(input); }))
    check_pieces(input, *pieces, "%");
  if (auto const pieces = unless_refused([&] { return host::read_format(input); }))
    check_pieces(input, *pieces, "{}");
  double bytes = 0;
  rt::jitform_parse_size({input.data(), std::ssize(input)}, bytes);
}

strings seeds() {
  return split(
      "%d|%-5s|100%% é|%+,010.2f|%2$s %1$*3$d|%#.1074g|%.*e|%.d|%lld|{}|{{{1}}}{0}|{:*^+#12,.3e}|"
      "{:t..2f}|{:{}.{}}|{:#x}|{:,.1074f}|1.5 KiB|2e3gb",
      '|');
}

std::vector<strings> words() {
  return {split("% %% { } {{ }} : $ * ."), split("d i u x X o b c s f F e E g G"),
          split("< > ^ = + - # 0 , _ ' t"), split("0 1 17 1074 2147483647 2147483648")};
}

}  // namespace jitform::fuzz

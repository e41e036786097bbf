#include "columns/contents.hpp"

#include "columns/arrays.hpp"
#include "columns/arrow_format.hpp"
#include "columns/bitmap.hpp"
#include "columns/long_passes.hpp"
#include "columns/place.hpp"
#include "columns/utf8.hpp"
#include "types/decoded_type.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace jitform {
namespace {

void check_rows(column_view const& column);

std::int64_t value_at(column_view const& column, std::int64_t row, std::int64_t width) {
  return load_signed(column.data(), column.offset() + row, width);
}

template <class Check>
void for_each_valid(column_view const& column, Check const& check) {
  for_each_index(column.size(), [&](std::int64_t row) {
    if (column.validity() == nullptr || test_bit(column.validity(), column.offset() + row)) {
      check(row);
    }
  });
}

void check_null_count(column_view const& column) {
  std::int64_t const declared = column.parts().null_count;
  if (column.validity() == nullptr || declared < 0) return;
  std::int64_t const found =
      column.size() - count_set(column.validity(), column.offset(), column.size());
  if (found != declared) {
    fail(error_code::spec, "it declares {} nulls, and its validity bitmap has {}", declared, found);
  }
}

// Arithmetic leaves out the overflow checks that the precision makes needless.
void check_decimals(column_view const& column, data_type const& type, std::int64_t width) {
  count_range const range = range_of(type);
  for_each_valid(column, [&](std::int64_t row) {
    if (!range.holds(width == 16 ? load<int128>(column.data(), column.offset() + row)
                                 : value_at(column, row, width))) {
      fail_at(row, fmt::format("the value has too many digits for {}", to_string(type)));
    }
  });
}

// Only those that are decoded are computed on.
void check_arrow_decimals(column_view const& column, arrow_decimal const& given) {
  if (given.precision > max_decimal_digits) return;
  count_range const range = range_of(decimal128(given.precision, 0));
  std::int64_t const width = given.bits / 8;
  for_each_valid(column, [&](std::int64_t row) {
    std::byte const* const bytes = element(column.data(), column.offset() + row, width);
    int128 const count = width < 16 ? load_signed(bytes, 0, width) : load<int128>(bytes);
    if (!range.holds(count) || (width > 16 && load<int128>(bytes, 1) != count >> 127))
      fail_at(row, fmt::format("the value has too many digits for {}", to_string(column.type())));
  });
}

// A slice may end within a character, so the next one starts where the valid bytes end.
std::size_t valid_bytes(std::string_view text) {
  constexpr std::size_t slice = std::size_t{1} << 20;
  constexpr std::size_t longest_character = 4;
  for (std::size_t done = 0;;) {
    std::string_view const next = text.substr(done, slice);
    if (std::ssize(next) >= bytes_worth_a_stop_check) check_stop();
    std::size_t const valid = valid_utf8_bytes(next);
    done += valid;
    if (next.size() < slice || valid + longest_character <= slice) return done;
  }
}

void check_utf8(std::string_view text, std::int64_t row) {
  if (std::size_t const valid = valid_bytes(text); valid != text.size()) {
    fail_at(row, fmt::format("the text is not UTF-8, at its byte {}", valid));
  }
}

void check_offsets(column_view const& column, std::int64_t width) {
  for_each_index(column.size(), [&](std::int64_t row) {
    std::int64_t const first = value_at(column, row, width);
    std::int64_t const last = value_at(column, row + 1, width);
    if (last < first) fail_at(row, fmt::format("the offsets run from {} to {}", first, last));
  });
}

void check_text(column_view const& column, layout shape) {
  auto const rows = [&](std::int64_t first, std::int64_t end) {
    return std::string_view{column.bytes() + value_at(column, first, shape.width),
                            column.bytes() + value_at(column, end, shape.width)};
  };
  // If the whole is valid and no row starts within a character, each row is valid.
  std::string_view const all = rows(0, column.size());
  bool is_sound = valid_bytes(all) == all.size();
  for_each_index(is_sound ? column.size() : 0, [&](std::int64_t row) {
    std::string_view const text = rows(row, row + 1);
    is_sound &= text.empty() || !is_utf8_continuation(text[0]);
  });
  if (!is_sound) for_each_valid(column, [&](auto row) { check_utf8(rows(row, row + 1), row); });
}

void check_views(column_view const& column, data_type const& type) {
  data_buffers const data{*column.arrow()};
  for_each_valid(column, [&](std::int64_t row) {
    std::byte const* const view = element(column.data(), column.offset() + row, sizeof(byte_view));
    std::byte const* const held = view + offsetof(byte_view, prefix);
    std::string_view const text = data.read(view, row);
    if (text.size() > byte_view::most_inline) {
      if (std::memcmp(held, text.data(), sizeof(byte_view::prefix)) != 0) {
        fail_at(row, "the view's prefix is not the start of its value");
      }
    } else if (std::memcmp(held + text.size(), zero_bytes.data(),
                           byte_view::most_inline - text.size()) != 0) {
      fail_at(row, "the view is not padded with zeros");
    }
    if (is_text(type)) check_utf8(text, row);
  });
}

void check_indices(column_view const& column, data_type const& type, std::int64_t width) {
  std::int64_t const entries = column.dictionary().size();
  int128 const bits = is_signed(type.index_type()) ? -1 : int128{low_bits(8 * width)};
  for_each_valid(column, [&](std::int64_t row) {
    int128 const index = value_at(column, row, width) & bits;
    if (index < 0 || index >= entries) {
      fail_at(row,
              fmt::format("the index {} is outside a dictionary of {} values", index, entries));
    }
  });
}

void check_list_views(column_view const& column, layout shape) {
  std::int64_t const items = column.child(0).size();
  void const* const sizes = second_values(column, shape);
  for_each_index(column.size(), [&](std::int64_t row) {
    std::int64_t const first = value_at(column, row, shape.width);
    std::int64_t const size = load_signed(sizes, column.offset() + row, shape.width);
    if (first < 0 || size < 0 || size > items - first) {
      fail_at(row,
              fmt::format("the list has {} items from {}, in a child of {}", size, first, items));
    }
  });
}

void check_union(column_view const& column, data_type const& type, layout shape) {
  std::array<ArrowArray const*, 128> child_of{};
  ArrowArray const* const* child = column.arrow()->children;
  for (int const code : union_codes(format_of(type))) child_of.at(code) = *child++;
  for_each_index(column.size(), [&](std::int64_t row) {
    std::int64_t const code = value_at(column, row, 1);
    if (code < 0 || child_of.at(code) == nullptr) {
      fail_at(row, fmt::format("the union has no child with the code {}", code));
    }
    if (shape.kind == layout_kind::sparse_union) return;
    auto const offset = load<std::int32_t>(second_values(column, shape), column.offset() + row);
    if (std::int64_t const rows = child_of.at(code)->length; offset < 0 || offset >= rows) {
      fail_at(row, fmt::format("the offset {} is outside a child of {} rows", offset, rows));
    }
  });
}

void check_run_ends(column_view const& ends) {
  std::int64_t const width = layout_of(ends.type()).width;
  std::int64_t start = 0;
  for_each_index(ends.size(), [&](std::int64_t run) {
    if (!ends.is_valid(run)) fail(error_code::spec, "the end of run {} is null", run);
    std::int64_t const end = value_at(ends, run, width);
    if (end <= start) fail(error_code::spec, "run {} goes from row {} to {}", run, start, end);
    start = end;
  });
}

// A fault among the items is reported at the row that holds the item.
template <class StartOf>
void check_items(column_view const& column, StartOf const& start_of) {
  std::int64_t const first = start_of(0);
  try {
    check_rows(column.child(0).slice(first, start_of(column.size()) - first));
  } catch (error const& cause) {
    check_stop();
    std::string const problem = fmt::format("among the items: {}", cause.what());
    if (!cause.row()) throw error{cause.code(), problem};
    std::int64_t row = 0;
    while (start_of(row + 1) <= first + *cause.row()) ++row;
    fail_at(row, problem);
  }
}

// For a dictionary or a child whose rows are not the column's, so that its row is not passed on.
void check_apart(column_view const& part, std::string_view place) {
  try {
    check_rows(part);
  } catch (error const& cause) {
    check_stop();
    fail(cause.code(), "{}: {}", place, cause.what());
  }
}

void check_children(column_view const& column, layout shape) {
  auto const fields = storage_type(column.type()).fields();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    column_view const child = whole_child(column, i);
    if (shape.kind == layout_kind::structure || shape.kind == layout_kind::sparse_union) {
      in_place("field", fields[i].name,
               [&] { check_rows(child.slice(column.offset(), column.size())); });
    } else {
      check_apart(child, fmt::format("field `{}`", fields[i].name));
    }
  }
}

void check_rows(column_view const& column) {
  data_type const& type = storage_type(column.type());
  layout const shape = layout_of(type);
  check_null_count(column);
  if (shape.has_offsets()) check_offsets(column, shape.width);
  switch (shape.kind) {
    case layout_kind::none:
    case layout_kind::bits: return;
    case layout_kind::fixed:
      if (is_decimal(type)) check_decimals(column, type, shape.width);
      if (auto const decimal = as_arrow_decimal(type)) check_arrow_decimals(column, *decimal);
      return;
    case layout_kind::bytes:
      if (is_text(type)) check_text(column, shape);
      return;
    case layout_kind::views: check_views(column, type); return;
    case layout_kind::dictionary:
      check_indices(column, type, shape.width);
      check_apart(column.dictionary(), "dictionary");
      return;
    case layout_kind::list:
      check_items(column, [&](std::int64_t row) { return value_at(column, row, shape.width); });
      return;
    case layout_kind::fixed_list:
      check_items(column, [&](std::int64_t row) { return (column.offset() + row) * shape.width; });
      return;
    case layout_kind::list_view: check_list_views(column, shape); break;
    case layout_kind::sparse_union:
    case layout_kind::dense_union: check_union(column, type, shape); break;
    case layout_kind::run_ends: check_run_ends(column.child(0)); break;
    case layout_kind::structure: break;
  }
  check_children(column, shape);
}

}  // namespace

void check_contents(column_view const& column, std::string_view what) {
  in_place(what, {}, [&] {
    check_levels(column);
    check_rows(column);
  });
}

}  // namespace jitform

#include "exec/relayout.hpp"

#include "columns/array_builder.hpp"
#include "columns/arrays.hpp"
#include "columns/bitmap.hpp"
#include "columns/long_passes.hpp"
#include "columns/place.hpp"
#include "columns/storage.hpp"
#include "exec/contract.hpp"
#include "types/type_detail.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace jitform {
namespace {

constexpr std::int64_t no_row = -1;

bool is_dictionary(data_type const& type) { return type.id() == type_id::dictionary; }
bool is_ordered(data_type const& type) {
  return is_dictionary(type) && (type.detail()->flags & ARROW_FLAG_DICTIONARY_ORDERED) != 0;
}
bool is_extension(data_type const& type) { return &storage_type(type) != &type; }
bool is_runs(data_type const& type) {
  return !is_extension(type) && layout_of(type).kind == layout_kind::run_ends;
}
bool is_any_list(data_type const& type) {
  layout_kind const kind = layout_of(type).kind;
  return !is_extension(type) && kind >= layout_kind::list && kind <= layout_kind::fixed_list;
}

// The rows of a column that are to be copied, in order.
struct chosen_rows {
  std::int64_t count = 0;
  std::int64_t const* places = nullptr;  // Null for all of them.

  std::int64_t operator[](std::int64_t i) const { return places != nullptr ? places[i] : i; }
};

column_view convert(column_view const& column, chosen_rows chosen, data_type const& wanted,
                    run_budget& budget);

data_type const& decoded(data_type const& type) {
  if (is_dictionary(type)) return type.value_type();
  return is_runs(type) ? type.fields()[1].type : type;
}

buffer new_buffer(std::int64_t count, std::int64_t width, run_budget& budget) {
  budget.take(count, width);
  return buffer{static_cast<std::size_t>(count * width)};
}

buffer zeros(std::size_t bytes) {
  buffer made{bytes};
  std::memset(made.data(), 0, bytes);
  return made;
}

void set_bit(buffer const& bits, std::int64_t index, bool value) {
  bits.as<std::uint8_t>()[index >> 3] |= static_cast<std::uint8_t>(int{value} << (index & 7));
}

// The low bytes come first, so this narrows too.
void store_low(buffer const& array, std::int64_t index, std::int64_t width, int128 value) {
  std::memcpy(array.data() + index * width, &value, static_cast<std::size_t>(width));
}

column_view values_in(column_view const& column) {
  if (is_dictionary(column.type())) return column.dictionary();
  return is_runs(column.type()) ? whole_child(column, 1) : column;
}

// A column as rows of a flat one: itself, a dictionary's entries, or the values of its runs.
class flat_rows {
 public:
  explicit flat_rows(column_view const& column)
      : column_{column},
        ends_{is_runs(column.type()) ? std::optional{whole_child(column, 0)} : std::nullopt},
        values_{values_in(column)},
        shape_{layout_of(values_.type())} {}

  /// Where the row's value is, or `no_row` for a null.
  std::int64_t place_of(std::int64_t row) const {
    std::int64_t const place = index_of(row);
    return place != no_row && shape_.kind != layout_kind::none && is_valid(values_, place) ? place
                                                                                           : no_row;
  }

  /// The same, whether or not the value there is null.
  std::int64_t index_of(std::int64_t row) const {
    std::int64_t index = row;
    if (ends_) {
      index = run_of(column_.offset() + row);
    } else if (is_dictionary(column_.type())) {
      if (!is_valid(column_, row)) return no_row;
      int const bits = bit_width(column_.type());
      index = load_signed(column_.data(), column_.offset() + row, bits / 8);
      if (!is_signed(column_.type().index_type()))
        index &= static_cast<std::int64_t>(low_bits(bits));
    }
    if (index < 0 || index >= values_.size()) fail_at(row, "the index is out of range");
    return index;
  }

  /// A boolean is one byte.
  std::string_view bytes_at(std::int64_t place) const {
    std::int64_t const at = values_.offset() + place;
    if (shape_.kind == layout_kind::bits)
      return {test_bit(static_cast<std::uint8_t const*>(values_.data()), at) ? "\1" : "", 1};
    std::byte const* const value = element(values_.data(), at, shape_.width);
    if (shape_.kind == layout_kind::views) return data_buffers{*values_.arrow()}.read(value, place);
    if (shape_.kind == layout_kind::fixed)
      return {reinterpret_cast<char const*>(value), static_cast<std::size_t>(shape_.width)};
    std::int64_t const start = load_signed(value, 0, shape_.width);
    std::int64_t const end = load_signed(value, 1, shape_.width);
    if (start < 0 || end < start) fail_at(place, "the offsets are out of order");
    return {values_.bytes() + start, static_cast<std::size_t>(end - start)};
  }

 private:
  static bool is_valid(column_view const& column, std::int64_t row) {
    return !column.may_have_nulls() || test_bit(column.validity(), column.offset() + row);
  }

  std::int64_t run_of(std::int64_t position) const {
    std::int64_t low = 0;
    for (std::int64_t high = ends_->size(); low < high;) {
      std::int64_t const middle = low + (high - low) / 2;
      if (load_signed(ends_->data(), ends_->offset() + middle, bit_width(ends_->type()) / 8) >
          position) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  column_view const& column_;
  std::optional<column_view> ends_;
  column_view values_;
  layout shape_;
};

void gather_text(flat_rows const& source, std::span<std::int64_t const> places,
                 data_type const& type, run_budget& budget, column_buffers& made) {
  auto const rows = std::ssize(places);
  auto const text_of = [&](std::int64_t row) {
    std::int64_t const place = places[static_cast<std::size_t>(row)];
    return place == no_row ? std::string_view{} : source.bytes_at(place);
  };
  std::int64_t const width = bit_width(type) / 8;
  std::int64_t const most_inline = is_view(type) ? byte_view::most_inline : 0;
  std::int64_t total = 0;
  for_each_index(rows, [&](std::int64_t row) {
    std::int64_t const size = std::ssize(text_of(row));
    total = std::min(total + (size > most_inline ? size : 0), run_budget::most);
    if (width != 8 && !std::in_range<std::int32_t>(is_view(type) ? size : total))
      fail(error_code::limit, "so many bytes do not fit {}. Use smaller batches", to_string(type));
  });
  made.bytes = new_buffer(total, 1, budget);
  made.values = new_buffer(rows + !is_view(type), width, budget);
  if (!is_view(type)) store_low(made.values, 0, width, 0);

  std::int64_t end = 0;
  for_each_index(rows, [&](std::int64_t row) {
    std::string_view const text = text_of(row);
    std::int64_t const start = end;
    if (std::ssize(text) > most_inline) {
      copy_stoppably(made.bytes.data() + start, text.data(), std::ssize(text));
      end += std::ssize(text);
    }
    if (!is_view(type)) {
      store_low(made.values, row + 1, width, end);
      return;
    }
    byte_view& view =
        made.values.as<byte_view>()[row] = {.size = static_cast<std::int32_t>(text.size())};
    text.copy(reinterpret_cast<char*>(&view) + sizeof view.size, byte_view::most_inline);
    if (end == start) return;
    view.buffer_index = static_cast<std::int32_t>(start >> view_window_bits);
    view.offset = static_cast<std::int32_t>(start % (std::int64_t{1} << view_window_bits));
  });
}

// The values at these places, as a flat column.
column_view gather(flat_rows const& source, std::span<std::int64_t const> places,
                   data_type const& type, run_budget& budget) {
  auto const rows = std::ssize(places);
  if (is_null(type)) return own_column({}, {.type = type, .size = rows}, {});
  column_buffers made;
  std::int64_t const nulls = std::ranges::count(places, no_row);
  if (nulls > 0) made.validity = zeros(bitmap_bytes(rows));
  std::int64_t const width = bit_width(type) / 8;
  if (is_bytes(type)) {
    gather_text(source, places, type, budget, made);
  } else {
    made.values = is_boolean(type) ? zeros(bitmap_bytes(rows)) : new_buffer(rows, width, budget);
  }
  for_each_index(rows, [&](std::int64_t row) {
    std::int64_t const place = places[static_cast<std::size_t>(row)];
    if (nulls > 0) set_bit(made.validity, row, place != no_row);
    if (is_bytes(type)) return;
    int128 value = 0;
    if (place != no_row) {
      std::string_view const bytes = source.bytes_at(place);
      value = bytes.size() == sizeof value ? load<int128>(bytes.data())
                                           : load_signed(bytes.data(), 0, std::ssize(bytes));
    }
    if (is_boolean(type)) {
      set_bit(made.values, row, value != 0);
    } else {
      store_low(made.values, row, width, value);
    }
  });
  column_parts parts{.type = type,
                     .size = rows,
                     .null_count = nulls,
                     .validity = made.validity.as<std::uint8_t>(),
                     .values = made.values.data(),
                     .bytes = made.bytes.as<char>()};
  return own_column({}, std::move(parts), std::move(made));
}

column_view to_flat(column_view const& column, chosen_rows chosen, data_type const& wanted,
                    run_budget& budget) {
  flat_rows const source{column};
  buffer const memory = new_buffer(chosen.count, sizeof(std::int64_t), budget);
  auto* const places = memory.as<std::int64_t>();
  for_each_index(chosen.count, [&](std::int64_t i) { places[i] = source.place_of(chosen[i]); });
  column_view made =
      gather(source, {places, static_cast<std::size_t>(chosen.count)}, wanted, budget);
  budget.give_back(static_cast<std::int64_t>(memory.size()));
  return made;
}

// A dictionary keeps its entries if the new indices can count them. Otherwise equal values share
// one.
column_view to_dictionary(column_view const& column, chosen_rows chosen, data_type const& wanted,
                          run_budget& budget) {
  int128 const most_entries = range_of(wanted.index_type()).max + 1;
  bool const keeps_entries =
      is_dictionary(column.type()) && column.dictionary().size() <= most_entries;
  auto const refuse = [&] {
    fail(error_code::limit, "there are more distinct values than {} can index", to_string(wanted));
  };
  if (is_ordered(wanted) && !keeps_entries) refuse();

  flat_rows const source{column};
  std::int64_t const rows = chosen.count;
  std::int64_t const width = bit_width(wanted) / 8;
  buffer indices = new_buffer(rows, width, budget);
  buffer validity = zeros(bitmap_bytes(rows));
  std::unordered_map<std::string_view, std::int64_t> known;
  std::vector<std::int64_t> entries;
  for_each_index(rows, [&](std::int64_t row) {
    std::int64_t index =
        keeps_entries ? source.index_of(chosen[row]) : source.place_of(chosen[row]);
    set_bit(validity, row, index != no_row);
    if (index != no_row && !keeps_entries) {
      constexpr std::int64_t bytes_per_entry = 64;
      auto const [found, is_new] = known.try_emplace(source.bytes_at(index), std::ssize(entries));
      if (is_new) {
        if (std::ssize(entries) == most_entries) refuse();
        budget.take(bytes_per_entry);
        entries.push_back(index);
      }
      index = found->second;
    }
    store_low(indices, row, width, std::max<std::int64_t>(index, 0));
  });

  array_builder builder{rows, rows - count_set(validity.as<std::uint8_t>(), 0, rows)};
  builder.add_buffer(std::move(validity));
  builder.add_buffer(std::move(indices));
  builder.set_dictionary(keeps_entries ? relayout(column.dictionary(), wanted.value_type(), budget)
                                       : gather(source, entries, wanted.value_type(), budget));
  return builder.to_column(wanted, {});
}

column_view to_nested(column_view const& column, chosen_rows chosen, data_type const& wanted,
                      run_budget& budget);

// Where a row's items lie in the child. A null has none, unless each row must have as many.
extent items_of(column_view const& list, layout shape, std::int64_t row, bool keeps_size) {
  if (!keeps_size && !list.is_valid(row)) return {0, 0};
  std::int64_t const at = list.offset() + row;
  if (shape.kind == layout_kind::fixed_list) return {at * shape.width, shape.width};
  std::int64_t const first = load_signed(list.data(), at, shape.width);
  if (shape.kind == layout_kind::list_view)
    return {first, load_signed(second_values(list, shape), at, shape.width)};
  std::int64_t const end = load_signed(list.data(), at + 1, shape.width);
  return {first, first < 0 || end < first ? -1 : end - first};
}

// The items are shared if they have the wanted type, and lie end to end.
void add_items(array_builder& builder, column_view const& list, chosen_rows chosen,
               data_type const& wanted, run_budget& budget) {
  layout const from = layout_of(list.type());
  layout const to = layout_of(wanted);
  bool const is_fixed = to.kind == layout_kind::fixed_list;
  bool const has_sizes = to.kind == layout_kind::list_view;
  column_view const items = whole_child(list, 0);
  buffer offsets = is_fixed ? buffer{} : new_buffer(chosen.count + 1, to.width, budget);
  buffer sizes = has_sizes ? new_buffer(chosen.count, to.width, budget) : buffer{};
  std::int64_t const most = !is_fixed && to.width == 4 ? INT32_MAX : run_budget::most;
  extent all{0, 0};
  bool is_end_to_end = true;
  for_each_index(chosen.count, [&](std::int64_t i) {
    auto const [first, size] = items_of(list, from, chosen[i], is_fixed);
    if (first < 0 || size < 0 || size > items.size() - first)
      fail_at(chosen[i], "the items lie outside the child");
    if (size > most - all.size)
      fail(error_code::limit, "so many items do not fit {}. Use smaller batches",
           to_string(wanted));
    if (!is_fixed) store_low(offsets, i, to.width, all.size);
    if (has_sizes) store_low(sizes, i, to.width, size);
    if (all.size == 0) all.first = first;
    is_end_to_end &= size == 0 || first == all.first + all.size;
    all.size += size;
  });
  if (!is_fixed) {
    store_low(offsets, chosen.count, to.width, all.size);
    builder.add_buffer(std::move(offsets));
  }
  if (has_sizes) builder.add_buffer(std::move(sizes));
  // Arrow's C++ library ignores an offset on a map's entries, so they are never left as a slice.
  if (is_end_to_end) {
    column_view const used = items.slice(all.first, all.size);
    builder.add_child(is_map(wanted) ? to_nested(used, {all.size}, item_type(wanted), budget)
                                     : relayout(used, item_type(wanted), budget));
    return;
  }

  buffer const memory = new_buffer(all.size, sizeof(std::int64_t), budget);
  auto* next = memory.as<std::int64_t>();
  for_each_index(chosen.count, [&](std::int64_t i) {
    extent const own = items_of(list, from, chosen[i], is_fixed);
    for_each_index(own.size, [&](std::int64_t k) { *next++ = own.first + k; });
  });
  builder.add_child(
      convert(items, {all.size, memory.as<std::int64_t>()}, item_type(wanted), budget));
  budget.give_back(static_cast<std::int64_t>(memory.size()));
}

column_view to_nested(column_view const& column, chosen_rows chosen, data_type const& wanted,
                      run_budget& budget) {
  buffer validity;
  std::int64_t nulls = 0;
  if (column.may_have_nulls()) {
    validity = zeros(bitmap_bytes(chosen.count));
    for_each_index(chosen.count,
                   [&](std::int64_t i) { set_bit(validity, i, column.is_valid(chosen[i])); });
    nulls = chosen.count - count_set(validity.as<std::uint8_t>(), 0, chosen.count);
  }
  array_builder builder{chosen.count, nulls};
  builder.add_buffer(std::move(validity));
  if (is_struct(wanted)) {
    for (std::size_t i = 0; i < wanted.fields().size(); ++i)
      builder.add_child(convert(column.child(i), chosen, wanted.fields()[i].type, budget));
  } else {
    add_items(builder, column, chosen, wanted, budget);
  }
  return builder.to_column(wanted, {});
}

column_view convert(column_view const& column, chosen_rows chosen, data_type const& wanted,
                    run_budget& budget) {
  if (column.type() == wanted && chosen.places == nullptr) return column;
  if (is_flat(wanted)) return to_flat(column, chosen, wanted, budget);
  if (is_dictionary(wanted)) return to_dictionary(column, chosen, wanted, budget);
  if (!is_struct(wanted) && !is_any_list(wanted)) {
    fail(error_code::unsupported,
         "items of {} change their list's layout only if they lie end to end", to_string(wanted));
  }
  return to_nested(column, chosen, wanted, budget);
}

bool fits(field const& given, field const& wanted) {
  return (wanted.nullable || !given.nullable) && differ_in_layout_only(given.type, wanted.type);
}

}  // namespace

bool differ_in_layout_only(data_type const& given, data_type const& wanted) {
  if (given == wanted) return true;
  if ((is_ordered(wanted) && !is_ordered(given)) || is_runs(wanted)) return false;
  data_type const& from = decoded(given);
  data_type const& to = decoded(wanted);
  if (is_flat(from) && is_flat(to)) {
    return from == to || (is_text(from) && is_text(to)) || (is_binary(from) && is_binary(to)) ||
           (is_decimal(from) && is_decimal(to) && from.precision() == to.precision() &&
            from.scale() == to.scale());
  }
  if (given.id() == type_id::structure && wanted.id() == type_id::structure) {
    return std::ranges::equal(given.fields(), wanted.fields(), [](field const& a, field const& b) {
      return a.name == b.name && fits(a, b);
    });
  }
  if (!is_any_list(given) || !is_any_list(wanted) || is_map(given) != is_map(wanted)) return false;
  bool const has_size = layout_of(wanted).kind == layout_kind::fixed_list;
  return (!has_size || given.detail()->format == wanted.detail()->format) &&
         given.detail()->flags == wanted.detail()->flags &&
         fits(given.fields()[0], wanted.fields()[0]);
}

column_view relayout(column_view const& column, data_type const& wanted, run_budget& budget) {
  return convert(column, {column.size()}, wanted, budget);
}

table encode_outputs(table const& result, std::span<encoded_output const> wanted,
                     run_budget& budget) {
  std::vector<column_view> columns{result.columns().begin(), result.columns().end()};
  for (encoded_output const& each : wanted) {
    column_view const& flat = result.column(each.index);
    columns[each.index] = retain(in_place(place_name("output", each.index, flat.name()), {},
                                          [&] { return relayout(flat, each.type, budget); }),
                                 flat.name());
  }
  return {std::move(columns), result.num_rows()};
}

}  // namespace jitform

// Reads the formats of `printf` and `format` that differ from row to row.
#include <jitform/error.hpp>

#include "host/format_strings.hpp"
#include "host/symbols.hpp"
#include "host_formats.hpp"
#include "text.hpp"

#include <memory>

namespace jitform::host {
namespace {

rt::field_count count_of(std::optional<format_count> const& count) {
  if (!count) return {-1, -1};
  if (count->argument) return {-1, static_cast<rt::i64>(*count->argument)};
  return {count->value, -1};
}

rt::format_part part_of(rt::text plain, std::optional<format_field> const& field) {
  if (!field) return {.plain = plain, .argument = -1};
  return {.plain = plain,
          .argument = static_cast<rt::i64>(field->argument),
          .width = count_of(field->width),
          .precision = count_of(field->precision),
          .fill = field->fill,
          .align = field->align,
          .plus = field->plus,
          .separator = field->separator,
          .style = field->style,
          .is_alternate = field->is_alternate};
}

rt::format_part* parts_in(rt::scratch& memory, bool is_printf, std::string_view format) {
  // The pieces are on the heap, where no limit counts them, and take 100 times their text.
  constexpr std::size_t longest_format = 1 << 16;
  if (format.size() > longest_format) return nullptr;
  std::vector const pieces = is_printf ? read_printf(format) : read_format(format);
  std::size_t const parts_bytes = pieces.size() * sizeof(rt::format_part);
  std::size_t bytes = alignof(rt::format_part) + parts_bytes + format.size();
  void* start = rt::reserve(memory, static_cast<rt::i64>(bytes));
  if (start == nullptr) return nullptr;
  rt::keep(memory, static_cast<rt::i64>(bytes));
  auto* const parts = static_cast<rt::format_part*>(
      std::align(alignof(rt::format_part), parts_bytes, start, bytes));
  char* next = static_cast<char*>(start) + parts_bytes;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    std::string const& plain = pieces[i].text;
    std::construct_at(parts + i, part_of({next, std::ssize(plain)}, pieces[i].field));
    next += plain.copy(next, plain.size());
  }
  return parts;
}

}  // namespace

std::span<symbol const> format_symbols() {
  static symbol const symbols[] = {symbol_of("jitform_read_format", rt::jitform_read_format)};
  return symbols;
}

}  // namespace jitform::host

jitform::rt::format_part* jitform::rt::jitform_read_format(scratch& memory, bool is_printf,
                                                           text format) noexcept {
  try {
    return host::parts_in(memory, is_printf, {format.data, static_cast<std::size_t>(format.size)});
  } catch (error const&) {
    return nullptr;
  } catch (...) {
    memory.refill(memory, i64{1} << 56);  // A request that cannot be met ends the run.
    return nullptr;
  }
}

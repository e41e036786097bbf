// Prints loads and stores, through the readers and writers of runtime/.
#include "emit/kernel_printer.hpp"

#include <fmt/core.h>

namespace jitform {
namespace {

bool is_bits(array_access const& array) {
  return array.as == encoding::value_bits || array.as == encoding::validity_bits;
}

std::string_view bitmap_of(array_access const& array) {
  return array.as == encoding::value_bits ? "$.values" : "$.validity";
}

std::string_view element_name(array_access const& array) {
  return array.stored == machine_type::i1 ? "u8" : name_of(array.stored);
}

std::string elements_of(array_access const& array) {
  return array.elements == 1 ? "$" : fmt::format("elements_of($, {})", array.elements);
}

}  // namespace

bool kernel_printer::is_in_word_pairs(array_access const& array) {
  if (is_for_gpu_ || array.stored != machine_type::interval || array.as != encoding::plain)
    return false;
  unit_.include("word_pairs.hpp");
  return true;
}

std::string kernel_printer::reader(array_access const& array) {
  if (array.elements != 1) unit_.include("cells.hpp");
  std::string name =
      fmt::format("{}reader<{}>", is_in_word_pairs(array) ? "word_pair_" : "", element_name(array));
  if (array.as == encoding::offsets) {
    name = "offset_text_" + name;
  } else if (array.as == encoding::child || array.as == encoding::elements) {
    name = (array.as == encoding::child ? "child_" : "element_") + name;
  } else if (array.as == encoding::low_word) {
    auto const* const loop = std::get_if<loops::rows>(&kernel_.loop);
    name = fmt::format("low_word_reader<{}>",
                       loop == nullptr || loop->speed != loops::rows::pace::by_row);
  }
  return text_.accessor(name, array.slot, elements_of(array));
}

// Tags count a kernel's writers, not the plan's slots, so that kernels share instantiations.
std::string kernel_printer::writer(array_access const& array) {
  ++writers_;
  std::string_view const kind = is_in_word_pairs(array) ? "word_pair_writer" : "writer";
  return text_.accessor(array.as == encoding::low_word
                            ? fmt::format("low_word_writer<{}>", writers_)
                            : fmt::format("{}<{}, {}>", kind, element_name(array), writers_),
                        array.slot, elements_of(array));
}

std::string kernel_printer::bit_follower(std::string_view kind) const {
  return strip_size_ > 1 ? fmt::format("strip_bit_{}<{}>", kind, strip_size_)
                         : fmt::format("bit_{}", kind);
}

std::string kernel_printer::bit_at(array_access const& array, register_id index) {
  std::string const arguments = fmt::format("{}, $.offset", bitmap_of(array));
  if (index != no_register && index == row_ && std::holds_alternative<loops::rows>(kernel_.loop))
    return text_.follower(bit_follower("reader"), array.slot, arguments) + "[at]";
  return fmt::format("{}[{}]", text_.accessor("bit_lookup", array.slot, arguments),
                     value(index, "0"));
}

// Nothing, unless it loads a flag for the dictionary entry of the loop's own row.
std::optional<std::string> kernel_printer::flag_of_entry(instructions::load const& next) {
  auto const entry = entries_.find(next.index);
  if (next.from.stored != machine_type::i1 || entry == entries_.end()) return std::nullopt;
  nullable_register const index = entry->second.index;
  auto const indices = read_by_row_.find(index.value);
  if (indices == read_by_row_.end()) return std::nullopt;
  unit_.include("entry_flags.hpp");
  std::string const from = reader(indices->second);
  std::string const flags =
      text_.follower(fmt::format("entry_flags<{}>", element_name(indices->second)), next.from.slot,
                     fmt::format("$, {}, {}, end - begin", from,
                                 text_.accessor("i64", entry->second.slot, "$.entries")));
  return fmt::format("{}(at, {})", flags, value(index.valid, "true"));
}

void kernel_printer::print_head(instructions::load const& next) {
  unit_.include("text_heads.hpp");
  std::string const heads = text_.follower(
      next.from.as == encoding::views ? "view_heads"
                                      : fmt::format("offset_heads<{}, {}>", element_name(next.from),
                                                    (next.head_bytes.value() + 7) / 8),
      next.from.slot);
  spelled_[next.result].value = text_.declare(false, "text_head", 'v', heads + "[at]");
}

// It is told of the rows that the column is known to have.
std::string kernel_printer::view_reader(instructions::load const& next) {
  std::string_view arguments = "$";
  if (!is_for_gpu_ && next.index != no_register) {
    if (next.index == row_) arguments = "$, end";
    if (next.index == selected_row_) arguments = "$, run.selection[end - begin - 1] + 1";
  }
  return text_.accessor("view_text_reader", next.from.slot, arguments);
}

void kernel_printer::read_ahead(instructions::load const& next) {
  array_access const& from = next.from;
  std::string const asker = fmt::format("read_ahead<{}>", bytes_of(from.stored));
  if (next.index == row_) {
    if (std::get<loops::rows>(kernel_.loop).prefetches) text_.follower(asker, from.slot);
  } else if (next.index != selected_row_ && !is_uniform(next.result)) {
    unit_.include("bitmaps.hpp");
    text_.statement(false, fmt::format("{}.ask_beyond({});", text_.accessor(asker, from.slot),
                                       value(next.index)));
  } else if (next.index == selected_row_ && type(next.result) == machine_type::text) {
    unit_.include("text_ahead.hpp");
    std::string_view const place = from.as == encoding::views ? "i128" : element_name(from);
    text_.follower(fmt::format("text_ahead<{}>", place), from.slot, "$, run.selection, begin");
  }
}

void kernel_printer::print(instructions::find_entry const& next) {
  entries_.emplace(next.result, next);
  define(
      next.result, 'e',
      fmt::format("entry_of({}, {}, {})", value(next.index.value), value(next.index.valid, "true"),
                  text_.accessor("i64", next.slot, "$.entries")));
}

void kernel_printer::print(instructions::load const& next) {
  array_access const& from = next.from;
  if (is_bits(from)) {
    define(next.result, 'n', bit_at(from, next.index));
    return;
  }
  if (next.head_bytes) {
    print_head(next);
    return;
  }
  if (!is_for_gpu_ && next.index != no_register &&
      std::holds_alternative<loops::rows>(kernel_.loop)) {
    if (auto const flag = flag_of_entry(next)) {
      define(next.result, 'n', *flag);
      return;
    }
    if (next.index == row_) read_by_row_.emplace(next.result, from);
    if (next.is_from_input) read_ahead(next);
  }
  std::string const row = value(next.index, "0");
  if (strip_size_ > 1 && next.index != no_register && next.index == row_ && from.elements == 1) {
    std::string const strip = fmt::format("strip_reader<{}, {}>", element_name(from), strip_size_);
    define(next.result, 'v', text_.follower(strip, from.slot) + "[at]");
  } else if (from.as == encoding::views) {
    define(next.result, 'v',
           fmt::format("{}({}, {})", view_reader(next), row, value(next.valid, "true")));
  } else {
    define(next.result, 'v', fmt::format("{}[{}]", reader(from), row));
  }
  if (spelling& loaded = spelled_[next.result]; type(next.result) == machine_type::failure)
    loaded = {text_.declare(is_uniform(next.result), "bool", 'f', loaded.value + " != 0"),
              loaded.value};
}

void kernel_printer::print(instructions::store const& next) {
  std::string stored = value(next.source.value);
  if (is_bits(next.to)) {
    text_.statement(
        false, fmt::format("{}.put(at, {});",
                           text_.follower(bit_follower("writer"), next.to.slot, bitmap_of(next.to)),
                           stored));
    return;
  }
  if (type(next.source.value) == machine_type::failure) {
    stored += " ? " + spelled_[next.source.value].code + " : 0";
  } else if (next.source.valid != no_register) {
    stored = fmt::format("{} ? {} : text{{}}", value(next.source.valid), stored);
  }
  if (strip_size_ > 1) {
    std::string const strip =
        fmt::format("strip_writer<{}, {}>", element_name(next.to), strip_size_);
    text_.statement(false,
                    fmt::format("{}.put(at, {});", text_.follower(strip, next.to.slot), stored));
    return;
  }
  std::string const place = next.index != no_register ? value(next.index) : position();
  text_.statement(false, fmt::format("{}.put({}, {});", writer(next.to), place, stored));
}

}  // namespace jitform

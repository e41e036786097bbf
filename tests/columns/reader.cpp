// Reads Arrow structs a row at a time, straight from the format's specification.
#include "columns/producer.hpp"

#include <cstring>
#include <map>

namespace jitform::testing {
namespace {

std::int64_t integer(void const* buffer, std::int64_t index, int width) {
  std::int64_t value = 0;  // None of those that are read is negative.
  std::memcpy(&value, static_cast<char const*>(buffer) + index * width, width);
  return value;
}

bool bit(void const* buffer, std::int64_t index) {
  return (integer(buffer, index / 8, 1) >> index % 8) & 1;
}

std::string text(void const* buffer, std::int64_t first, std::int64_t size) {
  return "'" + std::string(static_cast<char const*>(buffer) + first, size) + "'";
}

int width_of(std::string const& format) {
  std::map<std::string, int> const widths{
      {"c", 1},    {"C", 1},       {"s", 2},         {"e", 2},          {"i", 4},   {"u", 4},
      {"z", 4},    {"+l", 4},      {"+m", 4},        {"+vl", 4},        {"w:0", 0}, {"w:3", 3},
      {"tin", 16}, {"d:38,2", 16}, {"d:5,-2,32", 4}, {"d:50,2,256", 32}};
  return widths.contains(format) ? widths.at(format) : 8;
}

std::string row_of(ArrowSchema const& schema, ArrowArray const& array, std::int64_t row) {
  if (row < 0 || row >= array.length) return "out of range";
  std::string const format = schema.format;
  std::int64_t const at = array.offset + row;
  void const* const* const buffers = array.buffers;
  int const width = width_of(format);
  auto const items = [&](std::int64_t child, std::int64_t first, std::int64_t count) {
    std::string list = "[";
    for (std::int64_t i = first; i < first + count; ++i) {
      list += row_of(*schema.children[child], *array.children[child], i) + ",";
    }
    return list + "]";
  };

  if (format == "n") return "null";
  if (format == "+us:5,7") return items(integer(buffers[0], at, 1) == 7, at, 1);
  if (format == "+ud:5,7") {
    return items(integer(buffers[0], at, 1) == 7, integer(buffers[1], at, 4), 1);
  }
  if (format == "+r") {
    ArrowArray const& ends = *array.children[0];
    std::int64_t run = 0;
    while (integer(ends.buffers[1], ends.offset + run, 4) <= at) ++run;
    return items(1, run, 1);
  }
  if (buffers[0] != nullptr && !bit(buffers[0], at)) return "null";
  if (format == "b") return bit(buffers[1], at) ? "true" : "false";
  if (format == "+w:3") return items(0, 3 * at, 3);
  if (format == "+s") {
    std::string fields;
    for (std::int64_t i = 0; i < array.n_children; ++i) fields += items(i, at, 1);
    return fields;
  }
  if (format == "vu" || format == "vz") {
    std::int64_t const size = integer(buffers[1], 4 * at, 4);
    if (size <= 12) return text(buffers[1], 16 * at + 4, size);
    std::int64_t const index = integer(buffers[1], 4 * at + 2, 4);
    std::int64_t const first = integer(buffers[1], 4 * at + 3, 4);
    if (first + size > integer(buffers[array.n_buffers - 1], index, 8)) return "out of range";
    return text(buffers[2 + index], first, size);
  }
  auto const value = [&](int ahead = 0) { return integer(buffers[1], at + ahead, width); };
  if (schema.dictionary != nullptr) return row_of(*schema.dictionary, *array.dictionary, value());
  if (format.starts_with("+v")) return items(0, value(), integer(buffers[2], at, width));
  if (format.starts_with("+")) return items(0, value(), value(1) - value());
  if (array.n_buffers == 3) return text(buffers[2], value(), value(1) - value());
  return text(buffers[1], at * width, width);
}

}  // namespace

std::vector<std::string> rows_of(arrow_pair const& pair) {
  std::vector<std::string> rows(pair.array.length);
  for (std::int64_t i = 0; i < pair.array.length; ++i) rows[i] = row_of(pair.schema, pair.array, i);
  return rows;
}

std::string describe(ArrowSchema const& schema) {
  std::string all =
      std::string{schema.name} + " " + schema.format + " " + std::to_string(schema.flags) + " (";
  if (char const* next = schema.metadata) {
    std::int64_t const pairs = integer(next, 0, 4);
    next += 4;
    for (std::int64_t i = 0; i < 2 * pairs; ++i, next += 4 + integer(next, 0, 4)) {
      all += text(next, 4, integer(next, 0, 4));
    }
  }
  for (std::int64_t i = 0; i < schema.n_children; ++i) all += describe(*schema.children[i]);
  if (schema.dictionary != nullptr) all += describe(*schema.dictionary);
  return all + ")";
}

}  // namespace jitform::testing

// Reads an ArrowSchema into a field. It comes from another library, so nothing in it is assumed.
#include <jitform/arrow.hpp>

#include "columns/arrow_format.hpp"
#include "columns/arrow_struct.hpp"
#include "columns/cells.hpp"
#include "columns/place.hpp"
#include "columns/unaligned.hpp"
#include "types/out_of_memory.hpp"
#include "types/type_detail.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace jitform {
namespace {

constexpr int most_depth = 64;  // As in Arrow's own importer. It also ends a cycle.

field read_field(ArrowSchema const& schema, int depth);

data_type other_type(type_detail detail) {
  if (auto cells = as_tensor(detail)) return *std::move(cells);
  constexpr std::array<std::string_view, 5> list_formats{"+l", "+L", "+vl", "+vL", "+w:"};
  type_id id = detail.format == "+m" ? type_id::map : type_id::other;
  if (std::ranges::any_of(list_formats,
                          [&](auto start) { return detail.format.starts_with(start); }))
    id = type_id::list;
  return {{.id = id}, std::make_shared<type_detail>(std::move(detail))};
}

void expect_children(ArrowSchema const& schema, std::size_t count) {
  if (std::cmp_not_equal(schema.n_children, count)) {
    fail(error_code::spec, "the format {:?} takes {} children, got {}",
         std::string_view{schema.format}, count, schema.n_children);
  }
}

std::vector<field> read_children(ArrowSchema const& schema, int depth) {
  if (schema.n_children < 0) fail(error_code::spec, "there are {} children", schema.n_children);
  std::vector<field> fields;
  for (std::int64_t i = 0; i < schema.n_children; ++i) {
    if (schema.children == nullptr || schema.children[i] == nullptr) {
      fail(error_code::spec, "child {} of the ArrowSchema is missing", i);
    }
    fields.push_back(read_field(*schema.children[i], depth + 1));
  }
  return fields;
}

std::size_t child_count(layout_kind kind, std::string_view format) {
  if (kind == layout_kind::sparse_union || kind == layout_kind::dense_union) {
    return union_codes(format).size();
  }
  if (kind == layout_kind::run_ends) return 2;
  return kind == layout_kind::fixed ? 0 : 1;
}

// The type that the format string and the children describe.
data_type read_format(ArrowSchema const& schema, int depth) {
  if (schema.format == nullptr) fail(error_code::spec, "the ArrowSchema has no format string");
  std::string_view const format = schema.format;
  if (auto flat = flat_type_of_format(format)) {
    expect_children(schema, 0);
    return *std::move(flat);
  }
  layout_kind const kind = layout_of_format(format).kind;
  if (kind == layout_kind::structure) return structure(read_children(schema, depth));

  expect_children(schema, child_count(kind, format));
  type_detail detail{.fields = read_children(schema, depth), .format = std::string{format}};
  if (format == "+m") {
    data_type const& entry = detail.fields[0].type;
    if (entry.id() != type_id::structure || entry.fields().size() != 2) {
      fail(error_code::spec, "a map holds structs of a key and a value, got {}", to_string(entry));
    }
    detail.flags = schema.flags & ARROW_FLAG_MAP_KEYS_SORTED;
  }
  if (kind == layout_kind::run_ends &&
      !is_between(detail.fields[0].type, type_id::int16, type_id::int64)) {
    fail(error_code::spec, "run ends are int16, int32 or int64, got {}",
         to_string(detail.fields[0].type));
  }
  return other_type(std::move(detail));
}

data_type read_storage(ArrowSchema const& schema, int depth) {
  data_type type = read_format(schema, depth);
  if (schema.dictionary == nullptr) return type;
  if (!is_integer(type)) {
    fail(error_code::spec, "a dictionary's indices are integers, got {}", to_string(type));
  }
  type_detail detail{
      .fields = {{.type = type}, {.type = read_field(*schema.dictionary, depth + 1).type}},
      .flags = schema.flags & ARROW_FLAG_DICTIONARY_ORDERED};
  return {{.id = type_id::dictionary}, std::make_shared<type_detail>(std::move(detail))};
}

// Metadata is a count of pairs, then each key and value as a length and that many bytes.
data_type with_extension(data_type storage, char const* metadata) {
  if (metadata == nullptr) return storage;
  auto const next_count = [&] {
    auto const count = load<std::int32_t>(metadata);
    if (count < 0) fail(error_code::spec, "the metadata holds a length of {}", count);
    metadata += sizeof count;
    return static_cast<std::size_t>(count);
  };
  auto const next_text = [&] {
    std::size_t const size = next_count();
    return std::string_view{std::exchange(metadata, metadata + size), size};
  };
  type_detail detail;
  for (std::size_t pairs = next_count(); pairs > 0; --pairs) {
    std::string_view const key = next_text();
    std::string_view const value = next_text();
    if (key == extension_name_key) detail.extension_name = value;
    if (key == extension_metadata_key) detail.extension_metadata = value;
  }
  if (detail.extension_name.empty()) return storage;
  if (auto flat = flat_type_of_extension(detail.extension_name, storage)) return *std::move(flat);
  detail.fields.push_back({.type = std::move(storage)});
  return other_type(std::move(detail));
}

field read_field(ArrowSchema const& schema, int depth) {
  if (schema.release == nullptr) fail(error_code::spec, "the ArrowSchema was already released");
  if (depth > most_depth) fail(error_code::spec, "the type is nested over {} deep", most_depth);
  std::string const name = schema.name != nullptr ? schema.name : "";
  auto const read = [&] {
    return field{name, with_extension(read_storage(schema, depth), schema.metadata),
                 (schema.flags & ARROW_FLAG_NULLABLE) != 0};
  };
  // A batch has no name, and its children are its columns.
  if (name.empty()) return read();
  return in_place(depth <= 1 ? "column" : "field", name, read);
}

// The importer checks the description, and finds the types that have an id of their own.
data_type as_imported(type_detail described) {
  arrow_struct<ArrowSchema> schema;
  export_field(
      {.type = {{.id = type_id::other}, std::make_shared<type_detail>(std::move(described))}},
      schema.get());
  return import_field(*schema).type;
}

}  // namespace

data_type arrow_type(std::string_view format, std::vector<field> children) {
  return as_imported({.fields = std::move(children), .format = std::string{format}});
}

data_type extension_type(std::string_view name, data_type const& storage,
                         std::string_view metadata) {
  if (name.empty()) fail(error_code::type, "an extension type needs a name");
  return as_imported({.fields = {{.type = storage}},
                      .extension_name = std::string{name},
                      .extension_metadata = std::string{metadata}});
}

field import_field(ArrowSchema const& schema) try {
  return read_field(schema, 0);
} catch (std::bad_alloc const&) {
  fail_for_memory();
}

}  // namespace jitform

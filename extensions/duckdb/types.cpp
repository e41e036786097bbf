#include "types.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

namespace jitform_duckdb {
namespace {

struct flat_type {
  duckdb_type id;
  char const* name;
  char const* format;
  std::size_t width;
};

constexpr flat_type flat_types[] = {
    {DUCKDB_TYPE_DOUBLE, "double", "g", 8},
    {DUCKDB_TYPE_FLOAT, "float", "f", 4},
    {DUCKDB_TYPE_BIGINT, "bigint", "l", 8},
    {DUCKDB_TYPE_INTEGER, "integer", "i", 4},
    {DUCKDB_TYPE_SMALLINT, "smallint", "s", 2},
    {DUCKDB_TYPE_TINYINT, "tinyint", "c", 1},
    {DUCKDB_TYPE_UBIGINT, "ubigint", "L", 8},
    {DUCKDB_TYPE_UINTEGER, "uinteger", "I", 4},
    {DUCKDB_TYPE_USMALLINT, "usmallint", "S", 2},
    {DUCKDB_TYPE_UTINYINT, "utinyint", "C", 1},
    {DUCKDB_TYPE_BOOLEAN, "boolean", "b", 1},
    {DUCKDB_TYPE_VARCHAR, "varchar", "vu", 16},
    {DUCKDB_TYPE_BLOB, "blob", "vz", 16},
    {DUCKDB_TYPE_DATE, "date", "tdD", 4},
    {DUCKDB_TYPE_TIME, "time", "ttu", 8},
    {DUCKDB_TYPE_TIMESTAMP, "timestamp", "tsu:", 8},
    {DUCKDB_TYPE_TIMESTAMP_S, "timestamp_s", "tss:", 8},
    {DUCKDB_TYPE_TIMESTAMP_MS, "timestamp_ms", "tsm:", 8},
    {DUCKDB_TYPE_TIMESTAMP_NS, "timestamp_ns", "tsn:", 8},
    {DUCKDB_TYPE_INTERVAL, "interval", "tin", 16},
    {DUCKDB_TYPE_UUID, "uuid", "w:16", 16},
};
constexpr std::pair<duckdb_type, char const*> refused_types[] = {
    {DUCKDB_TYPE_HUGEINT, "HUGEINT. Cast it to DECIMAL(38, 0)"},
    {DUCKDB_TYPE_UHUGEINT, "UHUGEINT. Cast it to DECIMAL(38, 0)"},
    {DUCKDB_TYPE_ENUM, "ENUM. Cast it to VARCHAR"},
    {DUCKDB_TYPE_BIT, "BIT. Cast it to VARCHAR or BLOB"},
    {DUCKDB_TYPE_TIME_TZ, "TIMETZ. Cast it to TIME"},
    {DUCKDB_TYPE_UNION, "UNION. Pass its members"},
};
// One pair of a key and a value, with the count and the lengths in 32 bits.
constexpr char uuid_metadata[] = "\1\0\0\0\24\0\0\0ARROW:extension:name\12\0\0\0arrow.uuid";
constexpr std::uint8_t most_digits = 38;

column_type decimal_type(duckdb_logical_type type) {
  int const digits = duckdb_decimal_width(type);
  std::size_t width = 2;
  for (int const most : {4, 9, 18}) width *= digits > most ? 2 : 1;
  std::size_t const arrow_bits = 8 * std::max<std::size_t>(width, 4);
  return {DUCKDB_TYPE_DECIMAL,
          "d:" + std::to_string(digits) + "," + std::to_string(duckdb_decimal_scale(type)) + "," +
              std::to_string(arrow_bits),
          width};
}

column_type array_type(duckdb_logical_type type) {
  std::size_t const size = duckdb_array_type_array_size(type);
  column_type result{DUCKDB_TYPE_ARRAY, "+w:" + std::to_string(size), size};
  owned<duckdb_logical_type> const element{duckdb_array_type_child_type(type)};
  result.children.push_back(type_of(element.get()));
  result.children.back().name = "item";
  return result;
}

// To DuckDB too, a map is a list of structs of a key and a value.
column_type list_type(duckdb_logical_type type, duckdb_type id) {
  column_type result{id, id == DUCKDB_TYPE_MAP ? "+m" : "+l"};
  owned<duckdb_logical_type> const child{duckdb_list_type_child_type(type)};
  column_type& item = result.children.emplace_back(type_of(child.get()));
  item.name = "item";
  if (id == DUCKDB_TYPE_MAP) item.is_nullable = item.children.front().is_nullable = false;
  return result;
}

// DuckDB keeps a UUID as a signed integer that sorts as its text does.
void flip_uuid(std::uint8_t* bytes, std::size_t sign_byte) noexcept {
  bytes[sign_byte] ^= 0x80;
  std::reverse(bytes, bytes + 16);
}

column_type struct_type(duckdb_logical_type type) {
  column_type result;
  for (idx_t i = 0; i < duckdb_struct_type_child_count(type); ++i) {
    owned<duckdb_logical_type> const field{duckdb_struct_type_child_type(type, i)};
    result.children.push_back(type_of(field.get()));
    result.children.back().name = owned<char*>{duckdb_struct_type_child_name(type, i)}.get();
  }
  return result;
}

template <class T>
bool has_infinity(void const* values, void const* validity, std::size_t rows) {
  constexpr T infinity = std::numeric_limits<T>::max();
  auto const* const counts = static_cast<T const*>(values);
  for (std::size_t row = 0; row < rows; ++row) {
    if ((counts[row] == infinity || counts[row] == -infinity) && is_valid(validity, row))
      return true;
  }
  return false;
}

}  // namespace

column_type type_of(duckdb_logical_type type) {
  duckdb_type const id = duckdb_get_type_id(type);
  for (flat_type const& flat : flat_types) {
    if (flat.id == id) return {id, flat.format, flat.width};
  }
  switch (id) {
    case DUCKDB_TYPE_SQLNULL: return {id, "n"};
    case DUCKDB_TYPE_DECIMAL: return decimal_type(type);
    case DUCKDB_TYPE_ARRAY: return array_type(type);
    case DUCKDB_TYPE_LIST:
    case DUCKDB_TYPE_MAP: return list_type(type, id);
    case DUCKDB_TYPE_STRUCT: return struct_type(type);
    case DUCKDB_TYPE_TIMESTAMP_TZ:
      fail(
          "an extension cannot read the session's time zone, which a TIMESTAMPTZ needs. Cast it "
          "to TIMESTAMP, or use AT TIME ZONE");
    default: break;
  }
  for (auto const& [refused, advice] : refused_types) {
    if (refused == id) fail(std::string{"jitform does not take "} + advice);
  }
  fail(
      "its type is not a number, a BOOLEAN, VARCHAR, BLOB, UUID, DATE, TIME, TIMESTAMP, INTERVAL, "
      "or a LIST, ARRAY, STRUCT or MAP of those. Cast it to one");
}

bool differs_from_arrow(column_type const& type) noexcept {
  return type.id == DUCKDB_TYPE_INTERVAL || type.id == DUCKDB_TYPE_UUID;
}

void to_arrow(column_type const& type, void* value) {
  if (type.id == DUCKDB_TYPE_UUID) {
    flip_uuid(static_cast<std::uint8_t*>(value), 15);
    return;
  }
  duckdb_interval span;
  std::memcpy(&span, value, sizeof span);
  if (__builtin_mul_overflow(span.micros, 1000, &span.micros))
    fail("the hours of an INTERVAL must come to less than 292 years. Write them as days");
  std::memcpy(value, &span, sizeof span);
}

void from_arrow(column_type const& type, void* value) {
  if (type.id == DUCKDB_TYPE_UUID) {
    flip_uuid(static_cast<std::uint8_t*>(value), 0);
    return;
  }
  duckdb_interval span;
  std::memcpy(&span, value, sizeof span);
  if (span.micros % 1000 != 0) fail("a result has nanoseconds, which an INTERVAL cannot hold");
  span.micros /= 1000;
  std::memcpy(value, &span, sizeof span);
}

void append_key(column_type const& type, std::string& key) {
  key.append(type.format).append(1, '\0').append(type.name).append(1, '\0');
  for (column_type const& child : type.children) append_key(child, key);
  key += ';';
}

void refuse_infinity(column_type const& type, void const* values, void const* validity,
                     std::size_t rows) {
  if ((type.id == DUCKDB_TYPE_DATE && has_infinity<std::int32_t>(values, validity, rows)) ||
      (type.format.starts_with("ts") && has_infinity<std::int64_t>(values, validity, rows))) {
    fail("jitform has no infinite dates or timestamps. Leave them out with isfinite()");
  }
}

std::vector<result_type> result_types() {
  std::vector<result_type> results;
  for (flat_type const& flat : flat_types) {
    results.push_back({std::string{"jitform_"} + flat.name,
                       owned<duckdb_logical_type>{duckdb_create_logical_type(flat.id)}});
  }
  for (std::uint8_t scale = 0; scale <= most_digits; ++scale) {
    results.push_back({"jitform_decimal_" + std::to_string(scale),
                       owned<duckdb_logical_type>{duckdb_create_decimal_type(most_digits, scale)}});
  }
  return results;
}

arrow_schema::arrow_schema(column_type const& type) {
  children_.reserve(type.children.size());
  for (column_type const& child : type.children)
    pointers_.push_back(&children_.emplace_back(child).schema_);
  schema_ = {.format = type.format.c_str(),
             .name = type.name.c_str(),
             .metadata = type.id == DUCKDB_TYPE_UUID ? uuid_metadata : nullptr,
             .flags = type.is_nullable ? ARROW_FLAG_NULLABLE : 0,
             .n_children = std::ssize(pointers_),
             .children = pointers_.data(),
             .release = release_nothing<ArrowSchema>};
}

}  // namespace jitform_duckdb

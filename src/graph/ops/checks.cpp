// What an expression can say of itself: its type, and that a row is wrong.
#include "graph/ops/checks.hpp"

#include "graph/ops/groups.hpp"
#include "graph/ops/rules.hpp"
#include "types/json_type.hpp"
#include "types/names.hpp"
#include "types/type_detail.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

namespace jitform::ops {
namespace {

// clang-format off
constexpr auto plain_names = std::to_array<std::pair<type_id, std::string_view>>({
    {type_id::null, "\"NULL\""}, {type_id::boolean, "BOOLEAN"},
    {type_id::int8, "TINYINT"}, {type_id::int16, "SMALLINT"},
    {type_id::int32, "INTEGER"}, {type_id::int64, "BIGINT"},
    {type_id::uint8, "UTINYINT"}, {type_id::uint16, "USMALLINT"},
    {type_id::uint32, "UINTEGER"}, {type_id::uint64, "UBIGINT"},
    {type_id::float32, "FLOAT"}, {type_id::float64, "DOUBLE"},
    {type_id::string, "VARCHAR"}, {type_id::binary, "BLOB"},
    {type_id::date32, "DATE"}, {type_id::date64, "DATE"},
    {type_id::time32, "TIME"}, {type_id::duration, "INTERVAL"},
    {type_id::interval, "INTERVAL"}, {type_id::uuid, "UUID"}});
// clang-format on

// By `time_unit`.
constexpr std::array timestamp_names{"TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP", "TIMESTAMP_NS"};

std::string field_name(std::string_view name) {
  auto const is_plain = [](char c) {
    return ((c | ' ') >= 'a' && (c | ' ') <= 'z') || (c >= '0' && c <= '9') || c == '_';
  };
  if (!name.empty() && name.front() > '9' && std::ranges::all_of(name, is_plain))
    return std::string{name};
  std::string text = "\"";
  for (char const c : name) text.append(c == '"' ? 2 : 1, c);
  return text + '"';
}

// DuckDB's name for the type that it reads this one as; Arrow's where it has none.
std::string sql_name(data_type const& given) {
  data_type const type = logical_type(given);
  if (is_json(type)) return "JSON";
  auto const* const plain =
      std::ranges::find_if(plain_names, [&](auto const& each) { return each.first == type.id(); });
  if (plain != plain_names.end()) return std::string{plain->second};
  if (is_decimal(type)) return fmt::format("DECIMAL({},{})", type.precision(), type.scale());
  if (is_time_of_day(type)) return type.unit() == time_unit::nanosecond ? "TIME_NS" : "TIME";
  if (is_timestamp(type)) {
    return type.zone().empty() ? timestamp_names.at(static_cast<std::size_t>(type.unit()))
                               : "TIMESTAMP WITH TIME ZONE";
  }
  if (is_tensor(type))
    return fmt::format("{}[{}]", sql_name(type.element_type()), size_of(type.shape()));
  if (type.id() == type_id::structure) {
    std::vector<std::string> fields;
    for (field const& part : type.fields())
      fields.push_back((part.name.empty() ? "" : field_name(part.name) + " ") +
                       sql_name(part.type));
    return fmt::format("STRUCT({})", fmt::join(fields, ", "));
  }
  if (is_list(type)) return sql_name(item_type(type)) + "[]";
  if (!is_map(type)) return to_string(type);
  std::span const entry = item_type(type).fields();
  return fmt::format("MAP({}, {})", sql_name(entry[0].type), sql_name(entry[1].type));
}

std::optional<expr> cast_to_type(operand_list operands, attribute_map const&) {
  if (is_null(logical_type(operands[1])))
    fail(error_code::type, "`cast_to_type` needs a type, and a bare NULL has none. Cast it");
  return cast(operands[0], operands[1].type());
}

constexpr operation rows[] = {
    {.name = "raise_error",
     .spellings = "error",
     .signature = "(message: string) -> null or null or error",
     .since = 4,
     .invalid = "the expression raised this error",
     .doc =
         "Fails with `invalid_value` in each row that reaches it with a message. The error "
         "shows this call and the row, and its `reason` is the message's first 1,000 characters. "
         "A message that is no constant is computed again for that row. That is not done on a "
         "GPU, under `on_error = report`, in `list_reduce` or an inner lambda, or for a message "
         "that depends on a UDF, the clock or random values.",
     .example = "CASE WHEN 1 > 2 THEN error('too large') ELSE 1 END = 1"},
    {.name = "typeof",
     .spellings = "typeof",
     .signature = "(x: any) -> string",
     .expand =
         [](operand_list x, attribute_map const&) {
           return std::optional<expr>{scalar{sql_name(x[0].type())}};
         },
     .doc = "The name of its type in SQL. It is not computed, so it cannot fail.",
     .example = "typeof(1.5) = 'DECIMAL(2,1)'"},
    {.name = "pg_typeof",
     .spellings = "pg_typeof",
     .signature = "(x: any) -> string",
     .expand =
         [](operand_list x, attribute_map const&) {
           return std::optional<expr>{scalar{folded(sql_name(x[0].type()))}};
         },
     .doc = "`typeof`, in lower case.",
     .example = "pg_typeof(1) = 'integer'"},
    {.name = "cast_to_type",
     .spellings = "cast_to_type",
     .signature = "(x: any, like: any) -> any",
     .expand = cast_to_type,
     .doc = "`x`, cast to the type of `like`, which is not computed.",
     .example = "cast_to_type('42', NULL::INTEGER) = 42"},
};

}  // namespace

bool is_raised_error(node const& made) noexcept { return made.op == &rows[0]; }

constinit operation_group const checks{
    .title = "Checks", .runtime_file = "ops/errors.hpp", .rows = rows};

}  // namespace jitform::ops

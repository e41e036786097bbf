// UUIDs: their casts, and what they hold. run_values.cpp makes new ones.
#include "ops/uuids.hpp"

#include "graph/ops/groups.hpp"
#include "graph/ops/rules.hpp"

#include <bit>

namespace jitform::ops {
namespace {

// Text that does not read well is left to fail in the rows that reach it.
std::optional<expr> literal_uuid(operand_list operands, attribute_map const& attributes) {
  auto const text = constant_text(operands[0]);
  if (!text || !is_uuid(get_attribute<data_type>(attributes, "to"))) return std::nullopt;
  auto const read = rt::text_to_uuid({text->data(), std::ssize(*text)});
  if (read.invalid) return std::nullopt;
  return scalar::from_bytes(std::bit_cast<scalar::storage>(read.value), uuid);
}

template <bool (*From)(data_type const&), bool (*To)(data_type const&)>
std::optional<typed_call> cast_rule(operand_list operands, attribute_map const& attributes) {
  data_type const from = logical_type(operands[0]);
  data_type const to = logical_type(get_attribute<data_type>(attributes, "to"));
  if (!From(from) || !To(to)) return std::nullopt;
  return typed_call{
      .operands = {from}, .results = {to}, .fails = cast_failure(attributes, is_uuid(to))};
}

constexpr operation rows[] = {
    {.name = "literal_uuid",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .signature = "(x: string) -> uuid",
     .expand = literal_uuid},
    {.name = "text_to_uuid",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .form = "CAST({} AS type)",
     .signature = "(x: string) -> uuid",
     .attributes = cast_attributes,
     .rule = cast_rule<is_text, is_uuid>,
     .is_costly = true,
     .cost = 30,
     .since = 4,
     .invalid = "the text is not a UUID, which has 32 hexadecimal digits",
     .doc = "32 hexadecimal digits in either case, with hyphens anywhere, and perhaps in braces.",
     .example = "CAST(repeat('Ab', 16) AS UUID) = UUID 'abababab-abab-abab-abab-abababababab'"},
    {.name = "uuid_to_text",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .form = "CAST({} AS type)",
     .signature = "(x: uuid) -> string",
     .attributes = cast_attributes,
     .rule = cast_rule<is_uuid, is_text>,
     .is_costly = true,
     .uses_scratch = true,
     .cost = 8,
     .since = 4,
     .doc = "In lower case, with four hyphens.",
     .example = "length(CAST(uuid() AS VARCHAR)) = 36"},
    {.name = "binary_to_uuid",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .form = "CAST({} AS type)",
     .signature = "(x: binary) -> uuid",
     .attributes = cast_attributes,
     .rule = cast_rule<is_binary, is_uuid>,
     .is_costly = true,
     .cost = 2,
     .since = 4,
     .invalid = "there are not 16 bytes",
     .doc = "16 bytes, in the order in which they are printed.",
     .example = "CAST(unhex(repeat('ab', 16)) AS UUID) = CAST(repeat('ab', 16) AS UUID)"},
    {.name = "uuid_to_binary",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .form = "CAST({} AS type)",
     .signature = "(x: uuid) -> binary",
     .attributes = cast_attributes,
     .rule = cast_rule<is_uuid, is_binary>,
     .is_costly = true,
     .uses_scratch = true,
     .cost = 2,
     .since = 4,
     .doc = "Its 16 bytes.",
     .example = "octet_length(CAST(uuid() AS BLOB)) = 16"},
    {.name = "uuid_extract_version",
     .spellings = "uuid_extract_version",
     .signature = "(x: uuid) -> uint32",
     .since = 4,
     .doc = "Its version, which is its 13th digit.",
     .example = "uuid_extract_version('019482e4-1441-7aad-8127-eec99573b0a0') = 7"},
    {.name = "uuid_extract_timestamp",
     .spellings = "uuid_extract_timestamp",
     .signature = "(x: uuid) -> timestamp or error",
     .refine =
         [](operand_list, attribute_map const&, typed_call& typed) {
           typed.results = {timestamp(time_unit::microsecond, "UTC")};
         },
     .since = 4,
     .invalid = "the UUID is not of version 7",
     .doc = "The millisecond, in UTC, at which a UUID of version 7 was made.",
     .example = "uuid_extract_timestamp('019482e4-1441-7aad-8127-eec99573b0a0') = "
                "TIMESTAMPTZ '2025-01-20 08:46:13.057Z'"},
    {.name = "uuid_word",
     .form = "{}",
     .signature = "(x: uuid) -> int64",
     .attributes = "high:flag",
     .refine = [](operand_list, attribute_map const& attributes,
                  typed_call& typed) { typed.numbers = {has_flag(attributes, "high")}; },
     .since = 4},
};

}  // namespace

constinit operation_group const uuids{
    .title = "UUIDs", .runtime_file = "ops/uuids.hpp", .rows = rows};

}  // namespace jitform::ops

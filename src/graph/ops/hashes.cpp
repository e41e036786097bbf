// `hash`, and the message digests.
#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/interval.hpp"
#include "graph/ops/time_rules.hpp"

namespace jitform::ops {
namespace {

constexpr std::uint64_t hash_of_null = 0xBF58476D1CE4E5B9;

std::optional<typed_call> number_rule(operand_list operands, attribute_map const&) {
  constexpr int most_digits_in_32_bits = 9;
  data_type type = widened(logical_type(operands[0]));
  if (is_boolean(type) || (is_integer(type) && bit_width(type) < 32)) type = int32;
  if (!is_number(type) && !is_temporal(type)) return std::nullopt;
  bool const is_short =
      is_decimal(type) ? type.precision() <= most_digits_in_32_bits : bit_width(type) == 32;
  return typed_call{.operands = {type}, .results = {uint64}, .numbers = {is_short}};
}

expr hash_number(expr const& value) { return jitform::bind("hash_number", {value})[0]; }

// As DuckDB's interval, in which 24 hours are a day and 30 days a month.
expr hash_length(expr const& days, expr const& micros) {
  return call("xor", {call("xor", {hash_number(call("//", {days, 30})), hash_number(days % 30)}),
                      hash_number(micros)});
}

expr hash_duration(expr const& value) {
  constexpr auto day = static_cast<std::int64_t>(micros_per_day);
  expr const micros = epoch_count(value, time_unit::microsecond);
  return hash_length(call("//", {micros, day}), micros % day);
}

// Equal intervals must hash alike, so days and a time of opposite signs are first set off.
expr hash_interval(expr const& value) {
  constexpr std::int64_t day = 1000 * micros_per_day;
  expr const nanos = interval_field(value, times::nanosecond);
  expr const days = interval_field(value, times::month) * 30 + interval_field(value, times::day) +
                    call("//", {nanos, day});
  expr const rest = nanos % day;
  expr const borrowed = convert(days > 0 && rest < 0, int64) - convert(days < 0 && rest > 0, int64);
  return hash_length(days - borrowed, call("//", {rest + borrowed * day, 1000}));
}

expr hash_uuid(expr const& value) {
  return call("xor", {hash_number(jitform::bind("uuid_word", {value})[0]),
                      hash_number(jitform::bind("uuid_word", {value}, {{"high", true}})[0])});
}

// A time is hashed in the type that DuckDB reads it as.
expr hash_valid(expr const& value) {
  data_type const type = logical_type(value);
  if (is_bytes(type)) return jitform::bind("hash_bytes", {value})[0];
  if (is_duration(type)) return hash_duration(value);
  if (is_interval(type)) return hash_interval(value);
  if (is_uuid(type)) return hash_uuid(value);
  if (is_date(type)) return hash_number(convert(value, date32));
  bool const is_in_micros =
      is_zoned(type) || (is_time_of_day(type) && type.unit() != time_unit::nanosecond);
  return hash_number(is_in_micros ? epoch_count(value, time_unit::microsecond) : value);
}

bool has_parts(expr const& value) {
  return is_tensor(value.type()) || is_nested(logical_type(value));
}

// A struct counts as its fields and a list as its items, each of which is hashed by itself.
std::optional<expr> hash_nested(std::optional<expr> so_far, expr const& value) {
  auto const then = [](expr const& earlier, expr const& later) {
    return primitive("combine_hashes", {earlier, later});
  };
  if (is_struct(logical_type(value))) {
    for (expr const& part : fields_of(value)) {
      if (has_parts(part)) {
        so_far = hash_nested(so_far, part);
      } else {
        so_far = so_far ? then(*so_far, call("hash", {part})) : call("hash", {part});
      }
    }
    return so_far;
  }
  expr const hashes = mapped(as_list(value), [](expr const& item) { return call("hash", {item}); });
  expr const start = so_far.value_or(null_of(uint64));
  expr const all =
      fold("hash", size_of_list(hashes), start, [&](expr const& earlier, expr const& i) {
        return call("coalesce", {then(earlier, item_at(hashes, i)), item_at(hashes, i)});
      });
  return call("coalesce", {all, start, scalar{hash_of_null}});
}

std::optional<expr> hash(operand_list operands, attribute_map const&) {
  std::optional<expr> all;
  for (expr const& operand : operands) {
    if (has_parts(operand)) {
      all = hash_nested(all, operand);
      continue;
    }
    if (!is_flat(logical_type(operand))) return std::nullopt;
    expr const of_null = scalar{hash_of_null};
    expr const one =
        is_null(logical_type(operand)) ? of_null : call("ifnull", {hash_valid(operand), of_null});
    all = all ? jitform::bind("combine_hashes", {*all, one})[0] : one;
  }
  return all;
}

constexpr operation hash_rows[] = {
    {.name = "hash",
     .spellings = "hash",
     .signature = "(value: any...) -> uint64",
     .expand = hash,
     .doc = "A fast hash for buckets and samples, with the values of DuckDB 1.5, which will not "
            "change. It is never null, and it depends on the types: a negative int32 and int64 "
            "differ, as do timestamps in two units. It is not cryptographic.",
     .example = "hash(1) = 4717996019076358352"},
    {.name = "hash_number",
     .form = "hash({})",
     .signature = "(x: boolean|number|temporal) -> uint64",
     .rule = number_rule,
     .cost = 0.5,
     .since = 4},
    {.name = "hash_bytes",
     .form = "hash({})",
     .signature = "(text: string) -> uint64; (bytes: binary) -> uint64",
     .is_costly = true,
     .cost = 5,
     .since = 4},
    {.name = "combine_hashes",
     .form = "hash({}, {})",
     .signature = "(earlier: integer as uint64, later: integer as uint64) -> uint64",
     .since = 4},
};

constexpr signature as_hex = "(text: string) -> string; (bytes: binary) -> string";
constexpr signature as_number = "(text: string) -> uint64; (bytes: binary) -> uint64";

// One with a memo gives text, and works on several rows at once.
constexpr operation digest(std::string_view name, std::string_view memo, std::string_view doc,
                           std::string_view example) {
  return {.name = name,
          .spellings = name,
          .signature = memo.empty() ? as_number : as_hex,
          .memo = memo,
          .is_costly = true,
          .uses_scratch = !memo.empty(),
          .is_deferred = !memo.empty(),
          .needs_host = true,
          .cost = memo.empty() ? 100.0 : 30.0,
          .since = 4,
          .doc = doc,
          .example = example};
}

constexpr operation digest_rows[] = {
    digest("md5", "md5_memo", "The MD5 digest, as 32 hexadecimal digits in lower case.",
           "md5('a') = '0cc175b9c0f1b6a831c399e269772661'"),
    digest("md5_number_upper", {},
           "The first eight bytes of the MD5 digest, as a little-endian number.",
           "md5_number_upper('a') = 12157170054180749580"),
    digest("md5_number_lower", {},
           "The last eight bytes of the MD5 digest, as a little-endian number.",
           "md5_number_lower('a') = 7000413967451013937"),
    digest("sha1", "sha1_memo", "The SHA-1 digest, as 40 hexadecimal digits in lower case.",
           "sha1('abc') = 'a9993e364706816aba3e25717850c26c9cd0d89d'"),
    digest("sha256", "sha256_memo", "The SHA-256 digest, as 64 hexadecimal digits in lower case.",
           "left(sha256('abc'), 16) = 'ba7816bf8f01cfea'"),
};

// `md5_number` has 39 digits, which no type holds. Its usual use takes it apart again.
std::optional<expr> digest_remainder(operand_list operands, attribute_map const&) {
  if (operands[0].primitive() != "md5_number") return std::nullopt;
  expr const divisor = convert(operands[1], wide_integer());
  auto const rest_of = [&](char const* half) {
    return call(half, operands[0].operands()) % divisor;
  };
  expr const weight = expr::integer_literal(int128{1} << 64) % divisor;
  return (rest_of("md5_number_lower") * weight + rest_of("md5_number_upper")) % divisor;
}

prepared_data refuse_whole_digest(attribute_map const&) {
  fail(error_code::unsupported,
       "`md5_number` can have 39 digits, so only `md5_number(x) % n` is supported, for an integer "
       "`n`. `md5_number_lower` and `md5_number_upper` give its halves");
}

constexpr operation digest_number_rows[] = {
    {.name = "md5_number",
     .spellings = "md5_number",
     .signature = "(text: string) -> decimal; (bytes: binary) -> decimal",
     .refine = [](operand_list, attribute_map const&,
                  typed_call& typed) { typed.results = {wide_integer()}; },
     .prepare = refuse_whole_digest,
     .since = 4},
    {.name = "digest_remainder",
     .spellings = "%,mod",
     .signature = "(x: decimal, y: integer) -> decimal",
     .expand = digest_remainder},
};

}  // namespace

constinit operation_group const digest_numbers{.title = "Hashes", .rows = digest_number_rows};
constinit operation_group const hashes{
    .title = "Hashes", .runtime_file = "ops/hashes.hpp", .rows = hash_rows};
constinit operation_group const digests{
    .title = "Hashes", .runtime_file = "ops/digests.hpp", .rows = digest_rows};

}  // namespace jitform::ops

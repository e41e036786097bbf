// SQL text, from the lexer to the kernel's source. An input is a select list and then, each after a
// vertical tab, a condition and the declarations of further inputs.
#include "fuzzer.hpp"
#include "graph/ops/groups.hpp"
#include "program_checks.hpp"
#include "sql/bind_sql.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace jitform::fuzz {
namespace {

constexpr char separator = '\v';

// There is an input of each: `a`, `b` and so on.
strings const types = split(
    "INTEGER|BIGINT|VARCHAR|DOUBLE|BOOLEAN|DATE|TIMESTAMP|DECIMAL(12, 2)|DECIMAL(38, 10)|"
    "DECIMAL(38, 38)|DECIMAL(18, 0)|TINYINT|UBIGINT|FLOAT|BLOB|string_view|TIME|TIMESTAMP_NS|"
    "timestamp[s, tz=Europe/Paris]|duration[ms]|date64|FLOAT16|FLOAT8_E4M3FN|FLOAT8_E8M0FNU|"
    "dictionary<values=string, indices=int8>|STRUCT(x INTEGER, y STRUCT(z VARCHAR))",
    '|');

strings const literals = split(
    R"(NULL|TRUE|0|1|-1|2|64|2147483648|-9223372036854775808|0.5|-1.50|1e308|)"
    R"(99999999999999999999999999999999999999|''|'a'|'%é_'|E'\x00\xff'|'(a)(b*)'|'\1'|'month'|'ns'|)"
    R"('epoch'|'2024-02-29'|'1 day'|'nan'|'%Y-%m-%d %H:%M:%S.%f %z'|'Asia/Kolkata'|'+05:30'|'up'|)"
    R"(DATE '0001-01-01'|TIMESTAMP '2024-02-03 04:05:06'|INTERVAL 1 MONTH|INTERVAL '-90 minutes'|)"
    R"($rate|$word|cell|row2|z.y.z|$keys|nums|tags|pairs|deep|[]|[1, NULL]|{'n': 1}|MAP {'a': [1]})",
    '|');

std::vector<transform_input_spec> usual_inputs() {
  std::string declared =
      "$rate DOUBLE, $word VARCHAR NOT NULL, $keys INTEGER[], nums BIGINT[], tags VARCHAR[], "
      "pairs MAP(VARCHAR, DOUBLE), deep STRUCT(n INTEGER, more VARCHAR[][])[]";
  for (char name = 'a'; std::string const& type : types) {
    declared += fmt::format(", {} {}", name++, type);
  }
  auto inputs = parse_inputs(declared);
  inputs.push_back({"cell", tensor(float32, {2, 32})});
  inputs.push_back({"row2", tensor(int8, {32})});
  return inputs;
}

strings operands() {
  strings all = literals;
  for (std::size_t i = 0; i < types.size(); ++i) all.emplace_back(1, static_cast<char>('a' + i));
  return all;
}

bool mentions(std::string_view text, std::string_view name) {
  auto const is_letter = [&](std::size_t at) {
    return at < text.size() && std::isalpha(static_cast<unsigned char>(text[at])) != 0;
  };
  for (auto at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    if (!is_letter(at - 1) && !is_letter(at + name.size())) return true;
  }
  return false;
}

}  // namespace

void check(std::string_view input) {
  static auto const usual = usual_inputs();
  strings parts = split(input, separator);
  parts.resize(3);
  auto const program = unless_refused([&] {
    auto inputs = parse_inputs(parts[2]);
    // Unused inputs, and the thread that a build parses on, would take most of the time.
    std::ranges::copy_if(usual, std::back_inserter(inputs),
                         [&](auto const& spec) { return mentions(input, spec.name); });
    auto const build = [&](builder& target) {
      bind_sql(target, {.select = parts[0], .where = parts[1]}, {});
    };
    return build_graph(std::move(inputs), {}, build, frugal_options());
  });
  if (program) check_program(*program);
}

strings seeds() {
  strings all = {
      "*, a AS one, two: one + 1\va > $rate AND c IS NOT NULL",
      "* EXCLUDE (z, cell) REPLACE (upper(y) AS y)\vy LIKE '%a' OR e",
      "\"my \"\"x\" || 'it''s' -- so\n /* a /* b */ */ AS \"0\"\v\v\"my \"\"x\" VARCHAR NOT NULL",
      "CASE a WHEN 1 THEN c WHEN 2 THEN y ELSE CAST(h AS VARCHAR) END",
      "CASE WHEN e THEN b // a WHEN d > 1 THEN TRY(b * m) END\vNOT e",
      "a IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, NULL), h NOT IN (i, 1)",
      "EXTRACT(year FROM s AT TIME ZONE 'UTC'), g + INTERVAL '1 year 2 days 03:04:05.5'",
      "TRIM(BOTH 'a' FROM c), SUBSTRING(c FROM 1 FOR 2), POSITION('a' IN c), c.upper()",
      "x1.a, z.* RENAME (x AS k), COLUMNS('^(a|b)') + ? AS 'n\\1', concat(*COLUMNS(['a', 'c']))",
      "(a, c) IN ((1, $$x$$), (b, $2)), a!\v(a, b) < (1, 2)",
      "round(d, places := 1), c GLOB '[a-c]*'",
      "nums[1], nums[-2:], tags[a:b:-1], pairs[c], deep[1].more[a][1], c[2:3]\va = ANY($keys)",
      "[x + i FOR x, i IN nums IF x > b], list_filter(deep, lambda r: c IN flatten(r.more))",
      "list_reduce(nums, (s, x) -> s + list_sum([x * y FOR y IN $keys]), a), nums::FLOAT[2]",
      "deep::VARCHAR, c::STRUCT(n INTEGER[]), TRY(map(tags, nums)), struct_insert(z, w := tags)",
      "new + 1\vnew < 2\vnew DECIMAL(9, 2), $k timestamp[us, tz=UTC]"};
  for (std::string const& line : split(read_file(TESTS_FOLDER "/cases/expressions.jsonl"), '\n')) {
    constexpr std::string_view key = R"("expr": ")";
    if (auto const start = line.find(key); start != std::string::npos) {
      all.push_back(split(line.substr(start + key.size()), '"').front());
    }
  }
  for (operation_group const* group : ops::groups) {
    for (operation const& row : group->rows) {
      if (!row.example.empty()) all.emplace_back(row.example);
    }
  }
  for (std::string const& operand : operands()) {
    all.push_back(fmt::format("{0} + {0}", operand));
    all.push_back(fmt::format("CAST({} AS VARCHAR)", operand));
    all.push_back(fmt::format("coalesce({0}, {0})", operand));
  }
  return all;
}

std::vector<strings> words() {
  strings functions;
  for (std::string_view const name : all_spellings()) {
    if (std::ranges::all_of(name, [](char c) { return c >= '0' && c <= 'z'; }))
      functions.emplace_back(name);
  }
  strings expressions = operands();
  for (std::string const& nested : split("(a + b)|abs(h)|TRY(a)|CAST(c AS DATE)|if(e, a, b)|"
                                         "coalesce(c, y)|(f < g)|round(i, 2)|sum(cell, 1)|"
                                         "[x FOR x IN nums]|lambda x: x|(x, i) -> i|deep[a]",
                                         '|')) {
    expressions.push_back(nested);
  }
  return {functions,
          expressions,
          types,
          split("+ - * / // % ^ ** & | << >> || = <> < >= AND OR LIKE ILIKE ^@ ~~"),
          split("CAST TRY_CAST SATURATING_CAST"),
          split("YEAR MONTH DAY HOUR SECOND MICROSECOND CENTURY WEEK"),
          split("IS NULL|IS NOT TRUE|IS DISTINCT FROM a|BETWEEN a AND b|IN (a, 1)|::DATE|"
                "ESCAPE '!'|AT TIME ZONE 'UTC'|AS x|[1]|[a:b]|['n']|::INTEGER[]|IN tags",
                '|')};
}

}  // namespace jitform::fuzz

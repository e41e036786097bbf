#include "sql/keywords.hpp"

#include "types/names.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace jitform::parser {
namespace {

// DuckDB's reserved words, and those of its other keywords that are operators.
// clang-format off
constexpr auto reserved_words = std::to_array<std::string_view>({
    "all", "analyse", "analyze", "and", "any", "array", "as", "asc", "asymmetric", "both", "case",
    "cast", "check", "collate", "column", "constraint", "create", "default", "deferrable", "desc",
    "describe", "distinct", "do", "else", "end", "except", "false", "fetch", "for", "foreign",
    "from", "glob", "group", "having", "ilike", "in", "initially", "intersect", "into", "is",
    "isnull", "lambda", "lateral", "leading", "like", "limit", "not", "notnull", "null", "offset",
    "on", "only", "or", "order", "pivot", "pivot_longer", "pivot_wider", "placing", "primary",
    "qualify", "references", "returning", "select", "show", "similar", "some", "summarize",
    "symmetric", "table", "then", "to", "trailing", "true", "union", "unique", "unpivot", "using",
    "variadic", "when", "where", "window", "with"});
// clang-format on
static_assert(std::ranges::is_sorted(reserved_words));

constexpr auto features = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"select", "subqueries and SELECT statements"},
     {"with", "subqueries and SELECT statements"},
     {"from", "FROM clauses"},
     {"where", "WHERE clauses inside the text"},
     {"group", "aggregates"},
     {"having", "aggregates"},
     {"distinct", "DISTINCT rows and aggregates"},
     {"filter", "aggregates"},
     {"within", "aggregates"},
     {"over", "window functions"},
     {"window", "window functions"},
     {"qualify", "window functions"},
     {"ignore", "window functions"},
     {"respect", "window functions"},
     {"order", "ORDER BY clauses"},
     {"limit", "LIMIT and OFFSET clauses"},
     {"offset", "LIMIT and OFFSET clauses"},
     {"union", "set operations"},
     {"intersect", "set operations"},
     {"except", "set operations"},
     {"collate", "collations"},
     {"symmetric", "SYMMETRIC ranges"},
     {"placing", "OVERLAY expressions"}});

}  // namespace

bool is_reserved(token const& candidate) {
  return candidate.kind == token_kind::word &&
         std::ranges::binary_search(reserved_words, std::string_view{folded(candidate.text)});
}

bool is_clock_word(token const& candidate) {
  return candidate.is("current_date") || candidate.is("current_timestamp") ||
         candidate.is("localtime") || candidate.is("localtimestamp");
}

std::string_view unsupported_feature(token const& found) {
  for (auto const& [spelling, feature] : features) {
    if (found.is(spelling)) return feature;
  }
  return {};
}

}  // namespace jitform::parser

// Which strings are JSON. The answer is found by following a value back to where it was made.
#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/json.hpp"
#include "graph/ops/rules.hpp"
#include "host/json_constants.hpp"
#include "types/decoded_type.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>
#include <utility>
#include <vector>

namespace jitform::ops {
namespace {

// The way into a nested value, innermost first: the places of fields, and `any_item`.
using route = std::vector<std::int64_t>;
constexpr std::int64_t any_item = -1;

// A primitive whose result is made of the operands from `first` to `last`.
struct passage {
  std::string_view name;
  std::size_t first = 0;
  std::size_t last = first;
  int levels = 0;  // Of lists, that those have more than the result.
};

constexpr auto passages = std::to_array<passage>({{"if_else", 1, 2},
                                                  {"if_null", 0, 1},
                                                  {"only_with", 1},
                                                  {"try_value"},
                                                  {"require_valid"},
                                                  {"list_window"},
                                                  {"list_take"},
                                                  {"list_keep"},
                                                  {"list_join", 0, 1},
                                                  {"map_entries"},
                                                  {"entries_as_map"},
                                                  {"list_item", 0, 0, 1},
                                                  {"list_flatten", 0, 0, 1},
                                                  {"tabulate", 1, 1, -1},
                                                  {"short_list", 0, 1, -1}});

data_type const& without_dictionary(data_type const&&) = delete;
data_type const& without_dictionary(data_type const& type) {
  return type.id() == type_id::dictionary ? type.value_type() : type;
}

bool is_json_at(data_type const& whole, route const& way) {
  data_type const* type = &without_dictionary(whole);
  for (std::int64_t const step : std::views::reverse(way)) {
    auto const place = static_cast<std::size_t>(std::max<std::int64_t>(step, 0));
    if (place >= type->fields().size()) return false;
    type = &without_dictionary(type->fields()[place].type);
  }
  return is_json(*type);
}

// Nulls, and constants that are JSON as they stand, go with whatever they meet.
class origin_search {
 public:
  explicit origin_search(graph& source) : source_{source} {}

  bool finds_only_json(value_id start) && {
    add(start, {});
    while (!waiting_.empty()) {
      auto const& [value, way] = *waiting_.back();
      waiting_.pop_back();
      source_.count_constant_bytes(1);  // Each cast searches anew, so their work needs a bound.
      if (!visit(value, way)) return false;
    }
    return has_found_ && std::ranges::none_of(constants_, [&](scalar const* constant) {
             source_.count_constant_bytes(std::ssize(constant->text()));
             return !constant->is_null() && host::parsed_json(constant->text()).empty();
           });
  }

 private:
  void add(value_id value, route way) {
    auto const [entry, is_new] = seen_.emplace(source_.unannotated(value), std::move(way));
    if (is_new) waiting_.push_back(&*entry);
  }

  bool visit(value_id value, route way) {
    node const& made = source_.maker(value);
    if (made.op->name == "json_marked" || is_json_at(source_.type(value), way)) {
      has_found_ = true;
    } else if (scalar const* const constant = constant_of(made)) {
      constants_.push_back(constant);
    } else if (auto const* const items = constant_items(source_.at(value))) {
      for (scalar const& item : *items) constants_.push_back(&item);
    } else if (made.is(operation_kind::member)) {
      way.push_back(get_attribute<std::int64_t>(made.attributes, "place"));
      add(made.operands.front(), std::move(way));
    } else if (made.is(operation_kind::structure)) {
      add(made.operands.at(static_cast<std::size_t>(way.back())), {way.begin(), way.end() - 1});
    } else if (made.op->name != "null_cast") {
      return pass_through(made, std::move(way));
    }
    return true;
  }

  bool pass_through(node const& made, route way) {
    auto const* const found = std::ranges::find(passages, made.op->name, &passage::name);
    if (found == passages.end()) return false;
    if (found->levels > 0) way.push_back(any_item);
    if (found->levels < 0) way.pop_back();
    for (std::size_t i = found->first; i <= found->last && i < made.operands.size(); ++i)
      add(made.operands[i], way);
    return true;
  }

  graph& source_;
  std::set<std::pair<value_id, route>> seen_;
  std::vector<std::pair<value_id, route> const*> waiting_;
  std::vector<scalar const*> constants_;
  bool has_found_ = false;
};

constexpr operation mark(std::string_view name) {
  return {.name = name,
          .form = "{}",
          .signature = "(json: string) -> string",
          .open = [](operand_list x, attribute_map const&) { return std::vector{x.front()}; },
          .since = 4};
}

constexpr operation rows[] = {mark("json_marked"), mark("json_unmarked")};

}  // namespace

expr marked_as_json(expr const& text) { return primitive("json_marked", {text}); }

bool holds_json(expr const& value) {
  return is_text(logical_type(value)) && constant_of(value) == nullptr &&
         origin_search{graph::owner_of(value)}.finds_only_json(graph::id_in_owner(value));
}

bool has_json(data_type const& type) {
  return is_json(type) ||
         (is_nested(type) && std::ranges::any_of(type.fields(), has_json, &field::type));
}

constinit operation_group const json_marks{.title = json_title, .rows = rows};

}  // namespace jitform::ops

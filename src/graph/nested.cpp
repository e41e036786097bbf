#include "graph/nested.hpp"

#include "graph/attributes.hpp"
#include "graph/bind.hpp"
#include "graph/promotion.hpp"
#include "graph/signature_text.hpp"
#include "graph/written_call.hpp"
#include "types/json_type.hpp"
#include "types/names.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

namespace jitform {
namespace {

std::vector<std::string_view> names_in(data_type const& type) {
  std::vector<std::string_view> names;
  for (field const& part : type.fields()) names.emplace_back(part.name);
  return names;
}

// Parts may be shared, so there can be exponentially many: it stops when `left` runs out.
void count_parts(data_type const& type, std::size_t depth, std::int64_t& left) {
  if (depth > most_nested_levels)
    fail(error_code::limit, "a type may nest at most {} deep", most_nested_levels);
  if (--left < 0) {
    fail_over_limit("columns", "a nested type has more than {} parts. Raise limits.columns",
                    graph::current().bounds().columns);
  }
  for (field const& part : type.fields()) count_parts(part.type, depth + 1, left);
}

// The constants of one type as those of another. Null where the cast fails.
std::vector<scalar> converted(std::vector<scalar> const& values, data_type const& type) {
  data_type column = logical_type(values.front().type());
  if (is_bytes(column)) column = is_text(column) ? large_string : large_binary;
  constant_mapper const map = graph::current().map_constants;
  auto const function =
      std::make_shared<graph>(std::vector<transform_input_spec>{{.type = column}});
  graph::scope const here{*function};
  expr const item = primitive("input", {}, {{"index", std::int64_t{0}}});
  function->outputs.push_back({.value = function->id_of(try_cast(item, type))});
  return map(function, values);
}

// Nothing unless each is a constant that becomes one of `type`.
std::optional<std::vector<scalar>> as_constants(operand_list items, data_type const& type) {
  constexpr std::size_t fewest_worth_converting = 8;
  if (!is_flat(type) || is_json(type)) return std::nullopt;
  std::vector<scalar> values;
  std::map<std::string, std::vector<std::size_t>> unconverted;  // Their places, by type.
  for (expr const& item : items) {
    if (constant_of(item) == nullptr) return std::nullopt;
    expr const retyped = convert(item, type);
    scalar const* const constant = constant_of(retyped);
    if (constant == nullptr) unconverted[to_string(item.type())].push_back(values.size());
    values.push_back(constant != nullptr ? *constant : *constant_of(item));
  }
  if (!unconverted.empty() &&
      (items.size() < fewest_worth_converting || graph::current().map_constants == nullptr))
    return std::nullopt;
  for (auto const& [name, places] : unconverted) {
    std::vector<scalar> group;
    for (std::size_t const place : places) group.push_back(values[place]);
    group = converted(group, type);
    if (std::ranges::any_of(group, &scalar::is_null)) return std::nullopt;
    for (std::size_t i = 0; i < places.size(); ++i) values[places[i]] = group[i];
  }
  return values;
}

expr joined_short_lists(operand_list items) {
  constexpr std::size_t longest = 4;
  if (items.size() <= longest) return primitive("short_list", items);
  std::size_t const half = (items.size() + longest) / (2 * longest) * longest;
  expr const first = joined_short_lists(items.first(half));
  return primitive("list_join", {first, joined_short_lists(items.subspan(half))});
}

// While it lives, what is bound belongs to a lambda's body.
class open_lambda {
 public:
  explicit open_lambda(expr const& size)
      : index_{primitive("lambda_index", {size}, {{"loop", graph_.unused_loop_number()}})} {
    graph_.open_lambdas.push_back(graph_.id_of(index_));
  }
  open_lambda(open_lambda const&) = delete;
  open_lambda& operator=(open_lambda const&) = delete;
  ~open_lambda() { graph_.open_lambdas.pop_back(); }

  expr const& index() const noexcept { return index_; }

 private:
  graph& graph_ = graph::current();
  expr index_;
};

expr as_item(expr const& value) { return convert(value, type_as_item(value.type())); }

}  // namespace

expr presence(expr const& x) { return primitive("presence", {x}); }

expr only_with(expr const& witness, expr const& x) { return primitive("only_with", {witness, x}); }

expr provided(expr const& condition, std::string_view reason, expr const& x) {
  written_call const* const written = graph::current().expanding;
  expr const check = primitive("check_that", {condition},
                               {{"reason", std::string{reason}},
                                {"in", written != nullptr ? written->text() : to_string(x)}});
  return only_with(is_absent(check), x);
}

expr null_of(data_type const& type) {
  if (is_flat(type) || is_tensor(type)) return scalar{type};
  return primitive("null_cast", {std::nullopt}, {{"to", logical_type(type)}, {"implicit", true}});
}

bool is_column(expr const& value) {
  graph const& source = graph::owner_of(value);
  node const& made = source.maker(source.unannotated(graph::id_in_owner(value)));
  return made.is(operation_kind::input) || made.is(operation_kind::field);
}

bool has_field_names(data_type const& type) noexcept {
  return !std::ranges::all_of(type.fields(), &std::string::empty, &field::name);
}

std::optional<std::size_t> find_field(data_type const& type, std::string_view name) {
  auto const matches = matching_names(name, names_in(type));
  return matches.size() == 1 ? std::optional{matches.front()} : std::nullopt;
}

std::size_t field_place(data_type const& type, std::string_view name) {
  if (auto const place = find_field(type, name)) return *place;
  std::vector const names = names_in(type);
  bool const has_none = matching_names(name, names).empty();
  fail(error_code::type, "{} has {} field named `{}`{}", to_string(type),
       has_none ? "no" : "more than one", name, has_none ? did_you_mean(name, names) : "");
}

std::vector<std::string> field_names(data_type const& type) {
  std::vector const names = names_in(type);
  return {names.begin(), names.end()};
}

expr make_struct(std::vector<std::string> const& names, operand_list values) {
  std::vector<scalar> written;
  written.reserve(names.size());
  for (std::string const& name : names) written.emplace_back(name);
  return primitive("make_struct", values, {{"names", std::move(written)}});
}

expr field_at(expr const& record, std::size_t place) {
  if (node const& made = maker_of(record); made.is(operation_kind::structure))
    return graph::owner_of(record).at(made.operands[place]);
  if (is_struct(record.type()) && is_column(record)) {
    std::string const& name = record.type().fields()[place].name;
    if (find_field(record.type(), name) == place)
      return primitive("field", {record}, {{"name", name}});
  }
  return primitive("member", {record}, {{"place", static_cast<std::int64_t>(place)}});
}

std::vector<expr> fields_of(expr const& record) {
  std::vector<expr> values;
  std::size_t const count = logical_type(record).fields().size();
  values.reserve(count);
  for (std::size_t place = 0; place < count; ++place) values.push_back(field_at(record, place));
  return values;
}

data_type within_limits(data_type type) {
  std::int64_t left = graph::current().bounds().columns;
  count_parts(type, 0, left);
  return type;
}

expr as_list(expr const& value) {
  if (is_tensor(value.type())) return primitive("tensor_as_list", {value});
  data_type const type = logical_type(value);
  if (is_list(type)) return value;
  if (is_map(type)) return primitive("map_entries", {value});
  if (is_null(type)) return null_of(list_of(null));
  fail(error_code::type, "expected a list, and `{}` is {}", to_string(value),
       to_string(value.type()));
}

expr make_list(operand_list items) {
  if (items.empty()) return empty_list(null);
  std::vector<expr> plain;
  for (expr const& item : items) plain.push_back(is_flat(item.type()) ? item : as_item(item));
  auto const type = common_type(plain);
  if (!type) fail(error_code::type, "a list's items need a common type, got {}", types_of(items));
  if (auto values = as_constants(plain, *type))
    return primitive("constant_list", {true}, {{"type", *type}, {"items", *std::move(values)}});
  for (expr& item : plain) item = convert(item, *type);
  return joined_short_lists(plain);
}

expr empty_list(data_type const& item) {
  if (is_flat(item))
    return primitive("constant_list", {true}, {{"type", item}, {"items", std::vector<scalar>{}}});
  return primitive("list_window", {primitive("short_list", {null_of(item)}), 0, 0});
}

std::vector<scalar> const* constant_items(expr const& list) {
  if (!is_list(list.type())) return nullptr;
  return find_attribute<std::vector<scalar>>(list.attributes(), "items");
}

std::optional<expr> constant_list_as(std::vector<scalar> const& items, data_type const& type) {
  auto values = as_constants(std::vector<expr>(items.begin(), items.end()), type);
  if (!values) return std::nullopt;
  return primitive("constant_list", {true}, {{"type", type}, {"items", *std::move(values)}});
}

expr tabulate(expr const& size, of_one const& item) {
  open_lambda const lambda{size};
  return primitive("tabulate", {lambda.index(), as_item(item(lambda.index()))});
}

expr mapped(expr const& list, of_one const& function) {
  return tabulate(size_of_list(list), [&](expr const& i) { return function(item_at(list, i)); });
}

expr fold(std::string_view function, expr const& size, expr const& initial, of_two const& next) {
  expr const start = as_item(initial);
  open_lambda const lambda{size};
  expr const state = primitive("lambda_state", {lambda.index(), start});
  return primitive("fold", {lambda.index(), state, cast(next(state, lambda.index()), state.type())},
                   {{"function", std::string{function}}});
}

}  // namespace jitform

// Sugar that makes lists, and picks or joins their items by place.
#include "graph/attributes.hpp"
#include "graph/bind.hpp"
#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/list_rules.hpp"
#include "graph/ops/rules.hpp"
#include "graph/promotion.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace jitform::ops {
namespace {

expr choose(expr const& condition, expr const& a, expr const& b) {
  return call("if", {condition, a, b});
}

expr as_place(expr const& value) {
  if (is_tensor(value.type()) || !(is_integer(logical_type(value)) || is_untyped(value)))
    fail(error_code::type, "a place is an integer, and `{}` is {}", to_string(value),
         to_string(value.type()));
  return convert(value, int64);
}

// A negative place counts from the end.
expr from_start(expr const& written, expr const& size) {
  expr place = as_place(written);
  scalar const* const known = constant_of(place);
  if (known != nullptr && (known->is_null() || known->count() >= 0)) return place;
  expr const from_end = plus(plus(size, 1), place);
  return known != nullptr ? from_end : choose(place < 0, from_end, place);
}

expr extract(operand_list x) {
  expr const list = as_list(x[0]);
  return item_at(list, from_start(x[1], size_of_list(list)));
}

expr character(operand_list x) { return call("substring", {x[0], as_place(x[1]), 1}); }

struct window {
  expr skipped;
  expr count;
};

// Both ends are included, and may lie outside.
window window_of(expr const& begin, expr const& end, expr const& size) {
  expr const first = from_start(begin, size);
  expr const last = from_start(end, size);
  expr const skipped = choose(first < 1, 0, minus(first, 1));
  expr const stop = choose(last > size, size, last);
  return {skipped, choose(stop <= skipped, 0, minus(stop, skipped))};
}

expr slice_text(operand_list x) {
  expr const size = call("length", {x[0]});
  auto const [skipped, count] = window_of(x[1], x[2], size);
  return call("substring", {x[0], plus(choose(skipped > size, size, skipped), 1), count});
}

// With a negative step the two ends change places, and the items come from the last.
expr slice_list(operand_list x) {
  expr const list = as_list(x[0]);
  if (x.size() == 3) {
    auto const [skipped, count] = window_of(x[1], x[2], size_of_list(list));
    return primitive("list_window", {list, skipped, count});
  }
  expr const step = as_place(x[3]);
  expr const is_back = step < 0;
  auto const [skipped, count] =
      window_of(choose(is_back, as_place(x[2]), as_place(x[1])),
                choose(is_back, as_place(x[1]), as_place(x[2])), size_of_list(list));
  expr const first = plus(skipped, choose(is_back, count, 1));
  expr const size = primitive("range_size", {0, choose(is_back, minus(0, count), count), step});
  return taken(
      list,
      tabulate(
          provided(step != 0 || is_absent(count), "the step of a slice cannot be 0", size),
          [&](expr const& i) { return plus(first, call("wrapping_mul", {minus(i, 1), step})); }));
}

expr length(operand_list x) {
  expr const size = size_of_list(as_list(x[0]));
  return x.size() == 1 ? size
                       : provided(as_place(x[1]) == 1, "only dimension 1 has a length",
                                  only_with(presence(x[1]), size));
}

expr reversed(operand_list x) {
  expr const list = as_list(x[0]);
  expr const size = size_of_list(list);
  return taken(list, tabulate(size, [&](expr const& i) { return minus(plus(size, 1), i); }));
}

std::vector<expr> of_one_type(std::string_view function, operand_list values) {
  std::vector<expr> lists;
  for (expr const& value : values) lists.push_back(as_list(value));
  data_type const type = common_or_fail(function, lists);
  for (expr& list : lists) list = convert(list, type);
  return lists;
}

expr joined(operand_list lists) {
  if (lists.size() == 1) return lists[0];
  expr const first = joined(lists.first(lists.size() / 2));
  return primitive("list_join", {first, joined(lists.subspan(lists.size() / 2))});
}

expr concatenate(operand_list x) {
  std::vector<expr> lists = of_one_type("list_concat", x);
  for (expr& list : lists) list = call("coalesce", {list, empty_list(*items_of(list))});
  return joined(lists);
}

bool has_list(operand_list operands) {
  return std::ranges::any_of(
      operands, [](expr const& x) { return items_of(x) || x.type().shape().size() == 1; });
}

// A list of one item, which as a literal takes the type of the other list's.
expr alone(expr const& item, expr const& list) {
  auto const type = common_type(std::array{item_at(as_list(list), 1), item});
  return make_list(std::array{type && !is_tensor(item.type()) ? convert(item, *type) : item});
}

expr append(operand_list x) { return concatenate(std::array{x[0], alone(x[1], x[0])}); }
expr prepend(operand_list x) { return concatenate(std::array{alone(x[0], x[1]), x[1]}); }
expr push_front(operand_list x) { return prepend(std::array{x[1], x[0]}); }
expr pop_front(operand_list x) { return call("array_slice", {x[0], 2, -1}); }
expr pop_back(operand_list x) { return call("array_slice", {x[0], 1, -2}); }

expr flatten(operand_list x) {
  expr const lists = as_list(x[0]);
  data_type const item = *items_of(lists);
  if (!is_list(item) && !is_null(item))
    fail(error_code::type, "`flatten` takes a list of lists, got {}", to_string(x[0].type()));
  return primitive("list_flatten", {is_null(item) ? with_items(lists, list_of(null)) : lists});
}

expr requested_size(expr const& count) { return primitive("range_size", {0, as_place(count), 1}); }

expr resize(operand_list x) {
  expr const list = as_list(x[0]);
  expr const size = only_with(presence(list), call("coalesce", {requested_size(x[1]), 0}));
  return tabulate(size, [&](expr const& i) {
    expr item = item_at(list, i);
    return x.size() == 2 ? item
                         : choose(i <= size_of_list(list), item,
                                  cast(x[2], is_null(item.type()) ? x[2].type() : item.type()));
  });
}

std::optional<expr> repeat(operand_list x, attribute_map const&) {
  if (!has_list(x.first(1))) return std::nullopt;
  expr const list = as_list(x[0]);
  expr const count = choose(size_of_list(list) > 0, requested_size(x[1]), 0);
  expr const size = only_with(presence(list), only_with(presence(x[1]), count));
  return primitive("list_flatten", {tabulate(size, [&](expr const&) { return list; })});
}

template <bool HasStop>
expr range(operand_list x) {
  expr const start = x.size() > 1 ? as_place(x[0]) : expr{0};
  expr const step = x.size() > 2 ? as_place(x[2]) : expr{1};
  expr const size = primitive("range_size", {start, as_place(x[x.size() > 1 ? 1 : 0]), step},
                              HasStop ? attribute_map{{"has_stop", true}} : attribute_map{});
  return tabulate(
      size, [&](expr const& i) { return plus(start, call("wrapping_mul", {minus(i, 1), step})); });
}

expr without_nulls(expr const& list, expr const& other, std::string_view reason) {
  return provided(valid_count(list) == size_of_list(list) || is_absent(other), reason, list);
}

expr select(operand_list x) {
  expr const list = as_list(x[0]);
  return taken(list, without_nulls(with_items(as_list(x[1]), int64), list, "a place is null"));
}

expr where(operand_list x) {
  expr const list = as_list(x[0]);
  expr const mask =
      without_nulls(with_items(as_list(x[1]), boolean), list, "the mask holds a null");
  return taken(list, kept(places_in(mask), mask));
}

expr zip(operand_list x) {
  bool const can_truncate = x.size() > 1 && is_boolean(logical_type(x.back().type()));
  std::vector<expr> lists;
  std::vector<expr> sizes;
  for (expr const& value : x.first(x.size() - (can_truncate ? 1 : 0)))
    sizes.push_back(call("coalesce", {size_of_list(lists.emplace_back(as_list(value))), 0}));
  expr const longest = call("greatest", sizes);
  return tabulate(can_truncate ? choose(x.back(), call("least", sizes), longest) : longest,
                  [&](expr const& i) {
                    std::vector<expr> items;
                    for (expr const& list : lists) items.push_back(item_at(list, i));
                    return make_struct(std::vector<std::string>(items.size()), items);
                  });
}

expr make_array(operand_list x) {
  expr list = make_list(x);
  data_type const item = *items_of(list);
  bool const fits_tensor = is_number(widened(item)) || is_temporal(item);
  return fits_tensor ? cast(list, tensor(item, {std::ssize(x)})) : list;
}

constexpr signature one_list = "(list: list) -> list";
constexpr signature list_or_text = "(list: list) -> list; (text: string) -> string";
constexpr signature list_and_item = "(list: list, item: any) -> list";
constexpr signature bounds =
    "(stop: integer) -> list; (start: integer, stop: integer, step: integer?) -> list";

// These are tried before the rows of the same names that make any operand a string.
constexpr operation joining_rows[] = {
    {.name = "list_concat_operator",
     .spellings = "||",
     .form = "{} || {}",
     .signature = "(x: list, y: list) -> list",
     .expand =
         [](operand_list x, attribute_map const&) {
           return has_list(x) ? std::optional{joined(of_one_type("||", x))} : std::nullopt;
         },
     .doc = "The items of both; null if either is.",
     .example = "[1] || [2, 3] = [1, 2, 3]"},
    {.name = "concat_lists",
     .spellings = "concat",
     .signature = "(list: list...) -> list",
     .expand =
         [](operand_list x, attribute_map const&) {
           return has_list(x) ? std::optional{concatenate(x)} : std::nullopt;
         }},
};

constexpr operation rows[] = {
    sugar<make_list>("list_value,list_pack,unpivot_list", "(item: any{0,}) -> list",
                     "A list of these, in their common type. Also `[a, b]`.",
                     "list_value(1, 2.5) = [1.0, 2.5]"),
    sugar<make_array>(
        "array_value", "(item: any...) -> any",
        "Numbers or times as a tensor, in which a null fails; anything else as a list.",
        "array_value(4, 5)[2] = 5"),
    sugar<length>("array_length,len,length,char_length,character_length",
                  "(list: list, dimension: integer?) -> int64",
                  "The number of items, nulls included.", "len([1, NULL]) = 2"),
    {.name = "character_at",
     .spellings = "list_extract,list_element,array_extract",
     .signature = "(text: string, place: integer) -> string",
     .expand =
         [](operand_list x, attribute_map const&) {
           return is_text(logical_type(x[0])) ? std::optional{character(x)} : std::nullopt;
         },
     .doc = "The character at that place, or an empty string. Also `text[place]`.",
     .example = "'héllo'[2] = 'é'"},
    sugar<extract>("list_extract,list_element,array_extract", "(list: list, place: integer) -> any",
                   "The item at that place, from 1, or from -1 at the end; null if there is none. "
                   "Also `list[place]`.",
                   "[4, 5, 6][-1] = 6"),
    {.name = "text_slice",
     .spellings = "list_slice,array_slice",
     .signature = "(text: string, begin: integer, end: integer) -> string",
     .expand =
         [](operand_list x, attribute_map const&) {
           return is_text(logical_type(x[0])) ? std::optional{slice_text(x)} : std::nullopt;
         },
     .doc = "The characters between two places. Also `text[begin:end]`.",
     .example = "'hello'[2:-2] = 'ell'"},
    sugar<slice_list>("list_slice,array_slice",
                      "(list: list, begin: integer, end: integer, step: integer?) -> list",
                      "The items between two places, both included. Also `list[begin:end:step]`, "
                      "where each part is optional.",
                      "[4, 5, 6, 7][2:-2] = [5, 6]"),
    sugar<reversed>("list_reverse,array_reverse", one_list, "The items from the last.",
                    "list_reverse([1, 2]) = [2, 1]"),
    sugar<concatenate>("list_concat,list_cat,array_concat,array_cat", "(list: list...) -> list",
                       "The items of all that are not null. `concat` does the same on lists.",
                       "list_concat([1], NULL, [2]) = [1, 2]"),
    sugar<append>("list_append,array_append,array_push_back", list_and_item,
                  "With the item at the end. A null list counts as empty.",
                  "list_append([1], 2) = [1, 2]"),
    sugar<prepend>("list_prepend,array_prepend", "(item: any, list: list) -> list",
                   "With the item at the start. A null list counts as empty.",
                   "list_prepend(1, [2]) = [1, 2]"),
    sugar<push_front>("array_push_front", list_and_item, "`list_prepend`, with the list first.",
                      "array_push_front([2], 1) = [1, 2]"),
    sugar<pop_front>("array_pop_front", list_or_text, "All but the first item, or character.",
                     "array_pop_front([1, 2]) = [2]"),
    sugar<pop_back>("array_pop_back", list_or_text, "All but the last item, or character.",
                    "array_pop_back([1, 2]) = [1]"),
    sugar<flatten>("flatten", "(lists: list) -> list",
                   "The items of those of its lists that are not null.",
                   "flatten([[1], NULL, [2, 3]]) = [1, 2, 3]"),
    sugar<resize>("list_resize,array_resize", "(list: list, size: integer, fill: any?) -> list",
                  "Cut to that size, or filled up to it, by default with nulls.",
                  "list_resize([1], 3, 0) = [1, 0, 0]"),
    {.name = "repeat_list",
     .spellings = "repeat",
     .signature = "(list: list, count: integer) -> list",
     .expand = repeat,
     .doc = "The items, so many times.",
     .example = "repeat([1, 2], 2) = [1, 2, 1, 2]"},
    sugar<range<false>>("range", bounds,
                        "The integers from `start`, by default 0, up to but without `stop`.",
                        "range(5, 1, -2) = [5, 3]"),
    sugar<range<true>>("generate_series", bounds, "`range`, with `stop` too.",
                       "generate_series(1, 3) = [1, 2, 3]"),
    sugar<select>("list_select,array_select", "(list: list, places: list) -> list",
                  "The items at those places; a null where there is none.",
                  "list_select([4, 5], [2, 2, 9]) = [5, 5, NULL]"),
    sugar<where>("list_where,array_where", "(list: list, mask: list) -> list",
                 "The items at the places where the mask is true.",
                 "list_where([4, 5], [false, true]) = [5]"),
    sugar<zip>(
        "list_zip,array_zip", "(list: list|boolean...) -> list",
        "A struct for each place, of the lists' items there. It is as long as the longest, or "
        "after a last argument that is true, as the shortest.",
        "list_zip([1, 2], ['a']) = [(1, 'a'), (2, NULL)]"),
};

}  // namespace

constinit operation_group const list_joining{.title = "Lists", .rows = joining_rows};
constinit operation_group const list_shapes{.title = "Lists", .rows = rows};

}  // namespace jitform::ops

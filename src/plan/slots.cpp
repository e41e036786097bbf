#include "plan/slots.hpp"

#include "graph/attributes.hpp"
#include "graph/ops/categories.hpp"
#include "graph/ops/checks.hpp"
#include "graph/ops/run_values.hpp"
#include "graph/print.hpp"
#include "plan/category_orders.hpp"
#include "types/type_traits.hpp"

#include <algorithm>

namespace jitform {
namespace {

std::string overflow_advice(node const& made) {
  data_type const& type = made.typed.results.front().element_type();
  if (made.is(operation_kind::udf)) {
    bool const has_decimals = std::ranges::any_of(made.typed.results, is_decimal);
    return fmt::format("the UDF returned ARITHMETIC_OVERFLOW{}",
                       has_decimals ? ", or a decimal with too many digits" : "");
  }
  if (made.is(operation_kind::cast)) {
    return fmt::format("the value does not fit {}. Use TRY_CAST for a null there", to_string(type));
  }
  std::string_view wider;
  if (is_integer(type)) wider = bit_width(type) < 64 ? "BIGINT" : "DECIMAL(38, 0)";
  if (is_decimal(type)) wider = "DOUBLE";
  return fmt::format("the result does not fit {}. {}", to_string(type),
                     wider.empty() ? "Use TRY(...) for a null there"
                                   : fmt::format("Cast an operand to {}, or use TRY(...)", wider));
}

// A short constant is the reason as it stands. Any other message is computed when a row has failed.
void add_message(failure_site& site, graph const& source, node const& raised) {
  constexpr std::size_t longest = 1000;
  scalar const* const constant = constant_of(source.maker(raised.operands.front()));
  if (constant != nullptr && !constant->text().empty() && constant->text().size() <= longest) {
    site.invalid = printable(constant->text());
  } else if (node_id const id = source.maker_id(raised.first_result);
             id < source.written_as.size()) {
    site.message_graph = source.written;
    site.message = source.written->maker(source.written_as[id]).operands.front();
  } else {
    site.message_graph = source.shared_from_this();
    site.message = raised.operands.front();
  }
}

}  // namespace

machine_type buffered_type(data_type const& type, buffer_part part) {
  if (part == buffer_part::value || part == buffer_part::outer_row) return held_type(type);
  return part == buffer_part::validity ? machine_type::i1 : machine_type::failure;
}

template <class Make>
std::size_t slot_table::find_or_add(key const& wanted, Make make) {
  if (auto const found = known_.find(wanted); found != known_.end()) return found->second;
  return known_[wanted] = add(make());
}

std::size_t slot_table::column(value_id source) {
  return find_or_add({slot::role::column, source, {}, nullptr}, [&] {
    if (++columns_ > graph_.bounds().columns) {
      fail_over_limit("columns",
                      "the program reads more than {} inputs. Split it, or raise "
                      "limits.columns",
                      graph_.bounds().columns);
    }
    if (is_tensor(graph_.type(source))) plan_.tensor_columns.push_back(plan_.slots.size());
    return slot{.is = slot::role::column, .path = path_of(graph_, source)};
  });
}

std::size_t slot_table::entries(value_id dictionary) {
  return find_or_add({slot::role::entries, dictionary, {}, nullptr}, [&] {
    return slot{.is = slot::role::entries, .path = path_of(graph_, dictionary)};
  });
}

std::size_t slot_table::run_values() {
  if (!plan_.run_slot)
    plan_.run_slot = add({.is = slot::role::prepared, .prepared = ops::no_run_yet({})});
  return *plan_.run_slot;
}

std::size_t slot_table::part(column_path path) {
  auto const [found, is_new] = parts_.try_emplace({path.input, path.fields}, plan_.slots.size());
  return is_new ? add({.is = slot::role::part, .path = std::move(path)}) : found->second;
}

std::size_t slot_table::prepared(node const& made) {
  if (ops::reads_run_values(made)) return run_values();
  if (auto columns =
          ops::is_category_rank(made) ? ordered_columns(made) : std::vector<column_path>{};
      !columns.empty()) {
    auto const known = std::ranges::find(plan_.orders, columns, &planned_order::columns);
    if (known != plan_.orders.end()) return known->slot;
    plan_.orders.push_back({plan_.slots.size(), std::move(columns)});
    return add({.is = slot::role::prepared, .prepared = made.op->prepare(made.attributes)});
  }
  // Several groups of one pattern then share a memo, and so a match.
  node const* first = &made;
  if (!made.op->memo.empty()) {
    auto const alike = std::ranges::find_if(remembering_, [&](value_id other) {
      node const& known = graph_.maker(other);
      return known.op == made.op && known.operands.front() == made.operands.front() &&
             known.attributes == made.attributes;
    });
    if (alike == remembering_.end()) {
      remembering_.push_back(made.first_result);
    } else {
      first = &graph_.maker(*alike);
    }
  }
  return find_or_add({slot::role::prepared, first->first_result, {}, nullptr}, [&] {
    return slot{.is = slot::role::prepared, .prepared = made.op->prepare(made.attributes)};
  });
}

std::size_t slot_table::buffer(stage& owner, value_id value, buffer_part part) {
  return find_or_add({slot::role::buffer, value, part, &owner}, [&] {
    owner.buffers.push_back(plan_.slots.size());
    data_type const& type = graph_.type(value);
    machine_type const held = buffered_type(type, part);
    owner.holds_lists |= held == machine_type::list;
    return slot{
        .is = slot::role::buffer,
        .width = bytes_of(held) * (part == buffer_part::validity ? 1 : size_of(type.shape())),
        .is_text = held == machine_type::text};
  });
}

std::optional<std::size_t> slot_table::find_buffer(stage const& owner, value_id value,
                                                   buffer_part part) const {
  auto const found = known_.find({slot::role::buffer, value, part, &owner});
  return found != known_.end() ? std::optional{found->second} : std::nullopt;
}

array_access slot_table::packed(stage& owner, array_access column) {
  constexpr double cost_of_packing = 0.3;
  auto const is_same = [&](packed_column const& known) {
    return known.column == column.slot && known.as == column.as;
  };
  auto found = std::ranges::find_if(owner.packed, is_same);
  if (found == owner.packed.end()) {
    // For bits, which are written in words, a byte a row is ample.
    owner.buffers.push_back(add({.is = slot::role::buffer, .width = bytes_of(column.stored)}));
    owner.cost += cost_of_packing;
    found = owner.packed.insert(found, {column.slot, owner.buffers.back(), column.as});
  }
  column.slot = found->to;
  return column;
}

std::size_t slot_table::add(slot made) {
  plan_.slots.push_back(std::move(made));
  return plan_.slots.size() - 1;
}

void slot_table::share_out_caches() {
  auto const has_cache = [](slot const& used) { return used.prepared.with_cache_of != nullptr; };
  std::int64_t const caches = std::ranges::count_if(plan_.slots, has_cache);
  std::int64_t const all = graph_.bounds().run_bytes.value_or(std::int64_t{1} << 30) / 4;
  for (slot& used : plan_.slots) {
    if (has_cache(used)) used.prepared = used.prepared.with_cache_of(used.prepared, all / caches);
  }
}

std::uint32_t slot_table::failure_code(node const& made) {
  auto const* const reason = find_attribute<std::string>(made.attributes, "reason");
  std::string invalid = reason != nullptr ? *reason : std::string{made.op->invalid};
  if (made.typed.adds_nulls && is_tensor(made.typed.results.front()))
    invalid += invalid.empty() ? "an element of the tensor would be null" : ", or it would be null";
  if (made.is(operation_kind::udf)) {
    if (std::ranges::any_of(made.typed.results, is_decimal)) invalid += ", or divided by zero";
    if (std::ranges::any_of(made.typed.results, is_text))
      invalid += ", or gave a string that is not UTF-8";
  }
  plan_.sites.push_back({.expression = as_sql(graph_, made.first_result),
                         .overflow = overflow_advice(made),
                         .invalid = std::move(invalid)});
  if (ops::is_raised_error(made)) add_message(plan_.sites.back(), graph_, made);
  if (ops::is_rank_difference(made)) plan_.sites.back().invalid_code = error_code::type;
  return static_cast<std::uint32_t>(2 * plan_.sites.size());
}

}  // namespace jitform

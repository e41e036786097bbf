#include "graph/instances.hpp"

#include <jitform/error.hpp>

#include "graph/graph.hpp"
#include "graph/promotion.hpp"
#include "graph/typing.hpp"
#include "types/decoded_type.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <ranges>
#include <utility>

namespace jitform {
namespace {

// The plainest type whose values a kernel holds in the same C++ type.
type_id held_as(data_type const& type) {
  constexpr int most_digits_in_a_word = 18;
  data_type const logical = logical_type(type.element_type());
  if (has_items(logical)) return type_id::list;
  if (!is_flat(logical) || is_null(logical)) return type_id::boolean;
  if (is_bytes(logical)) return type_id::string;
  if (is_temporal(logical)) return bit_width(logical) == 32 ? type_id::int32 : type_id::int64;
  bool const is_short = is_decimal(logical) && logical.precision() <= most_digits_in_a_word;
  return is_short ? type_id::int64 : logical.id();
}

// Every logical type, with the extremes of those that have parameters.
std::vector<data_type> sample_types() {
  std::vector<data_type> types{
      null,          boolean,     int8,           int16,   int32,   int64,   uint8,
      uint16,        uint32,      uint64,         float32, float64, float16, bfloat16,
      float8_e4m3fn, float8_e5m2, float8_e8m0fnu, string,  binary,  date32,  date64};
  types.insert(types.end(), {month_day_nano_interval, uuid});
  for (int const digits : {1, 18, 19, max_decimal_digits}) {
    types.push_back(decimal128(digits, 0));
    types.push_back(decimal128(digits, digits));
  }
  for (time_unit const unit : {time_unit::second, time_unit::nanosecond}) {
    types.insert(types.end(),
                 {time_of_day(unit), duration(unit), timestamp(unit), timestamp(unit, "UTC")});
  }
  types.push_back(list_of(list_of(int64)));
  return types;
}

std::vector<std::string_view> split(std::string_view list) {
  std::vector<std::string_view> items;
  for (auto const item : std::views::split(list, ',')) items.emplace_back(item.begin(), item.end());
  return items;
}

std::vector<attribute> sample_values(operation const& row, std::string_view kind) {
  std::vector<attribute> values;
  if (kind == "type") {
    for (data_type const& type : sample_types()) values.emplace_back(type);
  } else if (kind == "text") {
    values.emplace_back(std::string{});
    for (std::string_view const text : split(row.sample_texts))
      values.emplace_back(std::string{text});
  } else if (kind == "integer") {
    values = {std::int64_t{0}, std::int64_t{1}};
  } else if (kind == "scalars") {
    values.emplace_back(std::vector<scalar>{});
  }
  return values;
}

// Every choice of a sample for each attribute, with no flag set and with each in turn.
std::vector<attribute_map> sample_attributes(operation const& row) {
  std::vector<attribute_map> maps(1);
  std::vector<std::string> flags;
  for (std::string_view const entry : split(row.attributes)) {
    std::string const name{entry.substr(0, entry.find(':'))};
    std::string_view const kind = entry.substr(name.size() + 1);
    if (kind == "flag") {
      flags.push_back(name);
      continue;
    }
    std::vector<attribute> const values = sample_values(row, kind);
    for (attribute_map const& partial : std::exchange(maps, {})) {
      for (attribute const& value : values) maps.emplace_back(partial).emplace(name, value);
    }
  }
  std::size_t const plain = maps.size();
  for (std::string const& flag : flags) {
    for (std::size_t i = 0; i < plain; ++i) maps.emplace_back(maps[i]).emplace(flag, true);
  }
  return maps;
}

std::shared_ptr<graph> sample_graph(operation const& row) {
  std::vector<transform_input_spec> inputs;
  for (data_type const& type : sample_types()) {
    if (row.kind != operation_kind::reduction) {
      inputs.push_back({.type = type});
      if (row.signature.text.find(": list") != std::string_view::npos)
        inputs.push_back({.type = list_of(type)});
    } else if (is_tensor_element(type)) {
      inputs.push_back({.type = tensor(type, {1, 1})});
    }
  }
  return std::make_shared<graph>(std::move(inputs),
                                 limits{.text_bytes = std::numeric_limits<std::int64_t>::max()});
}

class instance_finder {
 public:
  explicit instance_finder(operation const& row) : row_{row} {
    for (std::int64_t i = 0; i < std::ssize(graph_->inputs()); ++i)
      samples_.push_back(jitform::bind("input", {}, {{"index", i}}).front());
    // A constant can be a scale.
    for (int const constant : {0, max_decimal_digits}) samples_.emplace_back(constant);
  }

  std::vector<typed_call> run() && {
    attempt({});
    for (expr const& first : samples_) {
      attempt({first});
      if (row_.signature.operands.max < 2) continue;
      for (expr const& second : samples_) attempt_with_tails(first, second);
    }
    return std::move(found_);
  }

 private:
  void attempt_with_tails(expr const& first, expr const& second) {
    attempt({first, second});
    if (row_.signature.operands.max < 3) return;
    for (expr const& third : {first, second, text_, samples_.end()[-2], samples_.back()}) {
      if (!attempt({first, second, third}) && row_.signature.operands.min <= 3) continue;
      for (expr const& other : samples_) attempt({first, second, other});
      std::vector longer{first, second, third, third};
      while (attempt(longer)) longer.push_back(third);
    }
  }

  // Whether it found a new instance.
  bool attempt(std::vector<expr> const& operands) {
    if (std::ssize(operands) < row_.signature.operands.min ||
        std::ssize(operands) > row_.signature.operands.max)
      return false;
    std::size_t const before = found_.size();
    for (attribute_map const& attributes : attributes_) {
      std::optional<typed_call> typed;
      try {
        typed = type_call(row_, operands, attributes);
      } catch (error const&) {
        continue;
      }
      auto const is_known = [&](typed_call const& known) { return calls_alike(known, *typed); };
      if (typed && std::ranges::none_of(found_, is_known)) found_.push_back(std::move(*typed));
    }
    return found_.size() > before;
  }

  operation const& row_;
  std::shared_ptr<graph> graph_ = sample_graph(row_);
  graph::scope scope_{*graph_};
  std::vector<attribute_map> attributes_ = sample_attributes(row_);
  std::vector<expr> samples_;
  expr text_{"a"};
  std::vector<typed_call> found_;
};

}  // namespace

bool has_runtime_function(operation const& row) {
  constexpr std::array called{operation_kind::function,  operation_kind::cast,
                              operation_kind::null_test, operation_kind::null_check,
                              operation_kind::reduction, operation_kind::list_size,
                              operation_kind::list_item};
  return std::ranges::count(called, row.kind) != 0 && row.is_primitive() && row.open == nullptr &&
         !runtime_file_of(row).empty();
}

std::vector<typed_call> instances_of(operation const& row) {
  return has_runtime_function(row) ? instance_finder{row}.run() : std::vector<typed_call>{};
}

bool calls_alike(typed_call const& a, typed_call const& b) {
  auto const alike = [&](std::vector<data_type> typed_call::* types) {
    return std::ranges::equal(a.*types, b.*types, {}, held_as, held_as);
  };
  return a.numbers.size() == b.numbers.size() && alike(&typed_call::operands) &&
         alike(&typed_call::results) && alike(&typed_call::type_arguments);
}

}  // namespace jitform

#include "serde/dialect.hpp"

#include "columns/utf8.hpp"
#include "graph/declared_attributes.hpp"
#include "graph/ops/groups.hpp"
#include "serde/document_json.hpp"
#include "serde/downgrade_blocks.hpp"
#include "serde/downgrade_pow2.hpp"
#include "serde/downgrade_times.hpp"
#include "serde/json.hpp"
#include "serde/udf_versions.hpp"
#include "types/fail.hpp"
#include "types/json_type.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <array>

namespace jitform::serde {
namespace {

constexpr pass_options reading{
    .prefix = "jitform.", .highest_version = 4, .version_attribute = "jitform.version"};

// Metadata changes no result, so an older version does without it.
std::vector<stored_value> drop_metadata(stored_node made, rewriter& step) {
  return step.version() == 3 ? std::vector{made.operands.at(0)} : step.emit(std::move(made));
}

// An older version knows no order of categories to drop.
std::vector<stored_value> drop_cast(stored_node made, rewriter& /*step*/) {
  return {made.operands.at(0)};
}

// An operation that a version alters needs an entry in both. One that a version adds needs only its
// row's `since`, unless older operations can stand for it.
rule_map upgrades() { return {{"udf", upgrade_udf}}; }
rule_map downgrades() {
  return {{"annotate", drop_metadata},
          {"category_cast", drop_cast},
          {"clamped_time_cast", downgrade_clamped_time_cast},
          {"dequantize_blocks", downgrade_blocks},
          {"first_from_local", downgrade_first_from_local},
          {"pow2_decompose", downgrade_pow2_decompose},
          {"quantize_blocks", downgrade_blocks},
          {"scaled_dot", downgrade_blocks},
          {"scan_time", downgrade_scan_time},
          {"udf", downgrade_udf}};
}

int first_version(data_type const& type) {
  if (is_narrow_float(type) || is_tensor(type)) return 2;
  if (type.id() == type_id::dictionary) return first_version(type.value_type());
  int version = 1;
  for (field const& part : type.fields()) version = std::max(version, first_version(part.type));
  return version;
}

// Finds what is left, after the downgrade rules, that a version does not have.
struct version_check {
  int version;
  std::string place;

  void need(int since, std::string_view what) const {
    if (since <= version) return;
    fail(error_code::format, "version {} cannot express {}: {} needs version {}", version, place,
         what, since);
  }

  void operator()(data_type const& type) const {
    if (int const since = first_version(type); since > version) need(since, to_string(type));
  }
  void operator()(scalar const& constant) const {
    (*this)(constant.type());
    if (is_text(constant.type()) && valid_utf8_bytes(constant.text()) != constant.text().size())
      need(4, "a text constant that is not UTF-8");
  }
  void operator()(std::vector<std::int64_t> const& /*numbers*/) const {
    need(2, "a list of integers");
  }
  template <class T>
  void operator()(std::vector<T> const& items) const {
    for (T const& item : items) (*this)(item);
  }
  void operator()(auto const& /*in_every_version*/) const {}
};

// Before version 4, these could only be carried, and tested for null if they have a bitmap.
void check_computed_types(document const& stored, int version) {
  auto const was_carried = [](data_type const& type) {
    data_type const& values = type.id() == type_id::dictionary ? type.value_type() : type;
    return is_interval(values) || is_uuid(values) || is_json(values) || is_nested(values) ||
           values.id() == type_id::other;
  };
  std::vector<data_type> types;
  for (stored_node const& made : stored.nodes) {
    std::string_view const name = std::string_view{made.op}.substr(reading.prefix.size());
    auto const check = [&](data_type const& type) {
      if (was_carried(type) && (name != "is_null" || !has_validity_bitmap(type)))
        version_check{version, shown(name)}.need(4, "computing on " + to_string(type));
    };
    if (name != "input" && name != "field" && name != "annotate") {
      for (stored_value const operand : made.operands) check(types.at(operand));
      std::ranges::for_each(made.types, check);
    }
    types.insert(types.end(), made.types.begin(), made.types.end());
  }
  for (auto const& [spec, value] : stored.outputs) {
    data_type const& given = types.at(value);
    if (given != spec.type && (was_carried(given) || spec.type.id() == type_id::dictionary))
      version_check{version, "the output " + shown(spec.name)}.need(4, to_string(spec.type));
  }
}

void check_expressible(document const& stored, int version) {
  for (stored_node const& made : stored.nodes) {
    std::string_view const name = std::string_view{made.op}.substr(reading.prefix.size());
    // A rule may write an operation that the table no longer has.
    if (operation const* const row = find_primitive(name)) {
      version_check{version, shown(name)}.need(row->since, "the operation");
    }
  }
  for (transform_input_spec const& spec : stored.inputs) {
    version_check const check{version, "the input " + shown(spec.name)};
    check(spec.type);
    if (spec.is_scalar && is_nested(spec.type))
      check.need(4, "a scalar of " + to_string(spec.type));
  }
  for (stored_node const& made : stored.nodes) {
    version_check const check{version, shown(made.op.substr(reading.prefix.size()))};
    check(made.types);
    for (auto const& part : made.attributes) std::visit(check, part.second);
  }
  check_computed_types(stored, version);
}

void check_known(stored_node const& made) {
  operation const* const row = find_primitive(made.op);
  if (row == nullptr) {
    fail(error_code::format, "unknown operation {}", shown(std::string{reading.prefix} + made.op));
  }
  check_attributes(*row, made.attributes, error_code::format);
}

std::string table_line(operation const& row) {
  // In the order of `null_rule` and of `reach`.
  constexpr std::array nulls{"any_operand", "all_operands", "some_operand", "some_branch", "never"};
  constexpr std::array reaches{"", "if_true", "unless_true", "unless_false", "if_null"};

  arity const operands = row.signature.operands;
  std::string line = fmt::format("{} since={} operands={}", row.name, row.since, operands.min);
  if (operands.max != operands.min) {
    line += operands.max == arity::many ? ".." : fmt::format("..{}", operands.max);
  }
  auto const add = [&](std::string_view key, std::string_view value) {
    if (!value.empty()) line += fmt::format(" {}={}", key, value);
  };
  add("attributes", row.attributes);
  if (row.nulls != null_rule::any_operand)
    add("nulls", nulls.at(static_cast<std::size_t>(row.nulls)));
  add("second", reaches.at(static_cast<std::size_t>(row.second)));
  add("third", reaches.at(static_cast<std::size_t>(row.third)));
  return line + (row.catches ? " catches\n" : "\n");
}

}  // namespace

int current_version() noexcept { return reading.highest_version; }

std::string write_saved(document program, int version) {
  pass_options writing = reading;
  writing.write_version = version;
  run_pass(program, writing, upgrades(), downgrades());
  check_expressible(program, version);
  return write_document(program);
}

document read_saved(std::string_view text, limits const& bounds) {
  document program = read_document(text, reading, bounds);
  run_pass(program, reading, upgrades(), downgrades());
  for (stored_node const& made : program.nodes) check_known(made);
  return program;
}

std::string stored_operations() {
  std::vector<std::string> lines;
  for (operation_group const* group : ops::groups) {
    for (operation const& row : group->rows) {
      if (row.is_primitive()) lines.push_back(table_line(row));
    }
  }
  std::ranges::sort(lines);
  std::string text = fmt::format("version {}\n", current_version());
  for (std::string const& line : lines) text += line;
  return text;
}

}  // namespace jitform::serde

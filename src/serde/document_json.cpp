#include "serde/document_json.hpp"

#include "columns/place.hpp"
#include "serde/stored_forms.hpp"

#include <algorithm>
#include <array>

namespace jitform::serde {
namespace {

// In the order of `filter_result`.
constexpr std::array<std::string_view, 3> filter_names{"rows", "indices", "mask"};

json write_reference(stored_value value) { return static_cast<std::int64_t>(value); }

json::object write_attributes(attribute_map const& attributes) {
  json::object stored;
  for (auto const& [name, value] : attributes) stored.emplace_back(name, write_attribute(value));
  return stored;
}

json write_input(transform_input_spec const& spec) {
  json::object stored{{"name", write_text(spec.name)}, {"type", write_type(spec.type)}};
  if (spec.is_scalar) stored.emplace_back("scalar", true);
  if (!spec.nullable) stored.emplace_back("nullable", false);
  return stored;
}

json write_output(stored_output const& output) {
  json::object stored{{"name", write_text(output.spec.name)},
                      {"type", write_type(output.spec.type)},
                      {"value", write_reference(output.value)}};
  if (output.spec.nullability == nullability::all_valid) stored.emplace_back("nullable", false);
  if (output.spec.supplied_offsets) stored.emplace_back("supplied_offsets", true);
  return stored;
}

json write_node(stored_node const& made, stored_value& next) {
  json::object stored{
      {"results",
       write_each(made.types, [&](data_type const&) { return write_reference(next++); })},
      {"op", made.op}};
  if (!made.operands.empty()) {
    stored.emplace_back("operands", write_each(made.operands, write_reference));
  }
  if (!made.attributes.empty())
    stored.emplace_back("attributes", write_attributes(made.attributes));
  stored.emplace_back("types", write_each(made.types, write_type));
  return stored;
}

// What is wrong with a type or a value here is wrong with the file, whoever finds it.
template <class Read>
auto read_section(std::string_view kind, json::array const& items, Read const& read) {
  std::size_t place = 0;
  try {
    return read_each(items, [&](json const& item) {
      auto result = read_object(item, read);
      ++place;
      return result;
    });
  } catch (error const& cause) {
    fail(error_code::format, "{} {}: {:.1000}", kind, place, cause.what());
  }
}

// A file may number its values as it likes.
class value_numbers {
 public:
  explicit value_numbers(json::array const& nodes) {
    std::size_t place = 0;
    for (json const& made : nodes) {
      try {
        for (std::int64_t const number : read_integers(members{made}["results"])) {
          if (!values_.emplace(number, values_.size()).second) {
            fail(error_code::format, "value {} is made twice", number);
          }
        }
      } catch (error const& cause) {
        fail(error_code::format, "node {}: {}", place, cause.what());
      }
      ++place;
    }
  }

  /// Nodes are read in order, and each says so once its operands are read.
  void mark_made(std::size_t count) noexcept { made_ += count; }

  stored_value operator()(json const& reference) const {
    auto const number = reference.as<std::int64_t>();
    auto const found = values_.find(number);
    if (found == values_.end()) {
      fail(error_code::format, "dangling reference: no node makes value {}", number);
    }
    if (found->second >= made_) {
      fail(error_code::format, "cyclic or forward reference: value {} is not made before its use",
           number);
    }
    return found->second;
  }

 private:
  std::map<std::int64_t, stored_value> values_;  // Not hashed: the file chooses the keys.
  std::size_t made_ = 0;
};

transform_input_spec read_input(members& parts) {
  return {.name = read_text(parts["name"]),
          .type = read_type(parts["type"]),
          .is_scalar = parts.flag("scalar"),
          .nullable = parts.flag("nullable", true)};
}

stored_output read_output(members& parts, value_numbers const& values) {
  bool const nullable = parts.flag("nullable", true);
  return {.spec = {.name = read_text(parts["name"]),
                   .type = read_type(parts["type"]),
                   .nullability = nullable ? nullability::preserve : nullability::all_valid,
                   .supplied_offsets = parts.flag("supplied_offsets")},
          .value = values(parts["value"])};
}

attribute_map read_attributes(json const& stored) {
  attribute_map attributes;
  for (auto const& part : stored.as<json::object>()) {
    auto value =
        in_place("attribute " + shown(part.first), {}, [&] { return read_attribute(part.second); });
    if (!attributes.emplace(part.first, std::move(value)).second) {
      fail(error_code::format, "repeated attribute {}", shown(part.first));
    }
  }
  return attributes;
}

stored_node read_node(members& parts, value_numbers& values) {
  stored_node made{.op = parts["op"].as<std::string>(),
                   .operands = read_each(parts.items("operands"), values),
                   .types = read_each(parts["types"].as<json::array>(), read_type)};
  if (json const* const stored = parts.find("attributes")) {
    made.attributes = read_attributes(*stored);
  }
  if (std::size_t const results = parts.items("results").size(); results != made.types.size()) {
    fail(error_code::format, "found {} results and {} types", results, made.types.size());
  }
  values.mark_made(made.types.size());
  return made;
}

filter_result read_filter(json const& stored) {
  auto const* const found = std::ranges::find(filter_names, stored.as<std::string>());
  if (found == filter_names.end()) {
    fail(error_code::format, "expected rows, indices or mask, found {}",
         shown(stored.as<std::string>()));
  }
  return static_cast<filter_result>(found - filter_names.begin());
}

void check_count(std::int64_t count, std::string_view things, std::int64_t most,
                 std::string_view limit) {
  if (count > most) {
    fail_over_limit(limit, "the saved program has {} {}, which is more than {}. Raise limits.{}",
                    count, things, most, limit);
  }
}

}  // namespace

std::string write_document(document const& stored) {
  json::object root = write_attributes(stored.attributes);
  root.emplace_back("inputs", write_each(stored.inputs, write_input));
  stored_value next = 0;
  root.emplace_back("nodes", write_each(stored.nodes, [&](stored_node const& made) {
                      return write_node(made, next);
                    }));
  if (stored.where) root.emplace_back("where", write_reference(*stored.where));
  if (stored.filter != filter_result::rows) {
    root.emplace_back("filter",
                      std::string{filter_names.at(static_cast<std::size_t>(stored.filter))});
  }
  root.emplace_back("outputs", write_each(stored.outputs, write_output));
  return print_json(std::move(root));
}

document read_document(std::string_view text, pass_options const& options, limits const& bounds) {
  json const root = parse_json(text, bounds.saved_bytes);
  members parts{root};
  document stored;
  if (json const* const version = parts.find(options.version_attribute)) {
    stored.attributes.emplace(options.version_attribute,
                              in_place("version", {}, [&] { return version->as<std::int64_t>(); }));
  }
  version_of(stored, options);

  auto const section = [&](std::string_view key) -> json::array const& {
    json const& found = parts[key];
    return *in_place(key, {}, [&] { return &found.as<json::array>(); });
  };
  if (json const* const filter = parts.find("filter")) {
    stored.filter = in_place("filter", {}, [&] { return read_filter(*filter); });
  }
  check_count(std::ssize(section("nodes")), "operations", bounds.nodes, "nodes");
  check_count(std::ssize(section("outputs")) - (stored.filter == filter_result::indices ? 1 : 0),
              "outputs", bounds.columns, "columns");

  value_numbers values{section("nodes")};
  stored.inputs = read_section("input", section("inputs"), read_input);
  stored.nodes = read_section("node", section("nodes"),
                              [&](members& made) { return read_node(made, values); });
  stored.outputs = read_section("output", section("outputs"),
                                [&](members& output) { return read_output(output, values); });
  if (json const* const where = parts.find("where")) {
    stored.where = in_place("where", {}, [&] { return values(*where); });
  }
  parts.finish();
  return stored;
}

}  // namespace jitform::serde

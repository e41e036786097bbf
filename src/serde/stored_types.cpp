// A type without parameters is its name, and any other an object with its name as "kind". Those
// that are only carried are stored as Arrow describes them, and checked by the Arrow importer.
#include <jitform/arrow.hpp>

#include "columns/arrow_struct.hpp"
#include "serde/stored_forms.hpp"
#include "types/fail.hpp"
#include "types/json_type.hpp"
#include "types/type_detail.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <array>

namespace jitform::serde {
namespace {

struct named_type {
  std::string_view name;
  type_id id;
};

// Not the names that messages use, which are free to change.
// clang-format off
constexpr auto flat_types = std::to_array<named_type>({
    {"null", type_id::null}, {"bool", type_id::boolean},
    {"int8", type_id::int8}, {"int16", type_id::int16},
    {"int32", type_id::int32}, {"int64", type_id::int64},
    {"uint8", type_id::uint8}, {"uint16", type_id::uint16},
    {"uint32", type_id::uint32}, {"uint64", type_id::uint64},
    {"float32", type_id::float32}, {"float64", type_id::float64},
    {"decimal32", type_id::decimal32}, {"decimal64", type_id::decimal64},
    {"decimal128", type_id::decimal128},
    {"string", type_id::string}, {"large_string", type_id::large_string},
    {"string_view", type_id::string_view},
    {"binary", type_id::binary}, {"large_binary", type_id::large_binary},
    {"binary_view", type_id::binary_view},
    {"date32", type_id::date32}, {"date64", type_id::date64},
    {"time32", type_id::time32}, {"time64", type_id::time64},
    {"timestamp", type_id::timestamp}, {"duration", type_id::duration},
    {"float16", type_id::float16}, {"bfloat16", type_id::bfloat16},
    {"float8_e4m3fn", type_id::float8_e4m3fn}, {"float8_e5m2", type_id::float8_e5m2},
    {"float8_e8m0fnu", type_id::float8_e8m0fnu}});
// clang-format on
static_assert(flat_types.size() == static_cast<std::size_t>(type_id::interval),
              "a new type needs a stored name here, and a first version in dialect.cpp");

constexpr std::array<std::string_view, 4> unit_names{"s", "ms", "us", "ns"};

// Types are compared at every use, so a long zone would make loading slow.
constexpr std::size_t longest_zone = 256;

bool has_unit(data_type const& type) { return is_temporal(type) && !is_date(type); }

void check_zone(std::string_view zone) {
  if (zone.size() > longest_zone) {
    fail(error_code::format, "the time zone {} is over {} bytes long", shown(zone), longest_zone);
  }
}

json write_flat(data_type const& type) {
  std::string name{std::ranges::find(flat_types, type.id(), &named_type::id)->name};
  if (is_decimal(type)) {
    return json::object{{"kind", name}, {"precision", type.precision()}, {"scale", type.scale()}};
  }
  if (!has_unit(type)) return name;
  json::object stored{{"kind", name},
                      {"unit", std::string{unit_names.at(static_cast<std::size_t>(type.unit()))}}};
  check_zone(type.zone());
  if (!type.zone().empty()) stored.emplace_back("zone", write_text(type.zone()));
  return stored;
}

json write_field(field const& part) {
  json::object stored{{"name", write_text(part.name)}};
  stored.emplace_back("type", write_type(part.type));
  if (!part.nullable) stored.emplace_back("nullable", false);
  return stored;
}

json write_carried(type_detail const& detail) {
  if (!detail.extension_name.empty()) {
    return json::object{{"kind", "extension"},
                        {"name", write_text(detail.extension_name)},
                        {"metadata", write_text(detail.extension_metadata)},
                        {"storage", write_type(detail.fields.front().type)}};
  }
  json::object stored{{"kind", "arrow"}, {"format", write_text(detail.format)}};
  if (!detail.fields.empty()) stored.emplace_back("fields", write_each(detail.fields, write_field));
  if (detail.flags != 0) stored.emplace_back("keys_sorted", true);
  return stored;
}

// As the versions that could only carry them wrote these three.
type_detail as_carried(data_type const& type) {
  if (is_interval(type)) return {.format = "tin"};
  if (is_json(type))
    return {.fields = {{.type = without_json(type)}}, .extension_name = "arrow.json"};
  return {.fields = {{.type = arrow_type("w:16")}}, .extension_name = "arrow.uuid"};
}

// Of two tensors, or their storage. `==` passes over the item's field and the names of the axes.
bool is_written_alike(data_type const& a, data_type const& b) {
  if (is_flat(a) || is_flat(b)) return a == b;
  field const& x = a.detail()->fields.front();
  field const& y = b.detail()->fields.front();
  return a.detail()->extension_metadata == b.detail()->extension_metadata && x.name == y.name &&
         x.nullable == y.nullable && is_written_alike(x.type, y.type);
}

data_type named(std::string_view name) {
  auto const* const found = std::ranges::find(flat_types, name, &named_type::name);
  if (found == flat_types.end()) fail(error_code::format, "unknown type {}", shown(name));
  return data_type{found->id};
}

data_type read_decimal(type_id id, members& parts) {
  auto const digits = [&](std::string_view key) {
    auto const count = parts[key].as<std::int64_t>();
    if (!std::in_range<int>(count)) fail(error_code::format, "a {} cannot be {}", key, count);
    return static_cast<int>(count);
  };
  int const precision = digits("precision");
  int const scale = digits("scale");
  if (id == type_id::decimal32) return decimal32(precision, scale);
  return id == type_id::decimal64 ? decimal64(precision, scale) : decimal128(precision, scale);
}

data_type read_flat(std::string_view kind, members& parts) {
  data_type bare = named(kind);
  if (is_decimal(bare)) return read_decimal(bare.id(), parts);
  if (!has_unit(bare)) return bare;

  auto const& unit_name = parts["unit"].as<std::string>();
  auto const* const found = std::ranges::find(unit_names, unit_name);
  auto const unit = static_cast<time_unit>(found - unit_names.begin());
  if (found == unit_names.end() || (is_time_of_day(bare) && time_of_day(unit).id() != bare.id())) {
    fail(error_code::format, "{} has no unit {}", kind, shown(unit_name));
  }
  if (!is_timestamp(bare)) return is_duration(bare) ? duration(unit) : time_of_day(unit);
  json const* const zone = parts.find("zone");
  data_type type = timestamp(unit, zone != nullptr ? read_text(*zone) : "");
  check_zone(type.zone());
  return type;
}

data_type made_of(type_id id, type_detail detail) {
  return {{.id = id}, std::make_shared<type_detail>(std::move(detail))};
}

// The type that a column of this description has once it is imported.
data_type as_imported(data_type const& described) {
  arrow_struct<ArrowSchema> schema;
  export_field({.type = described}, schema.get());
  return import_field(*schema).type;
}

class type_reader {
 public:
  data_type read(json const& stored) {
    auto const* const name = stored.find<std::string>();
    if (name == nullptr) {
      return read_object(stored, [this](members& parts) { return read_parts(parts); });
    }
    data_type type = named(*name);
    if (is_decimal(type) || has_unit(type)) {
      fail(error_code::format, "the type {} lacks its parameters", *name);
    }
    return type;
  }

 private:
  data_type read_parts(members& parts) {
    auto const& kind = parts["kind"].as<std::string>();
    if (kind == "struct") return structure(read_fields(parts));
    if (kind == "dictionary") return read_dictionary(parts);
    if (kind == "tensor") {
      // Its elements are flat, so they need no importer.
      return tensor(read_type(parts["element"]), read_integers(parts["shape"]));
    }
    if (kind != "arrow" && kind != "extension") return read_flat(kind, parts);

    // Only the outermost is imported, which checks all within it.
    bool const was_within = std::exchange(within_carried_, true);
    data_type const described = made_of(type_id::other, read_carried(kind, parts));
    within_carried_ = was_within;
    return was_within ? described : as_imported(described);
  }

  std::vector<field> read_fields(members& owner) {
    return read_each(owner.items("fields"), [this](json const& stored) {
      return read_object(stored, [this](members& parts) {
        return field{read_text(parts["name"]), read(parts["type"]), parts.flag("nullable", true)};
      });
    });
  }

  data_type read_dictionary(members& parts) {
    data_type const indices = read_type(parts["indices"]);
    type_detail detail = *dictionary(indices, read(parts["values"])).detail();
    if (parts.flag("ordered")) detail.flags = ARROW_FLAG_DICTIONARY_ORDERED;
    return made_of(type_id::dictionary, std::move(detail));
  }

  type_detail read_carried(std::string_view kind, members& parts) {
    if (kind == "extension") {
      return {.fields = {{.type = read(parts["storage"])}},
              .extension_name = read_text(parts["name"]),
              .extension_metadata = read_text(parts["metadata"])};
    }
    return {.fields = read_fields(parts),
            .format = read_text(parts["format"]),
            .flags = parts.flag("keys_sorted") ? ARROW_FLAG_MAP_KEYS_SORTED : 0};
  }

  bool within_carried_ = false;
};

}  // namespace

json write_type(data_type const& type) {
  if (is_interval(type) || is_uuid(type) || is_json(type)) return write_carried(as_carried(type));
  if (is_flat(type)) return write_flat(type);
  if (type.id() == type_id::structure) {
    json::object stored{{"kind", "struct"}};
    stored.emplace_back("fields", write_each(type.fields(), write_field));
    return stored;
  }
  if (type.detail() == nullptr) {
    fail(error_code::spec, "the type {} lacks its parameters", to_string(type));
  }
  if (type.id() == type_id::dictionary) {
    json::object stored{{"kind", "dictionary"},
                        {"indices", write_type(type.index_type())},
                        {"values", write_type(type.value_type())}};
    if (type.detail()->flags != 0) stored.emplace_back("ordered", true);
    return stored;
  }
  // A tensor that came from Arrow in another form than `tensor` gives is stored as it came.
  std::vector const shape(type.shape().begin(), type.shape().end());
  if (!is_tensor(type) || !is_written_alike(type, tensor(type.element_type(), shape))) {
    return write_carried(*type.detail());
  }
  return json::object{{"kind", "tensor"},
                      {"element", write_type(type.element_type())},
                      {"shape", write_integers(shape)}};
}

data_type read_type(json const& stored) { return type_reader{}.read(stored); }

}  // namespace jitform::serde

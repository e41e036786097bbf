// A flag, an integer and text are JSON's own. Any other attribute is an object whose keys tell its
// kind.
#include "serde/stored_forms.hpp"
#include "types/fail.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace jitform::serde {
namespace {

// In the order of `udf_language`.
constexpr auto languages = std::to_array<std::string_view>({"cpp", "ptx", "ltoir"});

json one_key(std::string key, json value) {
  json::object stored;
  stored.emplace_back(std::move(key), std::move(value));
  return stored;
}

struct attribute_writer {
  json operator()(bool flag) const { return flag; }
  json operator()(std::int64_t number) const { return number; }
  json operator()(std::string const& text) const { return write_text(text); }
  json operator()(data_type const& type) const { return one_key("type", write_type(type)); }

  json operator()(scalar const& constant) const {
    return json::object{{"type", write_type(constant.type())}, {"value", write_value(constant)}};
  }

  json operator()(std::vector<std::int64_t> const& numbers) const {
    return one_key("integers", write_integers(numbers));
  }

  json operator()(std::vector<data_type> const& types) const {
    return one_key("types", write_each(types, write_type));
  }

  // Neighbours of one type share it, which in a long IN list is all of them.
  json operator()(std::vector<scalar> const& constants) const {
    json::array runs;
    for (auto first = constants.begin(); first != constants.end();) {
      auto const last = std::find_if(first, constants.end(), [&](scalar const& other) {
        return other.type() != first->type();
      });
      runs.emplace_back(json::object{{"type", write_type(first->type())},
                                     {"values", write_each(std::span{first, last}, write_value)}});
      first = last;
    }
    return one_key("scalars", std::move(runs));
  }

  json operator()(udf const& code) const {
    json::object stored{{"source", write_text(code.source)}};
    if (code.language != udf_language::cpp) {
      stored.emplace_back("language",
                          std::string{languages.at(static_cast<std::size_t>(code.language))});
    }
    if (!code.entry.empty()) stored.emplace_back("entry", write_text(code.entry));
    if (code.null_aware) stored.emplace_back("null_aware", true);
    if (code.has_user_data) stored.emplace_back("has_user_data", true);
    if (!code.headers.empty()) {
      stored.emplace_back("headers", write_each(code.headers, [](auto const& header) {
                            return json::object{{"name", write_text(header.first)},
                                                {"source", write_text(header.second)}};
                          }));
    }
    return one_key("udf", std::move(stored));
  }
};

std::vector<scalar> read_scalars(json const& stored) {
  std::vector<scalar> constants;
  for (json const& run : stored.as<json::array>()) {
    members parts{run};
    data_type const type = read_type(parts["type"]);
    for (json const& value : parts.items("values")) constants.push_back(read_value(value, type));
    parts.finish();
  }
  return constants;
}

udf read_udf(members& parts) {
  udf code{.source = read_text(parts["source"]),
           .null_aware = parts.flag("null_aware"),
           .has_user_data = parts.flag("has_user_data")};
  if (json const* const entry = parts.find("entry")) code.entry = read_text(*entry);
  if (json const* const language = parts.find("language")) {
    auto const* const known = std::ranges::find(languages, language->as<std::string>());
    if (known == languages.end())
      fail(error_code::format, "unknown language {}", shown(language->as<std::string>()));
    code.language = static_cast<udf_language>(known - languages.begin());
  }
  for (json const& stored : parts.items("headers")) {
    members header{stored};
    std::string const name = read_text(header["name"]);
    if (!code.headers.emplace(name, read_text(header["source"])).second) {
      fail(error_code::format, "repeated header {}", shown(name));
    }
    header.finish();
  }
  return code;
}

attribute read_tagged(members& parts) {
  if (json const* const stored = parts.find("type")) {
    data_type type = read_type(*stored);
    if (json const* const value = parts.find("value")) return read_value(*value, type);
    return type;
  }
  if (json const* const stored = parts.find("hex")) return from_hex(stored->as<std::string>());
  if (json const* const stored = parts.find("integers")) return read_integers(*stored);
  if (json const* const stored = parts.find("scalars")) return read_scalars(*stored);
  if (json const* const stored = parts.find("udf")) return read_object(*stored, read_udf);
  if (json const* const stored = parts.find("types")) {
    return read_each(stored->as<json::array>(), read_type);
  }
  parts.finish();
  fail(error_code::format, "expected a value, found an empty object");
}

}  // namespace

json write_attribute(attribute const& value) { return std::visit(attribute_writer{}, value); }

attribute read_attribute(json const& stored) {
  if (auto const* const flag = stored.find<bool>()) return *flag;
  if (auto const* const text = stored.find<std::string>()) return *text;
  if (stored.find<json::object>() != nullptr) return read_object(stored, read_tagged);
  return stored.as<std::int64_t>();
}

}  // namespace jitform::serde

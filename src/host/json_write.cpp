// Writes a parsed JSON value, or what describes it, as DuckDB writes them.
#include "host/json_scalars.hpp"
#include "host/json_value.hpp"
#include "host_json.hpp"
#include "host_text.hpp"
#include "stopping.hpp"

#include <map>
#include <new>
#include <utility>
#include <vector>

namespace jitform::host {
namespace {

using rt::json_form;

std::string_view type_of(json_value const& value) {
  switch (value.kind()) {
    case json_kind::array: return "ARRAY";
    case json_kind::object: return "OBJECT";
    case json_kind::string: return "VARCHAR";
    case json_kind::boolean: return "BOOLEAN";
    case json_kind::number: break;
    default: return "NULL";
  }
  json_number const kind = classify_json_number(value.contents());
  if (kind == json_number::natural) return "UBIGINT";
  return kind == json_number::negative ? "BIGINT" : "DOUBLE";
}

// What the values in one place have in common. All elements of an array are one place.
struct structure {
  std::string_view type = "NULL";
  std::string_view key;
  std::vector<structure> parts;
  std::map<std::string_view, std::size_t> places;  // In `parts`, by key.

  void meet(std::string_view other) {
    if (other == "NULL" || other == type) return;
    auto const is_number = [](std::string_view x) { return x.ends_with("INT") || x == "DOUBLE"; };
    if (is_number(type) && is_number(other)) {
      type = type == "DOUBLE" || other == "DOUBLE" ? "DOUBLE" : "HUGEINT";
    } else {
      type = type == "NULL" ? other : "JSON";
    }
  }
};

// Its functions return false once the run is to end.
class writer {
 public:
  writer(growing_text& out, bool is_pretty) : out_{out}, is_pretty_{is_pretty} {}

  bool write(json_value const& value, int depth = 0) {
    if (!goes_on()) return false;
    if (value.has_parts()) return write_parts(value, depth);
    if (value.kind() == json_kind::string) {
      write_json_string(out_, value.contents());
    } else if (value.kind() == json_kind::number) {
      write_json_number(out_, value.contents());
    } else {
      out_.append(value.contents());
    }
    return true;
  }

  void write_structure(json_value const& value) {
    if (structure found; describe(value, found)) write(found);
  }

 private:
  bool goes_on() { return !out_.is_refused() && poll_.goes_on(++visits_); }

  bool write_parts(json_value const& value, int depth) {
    bool const is_object = value.kind() == json_kind::object;
    std::string_view separator;
    out_.append(is_object ? "{" : "[");
    bool const is_whole = value.each_part([&](std::string_view key, json_value const& part) {
      out_.append(std::exchange(separator, ","));
      start_line(depth + 1);
      if (is_object) {
        write_json_string(out_, key);
        out_.append(is_pretty_ ? ": " : ":");
      }
      return write(part, depth + 1);
    });
    if (!separator.empty()) start_line(depth);
    out_.append(is_object ? "}" : "]");
    return is_whole;
  }

  void start_line(int depth) {
    if (!is_pretty_) return;
    out_.append("\n");
    for (int i = 0; i < depth; ++i) out_.append("    ");
  }

  bool describe(json_value const& value, structure& known) {
    known.meet(type_of(value));
    if (known.type == "JSON") return goes_on();
    return goes_on() && value.each_part([&](std::string_view key, json_value const& part) {
      auto const [place, is_new] = known.places.try_emplace(key, known.parts.size());
      if (is_new) known.parts.emplace_back().key = key;
      return describe(part, known.parts[place->second]);
    });
  }

  void write(structure const& found) {
    if (found.type == "ARRAY") {
      out_.append("[");
      if (found.parts.empty()) out_.append("\"NULL\"");
      for (structure const& element : found.parts) write(element);
      out_.append("]");
    } else if (found.type == "OBJECT" && !found.parts.empty()) {
      std::string_view separator = "{";
      for (structure const& member : found.parts) {
        out_.append(std::exchange(separator, ","));
        write_json_string(out_, member.key);
        out_.append(":");
        write(member);
      }
      out_.append("}");
    } else {
      write_json_string(out_, found.type == "OBJECT" ? "JSON" : found.type);
    }
  }

  growing_text& out_;
  bool is_pretty_;
  rt::i64 visits_ = 0;
  rt::step_poll poll_;
};

[[gnu::noinline]] rt::text write(rt::scratch& memory, json_form form, json_value const& value) try {
  growing_text out{memory};
  writer pen{out, form == json_form::pretty};
  if (form == json_form::structure) {
    pen.write_structure(value);
  } else {
    pen.write(value);
  }
  return out.keep();
} catch (std::bad_alloc const&) {
  refuse_json_memory(memory);
  return {};
}

bool is_absent(json_form form, json_value const& value) {
  bool const is_number = value.kind() == json_kind::number;
  switch (form) {
    case json_form::string:
    case json_form::text: return value.kind() == json_kind::null;
    case json_form::scalar: return value.kind() == json_kind::null || value.has_parts();
    case json_form::integer:
      return is_number ? !is_plain_json_integer(value.contents())
                       : value.kind() != json_kind::string;
    case json_form::number: return !is_number && value.kind() != json_kind::string;
    default: return false;
  }
}

bool is_as_written(json_form form, json_value const& value) {
  if (form == json_form::integer || form == json_form::number) return true;
  if (form == json_form::pretty || form == json_form::structure) return false;
  if (value.kind() == json_kind::string)
    return form == json_form::string || form == json_form::text;
  return value.kind() == json_kind::number ? is_plain_json_integer(value.contents())
                                           : !value.has_parts();
}

rt::text written_as(rt::scratch& memory, json_form form, json_value const& value) {
  if (form == json_form::text && value.kind() == json_kind::number) {
    if (std::optional const number = finite_json_float(value.contents())) {
      char* const out = rt::reserve(memory, rt::longest_float);
      return out != nullptr ? rt::keep(memory, rt::jitform_print_f64(*number, out)) : rt::text{};
    }
  }
  return write(memory, form, value);
}

}  // namespace
}  // namespace jitform::host

namespace jitform::rt {

json_outcome jitform_write_json(scratch& memory, json_form form, text const& parsed,
                                text& written) noexcept {
  host::json_value const value{host::view_of(parsed)};
  if (host::is_absent(form, value)) return json_outcome::absent;
  if (form == json_form::type) {
    std::string_view const name = host::type_of(value);
    written = {name.data(), std::ssize(name)};
  } else if (host::is_as_written(form, value)) {
    written = host::part_of(parsed, value.contents());
  } else {
    written = host::written_as(memory, form, value);
  }
  return json_outcome::found;
}

bool jitform_json_to_float(text const& parsed, double& value) noexcept {
  host::json_value const given{host::view_of(parsed)};
  if (given.kind() == host::json_kind::number) {
    value = host::json_number_value(given.contents());
    return true;
  }
  value = given.contents() == "true" ? 1 : 0;
  return given.kind() == host::json_kind::boolean;
}

void jitform_json_of_string(scratch& memory, text const& value, text& written) noexcept {
  host::growing_text out{memory};
  host::write_json_string(out, host::view_of(value));
  written = out.keep();
}

void jitform_json_of_float(scratch& memory, double value, text& written) noexcept {
  host::growing_text out{memory};
  host::write_json_float(out, value);
  written = out.keep();
}

}  // namespace jitform::rt

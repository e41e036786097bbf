#include "emit/unit.hpp"

#include "emit/linked_udf.hpp"
#include "emit/sharing.hpp"
#include "emit/udf_parameters.hpp"
#include "graph/udf_source.hpp"
#include "types/fail.hpp"

#include <algorithm>
#include <array>

namespace jitform {
namespace {

constexpr std::string_view udf_file = "udf.cpp";

// A UDF has what it usually wants from these without including them, so they are empty files.
constexpr auto built_in_headers =
    std::to_array<std::string_view>({"algorithm",
                                     "bit",
                                     "cfloat",
                                     "chrono",
                                     "climits",
                                     "cmath",
                                     "cstddef",
                                     "cstdint",
                                     "cstdlib",
                                     "cstring",
                                     "float.h",
                                     "limits",
                                     "limits.h",
                                     "ratio",
                                     "math.h",
                                     "optional",
                                     "span",
                                     "stddef.h",
                                     "stdint.h",
                                     "stdlib.h",
                                     "string.h",
                                     "cudf/errc.hpp",
                                     "cudf/strings/string_view.cuh",
                                     "cudf/types.hpp",
                                     "cudf/fixed_point/fixed_point.hpp",
                                     "cudf/strings/string_view.hpp",
                                     "cudf/wrappers/durations.hpp",
                                     "cudf/wrappers/timestamps.hpp"});

bool is_built_in(std::string_view name) {
  if (name.starts_with("cuda/std/")) name.remove_prefix(std::string_view{"cuda/std/"}.size());
  return std::ranges::find(built_in_headers, name) != built_in_headers.end();
}

void check_header_name(std::string_view name) {
  if (name.empty() || name == udf_file || name.starts_with('/') || name.ends_with('/') ||
      name.find("..") != std::string_view::npos || name.find('\0') != std::string_view::npos) {
    fail(
        error_code::compile,
        "`{}` cannot name a UDF's header: it should be a relative path without `..`, other than {}",
        name, udf_file);
  }
}

}  // namespace

// Each UDF has a namespace and a folder to itself, and its macros end with it, so that several can
// share a kernel and none can change the code around it.
void translation_unit::add_source(std::string const& name, udf const& code) {
  udf_text_ += fmt::format("namespace {0} {{\n#include \"{0}/{1}\"\n}}\n", name, udf_file);
  auto const add_file = [&](std::string_view file, std::string const& text) {
    headers_[fmt::format("{}/{}", name, file)] = text;
    source_outline const outline = outline_of(text);
    for (std::string const& macro : outline.macros) udf_text_ += "#undef " + macro + "\n";
    for (std::string const& wanted : outline.includes) {
      if (is_built_in(wanted)) headers_.try_emplace(fmt::format("{}/{}", name, wanted));
    }
  };
  add_file(udf_file, code.source);
  for (auto const& [file, text] : code.headers) {
    check_header_name(file);
    add_file(file, text);
  }
}

// In a file of its own: it may quote the UDF, and the kernel's source holds no text of a user's.
std::string translation_unit::add_namespace(std::string const& text) {
  auto const [found, is_new] =
      namespaces_.try_emplace(text, fmt::format("parameters_{}", namespaces_.size() + 1));
  std::string const& name = found->second;
  if (is_new) {
    headers_[name + ".hpp"] = fmt::format("namespace jitform::rt::{} {{\n{}}}\n", name, text);
    udf_text_ += fmt::format("#include \"{}.hpp\"\n", name);
  }
  return name;
}

udf_names translation_unit::add_udf(udf const& code, std::span<udf_argument const> arguments) {
  bool const is_linked = code.language != udf_language::cpp;
  auto const same = std::ranges::find_if(udfs_, [&](udf const* other) {
    return is_linked ? *other == code
                     : other->language == code.language && other->source == code.source &&
                           other->headers == code.headers;
  });
  auto const number = static_cast<std::size_t>(same - udfs_.begin());
  bool const is_new = same == udfs_.end();
  if (is_new) udfs_.push_back(&code);
  if (is_linked) {
    include("udf/linked.hpp");
    headers_[linked_file(code, number)] = code.source;
    std::string const types = add_namespace(linked_call(number, arguments));
    return {types + "::call", types};
  }
  std::string const name = fmt::format("udf_{}", number);
  include("udf/call.hpp");
  if (is_new) add_source(name, code);
  std::string const function = "::" + name + "::" + entry_of(code);
  return {function, add_namespace(parameter_checks(code, function, arguments))};
}

bool translation_unit::may_specialise(std::span<std::int64_t const> specifics) {
  constexpr std::size_t most = 24;
  std::vector const words(specifics.begin(), specifics.end());
  if (specialised_.size() < most) specialised_.insert(words);
  return specialised_.contains(words);
}

std::string translation_unit::source() const {
  std::string text;
  for (std::string const& file : includes_) text += "#include \"" + file + "\"\n";
  return text + udf_text_ + "\nnamespace jitform::rt {\n" + kernels_from(kernels_) + "\n}\n";
}

}  // namespace jitform

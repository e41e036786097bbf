#include "emit/unit.hpp"

#include "emit/sharing.hpp"
#include "emit/udf_source.hpp"
#include "types/fail.hpp"

#include <algorithm>
#include <array>

namespace jitform {
namespace {

constexpr std::string_view udf_file = "udf.cpp";

// A UDF has what it usually wants from these without including them, so they are empty files.
constexpr auto built_in_headers = std::to_array<std::string_view>(
    {"algorithm", "bit", "cmath", "cstddef", "cstdint", "cstdlib", "cstring", "limits", "math.h",
     "optional", "span", "stddef.h", "stdint.h", "stdlib.h", "string.h", "cudf/errc.hpp",
     "cudf/strings/string_view.cuh", "cudf/types.hpp"});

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
std::string translation_unit::add_udf(udf const& code, std::span<udf_argument const> arguments) {
  auto const same = std::ranges::find_if(udfs_, [&](udf const* other) {
    return other->source == code.source && other->headers == code.headers;
  });
  std::string const name = fmt::format("udf_{}", same - udfs_.begin());
  if (same == udfs_.end()) {
    udfs_.push_back(&code);
    include("udf/call.hpp");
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
  std::string const function = "::" + name + "::" + entry_of(code);
  if (auto const [checks, is_new] = udf_checks_.insert(parameter_checks(code, function, arguments));
      is_new) {
    // A file of their own: they quote the UDF, and the kernel's source holds no text of a user's.
    std::string const space = fmt::format("parameters_{}", udf_checks_.size());
    headers_[space + ".hpp"] = fmt::format("namespace jitform::rt::{} {{\n{}}}\n", space, *checks);
    udf_text_ += fmt::format("#include \"{}.hpp\"\n", space);
  }
  return function;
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

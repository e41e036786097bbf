// The translation unit around a program's kernels: the runtime files that they use, and their UDFs.
#pragma once

#include <jitform/udf.hpp>

#include "emit/udf_types.hpp"

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace jitform {

struct udf_names {
  std::string function;
  std::string types;  ///< The namespace that has `type_0`, `type_1` and so on for its arguments.
};

class translation_unit {
 public:
  void include(std::string_view runtime_file) { includes_.emplace(runtime_file); }
  udf_names add_udf(udf const& code, std::span<udf_argument const> arguments);
  void add_kernel(std::string body) { kernels_.push_back(std::move(body)); }
  /// Whether calls with these may have code of their own. It is quick to run, but slow to compile.
  bool may_specialise(std::span<std::int64_t const> specifics);

  std::string source() const;
  std::map<std::string, std::string> const& headers() const noexcept { return headers_; }

 private:
  void add_source(std::string const& name, udf const& code);
  std::string add_namespace(std::string const& text);

  std::set<std::string, std::less<>> includes_;
  std::vector<udf const*> udfs_;
  std::string udf_text_;
  std::map<std::string, std::string> namespaces_;  // By their text.
  std::vector<std::string> kernels_;
  std::map<std::string, std::string> headers_;
  std::set<std::vector<std::int64_t>> specialised_;
};

}  // namespace jitform

// The translation unit around a program's kernels: the runtime files that they use, and their UDFs.
#pragma once

#include <jitform/udf.hpp>

#include "emit/udf_parameters.hpp"

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace jitform {

class translation_unit {
 public:
  void include(std::string_view runtime_file) { includes_.emplace(runtime_file); }
  /// Brings the UDF in, and returns the name by which a kernel calls it.
  std::string add_udf(udf const& code, std::span<udf_argument const> arguments);
  void add_kernel(std::string body) { kernels_.push_back(std::move(body)); }
  /// Whether one more call may have code of its own. Each takes about as long to compile as a
  /// kernel.
  bool take_specialisation() noexcept { return ++specialisations_ <= 32; }

  std::string source() const;
  std::map<std::string, std::string> const& headers() const noexcept { return headers_; }

 private:
  std::set<std::string, std::less<>> includes_;
  std::vector<udf const*> udfs_;
  std::string udf_text_;
  std::set<std::string> udf_checks_;
  std::vector<std::string> kernels_;
  std::map<std::string, std::string> headers_;
  int specialisations_ = 0;
};

}  // namespace jitform

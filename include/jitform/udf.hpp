// C++ functions of the user's own, compiled into the kernel. docs/udf.md has the convention.
#pragma once

#include <jitform/data_type.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace jitform {

/// The form of a UDF's code. The last two are for CUDA only.
enum class udf_language : std::uint8_t {
  cpp,
  ptx,
  ltoir,  ///< NVIDIA's LTO-IR, which is binary, or a fatbin that holds some.
};

/// The source of `__device__ void f(Out*..., In...)`. It is native code: trust it as you would
/// a shared library.
struct udf {
  std::string source;
  /// The function to call. If empty, `transform`, or else the first that `source` defines.
  std::string entry;
  /// Arguments are `optional<T>`, outputs `optional<T>*`, and rows with nulls are passed too.
  bool null_aware = false;
  /// The arguments are led by `(void* user_data, cudf::size_type row)`.
  bool has_user_data = false;
  /// What `#include` finds, by name.
  std::map<std::string, std::string> headers;
  udf_language language = udf_language::cpp;
  friend bool operator==(udf const&, udf const&) = default;
};

/// A UDF with a signature, which an expression can call by name.
struct named_udf {
  std::string name;
  std::vector<data_type> parameters;  ///< Arguments are converted as for a built-in function.
  data_type result;
  udf code;
  friend bool operator==(named_udf const&, named_udf const&) = default;
};

}  // namespace jitform

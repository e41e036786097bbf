// Splits e-mail addresses into a user and a domain with a C++ UDF, in one pass.
// docs/udf.md has the convention.
#include <jitform/jitform.hpp>

#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

namespace jf = jitform;

namespace {

// Outputs come first. Each is a view of the input, which jitform copies into the result.
constexpr char const* split = R"(
  __device__ void split(optional<string_view>* user, optional<string_view>* domain,
                        optional<string_view> email) {
    if (!email) return;
    auto const at = email->rfind('@');
    if (at == string_view::npos) return;  // Outputs that are not set stay null.
    *user = email->substr(0, at);
    *domain = email->substr(at + 1);
  })";

void split_addresses() {
  // Arrow's layout for text: row i is the bytes from offsets[i] to offsets[i + 1].
  std::string const bytes = "info@example.orgcafé@example.comno address";
  std::vector<std::int32_t> const offsets{0, 16, 33, 43};
  jf::column_view const emails{
      {.type = jf::string, .size = 3, .values = offsets.data(), .bytes = bytes.data()}};

  jf::transform_program const program{
      {{.name = "email", .type = jf::string}},
      {{.name = "user", .type = jf::string}, {.name = "domain", .type = jf::string}},
      jf::udf{.source = split, .null_aware = true}};

  jf::table const parts = program.run({emails});
  for (std::int64_t row = 0; row < parts.num_rows(); ++row) {
    std::cout << to_string(parts.column("user").at(row)) << " at "
              << to_string(parts.column("domain").at(row)) << '\n';
  }
}

}  // namespace

int main() {
  try {
    split_addresses();
  } catch (std::exception const& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
  }
}

#include "serde/udf_versions.hpp"

#include "graph/attributes.hpp"
#include "graph/udf_source.hpp"
#include "types/fail.hpp"

#include <optional>
#include <utility>

namespace jitform::serde {
namespace {

constexpr int first_with_units = 4;

// The first parameter, counted from 1, whose meaning may depend on the version.
std::optional<std::size_t> deduced_with_unit(stored_node const& made) {
  auto const& code = get_attribute<udf>(made.attributes, "code");
  std::size_t place = code.has_user_data ? 2 : 0;
  for (char const* const part : {"results", "parameters"}) {
    for (data_type const& type : get_attribute<std::vector<data_type>>(made.attributes, part)) {
      if (has_unit(type) && may_deduce(code, place)) return place + 1;
      ++place;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<stored_value> upgrade_udf(stored_node made, rewriter& step) {
  if (step.version() == first_with_units && deduced_with_unit(made))
    made.attributes["counts"] = true;
  return step.emit(std::move(made));
}

std::vector<stored_value> downgrade_udf(stored_node made, rewriter& step) {
  if (step.version() != first_with_units) return step.emit(std::move(made));
  if (auto const language = get_attribute<udf>(made.attributes, "code").language;
      language != udf_language::cpp) {
    fail(error_code::format, "{} needs version {}", name_of(language), first_with_units);
  }
  if (auto const place = deduced_with_unit(made); place && !has_flag(made.attributes, "counts")) {
    fail(error_code::format,
         "parameter {} may have a deduced type, which would get a decimal or a time as its bare "
         "count. Declare it as an integer, such as int64_t",
         *place);
  }
  made.attributes.erase("counts");
  return step.emit(std::move(made));
}

}  // namespace jitform::serde

#include "serde/downgrade_times.hpp"

#include "graph/attributes.hpp"
#include "types/fail.hpp"
#include "types/type_traits.hpp"

namespace jitform::serde {

std::vector<stored_value> downgrade_clamped_time_cast(stored_node made, rewriter& step) {
  made.op = "time_cast";
  return step.emit(std::move(made));
}

std::vector<stored_value> downgrade_scan_time(stored_node made, rewriter& step) {
  std::string_view const format = get_attribute<std::string>(made.attributes, "format");
  for (auto at = format.find('%'); at < format.size(); at = format.find('%', at + 2)) {
    if (format.substr(at + 1, 1).find_first_of("GuUVwWZ") == std::string_view::npos) continue;
    fail(error_code::format, "version {} cannot express `strptime`: {} needs version {}",
         step.version() - 1, format.substr(at, 2), step.version());
  }
  return step.emit(std::move(made));
}

// `from_local` gives the later pass of a repeated time. The earlier has the offset of a day before.
// A skipped time lands up to a day after the change, whose instant a binary search then finds.
std::vector<stored_value> downgrade_first_from_local(stored_node made, rewriter& step) {
  stored_value const wanted = made.operands.at(0);
  data_type const local = step.type_of(wanted);
  data_type const zoned = made.types.at(0);
  data_type const length = duration(zoned.unit());
  auto const emit = [&](char const* op, std::vector<stored_value> operands, data_type const& type,
                        attribute_map attributes = {}) {
    return step.emit({op, std::move(operands), {type}, std::move(attributes)}).front();
  };
  auto const shown_at = [&](stored_value instant) {
    return emit("to_local", {instant}, local, made.attributes);
  };
  std::int64_t const ticks = 86'400 * ticks_per_second(zoned.unit());
  scalar const day{ticks, length};

  stored_value const later = emit("from_local", {wanted}, zoned, made.attributes);
  stored_value const back = emit("constant", {}, length, {{"value", day}});
  stored_value const before = emit("time_subtract", {later, back}, zoned);
  stored_value const ahead = emit("time_subtract", {wanted, shown_at(before)}, length);
  stored_value const earlier = emit("time_add", {before, ahead}, zoned);
  stored_value const is_shown = emit("equal", {shown_at(earlier), wanted}, boolean);
  stored_value first = emit("if_else", {is_shown, earlier, later}, zoned);
  stored_value const is_skipped = emit("greater", {shown_at(first), wanted}, boolean);
  for (std::int64_t seconds = 1 << 16; seconds > 0; seconds /= 2) {
    std::int64_t const stride = seconds * ticks_per_second(zoned.unit());
    scalar const span{stride, length};
    stored_value const tried =
        emit("time_subtract", {first, emit("constant", {}, length, {{"value", span}})}, zoned);
    stored_value const is_past = emit("greater", {shown_at(tried), wanted}, boolean);
    first =
        emit("if_else", {emit("logical_and", {is_skipped, is_past}, boolean), tried, first}, zoned);
  }
  return {first};
}

}  // namespace jitform::serde

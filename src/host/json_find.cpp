// Follows a path through a parsed JSON value.
#include "host/growing_list.hpp"
#include "host/json_path.hpp"
#include "host/json_value.hpp"
#include "host_json.hpp"
#include "stopping.hpp"

#include <deque>
#include <new>
#include <optional>
#include <span>

namespace jitform::host {
namespace {

using reach = json_step::reach;

std::optional<json_value> element_at(json_value const& array, json_step const& step) {
  std::uint64_t before = *step.index;
  if (step.counts_from_end) {
    std::uint64_t const count = array.count_parts();
    if (before > count) return std::nullopt;
    before = count - before;
  }
  return array.first_part([&](std::string_view) { return before-- == 0; });
}

// Keys are short, and most that differ do so in their size.
bool is_same_key(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  std::size_t same = 0;
  while (same < a.size() && a[same] == b[same]) ++same;
  return same == a.size();
}

[[gnu::noinline]] std::optional<json_value> part_at(json_value value, json_step const& step) {
  if (value.kind() != json_kind::object) return step.index ? element_at(value, step) : std::nullopt;
  return value.first_part([&](std::string_view key) { return step.names(key); });
}

// Replaces the value by its part, if it has that. A plain key takes no call.
bool descend(json_value& value, json_step const& step) {
  if (value.kind() != json_kind::object || !step.key ||
      step.written_with != json_step::escapes::none) {
    std::optional const part = part_at(value, step);
    value = part.value_or(value);
    return part.has_value();
  }
  json_value const object = value;
  return !object.each_part([&, wanted = *step.key](std::string_view key, json_value part) {
    value = part;
    return !is_same_key(key, wanted);
  });
}

rt::json_outcome give(json_value const& value, rt::text const& whole, rt::text& found) {
  found = part_of(whole, value.bytes());
  return rt::json_outcome::found;
}

// Each function returns false once the run is to end. Its depth is that of the value: only a
// step to descendants stays in place, and the path has no two of those in a row.
class matcher {
 public:
  matcher(growing_list& out, rt::text const& whole) : out_{out}, whole_{whole} {}

  bool add(json_value const& value, std::span<json_step const> steps) {
    if (out_.is_refused() || !poll_.goes_on(++visits_)) return false;
    if (steps.empty()) {
      out_.append(part_of(whole_, value.bytes()));
      return true;
    }
    std::span const rest = steps.subspan(1);
    reach const to = steps.front().goes_to;
    if (to == reach::descendants) return add_descendants(value, rest);
    if (to == reach::one) {
      std::optional const part = part_at(value, steps.front());
      return !part || add(*part, rest);
    }
    if (value.kind() != (to == reach::members ? json_kind::object : json_kind::array)) return true;
    return value.each_part(
        [&](std::string_view, json_value const& part) { return add(part, rest); });
  }

 private:
  // As in DuckDB, they come level by level, and the value is one of them unless the path ends here.
  bool add_descendants(json_value const& value, std::span<json_step const> rest) {
    if (!rest.empty() && !add(value, rest)) return false;
    for (std::deque waiting{value}; !waiting.empty(); waiting.pop_front()) {
      bool const goes_on = waiting.front().each_part([&](std::string_view, json_value const& part) {
        if (part.has_parts()) waiting.push_back(part);
        return add(part, rest);
      });
      if (!goes_on) return false;
    }
    return true;
  }

  growing_list& out_;
  rt::text whole_;
  rt::i64 visits_ = 0;
  rt::step_poll poll_;
};

}  // namespace
}  // namespace jitform::host

namespace jitform::rt {

[[gnu::flatten]] json_outcome jitform_find_json(void const* path, text const& parsed,
                                                text& found) noexcept {
  if (parsed.size == 0) return json_outcome::invalid;
  host::json_value value{host::view_of(parsed)};
  for (host::json_step const& step : static_cast<host::prepared_json_path const*>(path)->steps()) {
    if (!host::descend(value, step)) return json_outcome::absent;
  }
  return host::give(value, parsed, found);
}

json_outcome jitform_find_json_by_text(text const& path, text const& parsed, text& found) noexcept {
  if (parsed.size == 0) return json_outcome::invalid;
  std::optional value{host::json_value{host::view_of(parsed)}};
  for (host::json_path rest{host::view_of(path)}; !rest.is_at_end();) {
    std::optional const step = rest.take();
    if (!step || step->goes_to != host::reach::one) return json_outcome::invalid;
    if (value) value = host::part_at(*value, *step);
  }
  return value ? host::give(*value, parsed, found) : json_outcome::absent;
}

json_outcome jitform_match_json(scratch& memory, void const* path, text const& parsed,
                                list& found) noexcept try {
  if (parsed.size == 0) return json_outcome::invalid;
  host::growing_list out{memory};
  host::matcher{out, parsed}.add(host::json_value{host::view_of(parsed)},
                                 static_cast<host::prepared_json_path const*>(path)->steps());
  found = out.keep();
  return json_outcome::found;
} catch (std::bad_alloc const&) {
  host::refuse_json_memory(memory);
  return json_outcome::absent;
}

u64 jitform_count_json(text const& parsed) noexcept {
  host::json_value const value{host::view_of(parsed)};
  return value.kind() == host::json_kind::array ? value.count_parts() : 0;
}

}  // namespace jitform::rt

// Takes a parsed array or object apart, as a list of views of it.
#include "host/growing_list.hpp"
#include "host/json_keys.hpp"
#include "host/json_value.hpp"
#include "host_json.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace jitform::host {
namespace {

std::pair<std::size_t, std::string_view> sort_key(std::string_view name) {
  return {name.size(), name};
}

// Sets the items of `out`, which shows as `fields`. Gives whether the members are as asked.
bool fill_fields(rt::list_writer const& out, rt::list const& fields, json_keys const& keys,
                 rt::json_strictness strictness, rt::text const& parsed) {
  using enum rt::json_strictness;
  auto const field = [&](rt::i64 place) { return rt::value_at<rt::text>(fields, place); };
  for (rt::i64 i = 0; i < fields.size; ++i) out.put(i, rt::text{});
  json_value const object{view_of(parsed)};
  std::size_t found = 0;
  std::size_t likely = 0;
  rt::i64 visits = 0;
  rt::step_poll poll;
  auto const take = [&](std::string_view key, json_value const& part) {
    if (!poll.goes_on(++visits)) return false;
    std::optional const place = keys.place_of(key, likely);
    if (!place) return strictness != exact;
    if (field(static_cast<rt::i64>(*place)).size > 0) return strictness == lenient;
    out.put(static_cast<rt::i64>(*place), part_of(parsed, part.bytes()));
    likely = *place + 1;
    return ++found < keys.size() || strictness != lenient;
  };
  bool const is_whole = object.kind() == json_kind::object && object.each_part(take);
  for (rt::i64 i = 0; i < fields.size; ++i) {
    if (json_value{view_of(field(i))}.kind() == json_kind::null) out.put_null(i);
  }
  return strictness == lenient || (is_whole && found == keys.size());
}

}  // namespace

json_keys::json_keys(std::vector<std::string> names)
    : names_{std::move(names)}, sorted_(names_.size()) {
  std::iota(sorted_.begin(), sorted_.end(), std::size_t{0});
  std::ranges::sort(sorted_, {}, [&](std::size_t place) { return sort_key(names_[place]); });
}

std::optional<std::size_t> json_keys::place_of(std::string_view key,
                                               std::size_t likely) const noexcept {
  if (likely < names_.size() && names_[likely] == key) return likely;
  auto const found = std::ranges::lower_bound(
      sorted_, sort_key(key), {}, [&](std::size_t place) { return sort_key(names_[place]); });
  return found != sorted_.end() && names_[*found] == key ? std::optional{*found} : std::nullopt;
}

}  // namespace jitform::host

namespace jitform::rt {

json_outcome jitform_json_parts(scratch& memory, json_part part, bool is_strict, text const& parsed,
                                list& found) noexcept {
  using host::json_kind;
  host::json_value const whole{host::view_of(parsed)};
  if (whole.kind() != (part == json_part::elements ? json_kind::array : json_kind::object))
    return is_strict && whole.kind() != json_kind::null ? json_outcome::invalid
                                                        : json_outcome::absent;
  host::growing_list out{memory};
  i64 visits = 0;
  step_poll poll;
  whole.each_part([&](std::string_view key, host::json_value const& value) {
    if (part == json_part::keys) {
      out.append(host::part_of(parsed, key));
    } else {
      out.append(value.kind() == json_kind::null ? text{} : host::part_of(parsed, value.bytes()));
    }
    return !out.is_refused() && poll.goes_on(++visits);
  });
  found = out.keep();
  return json_outcome::found;
}

json_outcome jitform_json_fields(scratch& memory, void const* keys, json_strictness strictness,
                                 text const& parsed, list& found) noexcept {
  if (host::json_value{host::view_of(parsed)}.kind() == host::json_kind::null)
    return json_outcome::absent;
  auto const& wanted = *static_cast<host::json_keys const*>(keys);
  list_writer const out{memory, sizeof(text), std::ssize(wanted), true};
  if (!out) return json_outcome::absent;
  found = out.finish(std::ssize(wanted));
  if (found.size != std::ssize(wanted)) return json_outcome::absent;
  return host::fill_fields(out, found, wanted, strictness, parsed) ? json_outcome::found
                                                                   : json_outcome::invalid;
}

}  // namespace jitform::rt

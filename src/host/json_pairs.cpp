// What two parsed JSON values give: whether one holds the other, and one patched by the other.
#include "host/json_scalars.hpp"
#include "host/json_value.hpp"
#include "host_json.hpp"
#include "stopping.hpp"

#include <optional>

namespace jitform::host {
namespace {

// The work can be the product of their sizes. After a stop, results are arbitrary.
class pair_walk {
 public:
  bool contains(json_value const& whole, json_value const& wanted) {
    return covers(whole, wanted) || has_inside(whole, wanted);
  }

  // RFC 7396. As in DuckDB, members that the patch names move to the end.
  void patch(growing_text& out, std::optional<json_value> target, json_value const& change) {
    if (change.kind() != json_kind::object) {
      out.append(change.bytes());
      return;
    }
    if (!target || target->kind() != json_kind::object) target = json_value{""};
    auto const append_key = [&](std::string_view key) {
      append_json(out, json_kind::string, [&] { out.append(key); });
    };
    append_json(out, json_kind::object, [&] {
      target->each_part([&](std::string_view key, json_value const& part) {
        if (member(change, key)) return goes_on();
        append_key(key);
        out.append(part.bytes());
        return goes_on();
      });
      change.each_part([&](std::string_view key, json_value const& part) {
        if (part.kind() == json_kind::null) return goes_on();
        append_key(key);
        patch(out, member(*target, key), part);
        return goes_on() && !out.is_refused();
      });
    });
  }

 private:
  bool goes_on() {
    is_stopped_ = is_stopped_ || !poll_.goes_on(++visits_);
    return !is_stopped_;
  }

  template <class Test>
  bool any_part(json_value const& value, Test const& passes) {
    return !value.each_part(
        [&](std::string_view, json_value const& part) { return goes_on() && !passes(part); });
  }

  std::optional<json_value> member(json_value const& object, std::string_view key) {
    return object.first_part([&](std::string_view own) { return !goes_on() || own == key; });
  }

  // Most parts are of another kind, and have no parts themselves. Those take no call.
  bool has_inside(json_value const& whole, json_value const& wanted) {
    return any_part(whole, [&](json_value const& part) {
      return (part.kind() == wanted.kind() && covers(part, wanted)) ||
             (part.has_parts() && has_inside(part, wanted));
    });
  }

  // It is equal, but for more members or elements, in any order.
  bool covers(json_value const& value, json_value const& wanted) {
    if (value.kind() != wanted.kind()) return false;
    if (value.contents() == wanted.contents()) return true;
    if (!value.has_parts()) {
      return value.kind() == json_kind::number &&
             is_same_json_number(value.contents(), wanted.contents());
    }
    return wanted.each_part([&](std::string_view key, json_value const& part) {
      auto const is_cover = [&](json_value const& own) { return covers(own, part); };
      if (!goes_on()) return false;
      if (value.kind() == json_kind::array) return any_part(value, is_cover);
      std::optional const own = member(value, key);
      return own && is_cover(*own);
    });
  }

  bool is_stopped_ = false;
  rt::i64 visits_ = 0;
  rt::step_poll poll_;
};

}  // namespace
}  // namespace jitform::host

namespace jitform::rt {

bool jitform_json_contains(text const& whole, text const& part) noexcept {
  return host::pair_walk{}.contains(host::json_value{host::view_of(whole)},
                                    host::json_value{host::view_of(part)});
}

void jitform_patch_json(scratch& memory, text const& parsed, text const& patch,
                        text& patched) noexcept {
  host::json_value const target{host::view_of(parsed)};
  patched = patch;
  if (target.kind() != host::json_kind::object) return;  // As in DuckDB, its nulls then stay.
  host::growing_text out{memory};
  host::pair_walk{}.patch(out, target, host::json_value{host::view_of(patch)});
  patched = out.keep();
}

}  // namespace jitform::rt

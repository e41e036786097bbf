// JSON is a string type with a mark, as Arrow's extension `arrow.json` is. It has the id and the
// layout of its storage, so only the binder, and whatever names types, need tell the two apart.
#pragma once

#include <jitform/data_type.hpp>

#include "types/type_traits.hpp"

#include <unordered_map>

namespace jitform {

/// `storage` is any layout of text.
data_type json_type(data_type const& storage = string);
/// The mark is a detail, which no other text has.
inline bool is_json(data_type const& type) noexcept {
  return is_text(type) && type.detail() != nullptr;
}

/// Gives a type with plain strings for all the JSON in it. A type without any stays as it is.
/// It remembers the nested types that it has seen, which must outlive it.
class json_eraser {
 public:
  data_type operator()(data_type const& type);

 private:
  std::unordered_map<type_detail const*, data_type> known_;
};

inline data_type without_json(data_type const& type) { return json_eraser{}(type); }

}  // namespace jitform

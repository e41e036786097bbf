#include "types/json_type.hpp"

#include "types/type_detail.hpp"

#include <memory>
#include <utility>

namespace jitform {

data_type json_type(data_type const& storage) {
  return {storage.head(), std::make_shared<type_detail>()};
}

data_type json_eraser::operator()(data_type const& type) {
  if (is_json(type)) return data_type{type.id()};
  type_detail const* const detail = type.detail();
  if (detail == nullptr || detail->fields.empty()) return type;
  if (auto const found = known_.find(detail); found != known_.end()) return found->second;
  std::shared_ptr<type_detail> changed;
  for (std::size_t i = 0; i < detail->fields.size(); ++i) {
    data_type part = (*this)(detail->fields[i].type);
    if (part.detail() == detail->fields[i].type.detail()) continue;
    if (!changed) changed = std::make_shared<type_detail>(*detail);
    changed->fields[i].type = std::move(part);
  }
  return known_[detail] = changed ? data_type{type.head(), changed} : type;
}

}  // namespace jitform

#include "plan/plain_strings.hpp"

#include <utility>
#include <variant>

namespace jitform {
namespace {

struct erase_in {
  json_eraser& erased;

  void operator()(data_type& type) const { type = erased(type); }
  void operator()(scalar& constant) const {
    if (!is_json(constant.type())) return;
    data_type const type = erased(constant.type());
    constant = constant.is_null() ? scalar{type} : scalar{constant.text(), type};
  }
  template <class T>
  void operator()(std::vector<T>& items) const {
    for (T& item : items) (*this)(item);
  }
  void operator()(auto& /*has_no_type*/) const {}
};

}  // namespace

std::vector<expr> copy_without_json(node const& made, operand_list operands, json_eraser& erased) {
  erase_in const erase{erased};
  attribute_map attributes = made.attributes;
  for (auto& [name, value] : attributes) std::visit(erase, value);
  typed_call typed = made.typed;
  for (auto* const types : {&typed.operands, &typed.results, &typed.type_arguments}) erase(*types);
  return graph::current().add(*made.op, operands, attributes, std::move(typed));
}

}  // namespace jitform

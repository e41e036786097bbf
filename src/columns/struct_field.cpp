#include "columns/struct_field.hpp"

#include "columns/layout.hpp"
#include "columns/masking.hpp"
#include "columns/storage.hpp"

namespace jitform {

column_view struct_field(column_view const& parent, std::size_t index) {
  return with_nulls_of(parent, parent.child(index));
}

column_view with_nulls_of(column_view const& parent, column_view const& part) {
  if (!parent.may_have_nulls() || !layout_of(part.type()).has_validity()) return part;
  return null_unless(retain(part, {}), parent.validity(), parent.offset());
}

}  // namespace jitform

#include "host/case_tables.hpp"

#include <cstdint>
#include <span>

namespace jitform::host {
namespace {

#include "case_tables.inc"

prepared_data unowned(std::span<std::uint16_t const> table) noexcept {
  return {.address = {std::shared_ptr<void>{}, table.data()}, .bytes = table.size_bytes()};
}

}  // namespace

prepared_data upper_case_table() noexcept { return unowned(to_upper); }
prepared_data lower_case_table() noexcept { return unowned(to_lower); }

}  // namespace jitform::host

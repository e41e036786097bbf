// Unicode's simple case mappings, as the plain bytes that `upper` and `lower` read on any target.
// They are constants of the library, which every program shares.
#pragma once

#include "types/prepared_data.hpp"

namespace jitform::host {

prepared_data upper_case_table() noexcept;
prepared_data lower_case_table() noexcept;

}  // namespace jitform::host

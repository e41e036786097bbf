// Before version 4, a UDF was C++, and got decimals and times as integers even if it was a
// template.
#pragma once

#include "serde/versioning.hpp"

#include <vector>

namespace jitform::serde {

std::vector<stored_value> upgrade_udf(stored_node made, rewriter& step);
std::vector<stored_value> downgrade_udf(stored_node made, rewriter& step);

}  // namespace jitform::serde

#include "exec/run_values.hpp"

#include "columns/storage.hpp"
#include "runtime/run_values.hpp"
#include "types/fail.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <system_error>

namespace jitform {

column_view run_values_for(run_options const& options) {
  rt::run_values values{
      .now = (options.now ? *options.now : system_time()).time_since_epoch().count(),
      .first_row = static_cast<std::uint64_t>(options.first_row),
      .key = {options.seed.value_or(0), 0}};
  // The library keeps no generator, which `fork` would copy.
  if (!options.seed && getentropy(&values.key, sizeof values.key) != 0) {
    fail(error_code::io, "the system gave no seed for random values: {}",
         std::generic_category().message(errno));
  }
  column_view words = small_column({}, int64, sizeof values / sizeof(std::int64_t));
  std::memcpy(const_cast<void*>(words.data()), &values, sizeof values);
  return words;
}

}  // namespace jitform

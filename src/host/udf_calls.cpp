// What the library of UDFs asks of the host.
#include "host/symbols.hpp"
#include "udf_failure.hpp"

jitform::udf_library::errc* jitform::rt::jitform_udf_failure() noexcept {
  thread_local constinit udf_library::errc noted{};
  return &noted;
}

std::span<jitform::host::symbol const> jitform::host::udf_symbols() {
  static symbol const symbols[] = {symbol_of("jitform_udf_failure", rt::jitform_udf_failure)};
  return symbols;
}

#include <jitform/device.hpp>

#include <fmt/core.h>

namespace jitform {

std::string to_string(device_id device) {
  if (device.kind == device_kind::cpu) return "cpu";
  return fmt::format("{}:{}", device.kind == device_kind::cuda ? "cuda" : "hip", device.index);
}

}  // namespace jitform

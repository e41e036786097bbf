// The back end of both kinds of GPU. Compiling needs the vendor's compiler and no driver; loading
// needs the driver and no compiler.
#pragma once

#include <jitform/device.hpp>

#include "backend/backend.hpp"

namespace jitform::gpu {

/// Which machine a target is for. It is the CPU for any text that names no GPU.
device_kind kind_of(std::string_view target) noexcept;

/// As `jitform::backends_for`. A target without an architecture takes the device's.
std::vector<backend const*> backends_for(std::string_view target, int device_index);

/// The PTX that a cubin carries.
std::string disassemble(std::span<std::byte const> code);

}  // namespace jitform::gpu

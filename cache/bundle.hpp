// Many entries as one file, to carry kernels from the host that built them to those that run them.
#pragma once

#include "cache/entry.hpp"

namespace jitform::cache {

std::vector<std::byte> encode_bundle(std::span<entry const> entries);

/// All or nothing, and safe on any bytes: throws `format`, or `unsupported` for another version.
std::vector<entry> decode_bundle(byte_span file);

}  // namespace jitform::cache

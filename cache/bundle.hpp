// Many entries as one file, to carry kernels from the host that built them to those that run them.
#pragma once

#include "cache/entry.hpp"

namespace jitform::cache {

std::vector<std::byte> encode_bundle(std::span<entry const> entries);

/// Lets a reader give up on a file of another kind after its first bytes.
bool starts_like_bundle(byte_span start);

/// All or nothing, and safe on any bytes: throws `format`, or `unsupported` for another version.
std::vector<entry> decode_bundle(byte_span file);

}  // namespace jitform::cache

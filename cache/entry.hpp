// One cached kernel, and its encoding as one immutable file.
// An entry describes itself, so that a folder of them needs no index.
#pragma once

#include "cache/key.hpp"

#include <chrono>
#include <cstdint>

namespace jitform::cache {

class wire_writer;

/// No larger file is written or read as an entry.
inline constexpr std::uint64_t max_entry_bytes = std::uint64_t{256} << 20;

struct entry {
  cache::key key;
  /// For people, such as "program", "specs" and "target".
  std::vector<field> description;
  std::chrono::sys_seconds created{};
  std::chrono::microseconds compile_time{};
  std::vector<std::byte> code;
};

std::vector<std::byte> encode_entry(entry const& value);

/// Safe on any bytes: throws `format`, or `unsupported` for a sound entry of another version.
entry decode_entry(byte_span file);

/// The start of an entry's file, up to the end of its key's parts. A key's digest is the hash of
/// this, so that different versions of the format never compete for one name.
wire_writer begin_entry(std::span<field const> parts);

}  // namespace jitform::cache

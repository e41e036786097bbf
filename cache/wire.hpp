// The encoding that entries, bundles and tallies share: little-endian 64-bit numbers and
// length-prefixed bytes, inside a frame of a magic word, a version and a checksum.
#pragma once

#include "cache/digest.hpp"

#include <cstdint>
#include <vector>

namespace jitform::cache {

/// A kind of file. The frame is the same in all versions, so a newer file is told from a damaged
/// one.
struct frame {
  std::string_view magic;  ///< Eight characters.
  std::uint64_t version;
  std::string_view noun;  ///< For messages.

  /// What a frame adds to its contents.
  static constexpr std::size_t overhead = 8 + 8 + digest::size;
};

class wire_writer {
 public:
  explicit wire_writer(frame const& kind);

  void number(std::uint64_t value);
  void bytes(byte_span value);
  void text(std::string_view value) { bytes(as_bytes(value)); }

  /// The checksum of all that was written so far.
  digest checksum() const { return digest::of(out_); }
  /// Closes the frame.
  std::vector<std::byte> finish() &&;

 private:
  void append(byte_span data);

  std::vector<std::byte> out_;
};

/// Safe on any bytes: throws `format`, or `unsupported` for a sound frame of another version.
class wire_reader {
 public:
  wire_reader(frame const& kind, byte_span file);

  std::uint64_t number();
  byte_span bytes() { return take(number()); }
  std::string_view text() { return as_text(bytes()); }
  /// Throws unless everything was read.
  void finish() const;

 private:
  byte_span take(std::uint64_t size);

  std::string_view noun_;
  byte_span rest_;
};

}  // namespace jitform::cache

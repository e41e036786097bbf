#include "cache/wire.hpp"

#include "types/fail.hpp"

namespace jitform::cache {

wire_writer::wire_writer(frame const& kind) {
  append(as_bytes(kind.magic));
  number(kind.version);
}

void wire_writer::number(std::uint64_t value) {
  std::array<std::byte, 8> encoded{};
  for (std::size_t i = 0; i < encoded.size(); ++i)
    encoded[i] = static_cast<std::byte>(value >> 8 * i);
  append(encoded);
}

void wire_writer::bytes(byte_span value) {
  number(value.size());
  append(value);
}

std::vector<std::byte> wire_writer::finish() && {
  append(checksum().bytes);
  return std::move(out_);
}

void wire_writer::append(byte_span data) {
  auto const start = out_.size();
  out_.resize(start + data.size());
  as_text(data).copy(reinterpret_cast<char*>(out_.data() + start), data.size());
}

wire_reader::wire_reader(frame const& kind, byte_span file) : noun_{kind.noun} {
  if (file.size() < frame::overhead)
    fail(error_code::format, "{} bytes are too few for a jitform {}", file.size(), noun_);
  rest_ = file.first(file.size() - digest::size);
  auto const checksum = digest::of(rest_);
  if (as_text(take(kind.magic.size())) != kind.magic)
    fail(error_code::format, "it does not start like a jitform {}", noun_);
  if (as_text(checksum.bytes) != as_text(file.last(digest::size)))
    fail(error_code::format, "the {} is damaged or cut short: its checksum does not match", noun_);
  if (auto const version = number(); version != kind.version)
    fail(error_code::unsupported, "the {} has format version {}, and this jitform reads version {}",
         noun_, version, kind.version);
}

std::uint64_t wire_reader::number() {
  auto const encoded = take(8);
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < encoded.size(); ++i)
    value |= std::to_integer<std::uint64_t>(encoded[i]) << 8 * i;
  return value;
}

void wire_reader::finish() const {
  if (!rest_.empty())
    fail(error_code::format, "the {} has {} bytes after its last field", noun_, rest_.size());
}

byte_span wire_reader::take(std::uint64_t size) {
  if (size > rest_.size())
    fail(error_code::format, "the {} has a field of {} bytes where {} are left", noun_, size,
         rest_.size());
  auto const taken = rest_.first(size);
  rest_ = rest_.subspan(size);
  return taken;
}

}  // namespace jitform::cache

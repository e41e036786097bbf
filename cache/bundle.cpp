#include "cache/bundle.hpp"

#include "cache/wire.hpp"

namespace jitform::cache {
namespace {

constexpr frame bundle_frame{.magic = "JFBUNDLE", .version = 1, .noun = "bundle"};

}  // namespace

// A bundle holds no file names: each is worked out again from its key, so none can be a path.
std::vector<std::byte> encode_bundle(std::span<entry const> entries) {
  wire_writer out{bundle_frame};
  out.number(entries.size());
  for (auto const& each : entries) out.bytes(encode_entry(each));
  return std::move(out).finish();
}

bool starts_like_bundle(byte_span start) { return as_text(start).starts_with(bundle_frame.magic); }

std::vector<entry> decode_bundle(byte_span file) {
  wire_reader in{bundle_frame, file};
  std::vector<entry> entries;
  for (auto left = in.number(); left > 0; --left) entries.push_back(decode_entry(in.bytes()));
  in.finish();
  return entries;
}

}  // namespace jitform::cache

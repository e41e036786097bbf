// The bytes of keys, entries and bundles, against the layout that docs/cache.md gives.
#include "cache/bundle.hpp"
#include "scene.hpp"

namespace jitform::cache::testing {
namespace {

using namespace std::chrono_literals;

std::string number(std::uint64_t value) {
  std::string bytes;
  for (int i = 0; i < 8; ++i, value >>= 8) bytes += static_cast<char>(value & 0xff);
  return bytes;
}

std::string text(std::string const& value) { return number(value.size()) + value; }

std::string sealed(std::string const& body) {
  return body + std::string{as_text(digest::of(as_bytes(body)).bytes)};
}

entry sample() {
  return {.key = key{}.add("source", "x + 1").note("compiler", "cc"),
          .description = {{"target", "cpu"}},
          .created = std::chrono::sys_seconds{1'700'000'000s},
          .compile_time = 25ms,
          .code = {std::byte{0xc3}}};
}

std::string sample_start() {
  return "JFKERNEL" + number(1) + number(1) + text("source") + text("x + 1");
}

std::string sample_body() {
  return sample_start() + number(1) + text("compiler") + text("cc") + number(1) + text("target") +
         text("cpu") + number(1'700'000'000) + number(25'000) + text("\xc3");
}

std::string decoding(std::string const& file) {
  return error_of([&] { decode_entry(as_bytes(file)); });
}

TEST(format_test, the_digest_is_xxh3_128) {
  // The hash of no bytes, from xxHash's own test vectors.
  EXPECT_EQ(digest::of({}).hex(), "99aa06d3014798d86001c324468d497f");
  EXPECT_EQ(digest::from_hex("99aa06d3014798d86001c324468d497f"), digest::of({}));
}

TEST(format_test, an_entry_has_the_documented_layout) {
  auto const file = sealed(sample_body());
  EXPECT_EQ(as_text(encode_entry(sample())), file);
  EXPECT_EQ(as_text(encode_entry(decode_entry(as_bytes(file)))), file);
  EXPECT_EQ(sample().key.id(), digest::of(as_bytes(sample_start())));
}

TEST(format_test, moving_a_boundary_between_parts_changes_the_key) {
  key const keys[] = {key{}.add("a", "bc"),
                      key{}.add("ab", "c"),
                      key{}.add("a", "b").add("", "c"),
                      key{}.add("a", "bc").add("", ""),
                      key{}.add("", "").add("a", "bc"),
                      key{}};
  for (auto const& a : keys) {
    for (auto const& b : keys) {
      EXPECT_EQ(a == b, &a == &b);
      EXPECT_EQ(a.id() == b.id(), &a == &b);
    }
  }
}

TEST(format_test, another_version_is_not_mistaken_for_damage) {
  EXPECT_EQ(decoding(sealed("JFKERNEL" + number(2) + "anything")),
            "unsupported: the entry has format version 2, and this jitform reads version 1");
}

TEST(format_test, a_right_checksum_does_not_excuse_wrong_lengths) {
  auto const body = sample_body();
  for (std::size_t size = 0; size < body.size(); ++size)
    EXPECT_CONTAINS(decoding(sealed(body.substr(0, size))), "format: ");
  EXPECT_CONTAINS(decoding(sealed(body + 'x')), "1 bytes after its last field");

  // Each byte past the version, set to its maximum: refused, or read as exactly what is there.
  for (std::size_t at = 16; at < body.size(); ++at) {
    auto const file = sealed(std::string{body}.replace(at, 1, "\xff"));
    auto const outcome =
        error_of([&] { EXPECT_EQ(as_text(encode_entry(decode_entry(as_bytes(file)))), file); });
    EXPECT_TRUE(outcome == "no error" || outcome.starts_with("format: ")) << outcome;
  }
}

TEST(format_test, a_bundle_is_its_entries_and_any_damage_refuses_them_all) {
  auto const one = text(sealed(sample_body()));
  auto const file = sealed("JFBUNDLE" + number(1) + number(2) + one + one);
  EXPECT_EQ(as_text(encode_bundle(std::vector{sample(), sample()})), file);
  EXPECT_EQ(as_text(encode_bundle(decode_bundle(as_bytes(file)))), file);
  for (std::size_t at = 0; at < file.size(); ++at) {
    auto flipped = file;
    flipped[at] ^= 1;
    EXPECT_CONTAINS(error_of([&] { decode_bundle(as_bytes(flipped)); }), "format: ");
    EXPECT_CONTAINS(error_of([&] { decode_bundle(as_bytes(file).first(at)); }), "format: ");
  }
}

}  // namespace
}  // namespace jitform::cache::testing

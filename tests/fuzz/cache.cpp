// Cache entries and bundles. No changed file has the right checksums, so each is read as it is, and
// then with them mended, as a forger would.
#include "cache/bundle.hpp"
#include "cache/wire.hpp"
#include "cache_text.hpp"
#include "columns/utf8.hpp"
#include "fuzzer.hpp"

#include <algorithm>
#include <cstring>

namespace jitform::fuzz {
namespace {

using bytes = std::vector<std::byte>;
using cache::digest;

std::string as_string(bytes const& file) { return std::string{cache::as_text(file)}; }

void mend_checksum(std::span<std::byte> file) {
  if (file.size() < digest::size) return;
  std::ranges::copy(digest::of(file.first(file.size() - digest::size)).bytes,
                    file.last(digest::size).begin());
}

// After a bundle's magic word, version and count, each entry follows its size.
void mend_entries(std::span<std::byte> bundle) {
  std::uint64_t size = 0;
  for (std::size_t at = 3 * sizeof size; at + sizeof size <= bundle.size(); at += size) {
    std::memcpy(&size, &bundle[at], sizeof size);
    at += sizeof size;
    if (size > bundle.size() - at) return;
    mend_checksum(bundle.subspan(at, size));
  }
}

template <class Decode>
auto decoded(bytes const& file, Decode const& decode) -> std::optional<decltype(decode(file))> {
  try {
    return decode(file);
  } catch (error const& refusal) {
    require(refusal.code() == error_code::format || refusal.code() == error_code::unsupported,
            refusal.what());
    return std::nullopt;
  }
}

// `jitform cache` shows all of it in a terminal.
void check_shown(cache::entry const& found) {
  require(cli::iso_time(found.created).ends_with('Z'), "the time of the compile cannot be shown");
  for (auto const list : {found.key.parts(), found.key.notes(), std::span{found.description}}) {
    for (cache::field const& part : list) {
      std::string const line = cli::one_line(part.name) + cli::one_line(part.value, 40);
      require(valid_utf8_bytes(line) == line.size(), "a field is not shown as UTF-8");
      require(std::ranges::none_of(line, [](unsigned char c) { return c < ' ' || c == 0x7F; }),
              "a field is shown with a control character");
    }
  }
}

template <class Decode, class Encode>
auto check_file(bytes file, Decode const& decode, Encode const& encode) {
  auto found = decoded(file, decode);
  if (found) {
    require(encode(*found) == file, "what was read is written differently");
    std::size_t const bit = std::hash<std::string>{}(as_string(file)) % (8 * file.size());
    file[bit / 8] ^= std::byte{1} << bit % 8;
    require(!decoded(file, decode), "a changed bit goes unnoticed");
  }
  return found;
}

void check_as_both(bytes const& file) {
  if (auto const found = check_file(file, cache::decode_entry, cache::encode_entry)) {
    check_shown(*found);
  }
  if (check_file(file, cache::decode_bundle, cache::encode_bundle)) {
    require(cache::starts_like_bundle(file), "a bundle does not start like one");
  }
}

}  // namespace

void check(std::string_view input) {
  cache::byte_span const given = cache::as_bytes(input);
  bytes file(given.begin(), given.end());
  check_as_both(file);
  if (cache::starts_like_bundle(file)) mend_entries(file);
  mend_checksum(file);
  check_as_both(file);
}

strings seeds() {
  cache::entry full{.description = {{"program", "größe + 1"}, {"target", "cpu"}},
                    .created = std::chrono::sys_seconds{std::chrono::seconds{1'700'000'000}},
                    .compile_time = std::chrono::milliseconds{20},
                    .code = bytes(12, std::byte{0xC3})};
  full.key.add("source", "a\n\tb").add("target", "cpu:x86-64-v3").note("host", "");
  std::vector<cache::entry> const entries{{}, full};
  return {as_string(encode_entry(entries[0])), as_string(encode_entry(entries[1])),
          as_string(cache::encode_bundle({})), as_string(encode_bundle(entries))};
}

std::vector<strings> words() {
  strings numbers;
  for (std::uint64_t const number :
       {0UL, 1UL, 2UL, 3UL, 1UL << 31, (1UL << 48) - 1, 1UL << 48, 1UL << 63, ~0UL - 7, ~0UL}) {
    numbers.emplace_back(reinterpret_cast<char const*>(&number), sizeof number);
  }
  return {numbers, split("JFKERNEL JFBUNDLE JFKTALLY"), split("ö \xC2\x9B \x1B[ \xED\xA0")};
}

}  // namespace jitform::fuzz

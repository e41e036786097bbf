#include "types/value_set.hpp"

#include "set_layout.hpp"
#include "types/stop.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <string>

namespace jitform {
namespace {

constexpr std::uint64_t first_seed = 0xD6E8FEB86659FD93U;

// A kernel widens no uint64, so that is held as the int64 with its bits.
rt::number_key key_of(scalar const& value) {
  if (is_float(value.type())) return rt::key_of(value.real());
  if (value.type() == uint64) return {static_cast<std::uint64_t>(value.count()), 0};
  if (!is_bytes(value.type())) return rt::key_of(value.count());
  std::string_view const start = value.text().substr(0, rt::text_key_bytes);
  std::int64_t const low = std::min<std::int64_t>(std::ssize(start), 8);
  return {rt::padded_word(start.data(), low),
          rt::padded_word(start.data() + low, std::ssize(start) - low)};
}

std::uint64_t hash_of(std::uint64_t seed, scalar const& value) {
  if (!is_bytes(value.type())) return rt::hash_of(seed, key_of(value));
  rt::text const bytes{value.text().data(), std::ssize(value.text())};
  std::uint64_t rest = 0;
  for (std::int64_t at = rt::text_key_bytes; at < bytes.size; at += 8)
    rest = rt::with_word(seed, rest, bytes, at);
  return rt::hash_of(seed, key_of(value), bytes.size, rest);
}

bool are_equal(scalar const& a, scalar const& b) {
  if (is_bytes(a.type())) return a.text() == b.text();
  return std::bit_cast<uint128>(key_of(a)) == std::bit_cast<uint128>(key_of(b));
}

// Gives each key a slot of its own, by trying pilots for one bucket at a time, the fullest first.
class slot_finder {
 public:
  explicit slot_finder(std::span<scalar const> keys)
      : pilots(std::bit_ceil(keys.size() / 2 + 2)), slots(std::bit_ceil(2 * keys.size() + 2)) {
    header.seed = first_seed;
    header.bucket_shift = std::countl_zero(std::uint64_t{pilots.size() - 1});
    header.slot_shift = std::countl_zero(std::uint64_t{slots.size() - 1});
    hashes_.resize(keys.size());
    for (;;) {
      for (std::size_t i = 0; i < keys.size(); ++i) {
        check_stop();
        hashes_[i] = hash_of(header.seed, keys[i]);
      }
      if (place_all()) return;
      // It depends on every key, so that none can be chosen to spoil it.
      for (std::uint64_t const hash : hashes_)
        header.seed = rt::mixed(first_seed, header.seed, hash) | 1;
      std::ranges::fill(slots, 0);
    }
  }

  rt::set_header header{};
  std::vector<std::uint32_t> pilots;
  std::vector<std::uint32_t> slots;

 private:
  std::uint64_t bucket_of(std::uint32_t key) const { return hashes_[key] >> header.bucket_shift; }

  bool place_all() {
    std::vector<std::uint32_t> ends(pilots.size());
    for (std::uint32_t key = 0; key < hashes_.size(); ++key) ++ends[bucket_of(key)];
    std::vector<std::uint32_t> const sizes = ends;
    std::exclusive_scan(sizes.begin(), sizes.end(), ends.begin(), 0U);
    std::vector<std::uint32_t> by_bucket(hashes_.size());
    for (std::uint32_t key = 0; key < hashes_.size(); ++key)
      by_bucket[ends[bucket_of(key)]++] = key;

    constexpr std::uint32_t fullest = 32;
    std::uint32_t const most = std::ranges::max(sizes);
    if (most > fullest) return false;
    for (std::uint32_t size = most; size > 0; --size) {
      check_stop();
      for (std::size_t i = 0; i < sizes.size(); ++i) {
        if (sizes[i] == size && !place(std::span{by_bucket}.subspan(ends[i] - size, size)))
          return false;
      }
    }
    return true;
  }

  bool place(std::span<std::uint32_t const> bucket) {
    constexpr std::uint32_t most_trials = 4096;
    for (std::uint32_t trial = 0; trial < most_trials; ++trial) {
      auto const pilot = static_cast<std::uint32_t>(trial * rt::golden_ratio >> 32);
      auto const slot = [&](std::size_t i) -> std::uint32_t& {
        return slots[rt::slot_for(hashes_[bucket[i]], pilot, header.slot_shift)];
      };
      std::size_t placed = 0;
      for (; placed < bucket.size() && slot(placed) == 0; ++placed)
        slot(placed) = bucket[placed] + 1;
      if (placed == bucket.size()) {
        pilots[bucket_of(bucket.front())] = pilot;
        return true;
      }
      while (placed-- > 0) slot(placed) = 0;
    }
    return false;
  }

  std::vector<std::uint64_t> hashes_;
};

}  // namespace

value_set::value_set(std::span<scalar const> values)
    : slots_(std::bit_ceil(4 * values.size() + 1)) {
  for (scalar const& value : values) {
    check_stop();
    std::uint32_t& slot = slots_[slot_of(value)];
    if (slot != 0) continue;
    values_.push_back(value);
    slot = static_cast<std::uint32_t>(values_.size());
  }
}

std::size_t value_set::slot_of(scalar const& value) const {
  std::size_t const mask = slots_.size() - 1;
  std::size_t at = rt::folded_product(hash_of(first_seed, value), rt::golden_ratio) & mask;
  while (slots_[at] != 0 && !are_equal(values_[slots_[at] - 1], value)) at = (at + 1) & mask;
  return at;
}

std::optional<std::size_t> value_set::find(scalar const& value) const {
  std::uint32_t const slot = slots_[slot_of(value)];
  return slot != 0 ? std::optional<std::size_t>{slot - 1} : std::nullopt;
}

std::vector<std::uint64_t> value_set::table() const {
  slot_finder found{values_};
  rt::set_header& header = found.header;
  header.slots = sizeof header + std::span{found.pilots}.size_bytes();
  header.keys = header.slots + std::span{found.slots}.size_bytes();

  // An empty set does not know its type, and has the larger key.
  bool const is_text = values_.empty() || is_bytes(values_.front().type());
  std::vector<std::uint64_t> keys((is_text ? sizeof(rt::text_key) : sizeof(rt::number_key)) / 8);
  std::size_t const text_start = header.keys + (values_.size() + 1) * std::span{keys}.size_bytes();
  std::string text;
  for (scalar const& value : values_) {
    rt::number_key const key = key_of(value);
    keys.insert(keys.end(), {key.low, key.high});
    if (!is_text) continue;
    keys.insert(keys.end(), {value.text().size(), text_start + text.size()});
    header.longest = std::max(header.longest, std::ssize(value.text()));
    text += value.text();
  }

  std::vector<std::uint64_t> words((text_start + text.size() + 7) / 8);
  auto* next = reinterpret_cast<std::byte*>(words.data());
  for (auto const part :
       {std::as_bytes(std::span<rt::set_header const>{&header, 1}),
        std::as_bytes(std::span{found.pilots}), std::as_bytes(std::span{found.slots}),
        std::as_bytes(std::span{keys}), std::as_bytes(std::span{text})}) {
    next = std::ranges::copy(part, next).out;
  }
  return words;
}

}  // namespace jitform

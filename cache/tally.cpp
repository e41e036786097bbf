#include "cache/tally.hpp"

#include "cache/wire.hpp"

#include <jitform/error.hpp>

namespace jitform::cache {
namespace {

// A record is bytes, files, and the time of the count that found them, or 0 for one new entry.
constexpr frame record_frame{.magic = "JFKTALLY", .version = 1, .noun = "tally"};
constexpr std::size_t record_size = frame::overhead + 3 * sizeof(std::uint64_t);
constexpr std::size_t max_records = 1024;
// Bounds how long files copied in by hand go unnoticed, and leftovers unswept.
constexpr std::uint64_t max_age_seconds = 3600;

std::uint64_t now_in_seconds() {
  auto const now = std::chrono::system_clock::now().time_since_epoch();
  return static_cast<std::uint64_t>(std::chrono::floor<std::chrono::seconds>(now).count());
}

void append_record(file const& log, usage amount, std::uint64_t counted_at) {
  wire_writer out{record_frame};
  out.number(amount.bytes);
  out.number(amount.files);
  out.number(counted_at);
  log.append(std::move(out).finish());
}

std::optional<usage> sum_records(byte_span records) {
  usage added;
  std::optional<usage> counted;
  for (; !records.empty(); records = records.subspan(record_size)) {
    wire_reader in{record_frame, records.first(record_size)};
    usage const amount{.bytes = in.number(), .files = in.number()};
    if (auto const counted_at = in.number(); counted_at == 0) {
      added.bytes += amount.bytes;
      added.files += amount.files;
    } else if (now_in_seconds() - counted_at <= max_age_seconds) {
      counted = amount;
    }
  }
  if (!counted) return std::nullopt;
  return usage{.bytes = counted->bytes + added.bytes, .files = counted->files + added.files};
}

}  // namespace

std::optional<usage> add_to_tally(folder const& place, std::uint64_t entry_bytes) {
  auto const log = place.open_or_create(tally_name);
  append_record(log, {.bytes = entry_bytes, .files = 1}, 0);
  auto const size = static_cast<std::size_t>(log.status().st_size);
  if (size > max_records * record_size) return std::nullopt;
  auto const records = log.read(size);
  if (records.size() % record_size != 0) return std::nullopt;
  try {
    return sum_records(records);
  } catch (error const&) {
    return std::nullopt;
  }
}

void reset_tally(folder const& place) { place.remove(tally_name); }

void record_count(folder const& place, usage counted) {
  append_record(place.open_or_create(tally_name), counted, now_in_seconds());
}

}  // namespace jitform::cache

#include "cache/entry.hpp"

#include "cache/wire.hpp"
#include "types/fail.hpp"

namespace jitform::cache {
namespace {

constexpr frame entry_frame{.magic = "JFKERNEL", .version = 1, .noun = "entry"};

void write_fields(wire_writer& out, std::span<field const> fields) {
  out.number(fields.size());
  for (auto const& [name, value] : fields) {
    out.text(name);
    out.text(value);
  }
}

template <class Add>
void read_fields(wire_reader& in, Add add) {
  for (auto left = in.number(); left > 0; --left) {
    auto const name = in.text();
    add(name, in.text());
  }
}

std::uint64_t at_least_zero(std::int64_t time) {
  return time < 0 ? 0 : static_cast<std::uint64_t>(time);
}

/// Bounded, so that no arithmetic on a time from a file can overflow.
std::int64_t read_time(wire_reader& in) {
  auto const value = in.number();
  if (value >> 48 != 0) fail(error_code::format, "the entry has an impossible time, {}", value);
  return static_cast<std::int64_t>(value);
}

}  // namespace

wire_writer begin_entry(std::span<field const> parts) {
  wire_writer out{entry_frame};
  write_fields(out, parts);
  return out;
}

std::vector<std::byte> encode_entry(entry const& value) {
  auto out = begin_entry(value.key.parts());
  write_fields(out, value.key.notes());
  write_fields(out, value.description);
  out.number(at_least_zero(value.created.time_since_epoch().count()));
  out.number(at_least_zero(value.compile_time.count()));
  out.bytes(value.code);
  return std::move(out).finish();
}

entry decode_entry(byte_span file) {
  wire_reader in{entry_frame, file};
  entry result;
  read_fields(in, [&](auto name, auto value) { result.key.add(name, value); });
  read_fields(in, [&](auto name, auto value) { result.key.note(name, value); });
  read_fields(in, [&](auto name, auto value) {
    result.description.push_back({std::string{name}, std::string{value}});
  });
  result.created = std::chrono::sys_seconds{std::chrono::seconds{read_time(in)}};
  result.compile_time = std::chrono::microseconds{read_time(in)};
  auto const code = in.bytes();
  result.code.assign(code.begin(), code.end());
  in.finish();
  return result;
}

}  // namespace jitform::cache

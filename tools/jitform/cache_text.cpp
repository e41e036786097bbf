#include "cache_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <ctime>

namespace jitform::cli {
namespace {

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

std::size_t width_of(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continues_character));
}

/// The length of the character that starts `text`, or 0 if a terminal must not be sent it.
std::size_t printable_length(std::string_view text) {
  auto const lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return (lead >= ' ' && lead != 0x7f) || lead == '\n' || lead == '\t' ? 1 : 0;
  auto const length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  std::uint32_t code = lead & (0x7fU >> length);
  for (char const byte : text.substr(1, length - 1)) {
    if (!continues_character(byte)) return 0;
    code = code << 6 | (static_cast<unsigned char>(byte) & 0x3fU);
  }
  // Below these lie overlong forms and, for two bytes, the C1 controls.
  constexpr std::uint32_t lowest[] = {0xa0, 0x800, 0x10000};
  bool const surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= lowest[length - 2] && code <= 0x10ffff && !surrogate ? length : 0;
}

}  // namespace

std::string human_size(std::uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  auto size = static_cast<double>(bytes) / 1024;
  std::string_view prefixes = "KMGTPE";
  for (; size >= 1023.95; prefixes.remove_prefix(1)) size /= 1024;
  return fmt::format("{:.1f} {}iB", size, prefixes.front());
}

std::string human_duration(std::chrono::microseconds length) {
  auto const milliseconds = static_cast<double>(length.count()) / 1000;
  return milliseconds < 999.5 ? fmt::format("{:.0f} ms", milliseconds)
                              : fmt::format("{:.1f} s", milliseconds / 1000);
}

std::string human_age(std::chrono::system_clock::time_point then) {
  auto const seconds =
      std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now() - then).count();
  if (seconds < 1) return "just now";
  if (seconds < 60) return fmt::format("{} s ago", seconds);
  if (seconds < 3600) return fmt::format("{} min ago", seconds / 60);
  if (seconds < 172'800) return fmt::format("{} h ago", seconds / 3600);
  return fmt::format("{} d ago", seconds / 86'400);
}

std::string iso_time(std::chrono::sys_seconds time) {
  std::time_t const seconds = time.time_since_epoch().count();
  std::tm fields{};
  ::gmtime_r(&seconds, &fields);
  char text[64];
  return {text, std::strftime(text, sizeof text, "%FT%TZ", &fields)};
}

std::string count_of_entries(std::uint64_t count) {
  return fmt::format("{} {}", count, count == 1 ? "entry" : "entries");
}

std::string short_key(cache::digest const& id) { return id.hex().substr(0, 12); }

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    auto const length = printable_length(text);
    if (length == 0) result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    result += text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string one_line(std::string_view text, std::size_t width) {
  std::string line;
  for (char const byte : printable(text)) {
    if (byte != ' ' && byte != '\n' && byte != '\t') {
      line += byte;
    } else if (!line.empty() && line.back() != ' ') {
      line += ' ';
    }
  }
  if (line.ends_with(' ')) line.pop_back();
  if (width_of(line) <= width) return line;

  std::size_t end = 0;
  for (std::size_t kept = 0; kept + 3 < width; ++kept)
    for (++end; continues_character(line[end]);) ++end;
  return line.substr(0, end) + "...";
}

std::string text_table::str() const {
  std::vector<std::size_t> widths(alignment_.size());
  for (auto const& row : rows_)
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));

  std::string text;
  for (auto const& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      auto const padding = widths[i] - width_of(row[i]);
      auto const before = alignment_[i] == 'r' ? padding : 0;
      text.append(before, ' ').append(row[i]).append(padding - before + 2, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

}  // namespace jitform::cli

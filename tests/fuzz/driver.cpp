// libFuzzer's entry points. `--seeds=FOLDER` writes the seeds and the dictionary there, in place of
// what it held, and starts from them; every other argument is libFuzzer's.
#include "fuzzer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>
#include <span>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace jitform::fuzz {
namespace {

// Where types and units end.
strings const edge_numbers = split(
    "0 1 2 3 7 9 10 12 18 19 23 24 28 29 31 32 37 38 39 59 60 64 65 127 128 255 256 365 366 1000 "
    "1677 1900 1970 2000 2262 9999 32767 32768 65536 292277 5881580 16777217 2147483647 2147483648 "
    "4294967295 4294967296 292277026596 9007199254740993 999999999999999999 9223372036854775807 "
    "9223372036854775808 18446744073709551615 18446744073709551616 "
    "99999999999999999999999999999999999999 170141183460469231731687303715884105728");

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word_part(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

class word_exchanger {
 public:
  word_exchanger() {
    for (strings const& kind : kinds_) {
      for (std::string const& word : kind) by_start_[word.front()].push_back({word, &kind});
    }
  }

  /// Changes the first number or known word from a random place on, if there is one.
  bool exchange(std::string& text, std::minstd_rand& random) const {
    for (std::size_t at = random() % (text.size() + 1); at < text.size(); ++at) {
      auto const [found, kind] = word_at(text, at, random);
      if (kind == nullptr) continue;
      text.replace(at, found.size(), (*kind)[random() % kind->size()]);
      return true;
    }
    return false;
  }

 private:
  struct word {
    std::string_view text;
    strings const* kind = nullptr;
  };

  word word_at(std::string_view text, std::size_t at, std::minstd_rand& random) const {
    auto const is_inside_word = [&](std::size_t i) {
      return i > 0 && i < text.size() && is_word_part(text[i - 1]) && is_word_part(text[i]);
    };
    if (is_inside_word(at)) return {};
    std::string_view const rest = text.substr(at);
    std::vector<word> found;
    if (is_digit(rest.front())) {
      found.push_back({{rest.begin(), std::ranges::find_if_not(rest, is_digit)}, &edge_numbers});
    }
    if (auto const alike = by_start_.find(rest.front()); alike != by_start_.end()) {
      std::ranges::copy_if(alike->second, std::back_inserter(found), [&](word const& known) {
        return rest.starts_with(known.text) && !is_inside_word(at + known.text.size());
      });
    }
    return found.empty() ? word{} : found[random() % found.size()];
  }

  std::vector<strings> kinds_ = words();
  std::map<char, std::vector<word>> by_start_;
};

void write_start(std::string const& folder) {
  std::filesystem::remove_all(folder);
  std::filesystem::create_directories(folder);
  for (int count = 0; std::string const& seed : seeds()) {
    std::ofstream{fmt::format("{}/{:04}", folder, count++)} << seed;
  }
  constexpr std::size_t longest_in_dictionary = 64;
  std::ofstream dictionary{folder + ".dict"};
  for (strings const& kind : words()) {
    for (std::string const& word : kind) {
      if (word.size() > longest_in_dictionary) continue;
      dictionary << '"';
      for (unsigned char const byte : word) dictionary << fmt::format("\\x{:02X}", byte);
      dictionary << "\"\n";
    }
  }
}

}  // namespace

void require(bool holds, std::string_view what, std::source_location where) {
  if (holds) return;
  fmt::print(stderr, "{}:{}: {}\n", where.file_name(), where.line(), what);
  std::abort();
}

strings split(std::string_view text, char separator) {
  strings parts(1);
  for (char const c : text) {
    if (c == separator) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  return parts;
}

std::string read_file(std::string const& path) {
  std::string text(std::filesystem::file_size(path), '\0');
  std::ifstream{path}.read(text.data(), std::ssize(text));
  return text;
}

extern "C" int LLVMFuzzerInitialize(int* count, char*** given) {
  static strings added;
  static std::vector<char*> arguments;
  for (char* const argument : std::span{*given, static_cast<std::size_t>(*count)}) {
    constexpr std::string_view flag = "--seeds=";
    if (std::string_view{argument}.starts_with(flag)) {
      std::string const folder = argument + flag.size();
      write_start(folder);
      added = {"-dict=" + folder + ".dict", folder};
    } else {
      arguments.push_back(argument);
    }
  }
  for (std::string& argument : added) arguments.push_back(argument.data());
  *count = static_cast<int>(arguments.size());
  *given = arguments.data();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  check({reinterpret_cast<char const*>(data), size});
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  static word_exchanger const exchanger;
  std::minstd_rand random{seed};
  std::string text(data, data + size);
  if (random() % 4 == 0 || !exchanger.exchange(text, random) || text.size() > most) {
    return LLVMFuzzerMutate(data, size, most);
  }
  std::ranges::copy(text, data);
  return text.size();
}
// NOLINTEND(readability-identifier-naming)

}  // namespace jitform::fuzz

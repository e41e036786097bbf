#include "host/json_constants.hpp"

#include "host/json_value.hpp"
#include "host_json.hpp"

#include <deque>
#include <new>
#include <vector>

namespace jitform::host {
namespace {

struct heap_scratch : rt::scratch {
  heap_scratch() : scratch{nullptr, nullptr, add_block} {}

  static bool add_block(scratch& base, rt::i64 bytes) noexcept {
    constexpr rt::i64 most_bytes = rt::i64{1} << 40;
    auto& self = static_cast<heap_scratch&>(base);
    try {
      if (bytes > most_bytes) throw std::bad_alloc{};
      self.next =
          self.blocks.emplace_back(static_cast<std::size_t>(bytes + rt::scratch_slack)).data();
      self.end = self.next + bytes;
    } catch (std::bad_alloc const&) {
      self.is_exhausted = true;
    }
    return !self.is_exhausted;
  }

  std::deque<std::vector<char>> blocks;
  bool is_exhausted = false;
};

template <class Function>
std::string result_of(Function const& function, std::string_view text) {
  heap_scratch memory;
  rt::text made;
  function(memory, rt::text{text.data(), std::ssize(text)}, made);
  if (memory.is_exhausted) throw std::bad_alloc{};
  return std::string{view_of(made)};
}

}  // namespace

std::string parsed_json(std::string_view text) { return result_of(rt::jitform_parse_json, text); }

std::string as_json_string(std::string_view text) {
  return result_of(rt::jitform_json_of_string, text);
}

}  // namespace jitform::host

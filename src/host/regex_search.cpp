#include "host/regex_search.hpp"

#include "text.hpp"
#include "threads/abandonable.hpp"
#include "types/stop.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <utility>
#include <vector>

namespace jitform::host {
namespace {

// In `regex::steps_per_byte`'s steps, which nearly every search takes far fewer of.
constexpr std::int64_t steps_worth_a_check = 16 << 10;
constexpr std::int64_t most_steps_in_place = 4 << 20;
constexpr std::size_t groups_in_a_turn = 64 << 10;

bool may_take_long(regex const& pattern, piece s) {
  return std::ssize(s) * pattern.steps_per_byte > most_steps_in_place &&
         current_stop().is_possible();
}

class text_copy {
 public:
  explicit text_copy(piece s)
      : bytes_{std::make_unique_for_overwrite<char[]>(s.size())}, size_{s.size()} {
    rt::copy_bytes(bytes_.get(), s.data(), std::ssize(s));
  }

  piece view() const { return {bytes_.get(), size_}; }

  // An abandoned search holds no memory, and reads zeros, which most patterns get through quickly.
  void drop_pages() const {
    auto const page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    std::size_t const lead =
        std::min(-reinterpret_cast<std::uintptr_t>(bytes_.get()) % page, size_);
    madvise(bytes_.get() + lead, (size_ - lead) / page * page, MADV_DONTNEED);
  }

 private:
  std::unique_ptr<char[]> bytes_;
  std::size_t size_;
};

}  // namespace

struct match_finder::side_search {
  side_search(regex const& source, piece s, match_series series)
      : pattern{source.shared()}, copy{s}, place{series} {}

  std::shared_ptr<regex const> pattern;
  text_copy copy;
  cursor place;
  std::vector<piece> found;  // The groups of the last turn's matches, in the copy.
  std::size_t taken = 0;
  bool is_over = false;
  std::atomic<bool> is_abandoned{false};

  void take_turn(int count) {
    found.clear();
    taken = 0;
    std::vector<piece> groups(static_cast<std::size_t>(std::max(count, 1)));
    while (!is_over && found.size() < groups_in_a_turn && !is_abandoned) {
      bool const is_found = place.advance(*pattern, copy.view(), groups.data(), count);
      if (is_found) found.insert(found.end(), groups.begin(), groups.end());
      is_over = !is_found || place.series == match_series::first;
    }
  }
};

bool match_finder::cursor::advance(regex const& pattern, piece s, piece* groups, int count) {
  while (at <= s.size()) {
    std::size_t const skipped = series == match_series::splitting ? at : 0;
    if (!pattern.search(s.substr(skipped), at - skipped, groups, count)) break;
    if (count == 0) return true;
    auto const end = static_cast<std::size_t>(groups[0].data() - s.data()) + groups[0].size();
    // To RE2, `\B` also matches between the bytes of a character.
    if (groups[0].empty() && end < s.size() && (s[end] & 0xC0) == 0x80) {
      at = after_character(s, end);
      follows_match = false;
      continue;
    }
    bool const skips_empty = series == match_series::replacing;
    if (end > at || (skips_empty && !follows_match)) {
      at = end;
      follows_match = true;
      return true;
    }
    // In replacing, an empty match right after another does not count.
    at = after_character(s, at);
    follows_match = !skips_empty;
    if (follows_match) return true;
  }
  return false;
}

bool match_finder::next(piece* groups) {
  if (side_ != nullptr || (cursor_.at == 0 && may_take_long(pattern_, text_)))
    return next_on_the_side(groups);
  unchecked_steps_ +=
      (std::ssize(text_) - static_cast<std::int64_t>(cursor_.at)) * pattern_.steps_per_byte;
  // The first search stands for all rows of its length. Later ones may be many, and short.
  if (unchecked_steps_ > (cursor_.follows_match ? most_steps_in_place / 4 : steps_worth_a_check)) {
    if (current_stop().is_met()) return false;
    unchecked_steps_ = 0;
  }
  return cursor_.advance(pattern_, text_, groups, count_);
}

bool match_finder::next_on_the_side(piece* groups) {
  if (side_ == nullptr) side_ = std::make_shared<side_search>(pattern_, text_, cursor_.series);
  side_search& side = *side_;
  if (side.taken == side.found.size()) {
    if (side.is_over) return false;
    if (!run_abandonably([held = side_, count = count_] { held->take_turn(count); })) {
      side.is_abandoned = true;
      side.copy.drop_pages();
      return false;
    }
    if (side.found.empty()) return false;
  }
  for (std::size_t i = 0; std::cmp_less(i, count_); ++i) {
    piece const group = side.found[side.taken++];
    groups[i] = group.data() == nullptr
                    ? group
                    : piece{text_.data() + (group.data() - side.copy.view().data()), group.size()};
  }
  return true;
}

std::size_t after_character(piece s, std::size_t at) {
  ++at;
  while (at < s.size() && (s[at] & 0xC0) == 0x80) ++at;
  return at;
}

bool find_first(regex const& pattern, piece s, piece* groups, int count) {
  if (std::ssize(s) * pattern.steps_per_byte <= steps_worth_a_check)
    return pattern.search(s, 0, groups, count);
  return match_finder{pattern, s, count, match_series::first}.next(groups);
}

}  // namespace jitform::host

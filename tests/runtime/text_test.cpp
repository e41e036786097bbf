// Text against plain loops over its characters. Each text is a block of memory of its own. Invalid
// UTF-8 goes through the same functions, and there only has to stay inside its block.
#include "exact_memory.hpp"
#include "host/case_tables.hpp"
#include "ops/blobs.hpp"
#include "ops/like.hpp"
#include "ops/text_case.hpp"
#include "ops/text_joining.hpp"
#include "ops/text_replacing.hpp"
#include "ops/text_search.hpp"
#include "ops/text_slices.hpp"
#include "samples.hpp"

#include <utf8proc.h>

#include <random>

namespace jitform::rt {
namespace {

using characters = std::vector<std::string>;

std::string joined(characters const& all, i128 first = 0, i128 end = max_of<i64>) {
  std::string bytes;
  for (i64 i = 0; i < std::ssize(all); ++i) {
    if (i >= first && i < end) bytes += all[i];
  }
  return bytes;
}

struct sample {
  characters all;
  std::string bytes = joined(all);
  i64 length = std::ssize(all);
};

class runtime_text : public testing::TestWithParam<characters> {
 protected:
  sample random_sample(u64 longest) {
    // Few letters make near matches, and the first two are ASCII.
    u64 const letters = 1 + random_() % GetParam().size();
    characters all(random_() % (longest + 1));
    for (std::string& each : all) each = GetParam()[random_() % letters];
    return {all};
  }

  sample part_of(sample const& whole) {
    if (random_() % 2 == 0) return random_sample(3);
    auto const first = whole.all.begin() + static_cast<i64>(random_() % (whole.length + 1));
    return {{first, first + static_cast<i64>(random_() % (whole.all.end() - first + 1))}};
  }

  i64 random_count(sample const& of) {
    static auto const extremes = samples<i64>();
    return random_() % 4 == 0 ? extremes[random_() % extremes.size()]
                              : static_cast<i64>(random_() % (2 * of.length + 7)) - of.length - 3;
  }

  text put(sample const& s) { return memory.copy_of(s.bytes, random_() % 2 * (random_() % 70)); }

  template <class Check>
  void for_texts(Check const& check) {
    for (int i = 0; i < 1500; ++i) check(random_sample(i % 3 == 0 ? 150 : 20));
  }

  /// The operands are shown if it fails.
  static void if_valid(bool holds, std::initializer_list<operand> operands,
                       std::source_location where = std::source_location::current()) {
    expect(holds || !is_valid(), operands, where);
  }
  static bool is_valid() { return GetParam().back() != "\xFF"; }

  /// It reads what was found, wherever that points.
  static bool is(text found, std::string const& expected) {
    return std::string{view_of(found)} == expected;
  }

  exact_memory memory;

 private:
  std::mt19937_64 random_{1};  // NOLINT(bugprone-random-generator-seed)
};

INSTANTIATE_TEST_SUITE_P(
    of, runtime_text,
    testing::Values(characters{"a", "B", " ", "é", "%", "_", "ɐ", "\\", "€", "\u3000", "𐐀", {'\0'}},
                    characters{"a", "\x80", "\xC3", " ", "%", "_", "\xF0\x90", "\\", "\xFF"}),
    [](auto const& each) { return each.index == 0 ? "utf8" : "any_bytes"; });

TEST_P(runtime_text, slices_count_characters) {
  for_texts([&](sample const& s) {
    i64 const a = random_count(s);
    i64 const b = random_count(s);
    i128 const count = a < 0 ? i128{s.length} + a : a;
    if_valid(text_length(put(s)) == s.length, {s.bytes});
    if_valid(is(text_left(put(s), a).value, joined(s.all, 0, count)), {s.bytes, a});
    if_valid(is(text_right(put(s), a), joined(s.all, s.length - count)), {s.bytes, a});
    result<text> const middle = substring(put(s), a, b);
    i128 const anchor = a < 0 ? count : count - 1;
    if_valid(is(middle.value,
                joined(s.all, std::min(anchor, anchor + b), std::max(anchor, anchor + b))) ||
                 (middle.invalid && std::max(magnitude(a), magnitude(b)) >> 32 != 0),
             {s.bytes, a, b});
  });
}

TEST_P(runtime_text, trimming_stops_at_the_first_other_character) {
  for_texts([&](sample const& s) {
    auto const without = [&](characters const& set) {
      characters kept = s.all;
      auto const is_in_set = [&](std::string const& c) { return std::ranges::count(set, c) > 0; };
      while (!kept.empty() && is_in_set(kept.back())) kept.pop_back();
      return joined(kept, std::ranges::find_if_not(kept, is_in_set) - kept.begin());
    };
    sample const set = random_sample(4);
    if_valid(is(trim(put(s), put(set)), without(set.all)), {s.bytes, set.bytes});
    if_valid(is(trim(put(s)), without({" ", "\u3000"})), {s.bytes});
  });
}

characters split(sample const& s, std::string const& separator) {
  if (separator.empty()) return s.all;
  characters parts;
  for (std::size_t at = 0, end = 0; end != std::string::npos; at = end + separator.size()) {
    end = s.bytes.find(separator, at);
    parts.push_back(s.bytes.substr(at, end - at));
  }
  return parts;
}

TEST_P(runtime_text, searches_find_the_first_place) {
  for_texts([&](sample const& s) {
    sample const part = part_of(s);
    std::initializer_list<operand> const both{s.bytes, part.bytes};
    std::size_t const at = s.bytes.find(part.bytes);
    expect(find_part(put(s), put(part)) == static_cast<i64>(at), both);
    expect(starts_with(put(s), put(part)) == s.bytes.starts_with(part.bytes), both);
    expect(ends_with(put(s), put(part)) == s.bytes.ends_with(part.bytes), both);
    expect((put(s) < put(part)) == (s.bytes < part.bytes), both);
    expect((put(s) == put(part)) == (s.bytes == part.bytes), both);
    expect(contains_in_order(put(s), {}, {}, put(part), put(part)) ==
               (at != std::string::npos &&
                s.bytes.find(part.bytes, at + part.bytes.size()) != std::string::npos),
           both);
    i64 const position = strpos(put(s), put(part));
    if_valid(position == 0 ? static_cast<i64>(at) < 0 : joined(s.all, 0, position - 1).size() == at,
             both);

    characters const parts = split(s, part.bytes);
    i64 const place = random_count({parts});
    i128 const index = place < 0 ? place + static_cast<i128>(parts.size()) : i128{place} - 1;
    if_valid(is(split_part(put(s), put(part), place), joined(parts, index, index + 1)), both);

    sample const substitute = random_sample(5);
    std::string replaced = parts.empty() ? "" : parts[0];
    for (std::size_t i = 1; i < parts.size(); ++i)
      replaced += (part.length > 0 ? substitute.bytes : "") + parts[i];
    expect(is(replace(memory, put(s), put(part), put(substitute)), replaced), both);
  });
}

// Which starts of the text each start of the pattern matches, as a table.
bool matches(characters const& s, characters const& pattern) {
  std::vector<char> reached(s.size() + 1);
  reached[0] = 1;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    bool const is_escaped = pattern[at] == "\\";
    at += is_escaped;
    if (at == pattern.size()) return false;
    bool const is_run = !is_escaped && pattern[at] == "%";
    bool const is_any = !is_escaped && pattern[at] == "_";
    std::vector<char> next(s.size() + 1);
    for (std::size_t i = 0; i <= s.size(); ++i) {
      next[i] = static_cast<char>(is_run ? reached[i] || (i > 0 && next[i - 1])
                                         : i > 0 && reached[i - 1] &&
                                               (is_any || pattern[at] == s[i - 1]));
    }
    reached = std::move(next);
  }
  return reached.back() != 0;
}

TEST_P(runtime_text, like_matches_as_a_table_does) {
  for_texts([&](sample const& s) {
    characters pattern = part_of(s).all;
    for (std::string& each : pattern) {
      if (random_count(s) % 8 == 1) each = "_";
    }
    // After a run of one letter, a near miss at every place takes the search to its automaton.
    pattern.insert(pattern.end(), {random_count(s) % 2 == 0 ? "B" : "%", "%"});
    pattern.insert(pattern.begin(), "%");
    for (sample const& each : {sample{pattern}, random_sample(5)}) {
      // The third row is the first for which a memo has the pattern.
      like_memo last;
      text const held = put(each);
      text const escape{"\\", each.bytes.find('\\') != std::string::npos};
      for (int row = 0; row < 2; ++row) like(memory, last, {}, held, escape);
      result<bool> const found = like(memory, last, put(s), held, escape);
      if_valid((found.value && !found.invalid) == matches(s.all, each.all), {s.bytes, each.bytes});
    }
  });
}

TEST_P(runtime_text, what_is_joined_fits_what_was_reserved) {
  for_texts([&](sample const& s) {
    sample const other = random_sample(4);
    std::initializer_list<operand> const both{s.bytes, other.bytes};
    expect(is(concatenate(memory, put(s), put(other), put(s)), s.bytes + other.bytes + s.bytes),
           both);
    maybe<text> const some{put(s), true};
    expect(is(join_valid(memory, {put(other), true}, some, maybe<text>{}, some).value,
              s.bytes + other.bytes + s.bytes),
           both);

    i64 const count = static_cast<i32>(random_count(s));
    if (count > 1000 && count < exact_memory::most) return;
    exact_memory room;
    text const repeated = repeat(room, put(other), count);
    result<text> const left = lpad(room, put(s), count, put(other));
    result<text> const right = rpad(room, put(s), count, put(other));
    if (count > 1000) {
      expect(repeat(room, put(other), max_of<i64>).size == 0, both);
      if_valid(room.has_refused() || other.length == 0, both);
      return;
    }
    characters cycle;
    for (i64 i = 0; i < count; ++i) cycle.insert(cycle.end(), other.all.begin(), other.all.end());
    expect(is(repeated, joined(cycle)), both);
    std::string const filler = joined(cycle, 0, i128{count} - s.length);
    bool const lacks_filler = count > s.length && other.length == 0;
    if_valid(left.invalid == lacks_filler && right.invalid == lacks_filler, both);
    if (lacks_filler) return;
    if_valid(is(left.value, filler + joined(s.all, 0, count)), both);
    if_valid(is(right.value, joined(s.all, 0, count) + filler), both);
  });
}

std::string mapped(characters const& all, utf8proc_int32_t (*map)(utf8proc_int32_t)) {
  std::string bytes;
  for (std::string const& each : all) {
    utf8proc_int32_t code = 0;
    utf8proc_iterate(reinterpret_cast<u8 const*>(each.data()), std::ssize(each), &code);
    u8 made[4];
    if (code >= 0) bytes.append(made, made + utf8proc_encode_char(map(code), made));
  }
  return bytes;
}

TEST_P(runtime_text, characters_are_exchanged_one_for_one) {
  auto const to_upper = host::upper_case_table().address;
  auto const to_lower = host::lower_case_table().address;
  for_texts([&](sample const& s) {
    if_valid(is(upper(memory, to_upper.get(), put(s)), mapped(s.all, utf8proc_toupper)), {s.bytes});
    if_valid(is(lower(memory, to_lower.get(), put(s)), mapped(s.all, utf8proc_tolower)), {s.bytes});

    sample const sources = random_sample(4);
    sample const targets = random_sample(4);
    characters exchanged = s.all;
    for (std::string& each : exchanged) {
      i64 const at = std::ranges::find(sources.all, each) - sources.all.begin();
      if (at < sources.length) each = joined(targets.all, at, at + 1);
    }
    // The second row is the first to go through a table.
    translation_memo last;
    text const lists[] = {put(sources), put(targets)};
    for (int row = 0; row < 2; ++row) {
      if_valid(is(translate(memory, last, put(s), lists[0], lists[1]), joined(exchanged)),
               {s.bytes, sources.bytes, targets.bytes});
    }
  });
}

TEST_P(runtime_text, encodings_come_back) {
  for_texts([&](sample const& s) {
    sample const escaped{{std::string{view_of(binary_to_text(memory, put(s)))}}};
    expect(is(text_to_binary(memory, put(escaped)).value, s.bytes), {s.bytes});
    expect(text_to_binary(memory, put(s)).invalid ==
               std::ranges::any_of(s.bytes, [](u8 byte) { return byte == '\\' || byte >= 0x80; }),
           {s.bytes});
    utf8proc_ssize_t const length =
        utf8proc_decompose(reinterpret_cast<u8 const*>(s.bytes.data()), std::ssize(s.bytes),
                           nullptr, 0, UTF8PROC_STABLE);
    expect(decode_utf8(put(s)).invalid == (length < 0), {s.bytes});
    if_valid(is(chr(memory, first_code(put(s))).value, joined(s.all, 0, 1)), {s.bytes});
  });
}

}  // namespace
}  // namespace jitform::rt

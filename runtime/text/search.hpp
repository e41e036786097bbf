// Finding one text in another, in time linear in their sizes and with no memory.
#pragma once

#include "text/views.hpp"
#include "wide_bytes.hpp"

namespace jitform::rt {

inline constexpr i64 not_found = -1;

JITFORM_OUTLINE i64 size_before_far_byte(text s, char wanted) {
  scan_poll poll;
  for (i64 at = chunk::width; at < s.size && poll.goes_on(at); at += chunk::width) {
    byte_mask const found = chunk{s.data + at, s.size - at, s.limit}.equal_to(wanted);
    if (found != 0) return at + first_in(found);
  }
  return s.size;
}

/// The bytes before the first that is `wanted`, or all of them. Within a chunk, no branch depends
/// on whether there is one.
JITFORM_INLINE i64 size_before_byte(text s, char wanted) {
  if (s.size <= 0) return 0;
  i64 const place = chunk{s.data, s.size, s.limit}.place_of(wanted);
  i64 const size = place < s.size ? place : s.size;
  if (size < chunk::width) [[likely]]
    return size;
  return size_before_far_byte(s, wanted);
}

struct periodic_suffix {
  i64 start;
  i64 period;
};

/// The suffix that sorts last once every byte is XORed with `flip`.
JITFORM_OUTLINE periodic_suffix greatest_suffix(text s, u8 flip) {
  periodic_suffix best{0, 1};
  step_poll poll;
  for (i64 rival = 1, same = 0, steps = 0; rival + same < s.size && poll.goes_on(++steps);) {
    int const order = (u8(s.data[rival + same]) ^ flip) - (u8(s.data[best.start + same]) ^ flip);
    if (order > 0) {
      best = {rival++, 1};
      same = 0;
    } else if (order < 0 || same + 1 == best.period) {
      rival += same + 1;
      if (order < 0) best.period = rival - best.start;
      same = 0;
    } else {
      ++same;
    }
  }
  return best;
}

/// Crochemore and Perrin's two-way search.
JITFORM_OUTLINE i64 find_long(text s, text part) {
  periodic_suffix const rising = greatest_suffix(part, 0);
  periodic_suffix const falling = greatest_suffix(part, 0xFF);
  auto const [cut, period] = rising.start > falling.start ? rising : falling;
  bool const repeats = compare_bytes(part.data, part.data + period, cut) == 0;
  i64 const leap = repeats ? period : (cut > part.size - cut ? cut : part.size - cut) + 1;

  i64 known = 0;  // This much of the start matches already.
  i64 steps = 0;
  step_poll poll;
  for (i64 at = 0; at + part.size <= s.size && poll.goes_on(++steps);) {
    i64 i = cut > known ? cut : known;
    for (; i < part.size && part.data[i] == s.data[at + i]; ++i) {
      if (!poll.goes_on(++steps)) return not_found;
    }
    if (i < part.size) {
      at += i - cut + 1;
      known = 0;
      continue;
    }
    i = cut;
    for (; i > known && part.data[i - 1] == s.data[at + i - 1]; --i) {
      if (!poll.goes_on(++steps)) return not_found;
    }
    if (i <= known) return at;
    at += leap;
    known = repeats ? part.size - period : 0;
  }
  return not_found;
}

/// Of a part this short, every byte is compared at every place, with no branch on the outcome.
inline constexpr i64 longest_tiny_part = 8;

/// The places in a chunk at which all of a tiny part lies.
JITFORM_INLINE u64 places_of(wide_chunk const& bytes, text part) {
  u64 places = bytes.equal_to(part.data[0]);
  if (native::is_constant(part.size)) {
    for (i64 i = 1; i < part.size; ++i) places &= bytes.equal_to(part.data[i]) >> i;
    return places;
  }
  // To compare the last byte again costs less than a loop.
  auto const agree = [&](i64 i) JITFORM_LAMBDA {
    i = i < part.size ? i : part.size - 1;
    return bytes.equal_to(part.data[i]) >> i;
  };
  if (part.size > 1) places &= agree(1) & agree(2) & agree(3);
  if (part.size > 4) places &= agree(4) & agree(5) & agree(6) & agree(7);
  return places;
}

JITFORM_INLINE i64 find_tiny(text s, text part) {
  ask_ahead(s.data);
  i64 at = 0;
  u64 places = places_of(wide_chunk{s}, part);
  while (s.size - at > wide_chunk::width && places == 0) {
    at += wide_chunk::width + 1 - part.size;
    places = places_of(wide_chunk{from(s, at)}, part);
  }
  return places != 0 ? at + lowest_in(places) : not_found;
}

/// A long row is scanned so many bytes at a time, so that the number of turns is seldom a surprise.
inline constexpr i64 span_bytes = 4 * wide_chunk::width;

/// Whether so many bytes after the text can be read.
JITFORM_INLINE bool has_room_after(text s, i64 bytes) {
  return reinterpret_cast<u64>(s.data) + s.size + bytes <= reinterpret_cast<u64>(s.limit);
}

/// The first place in a span at which three bytes of the part agree, or else the span's end.
JITFORM_INLINE i64 candidate_in_span(char const* data, text part) {
  i64 first = span_bytes;
  for (i64 at = span_bytes - wide_chunk::width; at >= 0; at -= wide_chunk::width) {
    ask_ahead(data + at);
    auto const agree = [&](i64 i) JITFORM_LAMBDA {
      return wide_chunk{data + at + i}.equal_to(part.data[i]);
    };
    u64 const places = agree(0) & agree(part.size / 2) & agree(part.size - 1);
    first = places != 0 ? at + lowest_in(places) : first;
  }
  return first;
}

/// The part starts nowhere before this place, which may be past the text.
JITFORM_INLINE i64 first_candidate(text s, text part) {
  if (s.size > scan_interval || !has_room_after(s, span_bytes)) return 0;
  for (i64 at = 0;; at += span_bytes) {
    i64 const place = at + candidate_in_span(s.data + at, part);
    i64 const next = at + span_bytes;
    if ((place < next) | (next > s.size - part.size)) return place;
  }
}

/// Of a part that fits a chunk, and the text from there.
JITFORM_INLINE bool starts_at(char const* data, text part, char const* limit) {
  if (native::is_constant(part.size)) return compare_bytes(data, part.data, part.size) == 0;
  return wide_chunk{{data, part.size, limit}}.starts_with(wide_chunk{part});
}

/// Three bytes of the part rule out nearly every place, a chunk of places at a time.
JITFORM_INLINE i64 find_short(text s, text part) {
  constexpr i64 width = wide_chunk::width;
  i64 const places = s.size - part.size + 1;
  stop_poll<scan_interval / 4> poll;  // At worst, each place is compared.
  i64 at = 0;
  if (has_wide_chunks && places > width) {
    // Mostly there is no candidate or it is right, and no branch tells those two apart.
    at = first_candidate(s, part);
    bool const is_there = starts_at(s.data + (at < places ? at : 0), part, s.limit);
    if (is_there | (at >= places)) return at < places ? at : not_found;
  }
  for (; at < places && poll.goes_on(at); at += width) {
    // The last chunk overlaps the one before.
    if (places >= width) at = at < places - width ? at : places - width;
    ask_ahead(s.data + at);
    auto const agree = [&](i64 i) JITFORM_LAMBDA {
      char const* const first = s.data + at + i;
      return (places >= width ? wide_chunk{first} : wide_chunk{{first, places, s.limit}})
          .equal_to(part.data[i]);
    };
    for (u64 left = agree(0) & agree(part.size / 2) & agree(part.size - 1); left != 0;
         left &= left - 1) {
      i64 const place = at + lowest_in(left);
      if (compare_bytes(s.data + place, part.data, part.size) == 0) return place;
    }
  }
  return not_found;
}

inline constexpr i64 longest_short_part = 64;

/// Mostly the start of the part is absent, or is followed by the rest.
JITFORM_OUTLINE i64 find_by_start(text s, text part) {
  if (s.size < part.size) return not_found;
  i64 const at = find_short(before(s, s.size - (part.size - longest_short_part)),
                            before(part, longest_short_part));
  if (at == not_found || compare_bytes(s.data + at, part.data, part.size) == 0) return at;
  i64 const further = find_long(from(s, at), part);
  return further == not_found ? not_found : at + further;
}

/// Where `part` first starts in `s`.
JITFORM_INLINE i64 find_part(text s, text part) {
  if (part.size <= 0) return 0;
  if (part.size > longest_short_part) return find_by_start(s, part);
  if (s.size - part.size >= 2 * wide_chunk::width - longest_tiny_part) return find_short(s, part);
  if (has_wide_chunks && part.size <= longest_tiny_part && s.size >= 0) return find_tiny(s, part);
  return find_short(s, part);
}

/// How often a part that is not empty occurs, from the left and without overlap.
JITFORM_INLINE i64 count_parts(text s, text part) {
  i64 count = 0;
  if (part.size == 1) {
    scan_poll poll;
    for (i64 at = 0; at < s.size && poll.goes_on(at); at += chunk::width) {
      count += count_in(chunk{s.data + at, s.size - at, s.limit}.equal_to(part.data[0]));
    }
    return count;
  }
  step_poll poll;
  for (i64 done = 0; poll.goes_on(done); ++count) {
    i64 const at = find_part(from(s, done), part);
    if (at == not_found) break;
    done += at + part.size;
  }
  return count;
}

}  // namespace jitform::rt

// Text with parts or characters exchanged for others.
#pragma once

#include "known.hpp"
#include "text/search.hpp"
#include "text/utf8.hpp"
#include "text/writing.hpp"

namespace jitform::rt {

JITFORM_OUTLINE text any_replaced(scratch& memory, text s, text part, text substitute) {
  i64 at = part.size > 0 ? find_part(s, part) : not_found;
  if (at == not_found) return s;
  i64 const growth = substitute.size - part.size;
  // A count that a stop cut short is too low, so it also bounds what is written.
  i64 left = growth > 0 ? 1 + count_parts(from(s, at + part.size), part) : s.size;
  char* out = reserve(memory, s.size + (growth > 0 ? size_of_copies(growth, left) : 0));
  if (out == nullptr) return {};
  i64 work = 0;
  step_poll poll;
  do {
    out = put_text(put_text(out, before(s, at)), substitute);
    s = from(s, at + part.size);
    work += at + part.size + substitute.size;
    if (!poll.goes_on(work)) return {};
    at = --left > 0 ? find_part(s, part) : not_found;
  } while (at != not_found);
  return keep_until(memory, put_text(out, s));
}

JITFORM_INLINE text with_byte_exchanged(scratch& memory, text s, char old, char fresh) {
  char* const out = reserve(memory, s.size + 1);
  if (out == nullptr) return {};
  for (i64 at = 0; at < s.size; at += wide_chunk::width) {
    ask_ahead(s.data + at);
    wide_chunk bytes{from(s, at)};
    bytes.exchange(bytes, old, fresh);
    bytes.store(out + at);
  }
  return keep(memory, s.size);
}

/// For a part that seldom occurs. Each span is copied while it is searched, and the next begins
/// after the first candidate. A span can be read after `s`, and written after the result.
JITFORM_INLINE char* put_replaced_by_spans(char* out, text s, text part, text substitute) {
  while (s.size > 0) {
    for (i64 at = 0; at < span_bytes; at += wide_chunk::width)
      wide_chunk{s.data + at}.store(out + at);
    i64 const place = candidate_in_span(s.data, part);
    if (place > s.size - part.size && s.size <= span_bytes) return out + s.size;
    out += place;
    s = from(s, place);
    if (s.size >= part.size && compare_bytes(s.data, part.data, part.size) == 0) {
      out = put_text(out, substitute);
      s = from(s, part.size);
    } else if (place < span_bytes) {
      ++out;
      s = from(s, 1);
    }
  }
  return out;
}

JITFORM_INLINE text replace(scratch& memory, text s, text part, text substitute) {
  constexpr u64 longest = 1024;
  if (has_wide_chunks && part.size == 1 && substitute.size == 1 && u64(s.size) <= scan_interval)
    return with_byte_exchanged(memory, s, part.data[0], substitute.data[0]);
  if (!has_wide_chunks || u64(s.size) > longest || u64(part.size - 1) >= longest_tiny_part ||
      u64(substitute.size) > 16) {
    return any_replaced(memory, s, part, substitute);
  }
  ask_ahead(s.data);
  i64 const growth = substitute.size > part.size ? substitute.size - part.size : 0;
  char* out = reserve(memory, s.size * (1 + growth) + span_bytes);
  if (out == nullptr) return {};
  if (part.size > 2 && s.size > wide_chunk::width && has_room_after(s, span_bytes + part.size))
    return keep_until(memory, put_replaced_by_spans(out, s, part, substitute));
  i64 copied = 0;
  for (i64 at = 0;; at += wide_chunk::width + 1 - part.size) {
    for (u64 left = places_of(wide_chunk{from(s, at)}, part); left != 0; left &= left - 1) {
      i64 const place = at + lowest_in(left);
      if (part.size > 1 && place < copied) continue;  // It overlaps the last.
      out = put_text(put_text(out, from(before(s, place), copied)), substitute);
      copied = place + part.size;
    }
    if (s.size - at <= wide_chunk::width) break;
    // So that no copy is longer than a chunk.
    i64 const passed = at + wide_chunk::width + 1 - part.size;
    out = put_text(out, from(before(s, passed > copied ? passed : copied), copied));
    copied = passed > copied ? passed : copied;
    ask_ahead(s.data + passed);
  }
  return keep_until(memory, put_text(out, from(s, copied)));
}

/// The substitute of each character of a long list, by its code point. What is not UTF-8 has none.
class substitutes {
 public:
  JITFORM_INLINE explicit substitutes(text sources) {
    i64 const most = sources.size < 0x110000 ? sources.size : 0x110000;
    while (buckets_ < most) buckets_ *= 2;
  }

  JITFORM_INLINE i64 bytes() const { return buckets_ * i64{sizeof(entry) + sizeof(u32)} + 8; }

  /// `room` has `bytes()`.
  JITFORM_INLINE void fill(char* room, text sources, text targets) {
    entries_ = reinterpret_cast<entry*>(room + (-reinterpret_cast<u64>(room) & 7));
    heads_ = reinterpret_cast<u32*>(entries_ + buckets_);
    for (i64 i = 0; i < buckets_; ++i) heads_[i] = 0;
    u32 count = 0;
    step_poll poll;
    for (i64 const size = sources.size; sources.size > 0 && poll.goes_on(size - sources.size);) {
      text const source = first_character(sources);
      text const target = targets.size > 0 ? first_character(targets) : targets;
      sources = from(sources, source.size);
      targets = from(targets, target.size);
      u32 const code = code_of(source);
      if (code == ill_formed || find(code) != nullptr) continue;
      u32& head = heads_[code & (buckets_ - 1)];
      entries_[count] = {target, code, head};
      head = ++count;
    }
  }

  JITFORM_INLINE text const* find(u32 code) const {
    for (u32 next = heads_[code & (buckets_ - 1)]; next != 0; next = entries_[next - 1].next) {
      if (entries_[next - 1].code == code) return &entries_[next - 1].target;
    }
    return nullptr;
  }

 private:
  struct entry {
    text target;
    u32 code;
    u32 next;  // Counted from 1, like the heads.
  };

  i64 buckets_ = 1;
  entry* entries_ = nullptr;
  u32* heads_ = nullptr;
};

JITFORM_OUTLINE text any_translated(scratch& memory, text s, text sources, text targets) {
  i64 widest = 1;
  step_poll poll;
  for (i64 at = 0; at < targets.size;) {
    if (!poll.goes_on(at)) return {};
    i64 const size = first_character(from(targets, at)).size;
    widest = size > widest ? size : widest;
    at += size;
  }
  // Searching the list for each character is quickest, while either is short.
  constexpr i64 longest_searched = 128;
  bool const uses_table = s.size > longest_searched && sources.size > longest_searched;
  substitutes table{uses_table ? sources : text{}};
  i64 const room = size_of_copies(s.size, widest);
  char* out = reserve(memory, room + (uses_table ? scratch_slack + table.bytes() : 0));
  if (out == nullptr) return {};
  if (uses_table) table.fill(out + room + scratch_slack, sources, targets);

  for (i64 work = targets.size; s.size > 0;) {
    text character = first_character(s);
    s = from(s, character.size);
    work += character.size;
    if (uses_table) {
      if (text const* const found = table.find(code_of(character))) character = *found;
    } else if (i64 const at = find_part(sources, character); at != not_found) {
      text const rest = from(targets, end_of_first(targets, count_characters(before(sources, at))));
      character = rest.size > 0 ? first_character(rest) : rest;
    }
    // After a stop, the inner loops may have found the wrong characters.
    if (!poll.goes_on(work) || character.size > memory.next + room - out) return {};
    out = put_text(out, character);
  }
  return keep_until(memory, out);
}

/// What becomes of each byte, for lists that are all ASCII.
struct translation_memo {
  static constexpr u16 dropped = 0x100;

  text sources = nowhere();
  text targets;
  i64 uses = 0;  ///< In a row, of these lists. The table is made at the second, or for a long text.
  bool is_ascii = false;
  u16 bytes[has_wide_chunks ? 256 : 1];

  JITFORM_OUTLINE void fill() {
    is_ascii = sources.size <= 256 && targets.size <= 256;
    for (i64 i = 0; is_ascii && i < sources.size; ++i) is_ascii = u8(sources.data[i]) < 0x80;
    for (i64 i = 0; is_ascii && i < targets.size; ++i) is_ascii = u8(targets.data[i]) < 0x80;
    for (int i = 0; i < 256; ++i) bytes[i] = u16(i);
    for (i64 i = sources.size; is_ascii && i-- > 0;)
      bytes[u8(sources.data[i])] = i < targets.size ? u8(targets.data[i]) : dropped;
  }
};

// These two give null where a character starts as ASCII and goes on, and so is in no list.

JITFORM_INLINE char* put_translated_by_table(char* out, translation_memo const& lists, text s) {
  u32 strays = 0;
  u32 previous = 0x80;
  for (i64 i = 0; i < s.size; ++i) {
    u32 const byte = u8(s.data[i]);
    strays |= byte & ~(byte << 1) & ~previous;
    previous = byte;
    u32 const made = lists.bytes[byte];
    *out = char(made);
    out += made < translation_memo::dropped;
  }
  return (strays & 0x80) == 0 ? out : nullptr;
}

/// A comparison for each source.
JITFORM_INLINE char* put_translated_in_chunks(char* out, translation_memo const& lists, text s,
                                              text sources, text targets) {
  u64 strays = 0;
  u64 after_ascii = 0;
  for (i64 at = 0; at < s.size; at += wide_chunk::width) {
    ask_ahead(s.data + at);
    wide_chunk const read{from(s, at)};
    wide_chunk made = read;
    u64 kept = read.present();
    for (i64 i = 0; i < sources.size; ++i) {
      u16 const target = lists.bytes[u8(sources.data[i])];
      if (i < targets.size) {
        made.exchange(read, sources.data[i], char(target));
      } else if (target == translation_memo::dropped) {
        kept &= ~read.equal_to(sources.data[i]);
      }
    }
    if (targets.size >= sources.size) {
      made.store(out);
    } else {
      made.store_only(out, kept);
    }
    out += ones_in(kept);
    u64 const ascii = ~read.at_least(0x80);
    strays |= read.present() & ~read.character_starts() & (ascii << 1 | after_ascii);
    after_ascii = ascii >> 63;
  }
  return strays == 0 ? out : nullptr;
}

JITFORM_INLINE text translate(scratch& memory, translation_memo& last, text s, text sources,
                              text targets) {
  if (!has_wide_chunks || u64(s.size) > scan_interval)
    return any_translated(memory, s, sources, targets);
  if (!is_same_place(sources, last.sources) || !is_same_place(targets, last.targets)) {
    last.sources = sources;
    last.targets = targets;
    last.uses = s.size > 256 ? 1 : 0;
    last.is_ascii = false;
  }
  if (++last.uses == 2) last.fill();
  if (!last.is_ascii) return any_translated(memory, s, sources, targets);
  char* out = reserve(memory, s.size + 1);
  if (out == nullptr) return {};
  out = sources.size <= 16 ? put_translated_in_chunks(out, last, s, sources, targets)
                           : put_translated_by_table(out, last, s);
  return out != nullptr ? keep_until(memory, out) : any_translated(memory, s, sources, targets);
}

}  // namespace jitform::rt

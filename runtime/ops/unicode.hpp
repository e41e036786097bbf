// Grapheme clusters and normalisation. ASCII stays here, and as in DuckDB each of its bytes is a
// cluster, even in CR LF. The host does the rest.
#pragma once

#include "host_unicode.hpp"
#include "ops/text_slices.hpp"
#include "stopping.hpp"
#include "text/utf8_check.hpp"
#include "text/writing.hpp"

namespace jitform::rt {

class clustered_text {
 public:
  JITFORM_INLINE explicit clustered_text(text s) : whole_{s}, is_ascii_{is_all_ascii(s)} {}

  JITFORM_INLINE i64 count() const {
    i64 found = whole_.size;
    if (!is_ascii_) jitform_skip_graphemes(whole_, found);
    return found;
  }
  /// The clusters from `first` up to `end`, as far as there are any. Neither is negative.
  JITFORM_INLINE text part(i64 first, i64 end) const {
    text const rest = from(whole_, skip(whole_, first));
    return before(rest, skip(rest, end > first ? end - first : 0));
  }

 private:
  JITFORM_INLINE i64 skip(text s, i64 clusters) const {
    if (clusters >= s.size) return s.size;
    return is_ascii_ ? clusters : jitform_skip_graphemes(s, clusters);
  }

  text whole_;
  bool is_ascii_;
};

JITFORM_INLINE i64 not_below_zero(i64 x) { return x > 0 ? x : 0; }

JITFORM_OUTLINE i64 length_grapheme(text s) { return clustered_text{s}.count(); }

JITFORM_OUTLINE result<text> substring_grapheme(text s, i64 start,
                                                i64 length = position_bound - 1) {
  if (!is_position(start) || !is_position(length)) return {.invalid = true};
  clustered_text const clusters{s};
  if (start == 0) return {.value = clusters.part(0, not_below_zero(length - 1))};
  i64 anchor = start - 1;
  if (start < 0 || length < 0) {
    i64 const count = clusters.count();
    if (start < 0) anchor = not_below_zero(count + start);
    if (anchor > count) anchor = count;
  }
  return {.value = length < 0 ? clusters.part(not_below_zero(anchor + length), anchor)
                              : clusters.part(anchor, anchor + length)};
}

JITFORM_OUTLINE result<text> left_grapheme(text s, i64 count) {
  clustered_text const clusters{s};
  return {.value = clusters.part(0, count < 0 ? not_below_zero(clusters.count() + count) : count),
          .invalid = count >= position_bound};
}

JITFORM_OUTLINE text right_grapheme(text s, i64 count) {
  clustered_text const clusters{s};
  return clusters.part(count < 0 ? opposite_count(count) : not_below_zero(clusters.count() - count),
                       max_of<i64>);
}

JITFORM_OUTLINE text reverse(scratch& memory, text s) {
  char* const out = reserve(memory, s.size);
  if (out == nullptr) return {};
  if (is_all_ascii(s)) {
    scan_poll poll;
    for (i64 done = 0; done < s.size && poll.goes_on(done); done += wide_chunk::width) {
      i64 const left = s.size - done;
      i64 const size = left < wide_chunk::width ? left : wide_chunk::width;
      wide_chunk{from(before(s, left), left - size)}.store_reversed(out + done, size);
    }
  } else {
    jitform_reverse_graphemes(s, out);
  }
  return keep(memory, s.size);
}

JITFORM_OUTLINE result<text> in_normal_form(scratch& memory, text s, bool drops_marks) {
  if (is_all_ascii(s)) return {.value = s};
  char* const out = reserve(memory, 3 * s.size);
  if (out == nullptr) return {};
  i64 const size = jitform_normalize(memory, s, drops_marks, out);
  if (size < 0) return {.invalid = true};
  return {.value = keep(memory, size)};
}

JITFORM_INLINE result<text> nfc_normalize(scratch& memory, text s) {
  return in_normal_form(memory, s, false);
}
JITFORM_INLINE text strip_accents(scratch& memory, text s) {
  return in_normal_form(memory, s, true).value;
}

}  // namespace jitform::rt

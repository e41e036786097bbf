// Text as a UDF sees it, with the interface of libcudf's: sizes are in bytes where the name says
// so, and all positions and lengths are in characters.
#pragma once

#include "text.hpp"

namespace jitform::udf_library {

using size_type = rt::i32;
/// A character's UTF-8 bytes, the first one highest.
using char_utf8 = rt::u32;

class string_view {
 public:
  static constexpr size_type npos = -1;

  constexpr string_view() = default;
  constexpr string_view(char const* data, rt::i64 bytes) : text_{data, bytes} {}
  /// Up to the first zero byte, so that a literal can be compared and searched for.
  constexpr string_view(char const* literal) : text_{literal, 0} {
    while (literal[text_.size] != 0) ++text_.size;
  }
  constexpr explicit string_view(rt::text text) : text_{text} {}
  constexpr explicit operator rt::text() const { return text_; }

  char const* data() const { return text_.data; }
  size_type size_bytes() const { return size_type(text_.size); }
  bool empty() const { return text_.size == 0; }
  size_type length() const { return characters_before(text_.size); }

  /// Where that character starts; the size if there are not so many.
  size_type byte_offset(size_type position) const { return size_type(advanced(0, position)); }

  char_utf8 operator[](size_type position) const {
    char_utf8 character = 0;
    rt::i64 const start = advanced(0, position);
    for (rt::i64 i = start, end = advanced(start, 1); i < end; ++i) {
      character = character << 8 | rt::u8(text_.data[i]);
    }
    return character;
  }

  /// Steps over characters.
  class const_iterator {
   public:
    using value_type = char_utf8;
    using difference_type = rt::i64;

    const_iterator(string_view const& whole, size_type position)
        : whole_{whole.text_}, byte_{whole.advanced(0, position)} {}

    char_utf8 operator*() const { return string_view{whole_.data + byte_, whole_.size - byte_}[0]; }
    size_type position() const { return string_view{whole_}.characters_before(byte_); }
    size_type byte_offset() const { return size_type(byte_); }

    /// It stops at either end.
    const_iterator& operator+=(difference_type characters) {
      string_view const whole{whole_};
      byte_ = whole.advanced(byte_, size_type(characters));
      for (; characters < 0 && byte_ > 0; ++characters) {
        --byte_;
        while (byte_ > 0 && whole.continues(byte_)) --byte_;
      }
      return *this;
    }
    const_iterator& operator-=(difference_type characters) { return *this += -characters; }
    const_iterator& operator++() { return *this += 1; }
    const_iterator& operator--() { return *this -= 1; }
    const_iterator operator++(int) { return step_after(1); }
    const_iterator operator--(int) { return step_after(-1); }
    const_iterator& move_to(size_type place) { return *this = {string_view{whole_}, place}; }

    friend const_iterator operator+(const_iterator a, difference_type n) { return a += n; }
    friend const_iterator operator-(const_iterator a, difference_type n) { return a -= n; }
    friend difference_type operator-(const_iterator a, const_iterator b) {
      return a.position() - b.position();
    }
    friend bool operator==(const_iterator a, const_iterator b) { return a.byte_ == b.byte_; }
    friend bool operator<(const_iterator a, const_iterator b) { return a.byte_ < b.byte_; }
    friend bool operator>(const_iterator a, const_iterator b) { return b < a; }
    friend bool operator<=(const_iterator a, const_iterator b) { return !(b < a); }
    friend bool operator>=(const_iterator a, const_iterator b) { return !(a < b); }

   private:
    friend string_view;

    const_iterator step_after(difference_type characters) {
      const_iterator const before = *this;
      *this += characters;
      return before;
    }

    rt::text whole_;
    rt::i64 byte_;
  };
  const_iterator begin() const { return {*this, 0}; }
  const_iterator end() const {
    const_iterator last = begin();
    last.byte_ = text_.size;
    return last;
  }

  /// A negative count goes to the end.
  string_view substr(size_type position, size_type count = npos) const {
    if (position < 0) return {};
    rt::i64 const start = advanced(0, position);
    return {text_.data + start, (count < 0 ? text_.size : advanced(start, count)) - start};
  }

  // Each searches `count` characters from `position`.
  size_type find(string_view wanted, size_type position = 0, size_type count = npos) const {
    return search(wanted, position, count, 1);
  }
  size_type find(char const* wanted, size_type bytes, size_type position = 0,
                 size_type count = npos) const {
    return find({wanted, bytes}, position, count);
  }
  size_type find(char_utf8 wanted, size_type position = 0, size_type count = npos) const {
    return find(encoded{wanted}.view(), position, count);
  }
  size_type rfind(string_view wanted, size_type position = 0, size_type count = npos) const {
    return search(wanted, position, count, -1);
  }
  size_type rfind(char const* wanted, size_type bytes, size_type position = 0,
                  size_type count = npos) const {
    return rfind({wanted, bytes}, position, count);
  }
  size_type rfind(char_utf8 wanted, size_type position = 0, size_type count = npos) const {
    return rfind(encoded{wanted}.view(), position, count);
  }

  int compare(string_view other) const { return *this < other ? -1 : int(*this != other); }
  int compare(char const* other, size_type bytes) const { return compare({other, bytes}); }
  friend bool operator==(string_view a, string_view b) { return a.text_ == b.text_; }
  friend bool operator<(string_view a, string_view b) { return a.text_ < b.text_; }
  friend bool operator>(string_view a, string_view b) { return b < a; }
  friend bool operator<=(string_view a, string_view b) { return !(b < a); }
  friend bool operator>=(string_view a, string_view b) { return !(a < b); }

 private:
  struct encoded {
    char bytes[4]{};
    int size = 1;

    explicit encoded(char_utf8 character) {
      while (size < 4 && character >> (8 * size) != 0) ++size;
      for (int i = 0; i < size; ++i) bytes[i] = char(character >> (8 * (size - 1 - i)));
    }
    string_view view() const { return {bytes, size}; }
  };

  bool continues(rt::i64 byte) const { return (text_.data[byte] & 0xC0) == 0x80; }

  size_type characters_before(rt::i64 end) const {
    size_type count = 0;
    for (rt::i64 i = 0; i < end; ++i) count += !continues(i);
    return count;
  }

  rt::i64 advanced(rt::i64 byte, size_type characters) const {
    for (; characters > 0 && byte < text_.size; --characters) {
      ++byte;
      while (byte < text_.size && continues(byte)) ++byte;
    }
    return byte;
  }

  size_type search(string_view wanted, size_type position, size_type count, int step) const {
    if (position < 0 || (position > 0 && position > length())) return npos;
    rt::i64 const first = advanced(0, position);
    rt::i64 const last = (count < 0 ? text_.size : advanced(first, count)) - wanted.text_.size;
    for (rt::i64 at = step > 0 ? first : last; at >= first && at <= last; at += step) {
      if (rt::text{text_.data + at, wanted.text_.size} == wanted.text_)
        return characters_before(at);
    }
    return npos;
  }

  rt::text text_;
};

}  // namespace jitform::udf_library

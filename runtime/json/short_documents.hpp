// Gives a short JSON document its parsed form, without the fixed cost of a call to simdjson. One
// that nests very deep or has a very long number is left to the host.
#pragma once

#include "host_json.hpp"
#include "json/tokens.hpp"
#include "ops/blobs.hpp"
#include "text/search.hpp"
#include "text/words.hpp"
#include "text/writing.hpp"

namespace jitform::rt::json {

JITFORM_INLINE void put_header(char* out, json_kind kind, i64 size) {
  *out = char(kind);
  reinterpret_cast<cell<u32>*>(out + 1)->value = u32(size);
}

/// The code unit of `\uABCD`, or more than 16 bits.
JITFORM_INLINE u32 escaped_unit(char const* at) {
  u32 unit = 0;
  u32 all = 0;
  for (int i = 2; i < 6; ++i) {
    all |= hexadecimal_digit(at[i]);
    unit = 16 * unit + hexadecimal_digit(at[i]);
  }
  return at[0] == '\\' && at[1] == 'u' && all < 16 ? unit : 1 << 20;
}

/// The end of what it wrote, or null. A quote follows `s`.
JITFORM_OUTLINE char* put_unescaped(char* out, text s) {
  while (true) {
    i64 const plain = size_before_byte(s, '\\');
    out = put_text(out, before(s, plain));
    s = from(s, plain);
    if (s.size <= 0) return out;
    u32 code = u8(s.data[1]);
    i64 size = 2;
    if (code == 'u') {
      code = escaped_unit(s.data);
      size = 6;
      if (code > 0xFFFF) return nullptr;
      if (code >> 10 == 0x36 && escaped_unit(s.data + 6) >> 10 == 0x37) {
        code = 0x10000 + (code % 1024 << 10) + escaped_unit(s.data + 6) % 1024;
        size = 12;
      }
      if (!is_scalar_value(code)) return nullptr;
    } else if (code != '"' && code != '\\' && code != '/') {
      i64 const place = lowest_in(wide_chunk{text{"bfnrt", 5}}.equal_to(char(code)));
      if (place >= 5) return nullptr;
      code = u8("\b\f\n\r\t"[place]);
    }
    out = put_code(out, code);
    s = from(s, size);
  }
}

/// Each function that takes a token returns whether that was as it should be.
template <bool HasEscapes>
class parser {
 public:
  /// A whole chunk can be read from any place in the document.
  JITFORM_INLINE parser(text document, tokens const& found, char* out)
      : document_{document}, next_{found.places}, end_{found.places + found.count}, out_{out} {}

  /// Empty if the document is not JSON, and not `valid` if the host must decide.
  JITFORM_INLINE maybe<text> parse(scratch& memory) {
    if (char const* const end = put_all()) return {keep_until(memory, end), true};
    return {{}, !is_too_large_};
  }

 private:
  static constexpr i64 deepest = 64;
  static constexpr i64 usual = 32;

  /// The arrays and objects that are not closed yet.
  struct levels {
    char** starts;
    i64 depth = 0;
    u64 are_objects = 0;  ///< A bit for each, the innermost lowest.
  };

  /// The end of what it wrote, or null.
  JITFORM_INLINE char* put_all() {
    char* starts[deepest];
    levels open{starts};
    while (true) {
      char const* const first = take();
      bool const has_parts = (*first | 0x20) == '{';
      if (!(has_parts ? enter(open, *first) : take_scalar(first))) return nullptr;
      if (!has_parts || document_.data[*next_] == *first + 2) {
        if (!leave_until_comma(open)) return nullptr;
        if (open.depth == 0) return next_ == end_ ? out_ : nullptr;
      }
      if ((open.are_objects & 1) != 0 && !take_key()) return nullptr;
    }
  }

  JITFORM_INLINE bool enter(levels& open, char bracket) {
    is_too_large_ |= open.depth == deepest;
    if (open.depth == deepest) return false;
    open.starts[open.depth++] = out_;
    open.are_objects = open.are_objects << 1 | u64{bracket == '{'};
    out_ += json_header_bytes;
    return true;
  }

  JITFORM_INLINE bool leave_until_comma(levels& open) {
    for (; open.depth > 0; open.are_objects >>= 1) {
      char const mark = *take();
      if (mark == ',') break;
      if (mark != char(']' + 0x20 * (open.are_objects & 1)) || next_ > end_) return false;
      char* const start = open.starts[--open.depth];
      put_header(start, mark == '}' ? json_kind::object : json_kind::array,
                 out_ - start - i64{json_header_bytes});
    }
    return true;
  }

  JITFORM_INLINE char const* take() { return document_.data + *next_++; }

  JITFORM_INLINE void put(json_kind kind, char const* contents, i64 size) {
    put_header(out_, kind, size);
    out_ += json_header_bytes;
    __builtin_memcpy(out_, contents, usual);
#pragma clang loop unroll(disable)
    for (i64 at = usual; at < size; at += wide_chunk::width)
      wide_chunk{contents + at}.store(out_ + at);
    out_ += size;
  }

  JITFORM_INLINE bool take_string(char const* quote) {
    text const contents{quote + 1, take() - quote - 1, document_.limit};
    if (!HasEscapes || size_before_byte(contents, '\\') == contents.size) {
      put(json_kind::string, contents.data, contents.size);
      return true;
    }
    char* const start = out_;
    out_ = put_unescaped(start + json_header_bytes, contents);
    if (out_ == nullptr) return false;
    put_header(start, json_kind::string, out_ - start - i64{json_header_bytes});
    return true;
  }

  JITFORM_INLINE bool take_key() {
    char const* const quote = take();
    return *quote == '"' && take_string(quote) && *take() == ':';
  }

  JITFORM_INLINE bool take_scalar(char const* first) {
    if (*first == '"') return take_string(first);
    i64 size = 0;
    if (*first <= '9') {
      size = size_of_number(first);
      if (size == 0) return false;
      put(json_kind::number, first, size);
    } else {
      bool const is_false = *first == 'f';
      size = 4 + i64{is_false};
      char const* const word =
          *first == 'n' ? "null\0\0\0" : &"true\0\0\0\0false\0\0"[8 * i64{is_false}];
      if ((word_at(first) ^ word_at(word)) << (64 - 8 * size) != 0) return false;
      put(*first == 'n' ? json_kind::null : json_kind::boolean, first, size);
    }
    // What follows is either a blank or a token of its own.
    char const after = first[size];
    return (after == ',') | ((after | 0x20) == '}') | (u8(after) <= ' ');
  }

  /// 0 for what is no number, or one of more than the usual bytes.
  JITFORM_INLINE i64 size_of_number(char const* first) {
    wide_chunk const read{first};
    u64 const others = ~u64{u32(wide_chunk::bits_of(read.all() - u8('0') < u8(10)))};
    i64 size = i64{*first == '-'};
    auto const take_digits = [&]() JITFORM_LAMBDA {
      i64 const count = lowest_in(others >> size);
      size += count;
      is_too_large_ |= size >= usual;
      return count;
    };
    bool const starts_with_zero = first[size] == '0';
    i64 const whole = take_digits();
    if ((whole == 0) | (starts_with_zero & (whole > 1))) return 0;
    if (first[size] == '.') {
      ++size;
      if (take_digits() == 0) return 0;
    }
    if ((first[size] | 0x20) == 'e') {
      size += first[size + 1] == '-' || first[size + 1] == '+' ? 2 : 1;
      if (take_digits() == 0) return 0;
    }
    return size;
  }

  text document_;
  u16 const* next_;
  u16 const* end_;
  char* out_;
  bool is_too_large_ = false;
};

/// Of a document that is only some digits, and so needs no tokens.
JITFORM_INLINE maybe<text> parsed_if_digits(scratch& memory, text document) {
  if (u8(*document.data - '0') > 9 || document.size > wide_chunk::width) return {};
  wide_chunk const bytes{document};
  if ((bytes.at_least('0') & ~bytes.at_least('9' + 1)) != bytes.present()) return {};
  char* const out = reserve(memory, i64{json_header_bytes} + document.size);
  if (out == nullptr) return {{}, true};
  put_header(out, json_kind::number, document.size);
  bytes.store(out + json_header_bytes);
  bool const has_leading_zero = (*document.data == '0') & (document.size > 1);
  return {keep(memory, (i64{json_header_bytes} + document.size) & -i64{!has_leading_zero}), true};
}

JITFORM_OUTLINE maybe<text> parsed_if_short(scratch& memory, text document) {
  if (u64(document.size - 1) >= tokens::longest - 1) return {};
  if (maybe<text> const number = parsed_if_digits(memory, document); number.valid) return number;
  // Then no number runs on into what follows the document. Otherwise a copy gets a blank.
  char copy[tokens::longest + 2 * wide_chunk::width];
  if ((document.data[document.size - 1] | 0x20) != '}' ||
      reinterpret_cast<u64>(document.data) + document.size + wide_chunk::width >
          reinterpret_cast<u64>(document.limit)) {
    for (i64 at = 0; at <= document.size; at += wide_chunk::width) {
      wide_chunk bytes{from(document, at)};
      bytes.fill(~bytes.present(), ' ');
      bytes.store(copy + at);
    }
    document = {copy, document.size + 1, copy + sizeof copy};
  }
  // No token takes more than six times its size.
  char* const out = reserve(memory, 6 * document.size);
  tokens found;
  if (out == nullptr || !found.find(document)) return {{}, true};
  return found.has_escapes ? parser<true>{document, found, out}.parse(memory)
                           : parser<false>{document, found, out}.parse(memory);
}

}  // namespace jitform::rt::json

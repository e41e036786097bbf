// Checks all of a JSON document, and gives it the form of json_value.hpp. simdjson's On Demand
// interface finds the structure and undoes escapes. Its DOM would refuse integers beyond 64 bits,
// and could not be stopped.
#include "host/json_scalars.hpp"
#include "host/json_value.hpp"
#include "host/symbols.hpp"
#include "host_json.hpp"
#include "stopping.hpp"

#include <pthread.h>
#include <simdjson.h>

#include <cstring>
#include <memory>
#include <new>
#include <utility>
#include <vector>

namespace jitform::host {
namespace {

namespace json = simdjson::ondemand;

// A digit and its comma take six bytes, and a bracket that is never closed takes five.
constexpr rt::i64 room_for(rt::i64 size) { return 3 * size + rt::i64{5} * (deepest_json + 4); }

// Each function returns false for a malformed document, and after a stop.
class walk {
 public:
  walk(char* out, bool has_escapes) : out_{out}, has_escapes_{has_escapes} {}

  char const* end() const { return out_; }

  [[gnu::always_inline]] bool visit(json::value& value, int depth) {
    if (depth > deepest_json || !poll_.goes_on(++visits_)) return false;
    std::string_view token = value.raw_json_token();
    if (token.empty()) return false;
    if (token.front() == '{') return members(value, depth);
    if (token.front() == '[') return elements(value, depth);
    while (token.size() > 1 && is_blank(token.back())) token.remove_suffix(1);
    if (token.front() == '"') return string(value, token);
    if (token.front() <= '9') return is_number(token) && put(json_kind::number, token);
    if (token == "null") return put(json_kind::null, token);
    return (token == "true" || token == "false") && put(json_kind::boolean, token);
  }

 private:
  static bool is_blank(char c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; }

  static bool is_number(std::string_view token) {
    std::size_t digits = 0;
    while (digits < token.size() && token[digits] >= '0' && token[digits] <= '9') ++digits;
    return (digits == token.size() && token.front() != '0') ||
           classify_json_number(token) != json_number::malformed;
  }

  // Both the document and simdjson's strings are padded, and so is scratch memory.
  bool put(json_kind kind, std::string_view contents) {
    constexpr std::size_t usual = 16;
    out_ = put_json_header(out_, kind, contents.size());
    std::memcpy(out_, contents.data(), usual);
    if (contents.size() > usual) std::memcpy(out_, contents.data(), contents.size());
    out_ += contents.size();
    return true;
  }

  bool close(char* start, json_kind kind) {
    put_json_header(start, kind, static_cast<std::size_t>(out_ - start) - json_header_bytes);
    return true;
  }

  bool string(json::value& value, std::string_view token) {
    if (std::string_view text; has_escapes_)
      return !value.get_string().get(text) && put(json_kind::string, text);
    json::raw_json_string consumed;
    return !value.get_raw_json_string().get(consumed) && token.size() > 1 &&
           put(json_kind::string, token.substr(1, token.size() - 2));
  }

  bool key(json::field& member) {
    if (std::string_view text; has_escapes_)
      return !member.unescaped_key().get(text) && put(json_kind::string, text);
    char const* const first = member.key().raw();
    char const* last = first;
    while (*last != '"') ++last;
    return put(json_kind::string, {first, last});
  }

  [[gnu::noinline, gnu::flatten]] bool members(json::value& value, int depth) {
    json::object object;
    if (value.get_object().get(object)) return false;
    char* const start = std::exchange(out_, out_ + json_header_bytes);
    for (auto found : object) {
      if (found.error()) return false;
      json::field& member = found.value_unsafe();
      if (!key(member) || !visit(member.value(), depth + 1)) return false;
    }
    return close(start, json_kind::object);
  }

  [[gnu::noinline, gnu::flatten]] bool elements(json::value& value, int depth) {
    json::array array;
    if (value.get_array().get(array)) return false;
    char* const start = std::exchange(out_, out_ + json_header_bytes);
    for (auto found : array) {
      if (found.error() || !visit(found.value_unsafe(), depth + 1)) return false;
    }
    return close(start, json_kind::array);
  }

  char* out_;
  bool has_escapes_;
  rt::i64 visits_ = 0;
  rt::step_poll poll_;
};

class document_reader {
 public:
  // Gives the bytes that it wrote to `out`, or 0. In brackets, a scalar is a value like any other.
  rt::i64 read(std::string_view text, char* out) {
    std::size_t const size = text.size() + 2;
    if (padded_.size() < size + simdjson::SIMDJSON_PADDING)
      padded_.resize(size + simdjson::SIMDJSON_PADDING);
    padded_.front() = '[';
    text.copy(&padded_[1], text.size());
    padded_[size - 1] = ']';
    padded_[size] = ' ';
    json::document document;
    auto const problem = parser_.iterate(padded_.data(), size, padded_.size()).get(document);
    if (problem == simdjson::MEMALLOC) throw std::bad_alloc{};
    json::array outer;
    if (problem || document.get_array().get(outer)) return 0;
    walk visitor{out, text.find('\\') != std::string_view::npos};
    int count = 0;
    for (auto root : outer) {
      if (++count > 1 || root.error() || !visitor.visit(root.value_unsafe(), 0)) return 0;
    }
    return document.current_location().error() == simdjson::OUT_OF_BOUNDS ? visitor.end() - out : 0;
  }

 private:
  std::vector<char> padded_;
  json::parser parser_;
};

// Not a thread_local, which would be destroyed before the host's own destructors had run programs.
pthread_key_t const reader_key = [] {
  pthread_key_t key{};
  pthread_key_create(&key, [](void* reader) { delete static_cast<document_reader*>(reader); });
  return key;
}();

document_reader& this_threads_reader() {
  if (void* const kept = pthread_getspecific(reader_key))
    return *static_cast<document_reader*>(kept);
  auto made = std::make_unique<document_reader>();
  if (pthread_setspecific(reader_key, made.get()) != 0) throw std::bad_alloc{};
  return *made.release();
}

// A thread keeps the memory for short documents. That for a long one must fit the run's limit.
rt::text parse(rt::scratch& memory, rt::text const& text) {
  constexpr rt::i64 longest_kept = 32 << 10;
  constexpr rt::i64 longest = rt::i64{1} << 30;  // So that sizes fit their 32 bits.
  constexpr rt::i64 bytes_for_each = 7;  // A copy, an index of four, and the unescaped strings.
  if (text.size > longest) throw std::bad_alloc{};
  bool const is_short = text.size <= longest_kept;
  char* const out =
      rt::reserve(memory, room_for(text.size) + (is_short ? 0 : bytes_for_each * text.size));
  if (out == nullptr) return {};
  return rt::keep(memory, is_short ? this_threads_reader().read(view_of(text), out)
                                   : document_reader{}.read(view_of(text), out));
}

}  // namespace

std::span<symbol const> json_symbols() {
  static symbol const symbols[] = {
      symbol_of("jitform_parse_json", rt::jitform_parse_json),
      symbol_of("jitform_find_json", rt::jitform_find_json),
      symbol_of("jitform_find_json_by_text", rt::jitform_find_json_by_text),
      symbol_of("jitform_match_json", rt::jitform_match_json),
      symbol_of("jitform_json_parts", rt::jitform_json_parts),
      symbol_of("jitform_json_fields", rt::jitform_json_fields),
      symbol_of("jitform_json_to_float", rt::jitform_json_to_float),
      symbol_of("jitform_write_json", rt::jitform_write_json),
      symbol_of("jitform_count_json", rt::jitform_count_json),
      symbol_of("jitform_json_contains", rt::jitform_json_contains),
      symbol_of("jitform_patch_json", rt::jitform_patch_json),
      symbol_of("jitform_json_of_string", rt::jitform_json_of_string),
      symbol_of("jitform_json_of_float", rt::jitform_json_of_float)};
  return symbols;
}

}  // namespace jitform::host

namespace jitform::rt {

void jitform_parse_json(scratch& memory, text const& document, text& parsed) noexcept try {
  parsed = host::parse(memory, document);
} catch (std::bad_alloc const&) {
  host::refuse_json_memory(memory);
}

}  // namespace jitform::rt

// Text to a tree, by nlohmann's parser, which does not recurse. Its own tree would take repeated
// keys silently, and could not be bounded as it grows.
#include "serde/json.hpp"
#include "types/fail.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstddef>
#include <iterator>

namespace jitform::serde {
namespace {

// A value takes far more memory in the tree than `0,` does in a file, so values are counted too.
constexpr std::int64_t bytes_per_value = 8;
constexpr std::int64_t values_always_allowed = 1 << 20;

[[noreturn]] void refuse_size(std::int64_t most, std::string_view things) {
  fail_over_limit("saved_bytes", "the saved program has more than {} {}. Raise limits.saved_bytes",
                  most, things);
}

// One string can be most of a file, so the stop is checked by the bytes that the parser takes.
struct stoppable_reader {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = char const*;
  using reference = char const&;

  char const* next;

  reference operator*() const { return *next; }
  stoppable_reader& operator++() {
    if (reinterpret_cast<std::uintptr_t>(++next) % (16 << 10) == 0) check_stop();
    return *this;
  }
  friend bool operator==(stoppable_reader, stoppable_reader) = default;
};

class tree_builder final : public nlohmann::json_sax<nlohmann::json> {
 public:
  tree_builder(std::size_t bytes, std::int64_t most_values)
      : bytes_{bytes}, most_values_{most_values} {}

  json take() { return std::move(root_); }

  bool null() override { return add({}); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(std::int64_t value) override { return add(value); }
  bool number_unsigned(std::uint64_t value) override {
    return std::in_range<std::int64_t>(value) ? add(static_cast<std::int64_t>(value))
                                              : add(static_cast<double>(value));
  }
  bool number_float(double value, std::string const& /*text*/) override { return add(value); }
  bool string(std::string& value) override { return add(std::move(value)); }
  bool binary(binary_t& /*value*/) override { return false; }  // Not in JSON.
  bool start_array(std::size_t /*size*/) override { return open(json::array{}); }
  bool start_object(std::size_t /*size*/) override { return open(json::object{}); }
  bool end_array() override { return close(); }
  bool end_object() override { return close(); }
  bool key(std::string& name) override {
    std::get<json::object>(open_.back().value).emplace_back(std::move(name), json{});
    return true;
  }

  bool parse_error(std::size_t position, std::string const& /*token*/,
                   nlohmann::json::exception const& cause) override {
    if (position > bytes_) {
      fail(error_code::format, "the saved program is cut short: it ends after {} bytes", bytes_);
    }
    std::string_view why = cause.what();  // "[its code] where and why; last read: 'any bytes'"
    why = why.substr(0, why.find("; last read"));
    fail(error_code::format, "the saved program is not JSON: {:.200}",
         why.substr(why.find("] ") + 2));
  }

 private:
  bool add(json value) {
    if (++values_ > most_values_) refuse_size(most_values_, "JSON values");
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (auto* const items = std::get_if<json::array>(&open_.back().value)) {
      items->push_back(std::move(value));
    } else {
      std::get<json::object>(open_.back().value).back().second = std::move(value);
    }
    return true;
  }

  bool open(json container) {
    if (open_.size() == json::most_depth) {
      fail(error_code::format, "the saved program is nested more than {} deep", json::most_depth);
    }
    open_.push_back(std::move(container));
    return true;
  }

  bool close() {
    json finished = std::move(open_.back());
    open_.pop_back();
    return add(std::move(finished));
  }

  std::size_t bytes_;
  std::int64_t most_values_;
  std::int64_t values_ = 0;
  std::vector<json> open_;
  json root_;
};

}  // namespace

json parse_json(std::string_view text, std::int64_t most_bytes) {
  if (std::ssize(text) > most_bytes) refuse_size(most_bytes, "bytes");
  // The parser would take it for the end.
  if (auto const zero = text.find('\0'); zero != std::string_view::npos) {
    fail(error_code::format, "the saved program is not JSON in UTF-8: byte {} is zero", zero);
  }
  tree_builder tree{text.size(), std::max(most_bytes / bytes_per_value, values_always_allowed)};
  nlohmann::json::sax_parse(stoppable_reader{text.data()},
                            stoppable_reader{text.data() + text.size()}, &tree);
  return tree.take();
}

}  // namespace jitform::serde

// The way to a value in a JSON document: `$.a."b c"[0][#-1]`, the pointer `/a/0`, or one plain key.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace jitform::host {

struct json_step {
  enum class escapes : std::uint8_t { none, backslash, tilde };
  enum class reach : std::uint8_t { one, members, elements, descendants };

  std::optional<std::string_view> key;  ///< As it is written. A pointer's step has an index too.
  escapes written_with = escapes::none;
  std::optional<std::uint64_t> index;
  bool counts_from_end = false;
  reach goes_to = reach::one;

  bool names(std::string_view member) const noexcept;
};

/// A view of a path's text, which is read a step at a time and never copied.
class json_path {
 public:
  explicit json_path(std::string_view text) noexcept;

  bool is_at_end() const noexcept { return rest_.empty(); }
  /// Removes the first step. Nothing if that is not well formed.
  std::optional<json_step> take() noexcept;

 private:
  enum class syntax : std::uint8_t { dollar, pointer, key };

  std::optional<json_step> take_member() noexcept;
  std::optional<json_step> take_element() noexcept;
  json_step take_reference() noexcept;
  std::string_view take_until(std::size_t end) noexcept;
  bool skip(char c) noexcept;

  std::string_view rest_;
  syntax syntax_ = syntax::key;
};

/// A constant path, taken apart once.
class prepared_json_path {
 public:
  explicit prepared_json_path(std::string text);
  prepared_json_path(prepared_json_path const&) = delete;  // The steps point into its text.
  prepared_json_path& operator=(prepared_json_path const&) = delete;
  ~prepared_json_path() = default;

  bool is_well_formed() const noexcept { return is_well_formed_; }
  bool has_wildcard() const noexcept;
  std::span<json_step const> steps() const noexcept { return steps_; }

 private:
  std::string text_;
  std::vector<json_step> steps_;
  bool is_well_formed_ = true;
};

}  // namespace jitform::host

// One kernel's text as it is being written: what comes before the loop, and what is in it.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace jitform {

/// The variables that hold one value of the graph. Those that cannot vary do not exist.
struct variables {
  std::string value;
  std::string valid;   ///< Empty if it is never null, or if nothing asks.
  std::string failed;  ///< Empty if it cannot fail.
  std::string code;    ///< Its `rt::fault::code`, where it has failed.
  bool hoisted = true;

  std::string valid_or_true() const { return valid.empty() ? "true" : valid; }
};

/// The terms that are not empty, with `&` between them.
std::string all_of(std::vector<std::string> const& terms);

/// The function of runtime/ that loops, as `call(run, begin, end, lambda arguments)`. The lambda
/// takes `(row at parameters, u32& code)`. Both lists begin with a comma, or are empty.
struct kernel_loop {
  std::string call;
  std::string parameters;
  std::string arguments;
};

class kernel_text {
 public:
  /// Declares `type name = expression`, before the loop or in it, and returns the name. Names count
  /// up in the order made, so that they say nothing of the graph's numbering.
  std::string declare(bool hoisted, std::string_view type, char prefix,
                      std::string_view expression);
  /// The same for a boolean, unless `expression` is empty or already a name.
  std::string flag(bool hoisted, char prefix, std::string const& expression);
  std::string fresh_name(char prefix);
  void statement(bool hoisted, std::string_view text);

  /// An object made once, before the loop, from a slot. `$` in `arguments` stands for the slot.
  std::string accessor(std::string_view type, std::size_t slot, std::string_view arguments = "$");
  /// The same for a `bit_reader`, a `bit_writer` or a `read_ahead`, which the loop moves from block
  /// to block.
  std::string follower(std::string_view type, std::size_t slot, std::string_view arguments = "$");
  bool has_followers() const noexcept { return !followers_.empty(); }

  /// Makes the row fail where `source` has. Of several, the first one raised is reported.
  void raise(variables const& source);

  /// The kernel's body.
  std::string finish(kernel_loop const& loop) const;

 private:
  std::string before_;
  std::string within_;
  std::string followers_;
  std::string codes_;
  std::string failures_;
  std::map<std::string, std::string> accessors_;
  std::size_t names_ = 0;
};

}  // namespace jitform

// One kernel's text as it is being written: what comes before the loop, and what is in it.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace jitform {

/// The function of runtime/ that loops, as `call(run, begin, end, lambda arguments)`. The lambda
/// takes `(row at parameters, u32& code)`. Both lists begin with a comma, or are empty.
struct loop_call {
  std::string call;
  std::string parameters;
  std::string arguments;
};

class kernel_text {
 public:
  /// Declares `type name = expression`, before the loop or in it, and returns the name. Names count
  /// up in the order made, so that kernels of one shape have one text.
  std::string declare(bool hoisted, std::string_view type, char prefix,
                      std::string_view expression);
  std::string fresh_name(char prefix);
  void statement(bool hoisted, std::string_view text);

  /// An object made once, before the loop, from a slot. `$` in `arguments` stands for the slot.
  std::string accessor(std::string_view type, std::size_t slot, std::string_view arguments = "$");
  /// The same for a `bit_reader`, a `bit_writer` or a `read_ahead`, which the loop moves from block
  /// to block.
  std::string follower(std::string_view type, std::size_t slot, std::string_view arguments = "$");
  /// An operation's memo. Calls that have the same prepared data share one.
  std::string memo(std::string_view type, std::optional<std::size_t> prepared);
  bool has_followers() const noexcept { return !followers_.empty(); }

  /// The kernel's body.
  std::string finish(loop_call const& loop) const;

 private:
  std::string before_;
  std::string within_;
  std::string followers_;
  std::map<std::string, std::string> accessors_;
  std::size_t names_ = 0;
};

}  // namespace jitform

// SQL bound into a graph of its own, for tests to look at. The graph merges equal nodes, so two
// texts mean the same exactly when they give the same value.
#pragma once

#include <jitform/program.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace jitform::testing {

/// Integers `a`, `b` and `c`, booleans `p`, `q` and `r`, a double `x`, text `s`, a timestamp `t`,
/// a struct `point`, and the scalar `$rate`.
std::vector<transform_input_spec> usual_inputs();

class bound {
 public:
  explicit bound(sql const& text, std::vector<transform_input_spec> inputs = usual_inputs(),
                 limits const& bounds = {});

  expr output(std::size_t index = 0) const;
  std::optional<expr> filter() const;
  std::vector<std::string> names() const;
  /// Each output as "name = value".
  std::vector<std::string> outputs() const;
  bool same_value(std::size_t first, std::size_t second) const;

 private:
  std::shared_ptr<graph> graph_;
};

/// Whether two expressions over the usual inputs give one value.
bool mean_the_same(std::string const& first, std::string const& second);

/// Whether the text gives the value that `build` does, or fails for the same reason.
bool reads_as(std::string const& text, std::function<expr(builder const&)> const& build);

/// The error that `step` throws as "code: message", or "no error".
std::string error_from(std::function<void()> const& step);
/// The same for a select list over the usual inputs.
std::string select_error(std::string const& select);

}  // namespace jitform::testing

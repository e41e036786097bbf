// The pass that makes stored programs outlive a release: it versions a document and prefixes its
// names on the way out, and undoes that on the way in. It knows no operation.
#pragma once

#include "serde/document.hpp"

#include <functional>
#include <map>
#include <string_view>

namespace jitform::serde {

struct pass_options {
  std::string_view prefix;  ///< Of every stored operation's name.
  int highest_version = 1;
  std::string_view version_attribute;
  std::optional<int> write_version;  ///< Absent when reading.
};

/// One step between neighbouring versions. A rule writes the nodes of the other side into it.
class rewriter {
 public:
  explicit rewriter(int version) noexcept : version_{version} {}

  /// The newer of the two: an upgrade is to this version, and a downgrade from it.
  int version() const noexcept { return version_; }
  data_type type_of(stored_value value) const { return types_.at(value); }
  /// The node that gives `value`, already on the other side. It moves at the next `emit`.
  stored_node const& maker(stored_value value) const { return nodes_.at(makers_.at(value)); }
  /// Appends a node, and gives its results. In this step no rule is applied to it.
  std::vector<stored_value> emit(stored_node made);

  std::vector<stored_node> take_nodes() && noexcept { return std::move(nodes_); }

 private:
  int version_;
  std::vector<stored_node> nodes_;
  std::vector<data_type> types_;  // These two are by value.
  std::vector<std::size_t> makers_;
};

/// Emits what stands for a node, and gives the values that stand for its results. It is called at
/// every step, and in those that do not concern it emits the node as it is. It throws an `error`
/// to refuse. The node may be anyone's, so a rule reads it with `at`, not `[]`.
using rule = std::function<std::vector<stored_value>(stored_node, rewriter&)>;
/// By the operation's name, without the prefix.
using rule_map = std::map<std::string, rule, std::less<>>;

/// The version of a stored document; a `format` error unless it is one that can be read.
int version_of(document const& stored, pass_options const& options);

/// Reading brings `program` from its stored version to the highest, and writing from the highest to
/// `write_version`, one version at a time.
void run_pass(document& program, pass_options const& options, rule_map const& upgrades,
              rule_map const& downgrades);

}  // namespace jitform::serde

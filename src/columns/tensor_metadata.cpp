#include "columns/tensor_metadata.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace jitform {
namespace {

using integers = std::vector<std::int64_t>;

// Gathers the two lists from the parser's events. nlohmann's tree allocates as it is destroyed, and
// would end the process where memory is short. What is no integer counts as -1.
struct metadata_reader {
  integers shape;
  integers permutation;
  integers* list = nullptr;  // Of the outermost object's latest key.
  int depth = 0;

  bool item(std::int64_t value = -1) const {
    if (depth == 2 && list != nullptr) list->push_back(value);
    return true;
  }
  bool key(std::string const& name) {
    if (depth != 1) return true;
    list = name == "shape" ? &shape : nullptr;
    if (name == "permutation") list = &permutation;
    if (list != nullptr) list->clear();
    return true;
  }
  bool number_integer(std::int64_t value) const { return item(value); }
  bool number_unsigned(std::uint64_t value) const { return item(static_cast<std::int64_t>(value)); }
  bool number_float(double, std::string const&) const { return item(); }
  bool null() const { return item(); }
  bool boolean(bool) const { return item(); }
  bool string(std::string const&) const { return item(); }
  bool binary(nlohmann::json::binary_t const&) const { return item(); }
  bool start_array(std::size_t) {
    item();
    ++depth;
    return true;
  }
  bool start_object(std::size_t size) {
    if (depth == 1) list = nullptr;
    return start_array(size);
  }
  bool end_array() {
    --depth;
    return true;
  }
  bool end_object() { return end_array(); }
  static bool parse_error(std::size_t, std::string const&, std::exception const&) { return false; }
};

}  // namespace

integers declared_shape(std::string const& metadata) {
  constexpr std::size_t longest = 4096;
  metadata_reader read;
  if (metadata.size() > longest || !nlohmann::json::sax_parse(metadata, &read)) return {};
  return std::ranges::is_sorted(read.permutation) ? read.shape : integers{};
}

}  // namespace jitform

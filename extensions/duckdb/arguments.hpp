// DuckDB's flat vectors as Arrow arrays. Numbers, validity masks and the text of strings are
// borrowed. Booleans, decimals of up to 4 digits, intervals, UUIDs and the views of strings are
// converted. The items of lists are copied, unless they lie end to end as Arrow wants them.
#pragma once

#include "strings.hpp"
#include "types.hpp"

#include <cstddef>
#include <vector>

namespace jitform_duckdb {

/// Some of a vector's rows, in order.
struct chosen_rows {
  std::size_t count = 0;
  std::size_t const* places = nullptr;  ///< Null for the first `count`.

  std::size_t operator[](std::size_t i) const noexcept { return places != nullptr ? places[i] : i; }
};

class arrow_array {
 public:
  arrow_array(column_type const& type, duckdb_vector vector, chosen_rows rows);
  /// A batch of these columns.
  arrow_array(std::vector<arrow_array> columns, std::size_t rows);
  arrow_array(arrow_array&&) noexcept = default;

  /// It borrows from this.
  ArrowArray slice(std::size_t first, std::size_t rows) const noexcept;

 private:
  void add_validity(void const* validity, chosen_rows rows);
  void add_values(column_type const& type, duckdb_vector vector, chosen_rows chosen);
  void add_elements(column_type const& type, duckdb_vector array, chosen_rows rows);
  void add_items(column_type const& type, duckdb_vector list, chosen_rows rows);
  void describe(std::size_t rows);

  std::vector<void const*> buffers_;
  std::vector<std::uint64_t> validity_;
  std::vector<std::byte> copied_;
  std::vector<std::uint32_t> converted_;
  view_buffers strings_;
  std::vector<arrow_array> children_;
  std::vector<ArrowArray*> pointers_;
  ArrowArray array_{};
};

}  // namespace jitform_duckdb

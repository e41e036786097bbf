// DuckDB's types as Arrow's.
#pragma once

#include "interfaces.hpp"

#include <string>
#include <vector>

namespace jitform_duckdb {

struct column_type {
  duckdb_type id = DUCKDB_TYPE_STRUCT;
  std::string format = "+s";  ///< Arrow's.
  std::size_t width = 0;      ///< Bytes that DuckDB stores a row; of an ARRAY, its elements.
  std::string name;           ///< Of a field.
  bool is_nullable = true;
  std::vector<column_type> children;
};

/// Throws for a type that jitform would not read as DuckDB means it.
column_type type_of(duckdb_logical_type type);

/// Appends text that is the same exactly for equal types.
void append_key(column_type const& type, std::string& key);

/// DuckDB and Arrow both keep an interval or a UUID in 16 bytes, but not in the same ones.
bool differs_from_arrow(column_type const& type) noexcept;
/// These change one such value in place, and throw if the other side cannot hold it.
void to_arrow(column_type const& type, void* value);
void from_arrow(column_type const& type, void* value);

/// Throws if a valid row is an infinite date or timestamp, which Arrow would take for a finite one.
void refuse_infinity(column_type const& type, void const* values, void const* validity,
                     std::size_t rows);

/// The stable API fixes a function's result type when it is registered, so each has its own.
struct result_type {
  std::string function;  ///< Like `jitform_double`.
  owned<duckdb_logical_type> type;
};
std::vector<result_type> result_types();

/// It borrows from the type.
class arrow_schema {
 public:
  explicit arrow_schema(column_type const& type);
  arrow_schema(arrow_schema&&) noexcept = default;

  ArrowSchema const* get() const noexcept { return &schema_; }

 private:
  std::vector<arrow_schema> children_;
  std::vector<ArrowSchema*> pointers_;
  ArrowSchema schema_{};
};

}  // namespace jitform_duckdb

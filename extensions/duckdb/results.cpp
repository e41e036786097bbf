#include "results.hpp"

#include "strings.hpp"

#include <cstddef>
#include <vector>

namespace jitform_duckdb {
namespace {

using bitmap = std::vector<std::uint64_t>;

void run_into(jitform_program const* program, ArrowArray const& batch, void* values,
              bitmap& validity) {
  void const* buffers[] = {validity.data(), values};
  ArrowArray column{.length = batch.length, .n_buffers = 2, .buffers = buffers};
  ArrowArray* child = &column;
  ArrowArray const outputs{.n_buffers = 1, .n_children = 1, .buffers = buffers, .children = &child};
  std::int64_t rows = 0;
  check(jitform_run_into(program, nullptr, &batch, nullptr, &outputs, &rows));
}

// A vector without nulls gets no mask, which keeps DuckDB on its own fast paths.
void copy_nulls(bitmap const& validity, std::size_t rows, duckdb_vector result, std::size_t first) {
  std::uint64_t* mask = nullptr;
  for (std::size_t word = 0; word < validity.size(); ++word) {
    std::uint64_t nulls = ~validity[word];
    if (rows - word * 64 < 64) nulls &= (std::uint64_t{1} << (rows % 64)) - 1;
    if (nulls == 0) continue;
    if (mask == nullptr) {
      duckdb_vector_ensure_validity_writable(result);
      mask = duckdb_vector_get_validity(result);
    }
    std::size_t const shift = first % 64;
    mask[first / 64 + word] &= ~(nulls << shift);
    if (std::uint64_t const rest = shift == 0 ? 0 : nulls >> (64 - shift); rest != 0)
      mask[first / 64 + word + 1] &= ~rest;
  }
}

}  // namespace

void run_into_vector(jitform_program const* program, ArrowArray const& batch,
                     column_type const& type, duckdb_vector result, std::size_t first) {
  if (type.id == DUCKDB_TYPE_VARCHAR || type.id == DUCKDB_TYPE_BLOB) {
    ArrowArray outputs;
    check(jitform_run(program, nullptr, nullptr, &batch, nullptr, nullptr, &outputs));
    owned<ArrowArray*> const held{&outputs};
    assign_views(*outputs.children[0], result, first);
    return;
  }

  auto const rows = static_cast<std::size_t>(batch.length);
  auto* const values =
      static_cast<std::uint8_t*>(duckdb_vector_get_data(result)) + first * type.width;
  bitmap validity((rows + 63) / 64);
  if (type.id == DUCKDB_TYPE_BOOLEAN) {
    bitmap bits(validity.size());
    run_into(program, batch, bits.data(), validity);
    for (std::size_t row = 0; row < rows; ++row) values[row] = (bits[row / 64] >> (row % 64)) & 1;
  } else {
    run_into(program, batch, values, validity);
    refuse_infinity(type, values, validity.data(), rows);
  }
  for (std::size_t row = 0; row < (differs_from_arrow(type) ? rows : 0); ++row) {
    if (is_valid(validity.data(), row)) from_arrow(type, values + row * type.width);
  }
  copy_nulls(validity, rows, result, first);
}

}  // namespace jitform_duckdb

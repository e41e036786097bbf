// What the library and a GPU's kernels agree on, beyond abi.hpp. Every kernel takes one of these
// jobs by value and then the number of threads in its grid, so a launch needs no copy before it.
#pragma once

#include "abi.hpp"

namespace jitform::rt {

inline constexpr int block_threads = 256;
inline constexpr int widest_wave = 64;
/// The most threads that share one sum of a matrix product.
inline constexpr int largest_product_team = 32;

/// A failure is one word, its input row above its `fault::code`, so that the least is the first.
inline constexpr int fault_code_bits = 24;
inline constexpr u64 no_fault = ~u64{0};

/// The memory that threads take their scratch from, a piece at a time.
struct scratch_pool {
  char* base;
  u64 capacity;
  u64* used;  ///< Passes `capacity` if some thread was refused.
  /// No text outlives its row, so each row may write over the one before.
  bool reuses;
};

/// The first slots travel with the launch, and the rest lie in the device's memory.
struct slot_list {
  static constexpr int near_count = 32;

  argument const* far;
  argument near[near_count];
};

/// How many terms of a product a thread packs at once. Rows of packed matrices, and of their sums,
/// are padded to a multiple of this.
inline constexpr int packed_strip = 8;

/// What a matrix kernel does around the vendor's GEMM, if that multiplies for it.
struct library_product {
  enum class step : u8 { none, pack_lhs, pack_rhs, finish };

  step next = step::none;
  void* matrices = nullptr;  ///< Those that the step writes or reads.
};

/// For the generated kernels.
struct rows_job {
  i64 begin;
  i64 end;
  i64 const* selection;
  void* user_data;
  u64* fault;  ///< Null where no row can fail.
  scratch_pool pool;
  library_product product;
  slot_list slots;
};

// The rest are for the kernels of gpu/support.hpp, and named after them.

struct put_job {
  static constexpr int most_words = 128;

  u64* to;
  i64 count;
  u64 words[most_words];
};

struct bit_source {
  u8 const* bits;
  i64 offset;
  bool is_scalar;
};

struct and_job {
  static constexpr int most_sources = 8;

  u8* to;      ///< May be null, or the first source.
  u64* nulls;  ///< If not null, it grows by the number of bits that are not set.
  i64 rows;
  i64 count;
  bit_source sources[most_sources];
};

struct gather_job {
  argument from;
  i64 const* selection;  ///< Null for every row.
  void* to;
  i64 rows;
  i64 width;  ///< Bytes of each value, offset or view.
};

/// One wave sums, scans or fills this many items.
inline constexpr i64 tile_items = 512;

enum class item_kind : u8 {
  numbers,
  bits,
  text_sizes,
  view_sizes,  ///< The same, but text that fits inside its view counts as nothing.
};

inline constexpr i64 longest_inline_view = 12;
/// Views reach their bytes through windows of this size, and no row's text can be as long.
inline constexpr i64 view_window = i64{1} << 30;

struct tile_job {
  void* items;
  i64 count;
  item_kind kind;
  i64* tiles;  ///< A sum for each tile; after the scan, the sum of all before it.
  i64 tile_count;
  u64* total;    ///< If not null, the scan leaves the sum of all items there.
  u64* largest;  ///< Of text: rises to any size that is negative, or too long for a view.
  void* to;
  char* bytes;
  i64 width;  ///< Of each offset or view in `to`.
};

}  // namespace jitform::rt

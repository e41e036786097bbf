// The jobs of the kernels in gpu/list_support.hpp. A turn is one item of one row: of the list that
// a lambda goes over or makes, or of a list in an output. The turns of all rows lie end to end.
#pragma once

#include "gpu_abi.hpp"
#include "list_abi.hpp"

namespace jitform::rt {

struct count_job {
  i64 rows;
  char const* sizes;  ///< An `i64` every `stride` bytes.
  i64 stride;
  // A row takes no turn where one of these three that is given says so.
  u8 const* valid = nullptr;
  u8 const* guard = nullptr;
  u32 const* failures = nullptr;
  /// As in `rows_job`. No kernel has computed the rows from the fault on.
  u64 const* fault = nullptr;
  i64 const* selection = nullptr;
  i64 begin = 0;

  i64* counts = nullptr;  ///< One for each row, and then a 0.
  i64 most = 0;           ///< Of a row, so that the sum cannot wrap.
  u64* excess = nullptr;  ///< It becomes 1 if some row has more.
};

/// Some neighbouring turns. The kernels' arrays of turns start with the `first`.
struct turn_range {
  i64 const* starts;  ///< Each row's first turn, and then the number of all.
  i64 rows;
  i64 first;
  i64 count;
};

/// Gives each turn its row's number plus `base`; or, if it `counts`, its place in the row from
/// `base`, or else from the row's entry in `firsts`.
struct number_job {
  turn_range turns;
  i64* to;
  bool counts;
  i64 base;
  i64 const* firsts = nullptr;
};

/// Copies items, and makes their bitmap. A null item, like one beyond its list, becomes zeros.
struct item_job {
  turn_range turns;  ///< Without `starts`, `from` has the items themselves, one a row.
  void const* from;  ///< A list for each row.
  u8 const* valid;   ///< A byte a row, or null.
  i64 width;
  void* to;
  u8* bits;
};

/// Keeps each row's first failure, by turn and then by result.
struct failure_job {
  turn_range turns;
  u32 const* codes;
  i64 result;
  i64 results;
  u64* firsts;  ///< A word a row, which starts as 0.
};

/// Cuts the items of all turns into a list for each row.
struct cut_job {
  i64 const* starts;
  i64 rows;
  char const* items;
  u8 const* bits;  ///< Null if no item is null.
  i64 width;
  list* to;
  u64 const* firsts;  ///< As `failure_job` left them.
  u32* failures;      ///< Null if no turn can fail.
};

/// Gives integers of 8 or 16 bytes another width, which they fit; or makes booleans into bits.
struct resize_job {
  void const* from;
  i64 from_width;
  void* to;
  i64 to_width;
  i64 count;
};

}  // namespace jitform::rt

// A strict cuBLASLt or hipBLASLt. It holds each call to the libraries' documented rules for types,
// layouts, alignment and workspace, and multiplies as work on the caller's stream.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "device_model/controls.h"
#include "device_model/streams.hpp"

namespace device_model::gemm {

/// A vendor's numbers, from its header.
struct vendor {
  int invalid_value;
  int compute_32f;
  int compute_64f;
  int desc_transa;
  int desc_transb;
  int op_n;
  int op_t;
  int layout_batch_count;
  int layout_strided_batch_offset;
  std::size_t algorithm_bytes;  ///< The workspace's size follows it in a search's result.
  /// Throws unless work may be queued on that stream from this thread.
  stream_id (*stream_of)(void* stream);
};

struct product_descriptors {
  void* operation;
  void* a;
  void* b;
  void* c;
  void* d;
};

struct product_memory {
  void const* alpha;
  void const* a;
  void const* b;
  void const* beta;
  void const* c;
  void* d;
  void* workspace;
  std::size_t workspace_bytes;
};

/// Runs one of those below under the lock, and turns a misuse into the vendor's status.
int entry(vendor const& maker, char const* name, std::function<void()> const& body);

void* create_handle();
void* create_operation(vendor const& maker, int compute, int scale_type);
void* create_layout(int type, std::uint64_t rows, std::uint64_t columns, std::int64_t pitch);
void* create_preference();
void set_operation(vendor const& maker, void* operation, int which, void const* value,
                   std::size_t bytes);
void set_layout(vendor const& maker, void* layout, int which, void const* value, std::size_t bytes);
void set_preference(void* preference, int which, void const* value, std::size_t bytes);
void destroy(void* made);
/// Returns how many algorithms it has written.
int search(vendor const& maker, void* handle, product_descriptors const& product, void* preference,
           int wanted, void* results);
void multiply(vendor const& maker, void* handle, product_descriptors const& product,
              product_memory const& memory, void const* algorithm, void* stream);

}  // namespace device_model::gemm

// NOLINTBEGIN(bugprone-macro-parentheses)
#define STAND_IN_GEMM_CALL(maker, symbol, parameters, body) \
  STAND_IN_EXPORT int symbol parameters {                   \
    namespace gemm = device_model::gemm;                    \
    return gemm::entry(maker, #symbol, [&] { body; });      \
  }

/// Defines the library's functions, whose names start with `lt`.
// clang-format off
#define STAND_IN_GEMM_LIBRARY(lt, maker)                                                            \
  STAND_IN_GEMM_CALL(maker, lt##Create, (void** made), *made = gemm::create_handle())               \
  STAND_IN_GEMM_CALL(maker, lt##MatmulDescCreate, (void** made, int compute, int scale_type),       \
                     *made = gemm::create_operation(maker, compute, scale_type))                    \
  STAND_IN_GEMM_CALL(maker, lt##MatrixLayoutCreate,                                                 \
                     (void** made, int type, std::uint64_t rows, std::uint64_t columns,             \
                      std::int64_t pitch),                                                          \
                     *made = gemm::create_layout(type, rows, columns, pitch))                       \
  STAND_IN_GEMM_CALL(maker, lt##MatmulPreferenceCreate, (void** made),                              \
                     *made = gemm::create_preference())                                             \
  STAND_IN_GEMM_CALL(maker, lt##MatmulDescSetAttribute,                                             \
                     (void* of, int which, void const* value, std::size_t bytes),                   \
                     gemm::set_operation(maker, of, which, value, bytes))                           \
  STAND_IN_GEMM_CALL(maker, lt##MatrixLayoutSetAttribute,                                           \
                     (void* of, int which, void const* value, std::size_t bytes),                   \
                     gemm::set_layout(maker, of, which, value, bytes))                              \
  STAND_IN_GEMM_CALL(maker, lt##MatmulPreferenceSetAttribute,                                       \
                     (void* of, int which, void const* value, std::size_t bytes),                   \
                     gemm::set_preference(of, which, value, bytes))                                 \
  STAND_IN_GEMM_CALL(maker, lt##MatmulDescDestroy, (void* made), gemm::destroy(made))               \
  STAND_IN_GEMM_CALL(maker, lt##MatrixLayoutDestroy, (void* made), gemm::destroy(made))             \
  STAND_IN_GEMM_CALL(maker, lt##MatmulPreferenceDestroy, (void* made), gemm::destroy(made))         \
  STAND_IN_GEMM_CALL(maker, lt##MatmulAlgoGetHeuristic,                                             \
                     (void* handle, void* operation, void* a, void* b, void* c, void* d,            \
                      void* preference, int wanted, void* results, int* found),                     \
                     *found = gemm::search(maker, handle, {operation, a, b, c, d}, preference,      \
                                           wanted, results))                                        \
  STAND_IN_GEMM_CALL(maker, lt##Matmul,                                                             \
                     (void* handle, void* operation, void const* alpha, void const* a,              \
                      void* a_layout, void const* b, void* b_layout, void const* beta,              \
                      void const* c, void* c_layout, void* d, void* d_layout,                       \
                      void const* algorithm, void* workspace, std::size_t bytes, void* stream),     \
                     gemm::multiply(maker, handle,                                                  \
                                    {operation, a_layout, b_layout, c_layout, d_layout},            \
                                    {alpha, a, b, beta, c, d, workspace, bytes}, algorithm, stream))
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

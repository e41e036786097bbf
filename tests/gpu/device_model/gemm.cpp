#include "device_model/gemm.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "device_model/ledger.hpp"
#include "device_model/memory.hpp"

namespace device_model::gemm {
namespace {

// `cudaDataType` and `hipDataType` agree.
constexpr int r_32f = 0;
constexpr int r_64f = 1;
constexpr int r_16f = 2;
constexpr int r_16bf = 14;

constexpr std::size_t pointer_alignment = 256;
constexpr std::int64_t tensor_core_alignment = 16;
constexpr std::uint64_t needed_workspace = 1000;

struct library_handle {};

struct operation_descriptor {
  int sums = r_32f;
  bool transposes_a = false;
  bool transposes_b = false;
};

/// It lies by column.
struct layout_descriptor {
  int type = r_32f;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t pitch = 0;
  std::int32_t count = 1;
  std::int64_t stride = 0;

  std::int64_t element_bytes() const {
    if (type == r_64f) return 8;
    return type == r_32f ? 4 : 2;
  }
  bool operator==(layout_descriptor const&) const = default;
};

struct preference_descriptor {
  std::uint64_t workspace_bytes = 0;
};

using descriptor =
    std::variant<library_handle, operation_descriptor, layout_descriptor, preference_descriptor>;

std::map<void*, descriptor>& descriptors() {
  static auto* const all = new std::map<void*, descriptor>;
  return *all;
}

void require(bool holds, std::string const& rule) {
  if (!holds) violate(status::invalid_value, "GEMM: " + rule);
}

void* create(descriptor const& value) {
  static std::uintptr_t next = 0;
  void* const made = std::bit_cast<void*>(next += 16);
  descriptors().emplace(made, value);
  counts().descriptors += std::holds_alternative<library_handle>(value) ? 0 : 1;
  return made;
}

template <class Kind>
Kind& find(void* made) {
  auto const found = descriptors().find(made);
  require(found != descriptors().end() && std::holds_alternative<Kind>(found->second),
          "a descriptor is stale, or of another kind");
  return std::get<Kind>(found->second);
}

template <class T>
T read_value(void const* value, std::size_t bytes = sizeof(T)) {
  require(value != nullptr && bytes == sizeof(T), "an attribute has the wrong size");
  T read;
  std::memcpy(&read, value, sizeof read);
  return read;
}

struct checked_product {
  operation_descriptor operation;
  layout_descriptor a;
  layout_descriptor b;
  layout_descriptor d;

  std::int64_t depth() const { return operation.transposes_a ? a.rows : a.columns; }
  /// An algorithm serves only the problem that it was chosen for.
  std::uint64_t mark() const {
    return static_cast<std::uint64_t>(((d.rows * 8191 + d.columns) * 8191 + depth()) * 31 +
                                      d.count);
  }
};

checked_product check(void* handle, product_descriptors const& given) {
  find<library_handle>(handle);
  checked_product const made{find<operation_descriptor>(given.operation),
                             find<layout_descriptor>(given.a), find<layout_descriptor>(given.b),
                             find<layout_descriptor>(given.d)};
  auto const& [operation, a, b, d] = made;
  require(find<layout_descriptor>(given.c) == d, "C and D differ");
  require(a.type == b.type && d.type == operation.sums && (a.type == r_64f) == (d.type == r_64f),
          "the library has no such combination of types");
  require((operation.transposes_a ? a.columns : a.rows) == d.rows &&
              (operation.transposes_b ? b.rows : b.columns) == d.columns &&
              (operation.transposes_b ? b.columns : b.rows) == made.depth(),
          "the shapes do not agree");
  require(a.count == d.count && b.count == d.count, "the batch counts differ");
  require(d.count == 1 || d.stride >= d.pitch * d.columns, "the results overlap");
  for (layout_descriptor const& each : {a, b, d}) {
    require(each.pitch * each.element_bytes() % tensor_core_alignment == 0 &&
                each.stride * each.element_bytes() % tensor_core_alignment == 0,
            "a leading dimension or a stride is no multiple of 16 bytes");
  }
  return made;
}

double from_half(std::uint16_t bits) {
  int const exponent = bits >> 10 & 31;
  int const fraction = bits & 1023;
  double size = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return bits >> 15 != 0 ? -size : size;
}

class matrix {
 public:
  matrix(accessor& memory, layout_descriptor const& layout, void const* base, std::int64_t index)
      : memory_{memory},
        layout_{layout},
        base_{std::bit_cast<address>(base) + index * layout.stride * layout.element_bytes()} {}

  std::byte* reach(std::int64_t row, std::int64_t column, access mode) const {
    auto const bytes = static_cast<std::size_t>(layout_.element_bytes());
    return memory_.reach(base_ + (column * layout_.pitch + row) * bytes, bytes, bytes, mode);
  }

  /// Each row after the one before, or else each column.
  std::vector<double> values(bool by_row) const {
    std::vector<double> all;
    for (std::int64_t i = 0; i < (by_row ? layout_.rows : layout_.columns); ++i) {
      for (std::int64_t j = 0; j < (by_row ? layout_.columns : layout_.rows); ++j)
        all.push_back(decoded(by_row ? reach(i, j, access::read) : reach(j, i, access::read)));
    }
    return all;
  }

 private:
  double decoded(std::byte const* place) const {
    if (layout_.type == r_64f) return read_value<double>(place);
    if (layout_.type == r_32f) return read_value<float>(place);
    auto const bits = read_value<std::uint16_t>(place);
    return layout_.type == r_16f ? from_half(bits)
                                 : std::bit_cast<float>(std::uint32_t{bits} << 16);
  }

  accessor& memory_;
  layout_descriptor layout_;
  address base_;
};

template <class Sum>
void run(checked_product const& product, product_memory const& places, moment const& now) {
  accessor memory{now};
  std::memset(memory.reach(std::bit_cast<address>(places.workspace), needed_workspace,
                           pointer_alignment, access::write),
              0xAB, needed_workspace);
  std::int64_t const depth = product.depth();
  for (std::int64_t index = 0; index < product.d.count; ++index) {
    auto const a =
        matrix{memory, product.a, places.a, index}.values(!product.operation.transposes_a);
    auto const b =
        matrix{memory, product.b, places.b, index}.values(product.operation.transposes_b);
    matrix const d{memory, product.d, places.d, index};
    for (std::int64_t row = 0; row < product.d.rows; ++row) {
      for (std::int64_t column = 0; column < product.d.columns; ++column) {
        Sum sum = 0;
        for (std::int64_t k = 0; k < depth; ++k)
          sum = static_cast<Sum>(sum + a[row * depth + k] * b[column * depth + k]);
        std::memcpy(d.reach(row, column, access::write), &sum, sizeof sum);
      }
    }
  }
  memory.finish();
}

}  // namespace

int entry(vendor const& maker, char const* name, std::function<void()> const& body) {
  auto const held = lock();
  if (int const injected = enter(name)) return injected;
  try {
    body();
    return 0;
  } catch (...) {
    return maker.invalid_value;
  }
}

void* create_handle() { return create(library_handle{}); }
void* create_preference() { return create(preference_descriptor{}); }

void* create_operation(vendor const& maker, int compute, int scale_type) {
  require((compute == maker.compute_32f && scale_type == r_32f) ||
              (compute == maker.compute_64f && scale_type == r_64f),
          "the sums would not be exactly float32 or float64");
  return create(operation_descriptor{.sums = scale_type});
}

void* create_layout(int type, std::uint64_t rows, std::uint64_t columns, std::int64_t pitch) {
  require(type == r_32f || type == r_64f || type == r_16f || type == r_16bf, "unknown type");
  require(rows > 0 && columns > 0 && (rows | columns) >> 31 == 0, "a size is 0, or beyond 32 bits");
  require(std::cmp_greater_equal(pitch, rows), "the leading dimension is less than the rows");
  return create(layout_descriptor{type, static_cast<std::int64_t>(rows),
                                  static_cast<std::int64_t>(columns), pitch});
}

void set_operation(vendor const& maker, void* operation, int which, void const* value,
                   std::size_t bytes) {
  auto& changed = find<operation_descriptor>(operation);
  auto const form = read_value<std::int32_t>(value, bytes);
  require(which == maker.desc_transa || which == maker.desc_transb, "unknown attribute");
  require(form == maker.op_n || form == maker.op_t, "unknown operation");
  (which == maker.desc_transa ? changed.transposes_a : changed.transposes_b) = form == maker.op_t;
}

void set_layout(vendor const& maker, void* layout, int which, void const* value,
                std::size_t bytes) {
  auto& changed = find<layout_descriptor>(layout);
  if (which == maker.layout_batch_count) {
    changed.count = read_value<std::int32_t>(value, bytes);
  } else {
    require(which == maker.layout_strided_batch_offset, "unknown attribute");
    changed.stride = read_value<std::int64_t>(value, bytes);
  }
}

void set_preference(void* preference, int which, void const* value, std::size_t bytes) {
  constexpr int max_workspace_bytes = 1;
  require(which == max_workspace_bytes, "unknown attribute");
  find<preference_descriptor>(preference).workspace_bytes = read_value<std::uint64_t>(value, bytes);
}

void destroy(void* made) {
  require(descriptors().erase(made) == 1, "a descriptor is stale");
  --counts().descriptors;
}

int search(vendor const& maker, void* handle, product_descriptors const& product, void* preference,
           int wanted, void* results) {
  std::uint64_t const mark = check(handle, product).mark();
  require(wanted > 0, "no algorithm is asked for");
  if (setting("gemm_algorithms", 1) == 0 ||
      find<preference_descriptor>(preference).workspace_bytes < needed_workspace) {
    return 0;
  }
  constexpr std::size_t after_the_algorithm = 32;
  std::memset(results, 0, maker.algorithm_bytes + after_the_algorithm);
  std::memcpy(results, &mark, sizeof mark);
  std::memcpy(static_cast<char*>(results) + maker.algorithm_bytes, &needed_workspace,
              sizeof needed_workspace);
  return 1;
}

void multiply(vendor const& maker, void* handle, product_descriptors const& product,
              product_memory const& memory, void const* algorithm, void* stream) {
  checked_product const checked = check(handle, product);
  bool const is_double = checked.operation.sums == r_64f;
  auto const scale = [&](void const* place) {
    return is_double ? read_value<double>(place) : read_value<float>(place);
  };
  require(read_value<std::uint64_t>(algorithm) == checked.mark(),
          "the algorithm was chosen for another problem");
  require(scale(memory.alpha) == 1 && scale(memory.beta) == 0, "only A times B is modelled");
  require(memory.workspace_bytes >= needed_workspace, "the workspace is too small");
  for (void const* const place : {memory.a, memory.b, memory.c, static_cast<void const*>(memory.d),
                                  static_cast<void const*>(memory.workspace)}) {
    require(std::bit_cast<address>(place) % pointer_alignment == 0,
            "a pointer is not aligned to 256 bytes, as the search assumed");
  }
  enqueue_launch(maker.stream_of(stream), [=](moment const& now) {
    if (is_double) {
      run<double>(checked, memory, now);
    } else {
      run<float>(checked, memory, now);
    }
  });
}

}  // namespace device_model::gemm

// The libraries see a matrix that lies by row as its transpose. So they are asked for the
// transpose of the sums, which is rhs' times lhs': their A is our rhs.
#include "backend/gpu/gemm_library.hpp"

#include "backend/gpu/shared_library.hpp"
#include "threads/fork_guard.hpp"
#include "types/fail.hpp"

#include <map>
#include <string>

#define JITFORM_BIND(name, symbol, parameters) \
  library.bind(name##_, (std::string{dialect_.prefix} + #symbol).c_str());

namespace jitform::gpu {
namespace {

// What NVIDIA recommends from Hopper on.
constexpr std::uint64_t most_workspace_bytes = std::uint64_t{32} << 20;

gemm_type sums_of(gemm_type terms) { return terms == gemm_type::f64 ? terms : gemm_type::f32; }

}  // namespace

gemm_library const* gemm_library::of(device const& on) {
  fork_guard const guard;
  static std::mutex mutex;
  // Never destroyed: at exit the driver may be gone.
  static auto* const known = new std::map<device const*, std::unique_ptr<gemm_library>>;
  std::scoped_lock const lock{mutex};
  std::unique_ptr<gemm_library>& held = (*known)[&on];
  try {
    if (!held) held.reset(new gemm_library{on});
  } catch (error const&) {  // NOLINT(bugprone-empty-catch): our own kernel serves.
  }
  return held.get();
}

gemm_library::gemm_library(device const& on) : dialect_{vendor_of(on.id().kind).gemm} {
  shared_library const library{vendor_of(on.id().kind).gemm_libraries(), dialect_.name};
  JITFORM_GEMM_CALLS(JITFORM_BIND)
  device::scope const current{on};
  check(create_(&handle_), "starting");
}

void gemm_library::check(int status, std::string_view doing) const {
  if (status != 0) {
    fail(error_code::device,
         "{} failed in {}, with status {}. The lowering `native` does without it", dialect_.name,
         doing, status);
  }
}

std::shared_ptr<void> gemm_library::layout(gemm_type type, std::int64_t rows, std::int64_t columns,
                                           std::int64_t pitch, std::int64_t count) const {
  constexpr std::string_view doing = "describing a matrix";
  void* made = nullptr;
  check(create_layout_(&made, static_cast<int>(type), static_cast<std::uint64_t>(columns),
                       static_cast<std::uint64_t>(rows), pitch),
        doing);
  std::shared_ptr<void> held{made, destroy_layout_};
  if (count > 1) {
    auto const batch = static_cast<std::int32_t>(count);
    std::int64_t const stride = rows * pitch;
    check(set_layout_(made, dialect_.layout_batch_count, &batch, sizeof batch), doing);
    check(set_layout_(made, dialect_.layout_batch_stride, &stride, sizeof stride), doing);
  }
  return held;
}

std::optional<gemm_library::prepared> gemm_library::prepare(gemm_problem const& problem) const {
  constexpr std::string_view doing = "choosing an algorithm";
  gemm_type const sums = sums_of(problem.terms);
  bool const by_column = problem.has_rhs_by_column;
  prepared made{
      .lhs = layout(problem.terms, problem.height, problem.depth, problem.lhs_pitch, problem.count),
      .rhs = layout(problem.terms, by_column ? problem.width : problem.depth,
                    by_column ? problem.depth : problem.width, problem.rhs_pitch, problem.count),
      .sums = layout(sums, problem.height, problem.width, problem.sums_pitch, problem.count)};

  void* operation = nullptr;
  check(create_operation_(&operation,
                          sums == gemm_type::f64 ? dialect_.compute_f64 : dialect_.compute_f32,
                          static_cast<int>(sums)),
        doing);
  made.operation = {operation, destroy_operation_};
  if (by_column) {
    check(set_operation_(operation, dialect_.operation_transposes_a, &dialect_.transposed,
                         sizeof dialect_.transposed),
          doing);
  }

  void* preference = nullptr;
  check(create_preference_(&preference), doing);
  std::unique_ptr<void, int (*)(void*)> const held{preference, destroy_preference_};
  check(set_preference_(preference, preference_workspace_bytes, &most_workspace_bytes,
                        sizeof most_workspace_bytes),
        doing);

  fork_guard const guard;
  std::scoped_lock const lock{mutex_};
  int found = 0;
  int const status =
      find_algorithm_(handle_, operation, made.rhs.get(), made.lhs.get(), made.sums.get(),
                      made.sums.get(), preference, 1, &made.algorithm, &found);
  if (status != dialect_.status_not_supported) check(status, doing);
  if (status != 0 || found == 0) return std::nullopt;
  made.workspace_bytes = static_cast<std::int64_t>(made.algorithm.words[dialect_.workspace_word]);
  return made;
}

void gemm_library::queue(prepared const& product, addresses const& places, gemm_type terms,
                         device_stream stream) const {
  static constexpr float single_one = 1;
  static constexpr double double_one = 1;
  static constexpr double zero = 0;  // Its first four bytes are the float.
  void const* const one =
      terms == gemm_type::f64 ? static_cast<void const*>(&double_one) : &single_one;
  fork_guard const guard;
  std::scoped_lock const lock{mutex_};
  check(multiply_(handle_, product.operation.get(), one, places.rhs, product.rhs.get(), places.lhs,
                  product.lhs.get(), &zero, places.sums, product.sums.get(), places.sums,
                  product.sums.get(), &product.algorithm, places.workspace,
                  static_cast<std::size_t>(product.workspace_bytes), stream),
        "multiplying");
}

}  // namespace jitform::gpu

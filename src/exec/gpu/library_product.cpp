#include "exec/gpu/library_product.hpp"

#include "plan/gpu_loops.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

namespace jitform::gpu {
namespace {

using step = rt::library_product::step;

// Our own kernel decodes rhs as it goes, which for fewer lines is quicker than to pack it.
constexpr std::int64_t least_height = 16;
// Rows are taken a slice at a time, so that the matrices stay near this size.
constexpr std::int64_t slice_bytes = std::int64_t{256} << 20;
// Each product of a batch may be a block of the library's grid, along an axis that ends here.
constexpr std::int64_t most_products = 65'535;

std::optional<machine_type> terms_of(kernel const& code) {
  auto const* const loop = std::get_if<loops::product>(&code.loop);
  return loop != nullptr ? library_terms(*loop) : std::nullopt;
}

gemm_type gemm_type_of(machine_type terms) {
  if (terms == machine_type::bf16) return gemm_type::bf16;
  if (terms == machine_type::f16) return gemm_type::f16;
  return terms == machine_type::f32 ? gemm_type::f32 : gemm_type::f64;
}

std::int64_t padded(std::int64_t elements) {
  return (elements + rt::packed_strip - 1) / rt::packed_strip * rt::packed_strip;
}

// Where rows share rhs, their lhs are stacked into one tall matrix.
bool is_stacked(loops::product const& loop) {
  constexpr auto shared = loops::product::matrix::place::shared;
  loops::product::factor const& rhs = loop.factors[1];
  return rhs.values.rows == shared && (!rhs.scales || rhs.scales->rows == shared);
}

gemm_problem problem_of(loops::product const& loop, machine_type terms, std::int64_t rows) {
  bool const by_column = loop.panel == 1;
  return {.terms = gemm_type_of(terms),
          .count = loop.batch * (is_stacked(loop) ? 1 : rows),
          .height = loop.m * (is_stacked(loop) ? rows : 1),
          .width = loop.n,
          .depth = loop.k,
          .has_rhs_by_column = by_column,
          .lhs_pitch = padded(loop.k),
          .rhs_pitch = padded(by_column ? loop.k : loop.n),
          .sums_pitch = padded(loop.n)};
}

struct element_counts {
  explicit element_counts(gemm_problem const& of)
      : lhs{of.count * of.height * of.lhs_pitch},
        rhs{of.count * (of.has_rhs_by_column ? of.width : of.depth) * of.rhs_pitch},
        sums{of.count * of.height * of.sums_pitch} {}

  std::int64_t lhs;
  std::int64_t rhs;
  std::int64_t sums;
};

// An allocator need not align as the library wants.
class aligned_memory {
 public:
  aligned_memory(queue& work, std::int64_t bytes)
      : block_{work.allocate(bytes + static_cast<std::int64_t>(gemm_alignment))} {}

  void* get() const noexcept {
    return static_cast<char*>(block_.get()) +
           -reinterpret_cast<std::uintptr_t>(block_.get()) % gemm_alignment;
  }

 private:
  memory block_;
};

std::int64_t rows_in_a_slice(loops::product const& loop, machine_type terms) {
  element_counts const row{problem_of(loop, terms, 1)};
  std::int64_t const bytes = (row.lhs + (is_stacked(loop) ? 0 : row.rhs)) * bytes_of(terms) +
                             row.sums * bytes_of(loop.sum);
  std::int64_t const rows = slice_bytes / bytes;
  return std::max<std::int64_t>(
      is_stacked(loop) ? rows : std::min(rows, most_products / loop.batch), 1);
}

}  // namespace

gemm_library const* library_for(plan const& steps, device const& on) {
  bool const has_product = std::ranges::any_of(
      steps.kernels, [](kernel const& code) { return terms_of(code).has_value(); });
  // The matrix instructions of the MI200 flush subnormal terms to zero.
  if (!has_product || on.facts().architecture.starts_with("gfx90a")) return nullptr;
  return gemm_library::of(on);
}

bool multiply_by_library(gemm_library const& library, queue& work, void* function,
                         loops::product const& loop, rt::rows_job const& job) {
  auto const terms = library_terms(loop);
  if (!terms) return false;
  std::int64_t const rows = std::min(job.end - job.begin, rows_in_a_slice(loop, *terms));
  gemm_problem const usual = problem_of(loop, *terms, rows);
  if (usual.height < least_height || usual.count > most_products) return false;
  std::int64_t const last_rows = (job.end - job.begin - 1) % rows + 1;
  auto const whole = library.prepare(usual);
  auto const last =
      last_rows == rows ? whole : library.prepare(problem_of(loop, *terms, last_rows));
  if (!whole || !last) return false;

  element_counts const most{usual};
  aligned_memory const lhs{work, most.lhs * bytes_of(*terms)};
  aligned_memory const rhs{work, most.rhs * bytes_of(*terms)};
  aligned_memory const sums{work, most.sums * bytes_of(loop.sum)};
  aligned_memory const workspace{work, std::max(whole->workspace_bytes, last->workspace_bytes)};

  rt::rows_job slice = job;
  auto const launch = [&](step next, aligned_memory const& matrices, std::int64_t threads) {
    slice.product = {next, matrices.get()};
    work.launch(function, threads, &slice);
  };
  for (slice.begin = job.begin; slice.begin < job.end; slice.begin = slice.end) {
    slice.end = std::min(slice.begin + rows, job.end);
    if (job.selection != nullptr) slice.selection = job.selection + (slice.begin - job.begin);
    if (slice.begin == job.begin || !is_stacked(loop))
      launch(step::pack_rhs, rhs, most.rhs / rt::packed_strip);
    launch(step::pack_lhs, lhs, most.lhs / rt::packed_strip);
    library.queue(slice.end == job.end ? *last : *whole,
                  {lhs.get(), rhs.get(), sums.get(), workspace.get()}, usual.terms, work.stream());
    launch(step::finish, sums, most.sums / 4);
  }
  return true;
}

std::string describe_library_products(plan const& steps, gemm_library const* library,
                                      device_kind kind) {
  std::string text;
  for (std::size_t i = 0; i < steps.kernels.size(); ++i) {
    auto const terms = terms_of(steps.kernels[i]);
    if (!terms) continue;
    auto const& loop = std::get<loops::product>(steps.kernels[i].loop);
    if (!is_stacked(loop) && loop.m < least_height) continue;
    std::int64_t const least_rows = (least_height + loop.m - 1) / loop.m;
    text += library == nullptr
                ? fmt::format("  launch_{} multiplies by itself, for want of {}\n", i,
                              vendor_of(kind).gemm.name)
                : fmt::format("  launch_{} multiplies by library: {}, in {}{}\n", i,
                              library->name(), name_of(*terms),
                              least_rows > 1 ? fmt::format(", from {} rows", least_rows) : "");
  }
  return text;
}

}  // namespace jitform::gpu

#include "gpu/portable/benchmark.hpp"

#include <jitform/cells.hpp>
#include <jitform/process.hpp>

#include "backend/gpu/device.hpp"
#include "backend/gpu/gemm_library.hpp"
#include "gpu/dispatch/machine.hpp"
#include "types/type_traits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <optional>
#include <tuple>

namespace jitform::testing {
namespace {

constexpr int rounds = 7;

double seconds_for(std::function<void()> const& work) {
  auto const start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
}

double median_seconds(std::function<void()> const& work) {
  std::vector<double> times(rounds);
  for (double& time : times) time = seconds_for(work);
  std::ranges::sort(times);
  return times[rounds / 2];
}

// Each program has another constant, so that no cache, ours or the compiler's, has seen it.
void report_compile_time(std::string const& compiler, std::string const& target) {
  auto constant = std::chrono::system_clock::now().time_since_epoch().count() % 1'000'000'000;
  auto const compile = [&] {
    transform_program const program{parse_inputs("a BIGINT, b BIGINT"),
                                    sql{.select = fmt::format("a * b + {}", ++constant)},
                                    {.target = target, .compile_only = true}};
  };
  fmt::print("{}, for {}\n", compiler, target);
  for (auto const& [programs, what] : {std::pair{1, "the first program, and the shared kernels"},
                                       {rounds, "each further small program, cold"}}) {
    double const elapsed = programs == 1 ? seconds_for(compile) : median_seconds(compile);
    fmt::print("  {:42} {:5.0f} ms\n", what, elapsed * 1e3);
  }
}

// Of one piece of work, which is queued several times before each wait.
double seconds_each(device_id device, std::function<void()> const& queue) {
  constexpr int repeats = 10;
  return median_seconds([&] {
           for (int i = 0; i < repeats; ++i) queue();
           synchronise(device);
         }) /
         repeats;
}

// On a stand-in each part runs once on a few rows, so that it is known to work.
class device_benchmark {
 public:
  device_benchmark(device_description const& device, bool is_emulated)
      : id_{device.id},
        driver_{gpu::device::open(id_)},
        options_{.target = device.target, .device = id_.index},
        is_emulated_{is_emulated},
        column_bytes_{is_emulated ? 1024
                                  : std::min<std::int64_t>(1 << 29, device.memory_bytes / 32)} {
    fmt::print("{} ({}){}\n", to_string(id_), device.name,
               is_emulated ? " is emulated, so it has no speed to report" : "");
  }

  bool run() {
    measure_copy();
    measure_width<std::int8_t>();
    measure_width<std::int16_t>();
    measure_width<float>();
    measure_width<double>();
    measure_filter();
    measure_text();
    measure_product();
    return is_right_;
  }

 private:
  double time(std::function<void()> const& work) const {
    work();
    synchronise(id_);
    return is_emulated_ ? 1 : seconds_each(id_, work);
  }

  void print(std::string const& name, bool is_right, std::string const& figures) {
    is_right_ &= is_right;
    fmt::print("  {:42} {} {}\n", name, is_right ? "right" : "WRONG", is_emulated_ ? "" : figures);
  }

  // `bytes` are those that must be read or written.
  void report(std::string const& name, bool is_right, std::int64_t bytes, double seconds) {
    double const rate = static_cast<double>(bytes) / seconds;
    print(name, is_right,
          fmt::format("{:7.0f} GB/s, {:3.0f}% of the copy", rate / 1e9, 100 * rate / copy_rate_));
  }

  template <class T>
  std::vector<T> cycle(int period) const {
    std::vector<T> values(static_cast<std::size_t>(column_bytes_) / sizeof(T));
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<T>(i % period);
    return values;
  }

  void measure_copy() {
    auto const values = cycle<std::int8_t>(101);
    column_view const from = copy_to(values, id_);
    column_view const to = copy_to(cycle<std::int8_t>(1), id_);
    double const seconds = time(
        [&] { driver_.copy(const_cast<void*>(to.data()), from.data(), values.size(), nullptr); });
    copy_rate_ = 2.0 * static_cast<double>(column_bytes_) / seconds;
    column_view const copied = copy_to(to, {});
    report("a copy within the device", std::ranges::equal(copied.values<std::int8_t>(), values),
           2 * column_bytes_, seconds);
  }

  template <class T>
  void measure_width() {
    std::vector<T> const a = cycle<T>(101);
    std::vector<T> b = cycle<T>(89);
    std::vector const columns{copy_to(a, id_), copy_to(b, id_)};
    transform_program const program{columns, sql{.select = "least(c0, c1)"}, options_};
    double const seconds = time([&] { program.run(columns); });
    std::ranges::transform(a, b, b.begin(), [](T x, T y) { return std::min(x, y); });
    column_view const result = copy_to(program.run(columns).column(0), {});
    report("least(a, b), " + to_string(result.type()), std::ranges::equal(result.values<T>(), b),
           3 * column_bytes_, seconds);
  }

  void measure_filter() {
    auto values = cycle<std::int32_t>(101);
    std::vector const columns{copy_to(values, id_)};
    transform_program const program{columns, sql{.select = "c0", .where = "c0 < 50"}, options_};
    double const seconds = time([&] { program.run(columns); });
    std::erase_if(values, [](std::int32_t x) { return x >= 50; });
    column_view const result = copy_to(program.run(columns).column(0), {});
    report("a WHERE a < 50, int32, half kept",
           std::ranges::equal(result.values<std::int32_t>(), values),
           column_bytes_ + 4 * result.size(), seconds);
  }

  void measure_text() {
    constexpr std::int64_t row_bytes = 12 + 4;  // With its offset.
    std::vector const numbers{copy_to(cycle<std::int64_t>(100), id_)};
    std::vector const words{transform_program{
        numbers, sql{.select = "'customer ' || (100 + c0)::VARCHAR AS s"}, options_}
                                .run(numbers)
                                .column(0)};
    std::int64_t const rows = words[0].size();
    for (auto const& [select, where, last] :
         {std::tuple{"upper(s)", "", "CUSTOMER 105"}, {"s", "s LIKE '%5'", "customer 155"}}) {
      transform_program const program{words, sql{.select = select, .where = where}, options_};
      double const seconds = time([&] { program.run(words); });
      column_view const result = program.run(words).column(0);
      report(fmt::format("{}{}{}", select, *where != 0 ? " WHERE " : "", where),
             copy_to(result.slice(5, 1), {}).at(0).text() == last,
             (rows + result.size()) * row_bytes, seconds);
    }
  }

  // Tensors of bytes that take turns, since a GPU runs faster on equal ones.
  column_view tensors(data_type const& type, std::int64_t rows,
                      std::vector<std::uint8_t> const& turns) const {
    std::vector<std::uint8_t> bytes(static_cast<std::size_t>(rows * row_bits(type) / 8));
    for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = turns[i % turns.size()];
    return copy_to(cell_column(type, rows, bytes.data()), id_);
  }

  void report_product(std::string const& name, bool is_right, double side, double seconds) {
    print(name, is_right,
          fmt::format("{:7.1f} TFLOP/s{}", 2 * side * side * side / seconds / 1e12,
                      gemm_seconds_ > 0
                          ? fmt::format(", {:3.0f}% of the GEMM", 100 * gemm_seconds_ / seconds)
                          : ""));
  }

  void measure_plain_gemm(std::int64_t side) {
    gpu::device::scope const current{driver_};
    gpu::gemm_library const* const library = gpu::gemm_library::of(driver_);
    auto const product =
        library != nullptr
            ? library->prepare({gpu::gemm_type::bf16, 1, side, side, side, false, side, side, side})
            : std::nullopt;
    if (!product) {
      fmt::print("  the vendor's GEMM library is missing, so scaled_dot does without it\n");
      return;
    }
    // 1, 2, 1.5 and 0.5.
    column_view const terms = elements_of(
        tensors(tensor(bfloat16, {side}), side, {0x80, 0x3F, 0, 0x40, 0xC0, 0x3F, 0, 0x3F}));
    column_view const sums = elements_of(tensors(tensor(float32, {side}), side, {0}));
    column_view const room = copy_to(std::vector<std::int8_t>(product->workspace_bytes + 1), id_);
    auto const address = [](column_view const& column) { return const_cast<void*>(column.data()); };
    gemm_seconds_ = time([&] {
      library->queue(*product, {address(terms), address(terms), address(sums), address(room)},
                     gpu::gemm_type::bf16, nullptr);
    });
    report_product(fmt::format("a plain bfloat16 GEMM, {}^3", side),
                   copy_to(sums.slice(0, 1), {}).at(0).real() == 1.25 * static_cast<double>(side),
                   static_cast<double>(side), gemm_seconds_);
  }

  void measure_product() {
    std::int64_t const side = is_emulated_ ? 64 : 4096;
    measure_plain_gemm(side);
    std::vector<std::uint8_t> const terms{0x38, 0x40, 0x3C, 0x30};  // The same four numbers.
    std::vector<std::uint8_t> const ones{127};
    std::vector const arguments{
        tensors(tensor(float8_e4m3fn, {side}), side, terms).named("x"),
        tensors(tensor(float8_e8m0fnu, {side / 32}), side, ones).named("x_scale"),
        tensors(tensor(float8_e4m3fn, {side, side}), 1, terms).as_scalar().named("w"),
        tensors(tensor(float8_e8m0fnu, {side / 32, side}), 1, ones).as_scalar().named("w_scale")};
    for (auto const& [how, name] :
         {std::pair{lowering::library, "library"}, {lowering::native, "native"}}) {
      program_options chosen = options_;
      chosen.lowering = how;
      transform_program const program{
          arguments,
          [](builder& c) { c.output("y", scaled_dot(c["x"], c["w"], c["x_scale"], c["w_scale"])); },
          chosen};
      double const seconds = time([&] { program.run(arguments); });
      column_view const row = copy_to(program.run(arguments).column(0).slice(side - 1, 1), {});
      report_product(fmt::format("scaled_dot of FP8, lowering {}", name),
                     elements_of(row).at(1).real() == 2.5 * static_cast<double>(side),
                     static_cast<double>(side), seconds);
    }
  }

  device_id id_;
  gpu::device const& driver_;
  program_options options_;
  bool is_emulated_;
  std::int64_t column_bytes_;
  double copy_rate_ = 0;
  double gemm_seconds_ = 0;
  bool is_right_ = true;
};

}  // namespace

bool run_benchmark() {
  set_cache_settings({});
  bool has_measured = false;
  bool is_right = true;
  for (auto const& [kind, name, usual] : {std::tuple{device_kind::cuda, "cuda", "cuda:sm_90"},
                                          {device_kind::hip, "hip", "hip:gfx942"}}) {
    gpu_report const report = inspect_gpus(kind);
    if (report.compiler.empty()) {
      fmt::print("{}: {}\n", name, report.compiler_problem);
      continue;
    }
    has_measured = true;
    report_compile_time(report.compiler, report.devices.empty() ? usual : report.devices[0].target);
    if (report.devices.empty()) fmt::print("{}: {}\n", name, report.device_problem);
    for (device_description const& device : report.devices)
      is_right &= device_benchmark{device, std::ranges::count(stand_in_targets(), name) != 0}.run();
  }
  return has_measured && is_right;
}

}  // namespace jitform::testing

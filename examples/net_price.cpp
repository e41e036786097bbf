// One transform said in three ways: as SQL, with the builder, and as a C++ function.
// Each program is compiled once, or loaded from the cache, and then run on any number of batches.
#include <jitform/jitform.hpp>

#include <chrono>
#include <iostream>
#include <span>
#include <vector>

namespace jf = jitform;

namespace {

void show(std::string_view label, std::span<double const> values) {
  std::cout << label << ':';
  for (double const value : values) std::cout << ' ' << value;
  std::cout << '\n';
}

void compute_net_prices() {
  std::vector<double> const prices{100.0, 20.0, 8.0};
  std::vector<jf::transform_input_spec> const inputs{
      {.name = "price", .type = jf::float64},
      {.name = "rate", .type = jf::float64, .is_scalar = true}};

  auto const start = std::chrono::steady_clock::now();
  jf::transform_program const net{inputs, jf::sql{.select = "price * (1 - $rate) AS net"}};
  std::chrono::duration<double, std::milli> const took = std::chrono::steady_clock::now() - start;
  std::cout << (jf::stats().compiles != 0 ? "Compiled" : "Loaded from the cache") << " in "
            << took.count() << " ms\n";

  // `run` allocates the result. A new value for a scalar needs no compile.
  jf::table const result = net.run({prices, 0.25});
  show("SQL, 25% off", result.column("net").values<double>());

  // `run_into` fills memory of our own, and allocates nothing.
  std::vector<double> buffer(prices.size());
  net.run_into({prices, 0.5}, {buffer});
  show("SQL, 50% off", buffer);

  jf::transform_program const built{
      inputs, [](jf::builder& b) { b.output("net", b["price"] * (1 - b["rate"])); }};
  built.run_into({prices, 0.25}, {buffer});
  show("Builder, 25% off", buffer);

  // The direct call keeps no handle.
  std::vector<jf::transform_output_spec> const outputs{{.name = "net", .type = jf::float64}};
  jf::udf const function{
      .source =
          "__device__ void transform(double* net, double p, double r) { *net = p * (1 - r); }"};
  jf::table const once = jf::transform({prices, 0.25}, outputs, function);
  show("UDF, 25% off", once.column("net").values<double>());
}

}  // namespace

int main() {
  try {
    compute_net_prices();
  } catch (std::exception const& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
  }
}

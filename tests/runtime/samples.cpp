#include "samples.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <random>
#include <set>

namespace jitform::rt {

void expect(bool holds, std::initializer_list<operand> operands, std::source_location where) {
  static std::set<std::pair<std::string, unsigned>> failed;
  if (holds || !failed.emplace(where.file_name(), where.line()).second) return;
  std::string shown;
  for (operand const& each : operands) {
    shown +=
        " " + testing::PrintToString(std::visit([](auto x) { return fmt::to_string(x); }, each));
  }
  ADD_FAILURE_AT(where.file_name(), static_cast<int>(where.line()))
      << "for" << shown << " in " << where.function_name();
}

std::vector<i128> sample_bits(int width) {
  std::mt19937_64 random{1};  // NOLINT(bugprone-random-generator-seed)
  std::set<u128> sizes{0, 1, 2, 5, 15, 25};
  for (int const place : {3, 7, 8, 15, 16, 31, 32, 53, 63, 64, 127}) {
    u128 const power = u128{1} << place;
    if (place < width) sizes.insert({power - 1, power, power + 1});
  }
  for (u128 const power : {ten_to<u128, 1>, ten_to<u128, 2>, ten_to<u128, 9>, ten_to<u128, 18>,
                           ten_to<u128, 19>, ten_to<u128, 37>, ten_to<u128, 38>}) {
    if (power >> (width - 1) == 0) sizes.insert({power / 2, power - 1, power});
  }
  for (int length = 4; length <= width; length += 4) {
    u128 const high = random();
    sizes.insert((high << 64 | random()) >> (128 - length));
  }
  std::vector<i128> all;
  for (u128 const size : sizes)
    all.insert(all.end(), {static_cast<i128>(size), static_cast<i128>(-size)});
  return all;
}

std::vector<f64> sample_floats() {
  std::mt19937_64 random{1};  // NOLINT(bugprone-random-generator-seed)
  std::vector<f64> sizes{0,
                         0x1p-1074,
                         0x1p-1022,
                         0x1p-149,
                         0x1p-126,
                         0.1,
                         0.5,
                         1,
                         1.5,
                         2.5,
                         60.5,
                         127.5,
                         65520,
                         1e18,
                         1e38,
                         1e39,
                         0x1.fffffep127,
                         0x1.fffffffffffffp1023,
                         infinity<f64>,
                         quiet_nan<f64>};
  for (int const place : {7, 8, 15, 31, 32, 53, 63, 64, 127}) {
    f64 const power = std::ldexp(1, place);
    sizes.insert(sizes.end(), {std::nextafter(power, 0), power});
  }
  for (int i = 0; i < 20; ++i) {
    sizes.push_back(std::bit_cast<f64>(random()));
    sizes.push_back(std::ldexp(static_cast<f64>(random()), -4 * i));
  }
  std::vector<f64> all;
  for (f64 const size : sizes) all.insert(all.end(), {size, -size});
  return all;
}

}  // namespace jitform::rt

// The CPU's loops, over buffers that end with their last row.
#include "bitmaps.hpp"
#include "exact_memory.hpp"
#include "product_loop.hpp"
#include "samples.hpp"

#include <numeric>

namespace jitform::rt {
namespace {

bool bit_at(std::vector<u8> const& bits, i64 at) { return (bits[at / 8] >> at % 8 & 1) != 0; }

// Doubles each row and copies its flag, up to the row that fails.
template <pace Pace>
void check_rows(i64 rows, i64 offset, i64 failing) {
  std::vector<i32> given(offset + rows);
  std::iota(given.begin(), given.end(), -offset);
  std::vector<u8> flags((offset + rows + 7) / 8);
  for (u8 bits = 1; u8& each : flags) each = bits *= 37;
  std::vector<i64> doubled(rows);
  std::vector<u8> copied((rows + 7) / 8);

  reader<i32> const in{{.values = given.data(), .offset = offset}};
  writer<i64, 0> const out{{.values = doubled.data()}};
  bit_reader flags_in{flags.data(), offset};
  bit_writer flags_out{copied.data()};
  auto const twice = [&](row at, u32& code) {
    out.put(at.index, i64{2} * in[at.index]);
    code = 2;
    return at.index == failing;
  };
  auto const with_flags = [&](row at, u32& code) {
    flags_out.put(at, flags_in[at]);
    return twice(at, code);
  };
  for (fault const found : {for_each_row<Pace>({}, 0, rows, twice),
                            for_each_row<Pace>({}, 0, rows, with_flags, flags_in, flags_out)}) {
    expect(failing < rows ? found.row == failing && found.code == 2 : found.code == 0,
           {rows, offset, failing});
  }
  for (i64 i = 0; i < std::min(rows, failing); ++i) {
    expect(doubled[i] == 2 * i && bit_at(copied, i) == bit_at(flags, offset + i),
           {rows, offset, failing, i});
    expect(bit_lookup{flags.data(), offset}[i] == bit_at(copied, i), {rows, offset, i});
  }
}

TEST(runtime_loops, rows_touch_no_byte_outside_their_buffers) {
  for (i64 const rows : {0, 1, 7, 8, 9, 56, 57, 63, 64, 65, 127, 128, 129, 200}) {
    for (i64 offset = 0; offset <= 9; ++offset) {
      for (i64 const failing : {rows, rows / 2, std::max<i64>(rows - 1, 0)}) {
        check_rows<pace::by_row>(rows, offset, failing);
        check_rows<pace::vectors>(rows, offset, failing);
        check_rows<pace::wide>(rows, offset, failing);
      }
    }
  }
}

TEST(runtime_loops, text_is_read_from_offsets_and_views) {
  std::string const bytes = "skipshort, and one of over twelve bytes";
  std::vector<char> buffer(bytes.begin(), bytes.end());
  std::vector<i32> offsets{0, 4, 9, 39};
  offset_text_reader<i32> const by_offset{
      {.values = offsets.data(), .offset = 1, .bytes = buffer.data()}};
  std::vector<i32> views{5, 0, 0, 0, 30, 0, 0, 9};
  bytes.copy(reinterpret_cast<char*>(&views[1]), 5, 4);
  char* buffers[] = {buffer.data()};
  view_text_reader const by_view{{.values = views.data(), .bytes = static_cast<void*>(buffers)}};
  for (text const s : {by_offset[0], by_view[0]}) EXPECT_EQ(view_of(s), "short");
  for (text const s : {by_offset[1], by_view[1]}) EXPECT_EQ(view_of(s), bytes.substr(9));
}

/// Small whole numbers, whose products every type holds and whose sums are exact in any order.
template <class T>
std::vector<T> small_numbers(i64 count, int least) {
  std::vector<T> all(count);
  for (i64 i = 0; i < count; ++i) all[i] = T(static_cast<f32>(least + i * i % 7 % 3));
  return all;
}

// Two rows in three parts. The rows share rhs, and lhs has a scale of 2 or more for each `Block`.
template <class T, i64 M, i64 N, i64 K, i64 Panel, i64 Block = K, bool Rounds = false>
void check_product() {
  constexpr i64 rows = 2;
  auto lhs = small_numbers<T>(rows * M * K, -1);
  auto rhs = small_numbers<T>(K * N, 0);
  auto scales = small_numbers<f32>(rows * M * K / Block, 2);
  factor<cell_array<T, M * K, cell_place::by_row>,
         cell_array<f32, M * K / Block, cell_place::by_row>, Block> const left{
      {{.values = lhs.data()}, nullptr, 0}, {{.values = scales.data()}, nullptr, 0}};
  factor<cell_array<T, K * N, cell_place::shared>, no_scales, 1> const right{
      {{.values = rhs.data()}, nullptr, 0}, {}};

  std::vector<f32> sums(rows * M * N);
  auto const finish = [&](row at, i64 m, i64 n, f32 sum, u32& /*code*/) {
    sums[(at.index * M + m) * N + n] += sum;
    return false;
  };
  for (u32 part = 0; part < 3; ++part) {
    exact_memory memory;
    for_each_product<product_shape<1, M, N, K, Panel, Rounds>>(
        {.memory = &memory, .part = part, .parts = 3}, 0, rows, finish, left, right);
  }
  for (i64 m = 0; m < rows * M; ++m) {
    for (i64 n = 0; n < N; ++n) {
      f32 sum = 0;
      for (i64 k = 0; k < K; ++k) {
        sum += f32(lhs[m * K + k]) * scales[(m * K + k) / Block] *
               f32(rhs[(n / Panel * K + k) * Panel + n % Panel]);
      }
      expect(sums[m * N + n] == sum, {m, n});
    }
  }
}

TEST(runtime_loops, products_of_ragged_shapes_stay_inside_their_cells) {
  check_product<f32, 3, 5, 7, 5>();
  check_product<f32, 1, 67, 37, 67>();
  check_product<bf16, 1, 5, 99, 1, 33>();
  check_product<e4m3, 5, 35, 66, 1, 2, true>();
  check_product<f16, 67, 19, 35, 19>();
}

}  // namespace
}  // namespace jitform::rt

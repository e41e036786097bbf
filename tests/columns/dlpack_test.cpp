// DLPack tensors as columns: no copy, one call of the deleter, and clear refusals.
#include <jitform/cells.hpp>
#include <jitform/dlpack.hpp>

#include "columns/producer.hpp"

#include <dlpack/dlpack.h>

namespace jitform::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

struct counted_tensor {
  float values[4] = {1, 2, 3, 4};
  std::int64_t size = 3;
  std::int64_t stride = 1;
  int deletions = 0;
  DLManagedTensor managed{
      {values, {kDLCPU, 0}, 1, {kDLFloat, 32, 1}, &size, &stride, sizeof(float)},
      &deletions,
      [](DLManagedTensor* self) { ++*static_cast<int*>(self->manager_ctx); }};
};

TEST(dlpack, a_column_shares_the_tensor_until_its_last_view_is_gone) {
  counted_tensor tensor;
  EXPECT_EQ(view_tensor(tensor.managed).at(0), scalar{2.0F});
  {
    column_view const part = import_tensor(&tensor.managed).slice(1, 2);
    EXPECT_EQ(part.values<float>().data(), &tensor.values[2]);
    EXPECT_EQ(tensor.deletions, 0);
  }
  EXPECT_EQ(tensor.deletions, 1);
}

TEST(dlpack, takes_each_number_type_and_what_producers_leave_out) {
  counted_tensor tensor;
  DLTensor& raw = tensor.managed.dl_tensor;
  tensor.managed.deleter = nullptr;
  tensor.size = 1;
  tensor.stride = 0;
  raw.dtype = {kDLUInt, 16, 1};
  EXPECT_EQ(import_tensor(&tensor.managed).type(), uint16);
  raw.dtype = {kDLInt, 64, 1};
  raw.strides = nullptr;
  raw.data = nullptr;
  tensor.size = 0;
  EXPECT_EQ(import_tensor(&tensor.managed).type(), int64);
}

TEST(dlpack, takes_the_narrow_floats_by_their_codes) {
  counted_tensor tensor;
  auto const type_of = [&](DLDataType code) {
    tensor.managed.dl_tensor.dtype = code;
    return view_tensor(tensor.managed).type();
  };
  EXPECT_EQ(type_of({kDLFloat, 16, 1}), float16);
  EXPECT_EQ(type_of({kDLBfloat, 16, 1}), bfloat16);
  EXPECT_EQ(type_of({10, 8, 1}), float8_e4m3fn);
  EXPECT_EQ(type_of({12, 8, 1}), float8_e5m2);
  EXPECT_EQ(type_of({14, 8, 1}), float8_e8m0fnu);
}

TEST(dlpack, further_dimensions_are_cells_and_only_other_strides_are_copied) {
  counted_tensor source;
  std::int64_t shape[] = {2, 1, 2};
  std::int64_t strides[] = {2, 99, 1};
  DLTensor& raw = source.managed.dl_tensor;
  raw = {source.values, raw.device, 3, raw.dtype, shape, strides, 0};
  column_view const shared = view_tensor(source.managed);
  EXPECT_EQ(shared.type(), tensor(float32, {1, 2}));
  EXPECT_EQ(elements_of(shared).values<float>().data(), source.values);

  // Transposed, and then with its rows in reverse.
  strides[0] = -1;
  strides[2] = 2;
  raw.byte_offset = sizeof(float);
  column_view const copied = import_tensor(&source.managed);
  EXPECT_EQ(source.deletions, 1);
  auto const found = elements_of(copied).values<float>();
  EXPECT_THAT(std::vector(found.begin(), found.end()), ElementsAre(2, 4, 1, 3));
}

TEST(dlpack, any_other_tensor_is_refused_and_deleted) {
  auto const refusal = [](void (*spoil)(DLTensor&)) {
    counted_tensor tensor;
    spoil(tensor.managed.dl_tensor);
    std::string failure = failure_of([&] { import_tensor(&tensor.managed); });
    EXPECT_EQ(tensor.deletions, 1);
    return failure;
  };
  EXPECT_EQ(refusal([](auto& t) { t.ndim = 0; }),
            "spec: a column's tensor has 1 to 17 dimensions, got 0");
  EXPECT_THAT(refusal([](auto& t) { t.device.device_type = kDLMetal; }),
              HasSubstr("device type 8"));
  EXPECT_THAT(refusal([](auto& t) { t.dtype.bits = 8; }), HasSubstr("code 2 with 8 bits"));
  EXPECT_THAT(refusal([](auto& t) { t.dtype.lanes = 4; }), HasSubstr("4 lanes"));
  EXPECT_THAT(refusal([](auto& t) { t.dtype = {6, 8, 1}; }), HasSubstr("a tensor of booleans"));
  EXPECT_THAT(refusal([](auto& t) { t.shape[0] = -2; }), HasSubstr("cannot be negative"));
  EXPECT_THAT(refusal([](auto& t) { t.data = nullptr; }), HasSubstr("values is missing"));
}

}  // namespace
}  // namespace jitform::testing

// DLPack tensors as columns: no copy, one call of the deleter, and clear refusals.
#include <jitform/dlpack.hpp>

#include "columns/producer.hpp"

#include <dlpack/dlpack.h>

namespace jitform::testing {
namespace {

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

TEST(dlpack, any_other_tensor_is_refused_and_deleted) {
  auto const refusal = [](void (*spoil)(DLTensor&)) {
    counted_tensor tensor;
    spoil(tensor.managed.dl_tensor);
    std::string failure = failure_of([&] { import_tensor(&tensor.managed); });
    EXPECT_EQ(tensor.deletions, 1);
    return failure;
  };
  EXPECT_EQ(refusal([](auto& t) { t.ndim = 2; }),
            "spec: a column's tensor has one dimension, got 2");
  EXPECT_THAT(refusal([](auto& t) { t.device.device_type = kDLCUDA; }), HasSubstr("device type 2"));
  EXPECT_THAT(refusal([](auto& t) { t.strides[0] = -1; }), HasSubstr("a stride of -1"));
  EXPECT_THAT(refusal([](auto& t) { t.dtype.bits = 8; }), HasSubstr("code 2 with 8 bits"));
  EXPECT_THAT(refusal([](auto& t) { t.dtype.lanes = 4; }), HasSubstr("4 lanes"));
  EXPECT_THAT(refusal([](auto& t) { t.dtype = {6, 8, 1}; }), HasSubstr("a tensor of booleans"));
  EXPECT_THAT(refusal([](auto& t) { t.shape[0] = -2; }), HasSubstr("cannot be negative"));
  EXPECT_THAT(refusal([](auto& t) { t.data = nullptr; }), HasSubstr("values is missing"));
}

}  // namespace
}  // namespace jitform::testing

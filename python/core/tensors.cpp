#include "tensors.hpp"

#include "capsules.hpp"

#include <jitform/dlpack.hpp>
#include <jitform/error.hpp>

#include <dlpack/dlpack.h>
#include <fmt/core.h>
#include <nanobind/ndarray.h>

#include <memory>
#include <vector>

namespace jitform::python {
namespace {

using any_tensor = nb::ndarray<nb::ro>;

// The library says what DLPack's codes mean, when shown a tensor of them with nothing in it.
data_type element_type(nb::dlpack::dtype code) {
  if (code == nb::dtype<bool>()) return boolean;
  std::int64_t rows = 0;
  return view_tensor({.dl_tensor = {.device = {kDLCPU, 0},
                                    .ndim = 1,
                                    .dtype = {code.code, code.bits, code.lanes},
                                    .shape = &rows}})
      .type();
}

nb::tuple view_dlpack(any_tensor const& tensor) {
  if (tensor.device_type() != kDLCPU && tensor.device_type() != kDLCUDAHost) {
    throw error{error_code::spec,
                fmt::format("a tensor must be in the CPU's memory, got DLPack device type {}",
                            tensor.device_type())};
  }
  exported_schema type{{{.type = element_type(tensor.dtype())}}};
  nb::capsule const owner{new any_tensor{tensor}, [](void* held) noexcept {
                            std::unique_ptr<any_tensor> const owned{static_cast<any_tensor*>(held)};
                          }};
  std::vector<std::size_t> const shape(tensor.shape_ptr(), tensor.shape_ptr() + tensor.ndim());
  nb::dlpack::dtype const bits{.code = kDLUInt, .bits = tensor.dtype().bits, .lanes = 1};
  return nb::make_tuple(nb::ndarray<nb::numpy, nb::ro>{tensor.data(), shape.size(), shape.data(),
                                                       owner, tensor.stride_ptr(), bits},
                        std::move(type));
}

}  // namespace

void bind_tensors(nb::module_& module) { module.def("view_dlpack", view_dlpack); }

}  // namespace jitform::python

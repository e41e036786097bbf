// Loaded modules and libraries, and the kernels that they hand out.
// A module belongs to one context; a library is loaded for each device that uses it.
#pragma once

#include "cuda_stand_in/cuda_api.hpp"
#include "cuda_stand_in/ptx/program.hpp"

namespace cuda_stand_in {

struct kernel_ref {
  ptx::program const& code;
  ptx::function const& kernel;
};

/// For use on `device`. Valid until its module is unloaded, which first runs all queued work.
kernel_ref kernel_of(CUfunction function, int device);

}  // namespace cuda_stand_in

// The functions of nvJitLink, and those of NVRTC that only a program with linked UDFs needs.
#pragma once

#include <cstddef>

// Each row: our name, the symbol, and the parameters. All return a status.
// clang-format off
#define JITFORM_LTO_CALLS(row)                              \
  row(ir_size, nvrtcGetLTOIRSize, (void*, std::size_t*))    \
  row(get_ir, nvrtcGetLTOIR, (void*, char*))

#define JITFORM_LINKER_CALLS(row)                                                    \
  row(create, nvJitLinkCreate, (void**, unsigned, char const**))                     \
  row(destroy, nvJitLinkDestroy, (void**))                                           \
  row(add, nvJitLinkAddData, (void*, int, void const*, std::size_t, char const*))    \
  row(complete, nvJitLinkComplete, (void*))                                          \
  row(cubin_size, nvJitLinkGetLinkedCubinSize, (void*, std::size_t*))                \
  row(get_cubin, nvJitLinkGetLinkedCubin, (void*, void*))                            \
  row(ptx_size, nvJitLinkGetLinkedPtxSize, (void*, std::size_t*))                    \
  row(get_ptx, nvJitLinkGetLinkedPtx, (void*, char*))                                \
  row(log_size, nvJitLinkGetErrorLogSize, (void*, std::size_t*))                     \
  row(get_log, nvJitLinkGetErrorLog, (void*, char*))
// clang-format on

namespace jitform::linker {

inline constexpr int input_ptx = 2;
inline constexpr int input_ltoir = 3;
inline constexpr int input_any = 10;

}  // namespace jitform::linker

# libcuda.so.1 and libcublasLt.so.13, in a folder that a test puts on its library path. It is never installed.
add_library(cuda_stand_in SHARED
  driver/contexts.cpp driver/cublas_lt.cpp driver/devices.cpp driver/entry.cpp driver/launch.cpp driver/lookup.cpp
  driver/memory.cpp driver/modules.cpp driver/streams.cpp driver/transfers.cpp
  ptx/bit_ops.cpp ptx/calls.cpp ptx/collective_ops.cpp ptx/comparison_ops.cpp
  ptx/conversion_ops.cpp ptx/float_format.cpp ptx/float_ops.cpp ptx/integer_ops.cpp ptx/launch.cpp
  ptx/lexer.cpp ptx/memory_ops.cpp ptx/move_ops.cpp ptx/parse_body.cpp ptx/parse_declarations.cpp
  ptx/scopes.cpp ptx/shared_memory.cpp ptx/statement.cpp ptx/warp.cpp)
target_link_libraries(cuda_stand_in PRIVATE device_model ${CMAKE_DL_LIBS})
target_include_directories(cuda_stand_in INTERFACE ..)
# Each PTX operation rounds once, in the mode that it names.
target_compile_options(cuda_stand_in PRIVATE -ffp-contract=off -frounding-math)
target_link_options(cuda_stand_in PRIVATE LINKER:--no-undefined LINKER:-z,nodelete)
set_target_properties(cuda_stand_in PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/lib")
stand_in_gemm_library(cuda_stand_in cublasLt 13)

jitform_test(cuda_stand_in SOURCES test/bugs_test.cpp LIBRARIES cuda_stand_in)
target_compile_definitions(test_cuda_stand_in PRIVATE
  KERNEL_FILE="${CMAKE_CURRENT_SOURCE_DIR}/test/bugs.ptx")
# An RPATH, unlike a RUNPATH, comes before a real driver on the library path.
target_link_options(test_cuda_stand_in PRIVATE LINKER:--disable-new-dtags)

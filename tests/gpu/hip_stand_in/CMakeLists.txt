set(JITFORM_HIPRTC_DIR "" CACHE PATH "The folder that holds libhiprtc.so.6")
set(real_hiprtc "${JITFORM_HIPRTC_DIR}/libhiprtc.so.6")
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 OR NOT EXISTS "${real_hiprtc}")
  jitform_test(hip_stand_in SOURCES test/without_hiprtc_test.cpp)
  return()
endif()

add_library(hip_code_object OBJECT code_object.cpp)
target_include_directories(hip_code_object PUBLIC .)

add_library(hiprtc_stand_in SHARED compiler/hiprtc.cpp)
target_compile_definitions(hiprtc_stand_in PRIVATE JITFORM_REAL_HIPRTC="${real_hiprtc}")
target_link_libraries(hiprtc_stand_in PRIVATE hip_code_object ${CMAKE_DL_LIBS})

add_library(hip_stand_in SHARED
  api/devices.cpp api/entry.cpp api/hipblas_lt.cpp api/memory.cpp api/modules.cpp api/streams.cpp api/transfers.cpp
  engine/fiber.cpp engine/grid.cpp engine/host_code.cpp engine/intrinsics.cpp
  engine/math_intrinsics.cpp engine/rewrite_body.cpp engine/rewrite_module.cpp
  engine/shared_memory.cpp)
target_include_directories(hip_stand_in PUBLIC . ..)
target_link_libraries(hip_stand_in PRIVATE
  device_model hip_code_object fmt::fmt "${ClangLibraries_LLVM}")
target_include_directories(hip_stand_in SYSTEM PRIVATE "${ClangLibraries_INCLUDE_DIR}")
target_compile_options(hip_stand_in PRIVATE -O1)
target_link_options(hip_stand_in PRIVATE LINKER:--no-undefined LINKER:-z,nodelete)
add_dependencies(hip_stand_in hiprtc_stand_in)

# A folder of their own, under the real libraries' names, for a test to put on its library path.
set_target_properties(hip_stand_in PROPERTIES OUTPUT_NAME amdhip64)
set_target_properties(hiprtc_stand_in PROPERTIES OUTPUT_NAME hiprtc)
set_target_properties(hip_stand_in hiprtc_stand_in PROPERTIES
  SOVERSION 6 LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/lib")
stand_in_gemm_library(hip_stand_in hipblaslt 1)
# A client asks for the newest version first, and must not get a real one that is installed.
file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/lib")
foreach(name libamdhip64.so libhiprtc.so)
  file(CREATE_LINK ${name}.6 "${CMAKE_CURRENT_BINARY_DIR}/lib/${name}.7" SYMBOLIC)
endforeach()

add_executable(compile_hip test/compile_hip.cpp)
target_link_libraries(compile_hip PRIVATE hiprtc_stand_in)

jitform_test(hip_stand_in
  SOURCES test/bugs_test.cpp test/client.cpp test/kernels_test.cpp test/runtime_test.cpp
  LIBRARIES hip_stand_in)
target_compile_definitions(test_hip_stand_in PRIVATE
  COMPILE_HIP="$<TARGET_FILE:compile_hip>" KERNEL_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/test")
add_dependencies(test_hip_stand_in compile_hip)

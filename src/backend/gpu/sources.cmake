# The GPU back ends, and the program that runs hiprtc, which the library carries inside itself.
add_executable(jitform_hiprtc_helper hip/helper_main.cpp)
target_link_libraries(jitform_hiprtc_helper PRIVATE ${CMAKE_DL_LIBS})
set(helper "${CMAKE_CURRENT_BINARY_DIR}/jitform_hiprtc_helper")
set_target_properties(jitform_hiprtc_helper PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_CURRENT_BINARY_DIR}>" SKIP_BUILD_RPATH ON)
target_link_options(jitform_hiprtc_helper PRIVATE -s)
if(JITFORM_SANITIZER)
  # The real hiprtc crashes in a process that has a sanitizer.
  target_compile_options(jitform_hiprtc_helper PRIVATE -fno-sanitize=all)
  target_link_options(jitform_hiprtc_helper PRIVATE -fno-sanitize=all)
endif()

target_sources(jitform_backend PRIVATE
  cuda/cuda_vendor.cpp gpu/device.cpp gpu/gpu_backend.cpp gpu/shared_library.cpp
  gpu/trace_range.cpp gpu/vendor.cpp hip/helper_process.cpp hip/hip_vendor.cpp)
target_link_libraries(jitform_backend PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(jitform_backend jitform_hiprtc_helper)
set_source_files_properties(hip/helper_process.cpp PROPERTIES
  COMPILE_DEFINITIONS JITFORM_HIPRTC_HELPER="${helper}" OBJECT_DEPENDS "${helper}")

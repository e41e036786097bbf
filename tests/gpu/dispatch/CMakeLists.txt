# The same bodies on each target. The test `gpu_dispatch` takes the real GPUs that it finds.
add_library(gpu_test_bodies OBJECT
  driver_test.cpp exchange_test.cpp layout_test.cpp machine.cpp nested_test.cpp plan_test.cpp
  product_test.cpp strip_test.cpp
  ../../columns/producer.cpp ../../columns/reader.cpp ../../columns/samples.cpp)
target_include_directories(gpu_test_bodies PRIVATE
  "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/tests")
target_include_directories(gpu_test_bodies SYSTEM PRIVATE "${DLPACK_INCLUDE_DIR}")
target_compile_options(gpu_test_bodies PRIVATE -O0)
jitform_precompiled(gpu_test_bodies tests)
target_link_libraries(gpu_test_bodies PUBLIC GTest::gmock ${CMAKE_DL_LIBS})
jitform_test(gpu_dispatch SOURCES cpu_program_test.cpp LIBRARIES gpu_test_bodies jitform)

# test_on(NAME TARGET PROGRAM [ARGUMENT]...): a GPU is its stand-in.
function(test_on name target program)
  set(environment JITFORM_TEST_TARGETS=${target} "JITFORM_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/${target}")
  if(NOT target STREQUAL cpu)
    if(NOT TARGET ${target}_stand_in)
      return()
    endif()
    add_dependencies(${program} ${target}_stand_in_gemm)
    list(APPEND environment "LD_LIBRARY_PATH=$<TARGET_FILE_DIR:${target}_stand_in>")
  endif()
  if(target STREQUAL hip)
    list(APPEND environment "JITFORM_HIPRTC=$<TARGET_FILE:hiprtc_stand_in>")
  endif()
  add_test(NAME ${name} COMMAND ${program} ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")
endfunction()

foreach(target cpu cuda hip)
  test_on(gpu_dispatch_${target} ${target} test_gpu_dispatch)
endforeach()
add_subdirectory(../portable portable)

# A quarter of a module's build is reading the same system headers, and half of a test's.
option(JITFORM_PRECOMPILE "Precompile the system's headers, for a quicker build" OFF)

# jitform_precompiled(TARGET KIND): KIND is `modules`, or `tests` for a target built with -O0.
function(jitform_precompiled target kind)
  if(JITFORM_PRECOMPILE)
    target_precompile_headers(${target} REUSE_FROM precompiled_for_${kind})
  endif()
endfunction()

if(NOT JITFORM_PRECOMPILE)
  return()
endif()

# Programs and libraries can share them if both are -fPIC, and ccache if they hold no time.
set(CMAKE_CXX_COMPILE_OPTIONS_PIE -fPIC)
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-Xclang -fno-pch-timestamp>")
set(standard algorithm array atomic charconv chrono cmath filesystem functional map memory mutex
             optional ranges set span string thread unordered_map variant vector)
list(TRANSFORM standard REPLACE ".+" "<\\0>")
file(CONFIGURE OUTPUT empty.cpp CONTENT "")

add_library(precompiled_for_modules OBJECT EXCLUDE_FROM_ALL "${PROJECT_BINARY_DIR}/empty.cpp")
target_precompile_headers(precompiled_for_modules PRIVATE ${standard} <fmt/format.h>)
target_link_libraries(precompiled_for_modules PRIVATE fmt::fmt)

if(JITFORM_BUILD_TESTS)
  add_library(precompiled_for_tests OBJECT EXCLUDE_FROM_ALL "${PROJECT_BINARY_DIR}/empty.cpp")
  target_precompile_headers(precompiled_for_tests PRIVATE ${standard} <gmock/gmock.h>)
  target_link_libraries(precompiled_for_tests PRIVATE GTest::gmock)
  target_compile_options(precompiled_for_tests PRIVATE -O0)
endif()

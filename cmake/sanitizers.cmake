# JITFORM_SANITIZER builds all that follows under Clang's sanitizers.
set(JITFORM_SANITIZER "" CACHE STRING "`address`, with UBSan and the fuzzers, or `thread`")

if(JITFORM_SANITIZER STREQUAL address)
  # The check of a function's type reads the bytes before it, and a kernel may begin its mapping.
  set(checks -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=function)
elseif(JITFORM_SANITIZER STREQUAL thread)
  set(checks -fsanitize=thread)
elseif(JITFORM_SANITIZER)
  message(FATAL_ERROR "JITFORM_SANITIZER is `${JITFORM_SANITIZER}`; it should be address or thread")
else()
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "JITFORM_SANITIZER needs Clang: set CMAKE_CXX_COMPILER=clang++-22")
endif()

# GCC's standard library uses what Clang calls deprecated.
add_compile_options(${checks} -fno-sanitize-recover=all -gline-tables-only -fno-omit-frame-pointer
                    -Wno-deprecated-declarations)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(${checks})

# This build is for checking, so it should be cheap, and half of it is reading the same headers.
# Programs and libraries can share them if both are -fPIC, and ccache if they hold no time.
add_compile_options(-fPIC "SHELL:-Xclang -fno-pch-timestamp")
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

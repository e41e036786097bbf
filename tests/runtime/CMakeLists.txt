# What the JIT compiles is not instrumented, so these programs compile runtime/ themselves.
set(runtime "${PROJECT_SOURCE_DIR}/runtime")
add_library(runtime_samples STATIC samples.cpp)
target_include_directories(runtime_samples SYSTEM PUBLIC "${runtime}/cpu" "${runtime}")
target_link_libraries(runtime_samples PUBLIC jitform_graph utf8proc::utf8proc GTest::gtest)
target_compile_options(runtime_samples PUBLIC -ffp-contract=off)

jitform_test(runtime
  SOURCES decimal_test.cpp json_test.cpp loop_test.cpp narrow_test.cpp number_test.cpp
          regex_test.cpp text_test.cpp time_test.cpp
  LIBRARIES runtime_samples)
if(NOT JITFORM_SANITIZER STREQUAL address)
  return()
endif()

# Text a byte at a time, as GPUs have it.
jitform_test(runtime_bytewise SOURCES text_test.cpp LIBRARIES runtime_samples)
target_include_directories(test_runtime_bytewise SYSTEM PRIVATE "${runtime}")

# The code for wider vectors, where this machine can run it.
include(CheckCXXSourceRuns)
foreach(level v3 v4)
  check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"x86-64-${level}\"); }"
                        JITFORM_RUNS_${level})
  if(JITFORM_RUNS_${level})
    jitform_test(runtime_${level} SOURCES loop_test.cpp regex_test.cpp text_test.cpp
                 LIBRARIES runtime_samples)
    target_compile_options(test_runtime_${level} PRIVATE -march=x86-64-${level})
    set_target_properties(test_runtime_${level} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
  endif()
endforeach()

add_executable(jitform_bench charge.cpp dispatch.cpp hand_loop.cpp)
target_link_libraries(jitform_bench PRIVATE jitform benchmark::benchmark_main)
# Without contraction it computes the same bits as a kernel, which the benchmark checks.
set_source_files_properties(hand_loop.cpp
  PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=off")

add_library(bench_limit MODULE limit.cpp)
target_compile_options(bench_limit PRIVATE -O3 -march=native)

set(JITFORM_GANDIVA_DIR "" CACHE PATH "A prefix that holds Gandiva, to measure jitform against")
if(JITFORM_GANDIVA_DIR)
  add_executable(bench_gandiva EXCLUDE_FROM_ALL gandiva/main.cpp gandiva/trees.cpp)
  target_include_directories(bench_gandiva SYSTEM PRIVATE ${JITFORM_GANDIVA_DIR}/include)
  # The prefix may bring a newer libstdc++, which its libraries then need.
  target_link_directories(bench_gandiva PRIVATE ${JITFORM_GANDIVA_DIR}/lib)
  target_link_libraries(bench_gandiva PRIVATE gandiva arrow)
endif()

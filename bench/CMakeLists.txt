add_executable(jitform_bench charge.cpp dispatch.cpp hand_loop.cpp)
target_link_libraries(jitform_bench PRIVATE jitform benchmark::benchmark_main)
# Without contraction it computes the same bits as a kernel, which the benchmark checks.
set_source_files_properties(hand_loop.cpp
  PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=off")

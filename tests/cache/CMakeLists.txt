add_library(cache_scene STATIC scene.cpp)
target_include_directories(cache_scene PUBLIC .)
target_link_libraries(cache_scene PUBLIC jitform_cache GTest::gtest)
target_compile_options(cache_scene PRIVATE -O0)

jitform_test(cache
  SOURCES
    bounds_test.cpp child.cpp concurrency_test.cpp damage_test.cpp environment_test.cpp
    failing_calls.cpp failure_test.cpp format_test.cpp store_test.cpp trust_test.cpp
  LIBRARIES cache_scene)

# Sends the library's system calls through failing_calls.cpp, so that it needs no hook of its own.
set(calls close fcntl fdopendir fstat fstatat futimens mkdir openat pread readdir renameat unlinkat write)
list(TRANSFORM calls PREPEND "LINKER:--wrap=")
target_link_options(test_cache PRIVATE ${calls})

jitform_test(cache_command
  SOURCES command_test.cpp command_text_test.cpp
  LIBRARIES cache_scene jitform_cache_command)

file(GLOB_RECURSE files RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS *.hpp)
list(FILTER files EXCLUDE REGEX "^(embedded.hpp|steps/)")

add_custom_command(OUTPUT embedded.cpp
  COMMAND "${CMAKE_COMMAND}" "-DFILES=${files}" "-DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}"
          -DOUTPUT=embedded.cpp -P "${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake"
  DEPENDS ${files} embed.cmake
  VERBATIM)
jitform_module(runtime SOURCES "${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp")
set_target_properties(jitform_runtime PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)

# Only the JIT compiles the runtime. This target is never built: it shows clang-tidy and editors how.
add_library(jitform_runtime_lint OBJECT EXCLUDE_FROM_ALL lint.cpp)
target_include_directories(jitform_runtime_lint PRIVATE cpu .)
target_compile_options(jitform_runtime_lint PRIVATE -w)

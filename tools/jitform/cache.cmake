# The `jitform cache` subcommands, as a library so that tests can run them in their own process.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/shared.cmake")

set(cache_command_sources
  cache_bundles.cpp cache_command.cpp cache_context.cpp cache_entry.cpp cache_listing.cpp
  cache_text.cpp cache_upkeep.cpp)
list(TRANSFORM cache_command_sources PREPEND "${CMAKE_CURRENT_LIST_DIR}/")
add_library(jitform_cache_command STATIC ${cache_command_sources})
target_include_directories(jitform_cache_command PUBLIC "${CMAKE_CURRENT_LIST_DIR}")
target_link_libraries(jitform_cache_command
  PUBLIC jitform_command_shared jitform_cache CLI11::CLI11 nlohmann_json::nlohmann_json)
# These files are mostly templates of the two libraries, and the commands wait on the disk.
target_compile_options(jitform_cache_command PRIVATE -O1)
jitform_precompiled(jitform_cache_command modules)

# What the C++ subcommands and `jitform run`, which is Python, both do. It is linked into the
# program and into the extension module, so it uses only libjitform's public interface.
include_guard(GLOBAL)

set(command_shared_sources
  compile_ahead.cpp files.cpp interruption.cpp limit_setting.cpp output_file.cpp printable.cpp)
list(TRANSFORM command_shared_sources PREPEND "${CMAKE_CURRENT_LIST_DIR}/")
add_library(jitform_command_shared STATIC ${command_shared_sources})
target_include_directories(jitform_command_shared
  PUBLIC "${CMAKE_CURRENT_LIST_DIR}" "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(jitform_command_shared PUBLIC fmt::fmt)
jitform_precompiled(jitform_command_shared modules)

include(cache.cmake)

add_executable(jitform_command
  devices_command.cpp handover.cpp main.cpp program_commands.cpp reference.cpp)
target_link_libraries(jitform_command
  PRIVATE jitform_command_shared jitform_program jitform_cache_command)
# The command line's parser is mostly templates, and runs once.
target_compile_options(jitform_command PRIVATE -O1)
jitform_precompiled(jitform_command modules)
set_target_properties(jitform_command PROPERTIES
  OUTPUT_NAME jitform RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

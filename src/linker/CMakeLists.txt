# jitform-linker. It needs none of LLVM, and lies beside jitform-compiler.
add_executable(jitform_linker main.cpp)
target_include_directories(jitform_linker PRIVATE .)
target_link_libraries(jitform_linker PRIVATE jitform_compiler_service)
set_target_properties(jitform_linker PROPERTIES
  OUTPUT_NAME jitform-linker RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
if(JITFORM_SANITIZER)
  target_compile_options(jitform_linker PRIVATE -fno-sanitize=all)
  target_link_options(jitform_linker PRIVATE -fno-sanitize=all)
endif()

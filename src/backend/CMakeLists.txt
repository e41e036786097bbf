add_custom_command(OUTPUT built_with.inc
  COMMAND "${CMAKE_COMMAND}" "-DCOMPILER=$<TARGET_FILE:jitform_compiler>" -DOUTPUT=built_with.inc
          -P "${CMAKE_CURRENT_SOURCE_DIR}/cpu/record_identity.cmake"
  DEPENDS jitform_compiler cpu/record_identity.cmake
  VERBATIM)

jitform_module(backend
  SOURCES
    backend.cpp runtime_files.cpp
    cpu/compiler_identity.cpp "${CMAKE_CURRENT_BINARY_DIR}/built_with.inc"
    cpu/cpu_backend.cpp cpu/linker.cpp cpu/machine.cpp
    cuda/cuda_vendor.cpp cuda/linked_udfs.cpp cuda/ptx_text.cpp
    gpu/device.cpp gpu/gemm_library.cpp gpu/gpu_backend.cpp gpu/shared_library.cpp gpu/spare_blocks.cpp
    gpu/trace_range.cpp gpu/vendor.cpp
    hip/hip_vendor.cpp
    process/compiler_process.cpp process/keeper.cpp process/location.cpp process/pool.cpp
    process/socket_pair.cpp
  USES host protocol runtime threads types)
add_dependencies(jitform_backend jitform_linker)
target_include_directories(jitform_backend PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(jitform_backend PRIVATE LLVM::loader ${CMAKE_DL_LIBS})
# It only calls into LLVM, and optimising those headers doubles the time that it takes to build.
set_source_files_properties(cpu/linker.cpp PROPERTIES COMPILE_OPTIONS -O1)
set_source_files_properties(cpu/compiler_identity.cpp PROPERTIES
  COMPILE_DEFINITIONS "JITFORM_LLVM_FOLDERS=\"${ClangLibraries_FOLDERS}\"")
if(JITFORM_SANITIZER)
  set_source_files_properties(process/keeper.cpp PROPERTIES
    COMPILE_OPTIONS -fno-sanitize=all SKIP_PRECOMPILE_HEADERS ON)
endif()

# Where the compiler lies. No absolute path goes into what is installed.
set(compiler "$<TARGET_FILE:jitform_compiler>")
set(places
  "JITFORM_BUILT_FROM_LIBRARY=\"$<PATH:RELATIVE_PATH,${compiler},$<TARGET_FILE_DIR:jitform>>\"")
foreach(user IN ITEMS LIBRARY COMMAND)
  cmake_path(ABSOLUTE_PATH JITFORM_COMPILER_FOLDER
    BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" OUTPUT_VARIABLE to)
  cmake_path(ABSOLUTE_PATH JITFORM_${user}_FOLDER
    BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" OUTPUT_VARIABLE from)
  file(RELATIVE_PATH path "${from}" "${to}/jitform-compiler")
  list(APPEND places "JITFORM_INSTALLED_FROM_${user}=\"${path}\"")
endforeach()
set_source_files_properties(process/location.cpp PROPERTIES COMPILE_DEFINITIONS "${places}")

add_library(jitform_in_build_tree OBJECT process/in_build_tree.cpp)
target_compile_definitions(jitform_in_build_tree PRIVATE "JITFORM_COMPILER_FILE=\"${compiler}\"")
set(is_program "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
set(is_command "$<STREQUAL:$<TARGET_PROPERTY:NAME>,jitform_command>")
target_sources(jitform_backend INTERFACE
  "$<$<AND:${is_program},$<NOT:${is_command}>>:$<TARGET_OBJECTS:jitform_in_build_tree>>")

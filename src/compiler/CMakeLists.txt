# jitform-compiler. The build compiles code with it, so it uses no module: a change to one would
# have all that code compiled again.
set(window "${PROJECT_BINARY_DIR}/modules/compiler")
file(MAKE_DIRECTORY "${window}")
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${window}/compiler" SYMBOLIC)

function(digest_of result)
  set(digests "")
  foreach(file IN LISTS ARGN)
    file(SHA256 "${CMAKE_CURRENT_SOURCE_DIR}/${file}" digest)
    string(APPEND digests "${digest}")
  endforeach()
  string(SHA256 digest "${digests}")
  string(SUBSTRING "${digest}" 0 16 digest)
  set(${result} "${digest}" PARENT_SCOPE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
endfunction()

set(pipeline clang.cpp clear_flag_registers.cpp frontend.cpp optimizer.cpp settle_nans.cpp)
digest_of(pipeline_digest ${pipeline} protocol/machine.hpp)
digest_of(version_digest ${pipeline} protocol/machine.hpp protocol/messages.hpp protocol/wire.cpp
          protocol/wire.hpp)
set_source_files_properties(protocol/version.cpp PROPERTIES COMPILE_DEFINITIONS
  "JITFORM_COMPILER_VERSION=\"${PROJECT_VERSION}+${version_digest}\";JITFORM_PIPELINE_DIGEST=\"${pipeline_digest}\"")

# The library's own copy of what both sides use. It may have a sanitizer.
set(protocol protocol/elf_file.cpp protocol/version.cpp protocol/wire.cpp)
add_library(jitform_protocol STATIC ${protocol})
target_include_directories(jitform_protocol PUBLIC "${window}")
set_property(GLOBAL APPEND PROPERTY jitform_modules jitform_protocol)

# The part that needs no LLVM, which jitform_gpu_check has too.
add_library(jitform_compiler_service STATIC gpu_compilers.cpp serve.cpp ${protocol})
target_include_directories(jitform_compiler_service PUBLIC "${window}")
target_link_libraries(jitform_compiler_service PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

add_executable(jitform_compiler ${pipeline} compile_file.cpp disassemble.cpp main.cpp)
target_link_libraries(jitform_compiler PRIVATE jitform_compiler_service Clang::libraries)
# It only calls into LLVM, and optimising those headers doubles the time that it takes to build.
target_compile_options(jitform_compiler PRIVATE -O1)
set_target_properties(jitform_compiler PROPERTIES
  OUTPUT_NAME jitform-compiler RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
if(JITFORM_SANITIZER)
  # The real hiprtc crashes in a process that has a sanitizer.
  target_compile_options(jitform_compiler_service PRIVATE -fno-sanitize=all)
  target_compile_options(jitform_compiler PRIVATE -fno-sanitize=all)
  target_link_options(jitform_compiler PRIVATE -fno-sanitize=all)
endif()

# JITFORM_SANITIZER builds all that follows under Clang's sanitizers.
set(JITFORM_SANITIZER "" CACHE STRING "`address`, with UBSan and the fuzzers, or `thread`")

if(JITFORM_SANITIZER STREQUAL address)
  # The check of a function's type reads the bytes before it, and a kernel may begin its mapping.
  set(checks -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=function)
elseif(JITFORM_SANITIZER STREQUAL thread)
  set(checks -fsanitize=thread)
elseif(JITFORM_SANITIZER)
  message(FATAL_ERROR "JITFORM_SANITIZER is `${JITFORM_SANITIZER}`; it should be address or thread")
else()
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "JITFORM_SANITIZER needs Clang: set CMAKE_CXX_COMPILER=clang++-22")
endif()

# GCC's standard library uses what Clang calls deprecated.
add_compile_options(${checks} -fno-sanitize-recover=all -gline-tables-only -fno-omit-frame-pointer
                    -Wno-deprecated-declarations)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(${checks})

# Somebody's project, which takes jitform from a prefix or, given JITFORM_URL, from git.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

if(JITFORM_URL)
  include(FetchContent)
  FetchContent_Declare(jitform GIT_REPOSITORY "${JITFORM_URL}" GIT_TAG main
                       SOURCE_DIR "${CLONE}" BINARY_DIR "${CLONE}/build"
                       PATCH_COMMAND "${CMAKE_COMMAND}" -E make_directory build)
  block()
    # Only for speed: from this folder, ccache finds the objects of the checkout's own build.
    list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER env -C "${CLONE}/build")
    FetchContent_MakeAvailable(jitform)
  endblock()
else()
  find_package(jitform 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_include_directories(consumer SYSTEM PRIVATE "${ARROW_INCLUDE_DIR}")
target_compile_options(consumer PRIVATE
  -O0 -Wall -Wextra -Wpedantic -Werror -Wno-missing-field-initializers)
target_link_libraries(consumer PRIVATE jitform::jitform "${ARROW_LIBRARY}")

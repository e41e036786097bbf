cmake_minimum_required(VERSION 3.25)
project(jitform VERSION 0.1.0 LANGUAGES C CXX)

option(JITFORM_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(JITFORM_BUILD_PYTHON "Build the Python package, which `jitform run` needs too" OFF)
option(JITFORM_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(JITFORM_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

# Options are structs with designated initialisers, where leaving a field out is the point.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${JITFORM_WERROR}>:-Werror>)

include(cmake/module.cmake)
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(src/types)
add_subdirectory(src/graph)
add_subdirectory(src/sql)
add_subdirectory(src/columns)
add_subdirectory(cache)
add_subdirectory(runtime)
add_subdirectory(src/threads)
add_subdirectory(src/host)
add_subdirectory(src/backend)
add_subdirectory(src/plan)
add_subdirectory(src/codegen)
add_subdirectory(src/dispatch)
add_subdirectory(src/program)

# libjitform is every module, with only the public interface visible.
get_property(modules GLOBAL PROPERTY jitform_modules)
list(TRANSFORM modules REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
add_library(jitform SHARED ${modules})
add_library(jitform::jitform ALIAS jitform)
target_include_directories(jitform PUBLIC include)
target_compile_features(jitform PUBLIC cxx_std_20)
target_link_libraries(jitform PRIVATE jitform_program)
# It registers fork handlers and keeps code in memory, so it must stay once it is loaded.
target_link_options(jitform PRIVATE LINKER:--no-undefined LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
set_target_properties(jitform PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

add_subdirectory(tools/jitform)
if(JITFORM_BUILD_PYTHON)
  add_subdirectory(python)
endif()

if(JITFORM_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()

if(JITFORM_BUILD_TESTS)
  find_package(GTest REQUIRED)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()

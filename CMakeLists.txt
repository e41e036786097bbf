cmake_minimum_required(VERSION 3.25)
project(jitform VERSION 0.1.0 LANGUAGES C CXX)

option(JITFORM_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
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
include(tools/jitform/cache.cmake)

if(JITFORM_BUILD_TESTS)
  find_package(GTest REQUIRED)
  enable_testing()
  add_subdirectory(tests)
endif()

cmake_minimum_required(VERSION 3.25)
project(jitform VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "Compiles transforms of Arrow columns to machine code")

option(JITFORM_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(JITFORM_BUILD_PYTHON "Build the Python package, which `jitform run` needs too" OFF)
option(JITFORM_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
include(CMakeDependentOption)
cmake_dependent_option(JITFORM_BUILD_COMMAND "Build the `jitform` command" ${PROJECT_IS_TOP_LEVEL}
                       "NOT JITFORM_BUILD_TESTS" ON)
option(JITFORM_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Distributions keep LLVM in a folder that the loader does not search.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

# Options are structs with designated initialisers, where leaving a field out is the point.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${JITFORM_WERROR}>:-Werror>)

include(cmake/dependencies.cmake)
include(cmake/module.cmake)
include(cmake/sanitizers.cmake)
include(cmake/precompiled.cmake)

# Where things are installed. The library and the command find the compiler by relative paths.
if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  set(JITFORM_LIBRARY_FOLDER jitform)
  set(JITFORM_COMMAND_FOLDER jitform/bin)
  set(JITFORM_COMPILER_FOLDER jitform/bin)
else()
  include(GNUInstallDirs)
  set(JITFORM_LIBRARY_FOLDER "${CMAKE_INSTALL_LIBDIR}")
  set(JITFORM_COMMAND_FOLDER "${CMAKE_INSTALL_BINDIR}")
  set(JITFORM_COMPILER_FOLDER "${CMAKE_INSTALL_LIBDIR}/jitform")
endif()

add_subdirectory(src/compiler)
add_subdirectory(src/linker)
add_subdirectory(src/types)
add_subdirectory(src/graph)
add_subdirectory(src/sql)
add_subdirectory(src/intercept)
add_subdirectory(src/intercept/builtin)
add_subdirectory(src/columns)
add_subdirectory(src/serde)
add_subdirectory(cache)
add_subdirectory(runtime)
add_subdirectory(src/threads)
add_subdirectory(src/host)
add_subdirectory(src/backend)
add_subdirectory(src/plan)
add_subdirectory(src/emit)
add_subdirectory(src/interpret)
add_subdirectory(src/exec)
add_subdirectory(src/program)
add_subdirectory(src/c)

# libjitform is every module, with only the public interface visible.
get_property(modules GLOBAL PROPERTY jitform_modules)
list(TRANSFORM modules REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
add_library(jitform SHARED ${modules})
add_library(jitform::jitform ALIAS jitform)
target_include_directories(jitform PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_compile_features(jitform PUBLIC cxx_std_20)
target_link_libraries(jitform PRIVATE jitform_c jitform_program jitform_builtin)
# It registers fork handlers and keeps code in memory, so it must stay once it is loaded.
target_link_options(jitform PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
# A sanitizer's functions are in the program.
target_link_options(jitform PRIVATE $<$<NOT:$<BOOL:${JITFORM_SANITIZER}>>:LINKER:--no-undefined>)
jitform_exports(jitform cmake/exports.map)

if(JITFORM_BUILD_COMMAND)
  add_subdirectory(tools/jitform)
endif()
if(JITFORM_BUILD_PYTHON)
  add_subdirectory(python)
  add_subdirectory(extensions/duckdb)
endif()

install(TARGETS jitform_compiler jitform_linker DESTINATION "${JITFORM_COMPILER_FOLDER}")
if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  # A wheel holds no links, so there the library has one name.
  set_target_properties(jitform_python PROPERTIES INSTALL_RPATH "$ORIGIN")
  install(TARGETS jitform jitform_python jitform_command
          LIBRARY DESTINATION "${JITFORM_LIBRARY_FOLDER}" RUNTIME DESTINATION "${JITFORM_COMMAND_FOLDER}")
else()
  set_target_properties(jitform PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
  include(cmake/install.cmake)
endif()

if(JITFORM_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()

if(JITFORM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()

# jitform_module(NAME SOURCES ... [USES ...] [LIBRARIES ...])
#
# Makes the current folder the static library jitform_NAME, and a part of libjitform. Its headers
# are included as "NAME/file.hpp", and only by targets that list NAME under USES: each module is
# shown through a link in a folder of its own, so an include in the wrong direction does not compile.
function(jitform_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;LIBRARIES")
  set(window "${PROJECT_BINARY_DIR}/modules/${name}")
  file(MAKE_DIRECTORY "${window}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${window}/${name}" SYMBOLIC)
  list(TRANSFORM arg_USES PREPEND jitform_)

  add_library(jitform_${name} STATIC ${arg_SOURCES})
  target_include_directories(jitform_${name} PUBLIC "${window}" "${PROJECT_SOURCE_DIR}/include")
  target_link_libraries(jitform_${name} PUBLIC ${arg_USES} ${arg_LIBRARIES})
  set_property(GLOBAL APPEND PROPERTY jitform_modules jitform_${name})
  jitform_precompiled(jitform_${name} modules)
endfunction()

# jitform_vectorised(FILE...): their loops run over every row.
#
# GCC vectorises those only from -O3, and with a precompiled header leaves some of them scalar.
function(jitform_vectorised)
  set_source_files_properties(${ARGN} PROPERTIES SKIP_PRECOMPILE_HEADERS ON
    COMPILE_OPTIONS $<$<AND:$<CXX_COMPILER_ID:GNU>,$<NOT:$<CONFIG:Debug>>>:-O3>)
endfunction()

# jitform_test(NAME SOURCES ... LIBRARIES ...)
#
# One GoogleTest program, run as one CTest test with a cache folder of its own.
function(jitform_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(test_${name} ${arg_SOURCES})
  target_include_directories(test_${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  # Test bodies are long and run once: optimising them costs more time than it saves.
  target_compile_options(test_${name} PRIVATE -O0)
  jitform_precompiled(test_${name} tests)
  get_directory_property(is_never_built EXCLUDE_FROM_ALL)
  if(is_never_built)
    return()
  endif()
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES
    TIMEOUT 600 ENVIRONMENT "JITFORM_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/kernels")
endfunction()

# jitform_exports(TARGET FILE): the library exports only what this version script lists.
function(jitform_exports target file)
  cmake_path(ABSOLUTE_PATH file)
  target_link_options(${target} PRIVATE "LINKER:--version-script=${file}")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${file}")
endfunction()

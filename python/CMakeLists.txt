# The package is assembled from the extension and links to the sources, so an edit needs no build.
set(package "${PROJECT_BINARY_DIR}/python/jitform")
file(MAKE_DIRECTORY "${package}")
file(GLOB stale "${package}/*")
foreach(link IN LISTS stale)
  if(NOT EXISTS "${link}")  # Its source has moved.
    file(REMOVE "${link}")
  endif()
endforeach()
file(GLOB sources CONFIGURE_DEPENDS jitform/*)
list(FILTER sources EXCLUDE REGEX "/__pycache__$")
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK "${source}" "${package}/${name}" SYMBOLIC)
endforeach()
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/_jitform_run.py" "${package}/../_jitform_run.py" SYMBOLIC)

include("${PROJECT_SOURCE_DIR}/tools/jitform/shared.cmake")
# The stable ABI applies to a wheel for Python 3.12 or later.
nanobind_add_module(jitform_python STABLE_ABI NB_SUPPRESS_WARNINGS
  core/capsules.cpp core/expressions.cpp core/module.cpp core/programs.cpp core/tensors.cpp
  core/attributes.cpp core/cells.cpp core/devices.cpp core/interceptors.cpp core/signals.cpp
  core/command.cpp core/records.cpp core/streams.cpp)
target_include_directories(jitform_python SYSTEM PRIVATE "${DLPACK_INCLUDE_DIR}")
foreach(library nanobind-static nanobind-static-abi3)
  if(TARGET ${library})
    target_compile_options(${library} PRIVATE -w)  # Our warnings are for our own code.
  endif()
endforeach()
target_link_libraries(jitform_python PRIVATE jitform_command_shared jitform fmt::fmt)
jitform_exports(jitform_python exports.map)
set_target_properties(jitform_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}")

configure_file(jitform-run.in "${PROJECT_BINARY_DIR}/bin/jitform-run" @ONLY USE_SOURCE_PERMISSIONS)

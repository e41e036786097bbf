# An object library, so that a stand-in that links it exports the functions of controls.h.
add_library(device_model OBJECT gemm.cpp ledger.cpp memory.cpp streams.cpp transfers.cpp)
target_include_directories(device_model PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}/..")
target_link_libraries(device_model PUBLIC Threads::Threads)

# stand_in_gemm_library(DRIVER NAME VERSION): the driver has the GEMM's functions too. This gives
# them the library's name, in the same folder.
function(stand_in_gemm_library driver name version)
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  add_library(${driver}_gemm SHARED "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
  target_link_options(${driver}_gemm PRIVATE LINKER:--no-as-needed $<$<BOOL:${JITFORM_SANITIZER}>:-fno-sanitize=all>)
  target_compile_options(${driver}_gemm PRIVATE $<$<BOOL:${JITFORM_SANITIZER}>:-fno-sanitize=all>)
  target_link_libraries(${driver}_gemm PRIVATE ${driver})
  set_target_properties(${driver}_gemm PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version}
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/lib" EXPORT_COMPILE_COMMANDS OFF)
endfunction()

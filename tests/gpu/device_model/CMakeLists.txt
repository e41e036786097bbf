# An object library, so that a stand-in that links it exports the functions of controls.h.
add_library(device_model OBJECT ledger.cpp memory.cpp streams.cpp transfers.cpp)
target_include_directories(device_model PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}/..")
target_link_libraries(device_model PUBLIC Threads::Threads)

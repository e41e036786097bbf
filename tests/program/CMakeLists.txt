jitform_test(program
  SOURCES
    cells_test.cpp
    contract_test.cpp
    examples_test.cpp
    failure_test.cpp
    filter_test.cpp
    interceptor_test.cpp
    layout_test.cpp
    low_precision_test.cpp
    process_test.cpp
    program_test.cpp
    udf_test.cpp
    vector_code_test.cpp
  LIBRARIES jitform)

# It replaces malloc, so it is a program of its own. So does a sanitizer, which it cannot run under.
if(NOT JITFORM_SANITIZER)
  jitform_test(hot_path SOURCES hot_path_test.cpp LIBRARIES jitform ${CMAKE_DL_LIBS})
endif()

jitform_test(program
  SOURCES
    examples_test.cpp
    program_test.cpp
  LIBRARIES jitform)

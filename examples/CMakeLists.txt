# jitform_example(NAME EXPECTED): builds NAME.cpp, and tests that its output matches EXPECTED.
function(jitform_example name expected)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE jitform)
  add_test(NAME example_${name} COMMAND ${name})
  set_tests_properties(example_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}"
    ENVIRONMENT "JITFORM_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/kernels")
endfunction()

jitform_example(net_price
  "SQL, 25% off: 75 15 6\nSQL, 50% off: 50 10 4\nBuilder, 25% off: 75 15 6\nUDF, 25% off: 75 15 6")
jitform_example(split_email "^'info' at 'example.org'\n'café' at 'example.com'\nNULL at NULL\n$")

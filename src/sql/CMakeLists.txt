jitform_module(sql
  SOURCES bind_sql.cpp calls.cpp computed_constants.cpp interval.cpp keywords.cpp lambdas.cpp lexer.cpp literals.cpp named_arguments.cpp
          nested_forms.cpp operands.cpp operators.cpp parse_inputs.cpp read_type.cpp  scope.cpp
          source.cpp stars.cpp token_stream.cpp
  USES graph host)
# For the public `arrow_type`, which reads the layouts of lists and maps.
target_link_libraries(jitform_sql INTERFACE $<LINK_ONLY:jitform_columns>)

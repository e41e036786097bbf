jitform_module(sql
  SOURCES bind_sql.cpp calls.cpp interval.cpp keywords.cpp lexer.cpp literals.cpp operands.cpp
          operators.cpp parse_inputs.cpp read_type.cpp scope.cpp source.cpp token_stream.cpp
  USES graph)

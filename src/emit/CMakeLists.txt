jitform_module(emit
  SOURCES
    emit.cpp kernel_printer.cpp kernel_text.cpp print_calls.cpp print_memory.cpp print_values.cpp
    linked_udf.cpp print_udf.cpp sharing.cpp udf_parameters.cpp udf_types.cpp unit.cpp
  USES plan)

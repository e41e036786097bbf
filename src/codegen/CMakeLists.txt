jitform_module(codegen
  SOURCES
    codegen.cpp emit_compute.cpp emit_launch.cpp emit_load.cpp emit_store.cpp emit_udf.cpp facts.cpp
    guards.cpp kernel_text.cpp schedule.cpp slots.cpp spelling.cpp udf_source.cpp unit.cpp
  USES graph plan)

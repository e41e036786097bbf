jitform_module(types
  SOURCES data_type.cpp decoded_type.cpp device.cpp error.cpp json_type.cpp names.cpp scalar.cpp
          stop.cpp type_names.cpp value_set.cpp
  LIBRARIES fmt::fmt)
# Narrow floats are read with the code that kernels use, which includes as the JIT does.
target_include_directories(jitform_types SYSTEM PRIVATE ../../runtime ../../runtime/cpu)

jitform_module(types
  SOURCES data_type.cpp error.cpp names.cpp scalar.cpp type_names.cpp
  LIBRARIES fmt::fmt)

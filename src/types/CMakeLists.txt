jitform_module(types
  SOURCES data_type.cpp device.cpp error.cpp names.cpp scalar.cpp type_names.cpp
  LIBRARIES fmt::fmt)

jitform_module(types SOURCES error.cpp LIBRARIES fmt::fmt)

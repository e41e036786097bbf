find_package(SLEEF REQUIRED)
jitform_module(host
  SOURCES
    c_library.cpp
    math.cpp
    symbols.cpp
  USES runtime types
  LIBRARIES SLEEF::sleef)

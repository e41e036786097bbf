find_package(SLEEF REQUIRED)
find_package(CCTZ REQUIRED)
jitform_module(host
  SOURCES
    c_library.cpp
    math.cpp
    symbols.cpp
    zones.cpp
  USES runtime types
  LIBRARIES CCTZ::cctz SLEEF::sleef)
# Offsets are read with the code that kernels use, which includes as the JIT does.
target_include_directories(jitform_host SYSTEM PRIVATE ../../runtime ../../runtime/cpu)

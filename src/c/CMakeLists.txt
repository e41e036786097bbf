# jitform.h. It uses no other module, so it is written against the public C++ headers alone.
jitform_module(c
  SOURCES allocator.cpp definition.cpp errors.cpp expressions.cpp options.cpp process.cpp
          program.cpp replay.cpp run.cpp
  LIBRARIES fmt::fmt)

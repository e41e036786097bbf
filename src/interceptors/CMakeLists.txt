# It uses no other module, so these are written against the public interface alone.
jitform_module(interceptors
  SOURCES calibrate.cpp check_finite.cpp dot_parts.cpp floats.cpp quantize.cpp remove_transposes.cpp
          trace.cpp
  LIBRARIES fmt::fmt)
target_link_libraries(jitform_interceptors PRIVATE nlohmann_json::nlohmann_json)

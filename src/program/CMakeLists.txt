jitform_module(program
  SOURCES explain.cpp front_end.cpp kernels.cpp log.cpp process_cache.cpp program.cpp transform.cpp
    low_precision.cpp
    gpu_program.cpp
    saved.cpp
  USES backend cache codegen dispatch gpu_dispatch serde sql)
target_link_libraries(jitform_program PRIVATE spdlog::spdlog)
set_source_files_properties(process_cache.cpp
  PROPERTIES COMPILE_DEFINITIONS JITFORM_VERSION="${PROJECT_VERSION}")

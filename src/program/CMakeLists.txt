jitform_module(program
  SOURCES
    buffer_columns.cpp built_program.cpp compile_job.cpp compile_mode.cpp constant_columns.cpp
    constant_tensors.cpp direct_dot.cpp explain.cpp fixed_scalars.cpp front_end.cpp gpu_program.cpp
    heat.cpp idle_memory.cpp input_use.cpp kernels.cpp log.cpp low_precision.cpp named_batch.cpp
    observer.cpp other_layouts.cpp process_cache.cpp program.cpp raised_messages.cpp row_set.cpp
    saved.cpp smaller_constants.cpp stream.cpp tiered_code.cpp transform.cpp
  USES backend cache emit exec intercept interpret serde sql)
target_link_libraries(jitform_program PRIVATE spdlog::spdlog)
set_source_files_properties(process_cache.cpp
  PROPERTIES COMPILE_DEFINITIONS JITFORM_VERSION="${PROJECT_VERSION}")

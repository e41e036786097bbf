jitform_module(serde
  SOURCES dialect.cpp document_json.cpp downgrade_blocks.cpp downgrade_pow2.cpp downgrade_times.cpp
          json.cpp json_parse.cpp json_print.cpp saved_graph.cpp
          stored_attributes.cpp stored_scalars.cpp stored_types.cpp udf_versions.cpp versioning.cpp
  USES columns graph)
target_link_libraries(jitform_serde PRIVATE nlohmann_json::nlohmann_json)
# GCC 12 takes the move of a variant for a read of the alternatives that it does not hold.
set_source_files_properties(json_parse.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

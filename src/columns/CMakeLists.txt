jitform_module(columns
  SOURCES array_builder.cpp array_export.cpp array_import.cpp arrays.cpp arrow_format.cpp bitmap.cpp
          block_pool.cpp buffer.cpp cells.cpp column_rows.cpp column_view.cpp compact.cpp compress.cpp contents.cpp
          copy.cpp dlpack.cpp footprint.cpp layout.cpp masking.cpp memory_account.cpp
          runs.cpp schema_export.cpp schema_import.cpp
          selection.cpp storage.cpp struct_field.cpp table.cpp tensor_metadata.cpp
          uncached_copy.cpp utf8.cpp
  USES threads types
  LIBRARIES Threads::Threads nlohmann_json::nlohmann_json)

target_include_directories(jitform_columns SYSTEM PUBLIC "${DLPACK_INCLUDE_DIR}")

# These loops run over every row, and GCC vectorises them only from this level.
set_source_files_properties(bitmap.cpp selection.cpp uncached_copy.cpp PROPERTIES
  COMPILE_OPTIONS $<$<AND:$<CXX_COMPILER_ID:GNU>,$<NOT:$<CONFIG:Debug>>>:-O3>)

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

jitform_vectorised(bitmap.cpp selection.cpp uncached_copy.cpp)

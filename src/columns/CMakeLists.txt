jitform_module(columns
  SOURCES array_builder.cpp array_export.cpp array_import.cpp arrays.cpp arrow_format.cpp bitmap.cpp
          block_pool.cpp buffer.cpp column_rows.cpp column_view.cpp copy.cpp layout.cpp
          schema_export.cpp schema_import.cpp storage.cpp table.cpp
  USES types
  LIBRARIES Threads::Threads)

# These loops run over every row, and GCC vectorises them only from this level.
set_source_files_properties(bitmap.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)

jitform_test(columns
  SOURCES arrow_test.cpp bitmap_test.cpp buffer_test.cpp column_test.cpp compact_test.cpp compress_test.cpp
          contents_test.cpp dlpack_test.cpp producer.cpp reader.cpp refusal_test.cpp samples.cpp
  LIBRARIES jitform_columns)

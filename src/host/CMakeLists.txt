# Kernels for GPUs change case too, so they get two small tables made from utf8proc.
add_executable(jitform_make_case_tables make_case_tables.cpp)
target_include_directories(jitform_make_case_tables PRIVATE "${PROJECT_SOURCE_DIR}/runtime")
target_link_libraries(jitform_make_case_tables PRIVATE utf8proc::utf8proc)
add_custom_command(OUTPUT case_tables.inc
  COMMAND jitform_make_case_tables case_tables.inc
  DEPENDS jitform_make_case_tables
  VERBATIM)

jitform_module(host
  SOURCES
    c_library.cpp
    case_tables.cpp "${CMAKE_CURRENT_BINARY_DIR}/case_tables.inc"
    digests.cpp
    fields.cpp
    float_text.cpp
    format_calls.cpp
    format_strings.cpp
    json_constants.cpp
    json_find.cpp
    json_pairs.cpp
    json_parse.cpp
    json_parts.cpp
    json_path.cpp
    json_scalars.cpp
    json_write.cpp
    math.cpp
    regex.cpp
    regex_calls.cpp
    regex_program.cpp
    regex_search.cpp
    regex_syntax.cpp
    stop_calls.cpp
    symbols.cpp
    udf_calls.cpp
    unicode.cpp
    zone_calls.cpp
    zones.cpp
  USES runtime threads types
  LIBRARIES CCTZ::cctz FastFloat::fast_float Nettle::nettle re2::re2 simdjson::simdjson
            SLEEF::sleef utf8proc::utf8proc)
target_include_directories(jitform_host PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
# Offsets are read with the code that kernels use, which includes as the JIT does.
target_include_directories(jitform_host SYSTEM PRIVATE ../../runtime ../../runtime/cpu)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_sources(jitform_host PRIVATE math_avx2.cpp math_avx512.cpp)
  set_source_files_properties(math_avx2.cpp PROPERTIES COMPILE_OPTIONS -mavx2 SKIP_PRECOMPILE_HEADERS ON)
  set_source_files_properties(math_avx512.cpp PROPERTIES COMPILE_OPTIONS -mavx512f SKIP_PRECOMPILE_HEADERS ON)
endif()

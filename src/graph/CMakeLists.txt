jitform_module(graph
  SOURCES
    bind.cpp blame.cpp builder.cpp categories.cpp
    cell_builder.cpp cells.cpp declared_attributes.cpp dot_shape.cpp graph.cpp
    instances.cpp metadata.cpp nested.cpp operation_table.cpp print.cpp promotion.cpp replay.cpp
    signature_text.cpp typing.cpp udf_source.cpp unknown_function.cpp vector_literal.cpp
    ops/arithmetic.cpp
    ops/bins.cpp
    ops/bits.cpp
    ops/blocks.cpp
    ops/casts.cpp
    ops/categories.cpp
    ops/cells.cpp
    ops/checks.cpp
    ops/codes.cpp
    ops/comparable.cpp
    ops/comparison.cpp
    ops/decimals.cpp
    ops/dots.cpp
    ops/extremes.cpp
    ops/float_steps.cpp
    ops/formats.cpp
    ops/glob.cpp
    ops/hashes.cpp
    ops/indexing.cpp
    ops/interval.cpp
    ops/interval_arithmetic.cpp
    ops/interval_parts.cpp
    ops/json.cpp
    ops/json_making.cpp
    ops/json_marks.cpp
    ops/json_reading.cpp
    ops/lambdas.cpp
    ops/like.cpp
    ops/list_aggregates.cpp
    ops/list_primitives.cpp
    ops/list_search.cpp
    ops/list_shapes.cpp
    ops/list_text.cpp
    ops/logic.cpp
    ops/maps.cpp
    ops/math.cpp
    ops/lookups.cpp
    ops/membership.cpp
    ops/tables.cpp
    ops/narrow_casts.cpp
    ops/nested_casts.cpp
    ops/nested_comparison.cpp
    ops/number_theory.cpp
    ops/paths.cpp
    ops/powers_of_two.cpp
    ops/regex.cpp
    ops/remapping.cpp
    ops/rounding.cpp
    ops/run_values.cpp
    ops/similarity.cpp
    ops/sources.cpp
    ops/structs.cpp
    ops/text_casts.cpp
    ops/text_making.cpp
    ops/text_slices.cpp
    ops/time_arithmetic.cpp
    ops/time_buckets.cpp
    ops/time_calendar.cpp
    ops/time_casts.cpp
    ops/time_formats.cpp
    ops/time_parts.cpp
    ops/time_rules.cpp
    ops/time_series.cpp
    ops/time_spans.cpp
    ops/time_text.cpp
    ops/time_zones.cpp
    ops/unicode.cpp
    ops/uuids.cpp
    ops/vector_measures.cpp
  USES host types)
# Literals are read with the code that kernels use, which includes as the JIT does.
target_include_directories(jitform_graph SYSTEM PRIVATE ../../runtime ../../runtime/cpu)

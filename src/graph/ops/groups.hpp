// The sections of the operation table. Where rows share a spelling, they are tried in this order.
#pragma once

#include "graph/operation.hpp"

#include <array>

namespace jitform::ops {

extern operation_group const sources;
extern operation_group const arithmetic;
extern operation_group const bits;
extern operation_group const comparison;
extern operation_group const membership;
extern operation_group const category_ranks;
extern operation_group const category_casts;
extern operation_group const logic;
extern operation_group const checks;
extern operation_group const casts;
extern operation_group const narrow_casts;
extern operation_group const powers_of_two;
extern operation_group const rounding;
extern operation_group const math;
extern operation_group const digest_numbers;
extern operation_group const decimals;
extern operation_group const number_theory;
extern operation_group const gamma_functions;
extern operation_group const float_steps;
extern operation_group const text_slices;
extern operation_group const text_search;
extern operation_group const text_case;
extern operation_group const text_joining;
extern operation_group const text_replacing;
extern operation_group const unicode;
extern operation_group const file_paths;
extern operation_group const like;
extern operation_group const globs;
extern operation_group const regex;
extern operation_group const regex_lists;
extern operation_group const number_text;
extern operation_group const float_text;
extern operation_group const blobs;
extern operation_group const hashes;
extern operation_group const digests;
extern operation_group const encodings;
extern operation_group const number_fields;
extern operation_group const float_fields;
extern operation_group const varying_formats;
extern operation_group const bars;
extern operation_group const similarity;
extern operation_group const json_queries;
extern operation_group const json_reading;
extern operation_group const json_making;
extern operation_group const json_marks;
extern operation_group const json_comparisons;
extern operation_group const time_parsing;
extern operation_group const time_printing;
extern operation_group const time_casts;
extern operation_group const intervals;
extern operation_group const time_arithmetic;
extern operation_group const time_parts;
extern operation_group const time_calendar;
extern operation_group const time_spans;
extern operation_group const time_buckets;
extern operation_group const time_series;
extern operation_group const time_zones;
extern operation_group const varying_zones;
extern operation_group const time_formats;
extern operation_group const clocks;
extern operation_group const interval_arithmetic;
extern operation_group const interval_parts;
extern operation_group const interval_parsing;
extern operation_group const interval_printing;
extern operation_group const uuids;
extern operation_group const random_values;
extern operation_group const list_primitives;
extern operation_group const list_joining;
extern operation_group const list_shapes;
extern operation_group const list_search;
extern operation_group const list_text;
extern operation_group const lambdas;
extern operation_group const list_aggregates;
extern operation_group const list_measures;
extern operation_group const bins;
extern operation_group const structs;
extern operation_group const maps;
extern operation_group const remapping;
extern operation_group const nested_comparison;
extern operation_group const nested_text;
extern operation_group const cells;
extern operation_group const indexing;
extern operation_group const extremes;
extern operation_group const dots;
extern operation_group const blocks;
extern operation_group const vector_measures;

inline constexpr std::array groups{
    // clang-format off
    &sources,
    &arithmetic,
    &bits,
    &json_comparisons,
    &nested_comparison,
    &comparison,
    &membership,
    &category_ranks,
    &category_casts,
    &logic,
    &checks,
    &casts,
    &narrow_casts,
    &powers_of_two,
    &rounding,
    &math,
    &digest_numbers,
    &decimals,
    &number_theory,
    &gamma_functions,
    &float_steps,
    &list_joining,
    &text_slices,
    &text_search,
    &text_case,
    &text_joining,
    &text_replacing,
    &unicode,
    &file_paths,
    &like,
    &globs,
    &regex,
    &regex_lists,
    &number_text,
    &float_text,
    &blobs,
    &hashes,
    &digests,
    &encodings,
    &number_fields,
    &float_fields,
    &varying_formats,
    &bars,
    &similarity,
    &json_queries,
    &json_reading,
    &json_making,
    &json_marks,
    &time_parsing,
    &time_printing,
    &time_casts,
    &intervals,
    &time_arithmetic,
    &time_parts,
    &time_calendar,
    &time_spans,
    &time_buckets,
    &time_series,
    &time_zones,
    &varying_zones,
    &time_formats,
    &clocks,
    &interval_arithmetic,
    &interval_parts,
    &interval_parsing,
    &interval_printing,
    &uuids,
    &random_values,
    &structs,
    &list_primitives,
    &list_shapes,
    &list_search,
    &list_text,
    &lambdas,
    &list_aggregates,
    &list_measures,
    &bins,
    &maps,
    &remapping,
    &nested_text,
    &cells,
    &indexing,
    &extremes,
    &dots,
    &blocks,
    &vector_measures,
    // clang-format on
};

}  // namespace jitform::ops

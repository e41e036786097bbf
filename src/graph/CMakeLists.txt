jitform_module(graph
  SOURCES
    bind.cpp builder.cpp graph.cpp operation_table.cpp print.cpp promotion.cpp
    ops/arithmetic.cpp
    ops/bits.cpp
    ops/casts.cpp
    ops/comparison.cpp
    ops/decimals.cpp
    ops/logic.cpp
    ops/math.cpp
    ops/rounding.cpp
    ops/sources.cpp
  USES host types)

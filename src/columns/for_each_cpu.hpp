// The library is built for the oldest x86-64, which has narrow vectors and cannot count bits, so
// the loader picks among copies of a function that is marked with one of these. It does so before
// ThreadSanitizer has started, which that cannot bear.
#pragma once

#include <cstddef>  // For __GLIBC__.

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__)
#define JITFORM_FOR_EACH_CPU [[gnu::target_clones("avx2", "popcnt", "default")]]
#define JITFORM_FOR_EACH_VECTOR_WIDTH [[gnu::target_clones("avx512f", "avx2", "default")]]
#else
#define JITFORM_FOR_EACH_CPU
#define JITFORM_FOR_EACH_VECTOR_WIDTH
#endif

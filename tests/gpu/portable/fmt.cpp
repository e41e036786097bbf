// The compiled part of fmt, which distributions ship only as a shared library. This file is built
// with every inline function kept.
#define FMT_HEADER_ONLY
#include <fmt/format.h>

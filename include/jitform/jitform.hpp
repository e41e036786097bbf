// All of jitform's public interface.
#pragma once

#include <jitform/arrow.hpp>
#include <jitform/cells.hpp>
#include <jitform/column.hpp>
#include <jitform/data_type.hpp>
#include <jitform/device.hpp>
#include <jitform/dlpack.hpp>
#include <jitform/error.hpp>
#include <jitform/expr.hpp>
#include <jitform/interceptor.hpp>
#include <jitform/interceptors.hpp>
#include <jitform/lists.hpp>
#include <jitform/low_precision.hpp>
#include <jitform/metadata.hpp>
#include <jitform/options.hpp>
#include <jitform/process.hpp>
#include <jitform/program.hpp>
#include <jitform/scalar.hpp>
#include <jitform/spec.hpp>
#include <jitform/stream.hpp>
#include <jitform/udf.hpp>

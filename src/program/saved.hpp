// Between a finished graph and a saved program. Neither way compiles anything.
#pragma once

#include "program/front_end.hpp"

namespace jitform {

std::string save_graph(graph const& source, std::span<transform_output_spec const> outputs,
                       filter_result filter, save_options const& options);

typed_graph load_graph(std::string_view saved, load_options const& options, program_options build);

}  // namespace jitform

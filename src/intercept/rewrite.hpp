// Takes a graph through its interceptors' `bind` hooks: one replay for each.
#pragma once

#include <jitform/interceptor.hpp>

#include "graph/graph.hpp"

#include <memory>

namespace jitform {

std::shared_ptr<graph> intercepted(std::shared_ptr<graph> source, interceptor_list const& stack);

}  // namespace jitform

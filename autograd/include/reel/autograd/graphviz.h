#pragma once

#include <reel/autograd/parameter.h>
#include <reel/autograd/var.h>

#include <map>
#include <string>

namespace reel {

struct GraphNames {
  std::map<Var, std::string> vars;
  Parameters parameters;
};

/// The tape as a graph, in the language of Graphviz's `dot`: `result`, and all that it was computed
/// from. Each node has its op and shape and, after `backward`, the norm of its gradient.
std::string to_graphviz(Var result, const GraphNames& names = {});

}  // namespace reel

#pragma once

#include <algorithm>

#include "oribi/graph.hpp"

namespace oribi::testing {

/// The CPU lists a chain of kernels as one, with a ">" between them. The stand-in device adds a "launch".
inline std::int64_t kernel_count(const Graph& graph) {
  std::int64_t count = 0;
  for (const std::string& name : graph.kernels()) count += name == "launch" ? 0 : 1 + std::ranges::count(name, '>');
  return count;
}

}  // namespace oribi::testing

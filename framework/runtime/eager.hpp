#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "oribi/tensor.hpp"
#include "passes/traced_graph.hpp"

namespace oribi::detail {

/// For the keys of caches.
template <class T>
void append_bytes(std::string& key, const T& value) {
  key.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

/// Runs one op now, as a cached plan of that node, on the device that holds all of the tensors. They are its operands.
void run_eagerly(TracedNode node, const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs);

}  // namespace oribi::detail

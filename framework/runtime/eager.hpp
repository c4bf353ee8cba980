#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "oribi/backend/abi.hpp"
#include "oribi/tensor.hpp"

namespace oribi::detail {

/// For the keys of caches.
template <class T>
void append_bytes(std::string& key, const T& value) {
  key.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

/// Runs one op now, as a cached plan of one node, on the device that holds all of the tensors.
void run_eagerly(backend::Op op, const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs,
                 const backend::Attributes& attributes);

}  // namespace oribi::detail

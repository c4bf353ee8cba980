#pragma once

#include <map>
#include <string>

#include "oribi/export.h"
#include "oribi/tensor.hpp"

namespace oribi {

struct TensorFile {
  std::map<std::string, Tensor> tensors{};
  std::map<std::string, std::string> metadata{};
};

/// If it fails, an older file at `path` stays whole.
ORIBI_API void save_safetensors(const std::string& path, const TensorFile& file);

/// The tensors are on the CPU. Types other than those of DType are refused by name.
ORIBI_API TensorFile load_safetensors(const std::string& path);

}  // namespace oribi
